target_sources(hy_md PRIVATE essential.c plan.c series.c)
hy_portable_kernels(hy_md essential_dynamics.cl)
