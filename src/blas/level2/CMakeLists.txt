target_sources(hy_blas PRIVATE multiply.c product.c rank.c solve.c stored.c)
hy_kernels(hy_blas blas_product_cpu.cl blas_product_gpu.cl blas_product_sum.cl blas_rank.cl
           blas_solve.cl)
