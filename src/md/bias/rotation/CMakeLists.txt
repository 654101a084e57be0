target_sources(hy_md PRIVATE gather.c plan.c rotation.c series.c)
hy_portable_kernels(hy_md enforced_rotation.cl)
