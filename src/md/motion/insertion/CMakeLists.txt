target_sources(hy_md PRIVATE insertion.c series.c)
hy_portable_kernels(hy_md insertion.cl)
