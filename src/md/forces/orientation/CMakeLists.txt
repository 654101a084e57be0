target_sources(hy_md PRIVATE frame.c orientation.c)
hy_portable_kernels(hy_md orientation.cl)
