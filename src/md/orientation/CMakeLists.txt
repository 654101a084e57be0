target_sources(hy_md PRIVATE orientation.c)
hy_portable_kernels(hy_md orientation.cl)
