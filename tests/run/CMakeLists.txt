hy_test(run_swaps SOURCES swaps.c LIBRARIES hy_run)
add_executable(halyard-replay replay.c)
target_link_libraries(halyard-replay PRIVATE hy_run)
hy_test(run_digest SOURCES digest.c LIBRARIES hy_run)
target_compile_definitions(test_run_digest PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
hy_test(run_library SOURCES library.c LIBRARIES halyard_library m)
target_compile_definitions(test_run_library PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

foreach(subject appending continuation digest_members domains keeping released replicas
                reruns command_line outputs restarts failures ensembles gromacs hamiltonians plumed)
  hy_python_test(run_${subject} test_${subject})
endforeach()
set_property(TEST run_plumed APPEND PROPERTY ENVIRONMENT
             HY_INSTALLED_PLUMED=${PROJECT_BINARY_DIR}/plumed/lib/libplumedKernel.so)
set_tests_properties(run_plumed PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
if(HALYARD_SANITIZE)
  set_property(TEST run_continuation APPEND PROPERTY ENVIRONMENT HY_TEST_SANITIZED=1)
endif()
