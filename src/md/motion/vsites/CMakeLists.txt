target_sources(hy_md PRIVATE vsites.c)
hy_portable_kernels(hy_md vsites.cl)
