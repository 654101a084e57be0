target_sources(hy_md PRIVATE plan.c pull.c series.c)
hy_portable_kernels(hy_md pull.cl pull_constraints.cl)
