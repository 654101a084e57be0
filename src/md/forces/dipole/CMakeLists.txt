target_sources(hy_md PRIVATE dipole.c)
hy_portable_kernels(hy_md dipole.cl)
