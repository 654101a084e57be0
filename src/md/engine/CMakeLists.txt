target_sources(hy_md PRIVATE advance.c check.c failure.c flags.c md.c memory.c modules.c notices.c
  parts.c state.c series.c step.c)
add_subdirectory(minimise)
