target_sources(hy_md PRIVATE expanded.c log.c)
hy_portable_kernels(hy_md expanded.cl)
