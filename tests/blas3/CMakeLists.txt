add_library(blas3_testing STATIC fixture.c operand.c oracle.c)
target_include_directories(blas3_testing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(blas3_testing PUBLIC hy_blas openblas)

hy_test(level3_routines SOURCES routines.c LIBRARIES blas3_testing)
hy_test(level3_variants SOURCES variants.c LIBRARIES blas3_testing)
hy_test(level3_tuning SOURCES tuning.c LIBRARIES blas3_testing)
hy_test(level3_narrow SOURCES narrow.c LIBRARIES blas3_testing)
hy_test(level3_pieces SOURCES pieces.c LIBRARIES blas3_testing)
set_tests_properties(level3_routines level3_variants level3_tuning level3_narrow level3_pieces
                     PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)

# tests/portability runs all of this one.
hy_test(level3_smallest SOURCES smallest.c LIBRARIES blas3_testing ARGUMENTS "int8_packing*")

# The kernels that only NVIDIA's GPUs can run are at least compiled.
set(gemm "OCCUPANCY=1 STAGES=3 A_ALONG_K=0 A_ALIGNED=1 A_CONJUGATE=0")
string(APPEND gemm " B_ALONG_K=1 B_ALIGNED=1 B_CONJUGATE=0")
set(small "TILE_M=32 TILE_N=32 ${gemm}")
hy_compile_test(gemm_tile gemm_tile "PRECISION=32 TILE_K=4 ITEM_M=4 ITEM_N=4 ${small}")
hy_compile_test(gemm_mma_half gemm_mma "PRECISION=16 TILE_K=32 ITEM_M=16 ITEM_N=16 ${small}")
hy_compile_test(gemm_mma_double gemm_mma "PRECISION=6464 TILE_K=8 ITEM_M=16 ITEM_N=16 ${small}")
hy_compile_test(gemm_pack gemm_pack "PRECISION=3232 PACK_WIDTH=32 PACK_HEIGHT=32 WIDEN=0")
hy_compile_test(gemm_reduce gemm_reduce "PRECISION=16 LANES=16 SHARES=16")
hy_compile_test(gemm_mma_int8 gemm_mma "PRECISION=832 TILE_K=32 ITEM_M=16 ITEM_N=16 ${small}")
hy_compile_test(gemm_pack_int8 gemm_pack_int8 "PRECISION=832 SIDE=128")
hy_compile_test(triangle_gpu triangle_gpu "PRECISION=64 SOLVE=1 BLOCK=256 WIDTH=8")
hy_compile_test(bf16x3_pack bf16x3_pack "PRECISION=3232 GROUP=256")
hy_compile_test(bf16x3_mma bf16x3_mma "PRECISION=32 STAGES=4")

function(hy_wgmma_compile_test test name defines)
  add_test(NAME compile_${test}_cuda
           COMMAND halyard-compile-check --output ${test} ${name} "${defines}")
  set_tests_properties(compile_${test}_cuda PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
set(large "TILE_M=128 TILE_N=256 TILE_K=64 ${gemm}")
hy_wgmma_compile_test(gemm_wgmma gemm_wgmma "PRECISION=16 ${large}")
hy_wgmma_compile_test(gemm_wgmma_int8 gemm_wgmma "PRECISION=832 ${large}")
hy_wgmma_compile_test(bf16x3_wgmma bf16x3_wgmma "PRECISION=3232 STAGES=4")
