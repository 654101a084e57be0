target_sources(hy_md PRIVATE verlet.c)
hy_portable_kernels(hy_md andersen.cl verlet.cl)
