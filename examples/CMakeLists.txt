add_executable(example_blas blas.c)
target_link_libraries(example_blas PRIVATE Halyard::halyard OpenCL)
add_test(NAME example_blas COMMAND example_blas)
set_tests_properties(example_blas PROPERTIES PASS_REGULAR_EXPRESSION "^4 5\n10 11\n$")

add_executable(example_md md.c)
target_link_libraries(example_md PRIVATE Halyard::halyard)
set_target_properties(example_md PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME example_md COMMAND example_md ${PROJECT_SOURCE_DIR}/tests/run/inputs/peptide.tpr cpu)
set_tests_properties(example_md PROPERTIES PASS_REGULAR_EXPRESSION
                     "step +150 +potential +-1[0-9]+.* temperature +(2[7-9]|3[0-2])[0-9]\\.")
