add_executable(halyard-compile-check compile-check.c)
target_compile_definitions(halyard-compile-check PRIVATE HY_KERNEL_DIR="${HY_KERNEL_DIR}"
  HY_ROCM_BITCODE="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode")
target_link_libraries(halyard-compile-check PRIVATE hy_device)
