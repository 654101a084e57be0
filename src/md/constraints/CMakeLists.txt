target_sources(hy_md PRIVATE lincs.c)
hy_portable_kernels(hy_md lincs.cl)
