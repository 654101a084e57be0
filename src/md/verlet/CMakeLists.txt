target_sources(hy_md PRIVATE verlet.c)
hy_portable_kernels(hy_md verlet.cl)
