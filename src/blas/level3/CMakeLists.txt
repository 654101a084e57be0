target_sources(hy_blas PRIVATE
  general.c symmetric.c triangular.c convolution.c gemm.c choose.c pack.c launch.c
  bf16x3/bf16x3.c)
hy_kernels(hy_blas
  gemm_tile.cl gemm_mma.cl gemm_wgmma.cl gemm_cpu.cl gemm_pack.cl gemm_pack_int8.cl gemm_reduce.cl
  triangle_cpu.cl triangle_gpu.cl
  bf16x3/bf16x3_pack.cl bf16x3/bf16x3_mma.cl bf16x3/bf16x3_wgmma.cl)
target_link_libraries(hy_blas PUBLIC m)
