add_executable(halyard-compile-check compile-check.c)
target_compile_definitions(halyard-compile-check PRIVATE HY_KERNEL_DIR="${HY_KERNEL_DIR}")
target_link_libraries(halyard-compile-check PRIVATE hy_device)
