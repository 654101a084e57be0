hy_test(run_swaps SOURCES swaps.c LIBRARIES hy_run)
hy_test(run_library SOURCES library.c LIBRARIES halyard_library m)
target_compile_definitions(test_run_library PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment HALYARD=$<TARGET_FILE:halyard_cli>)
if(TARGET halyard-mpi)
  list(APPEND environment MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
foreach(subject command_line outputs restarts failures ensembles gromacs)
  add_test(NAME run_${subject} COMMAND Python3::Interpreter -B -m unittest test_${subject}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(run_${subject} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
