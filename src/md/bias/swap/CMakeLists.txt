target_sources(hy_md PRIVATE plan.c series.c swap.c)
hy_portable_kernels(hy_md ion_swap.cl)
