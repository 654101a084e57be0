target_sources(hy_md PRIVATE whole.c)
hy_portable_kernels(hy_md whole_atoms.cl)
