target_sources(hy_md PRIVATE shells.c)
hy_portable_kernels(hy_md shells.cl)
