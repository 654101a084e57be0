hy_test(blas SOURCES edges.c extras.c harness.c level1.c level2.c main.c matrix.c
        LIBRARIES hy_blas openblas)

# The kernels meant for GPUs, on whatever device there is, under tight limits.
add_test(NAME blas_small_limits COMMAND test_blas s gpu)
set_tests_properties(blas blas_small_limits PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
set_property(TEST blas_small_limits APPEND PROPERTY ENVIRONMENT HALYARD_MAX_GROUP_SIZE=24
             HALYARD_MAX_LOCAL_BYTES=256 HALYARD_RELAX_GROUP_SIZE=1)

hy_compile_test(blas_map blas_map "PRECISION=16 GROUP=256 OP=4")
hy_compile_test(blas_reduce blas_reduce "PRECISION=6464 GROUP=256 OP=2")
hy_compile_test(blas_rotation blas_rotation "PRECISION=32 MODIFIED=1")
hy_compile_test(blas_product blas_product_gpu "PRECISION=32 GROUP=256 DENSE=1 TRANSPOSED=0")
hy_compile_test(blas_product_sum blas_product_sum "PRECISION=3232 GROUP=64")
hy_compile_test(blas_solve blas_solve "PRECISION=3232 GROUP=256 BLOCK=64")
hy_compile_test(blas_rank blas_rank "PRECISION=64 GROUP=256")
hy_compile_test(blas_matrix_copy blas_matrix_copy "PRECISION=32 GROUP=256 SIDE=64")
hy_compile_test(blas_columns blas_columns "PRECISION=16 GROUP=256 TO_COLUMNS=0")
