hy_test(prolate_functions SOURCES test_functions.c LIBRARIES hy_md)

add_executable(halyard-splitting-errors splitting_errors.c)
target_link_libraries(halyard-splitting-errors PRIVATE hy_run)

hy_python_test(prolate_runs test_runs)
