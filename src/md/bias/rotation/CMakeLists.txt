target_sources(hy_md PRIVATE plan.c rotation.c series.c)
hy_portable_kernels(hy_md enforced_rotation.cl)
