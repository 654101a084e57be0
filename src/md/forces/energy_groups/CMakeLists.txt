target_sources(hy_md PRIVATE energy_groups.c)
hy_portable_kernels(hy_md energy_groups.cl)
