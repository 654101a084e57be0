target_sources(hy_md PRIVATE advance.c check.c failure.c flags.c host_forces.c host_serving.c
  insert.c md.c memory.c modules.c notices.c parts.c plan.c state.c series.c step.c tasks.c)
hy_portable_kernels(hy_md host_forces.cl pause.cl vectors.cl)
add_subdirectory(domains)
add_subdirectory(minimise)
