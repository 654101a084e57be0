target_sources(hy_md PRIVATE mts.c)
hy_portable_kernels(hy_md mts.cl)
