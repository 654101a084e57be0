target_sources(hy_md PRIVATE averages.c constraints.c pull.c series.c)
hy_portable_kernels(hy_md pull.cl pull_constraints.cl)
