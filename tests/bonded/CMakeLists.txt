hy_test(bonded SOURCES test_bonded.c textbook.c rig.c LIBRARIES hy_md)
hy_test(vsites SOURCES test_vsites.c rig.c LIBRARIES hy_md)
hy_test(lincs SOURCES test_lincs.c rig.c LIBRARIES hy_md)
hy_compile_test(bonded bonded "")
hy_compile_test(vsites vsites "FLAT=0")
hy_compile_test(lincs lincs "")
foreach(kernels distances field pull pull_constraints slab)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME methods COMMAND Python3::Interpreter -B -m unittest test_methods
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(methods PROPERTIES ENVIRONMENT
                     "HALYARD=$<TARGET_FILE:halyard_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run")
