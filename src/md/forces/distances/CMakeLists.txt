target_sources(hy_md PRIVATE distances.c)
hy_portable_kernels(hy_md distances.cl)
