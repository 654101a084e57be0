target_sources(hy_md PRIVATE walls.c)
hy_portable_kernels(hy_md walls.cl)
