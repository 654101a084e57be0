target_sources(hy_md PRIVATE field.c)
hy_portable_kernels(hy_md field.cl)
