hy_test(device_dialect SOURCES dialect.c LIBRARIES hy_device)
hy_portable_kernels(test_device_dialect dialect_probes.cl)
hy_compile_test(dialect dialect_probes "SCALE=3")
