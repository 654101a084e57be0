hy_test(device_dialect SOURCES dialect.c LIBRARIES hy_device)
hy_portable_kernels(test_device_dialect dialect_probes.cl)
hy_compile_test(dialect dialect_probes "SCALE=3")

foreach(topic memory streams kernels adopt)
  hy_test(device_${topic} SOURCES ${topic}.c LIBRARIES hy_device)
  hy_portable_kernels(test_device_${topic} affine.cl)
endforeach()
target_link_libraries(test_device_adopt PRIVATE OpenCL)

hy_test(device_choice SOURCES choice.c LIBRARIES hy_device)
hy_test(device_cache SOURCES cache.c LIBRARIES hy_device)
hy_portable_kernels(test_device_cache affine.cl)
