target_sources(halyard_cli PRIVATE blas.c device_test.c dialect.c dynamics.c)
hy_portable_kernels(halyard_cli device_probes.cl)
