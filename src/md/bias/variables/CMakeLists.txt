target_sources(hy_md PRIVATE expression.c plan.c variables.c)
hy_portable_kernels(hy_md transformations.cl variables.cl)
