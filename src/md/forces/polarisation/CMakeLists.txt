target_sources(hy_md PRIVATE polarisation.c)
hy_portable_kernels(hy_md polarisation.cl)
