target_sources(hy_md PRIVATE frame.c orientation.c principal_axes.c)
hy_portable_kernels(hy_md orientation.cl)
