target_sources(hy_blas PRIVATE
  general.c symmetric.c triangular.c convolution.c gemm.c choose.c launch.c variant.c)
hy_kernels(hy_blas
  gemm_tile.cl gemm_mma.cl gemm_wgmma.cl gemm_cpu.cl gemm_pack.cl gemm_reduce.cl triangle_block.cl)
target_link_libraries(hy_blas PUBLIC m)
