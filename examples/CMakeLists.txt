add_executable(example_blas blas.c)
target_link_libraries(example_blas PRIVATE Halyard::halyard OpenCL)
add_test(NAME example_blas COMMAND example_blas)
set_tests_properties(example_blas PROPERTIES PASS_REGULAR_EXPRESSION "^4 5\n10 11\n$")
