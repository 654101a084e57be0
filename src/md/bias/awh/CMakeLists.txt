target_sources(hy_md PRIVATE awh.c output.c plan.c start.c)
hy_portable_kernels(hy_md awh_step.cl awh_update.cl)
