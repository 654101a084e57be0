target_sources(hy_md PRIVATE dipole.c links.c)
hy_portable_kernels(hy_md dipole.cl)
