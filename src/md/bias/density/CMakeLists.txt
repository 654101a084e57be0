target_sources(hy_md PRIVATE density.c)
hy_portable_kernels(hy_md density.cl)
