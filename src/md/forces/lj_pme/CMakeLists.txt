target_sources(hy_md PRIVATE lj_pme.c)
hy_portable_kernels(hy_md lj_pme.cl)
