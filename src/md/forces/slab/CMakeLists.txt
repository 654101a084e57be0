target_sources(hy_md PRIVATE slab.c)
hy_portable_kernels(hy_md slab.cl)
