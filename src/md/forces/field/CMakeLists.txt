target_sources(hy_md PRIVATE field.c)
hy_portable_kernels(hy_md field.cl)
target_sources(hy_md PRIVATE energy.c)
