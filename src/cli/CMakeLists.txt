add_executable(halyard_cli check.c console.c devices.c flags.c main.c mdrun.c mdrun_flags.c report.c tune.c)
add_subdirectory(device_test)
target_link_libraries(halyard_cli PRIVATE hy_report hy_run hy_blas)
# The run path is for the MPI module.
set_target_properties(halyard_cli PROPERTIES OUTPUT_NAME halyard BUILD_RPATH "$ORIGIN/../lib")
if(TARGET halyard-mpi)
  add_dependencies(halyard_cli halyard-mpi)
endif()
if(HALYARD_SANITIZE)
  # There dlopen is called from the sanitizer's library, which only the older kind of path reaches.
  target_link_options(halyard_cli PRIVATE LINKER:--disable-new-dtags)
endif()
