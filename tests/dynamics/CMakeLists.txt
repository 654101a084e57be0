hy_test(dynamics_sampling SOURCES test_sampling.c ../md/fluid.c LIBRARIES hy_md)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME dynamics_gromacs COMMAND Python3::Interpreter -B -m unittest test_integrators
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(dynamics_gromacs PROPERTIES ENVIRONMENT
                     "HALYARD=$<TARGET_FILE:halyard_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run")

foreach(kernels andersen stages spin verlet mts products shake)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()
