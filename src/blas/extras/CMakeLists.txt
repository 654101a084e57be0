target_sources(hy_blas PRIVATE columns.c copy.c vectors.c)
hy_kernels(hy_blas blas_columns.cl blas_matrix_copy.cl)
