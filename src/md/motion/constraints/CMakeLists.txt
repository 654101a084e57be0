target_sources(hy_md PRIVATE lincs.c lincs_plan.c shake.c)
hy_portable_kernels(hy_md lincs.cl shake.cl)
