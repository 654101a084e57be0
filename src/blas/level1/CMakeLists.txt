target_sources(hy_blas PRIVATE map.c reduce.c rotation.c)
hy_kernels(hy_blas blas_map.cl blas_reduce.cl blas_rotation.cl)
