add_library(blas3_testing STATIC fixture.c operand.c oracle.c)
target_include_directories(blas3_testing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(blas3_testing PUBLIC hy_blas openblas)

hy_test(level3_routines SOURCES routines.c LIBRARIES blas3_testing)
hy_test(level3_variants SOURCES variants.c LIBRARIES blas3_testing)
set_tests_properties(level3_routines level3_variants PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
