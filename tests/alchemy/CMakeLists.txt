hy_compile_test(alchemy alchemy "")
hy_compile_test(alchemy_growth alchemy_growth "")
hy_compile_test(alchemy_listed alchemy_listed "")
hy_compile_test(alchemy_pairs alchemy_pairs
                "FORCE_TERMS=10 ENERGY_TERMS=10 GRID_FORCE_TERMS=10 GRID_ENERGY_TERMS=10")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment HALYARD=$<TARGET_FILE:halyard_cli> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run)
if(TARGET halyard-mpi)
  list(APPEND environment MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
foreach(subject combinations files ligand springs umbrellas)
  add_test(NAME alchemy_${subject} COMMAND Python3::Interpreter -B -m unittest test_${subject}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(alchemy_${subject} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
