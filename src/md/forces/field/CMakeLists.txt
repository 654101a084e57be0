target_sources(hy_md PRIVATE energy.c field.c)
hy_portable_kernels(hy_md field.cl)
