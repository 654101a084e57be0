hy_test(run_swaps SOURCES swaps.c LIBRARIES hy_run)
hy_test(run_digest SOURCES digest.c LIBRARIES hy_run)
target_compile_definitions(test_run_digest PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
hy_test(run_library SOURCES library.c LIBRARIES halyard_library m)
target_compile_definitions(test_run_library PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

foreach(subject appending continuation digest_members keeping released replicas reruns
                command_line outputs restarts failures ensembles gromacs)
  hy_python_test(run_${subject} test_${subject})
endforeach()
if(HALYARD_SANITIZE)
  set_property(TEST run_continuation APPEND PROPERTY ENVIRONMENT HY_TEST_SANITIZED=1)
endif()
