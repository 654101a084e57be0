target_sources(hy_md PRIVATE columns.c host_pairs.c skips.c)
hy_simd_sources(hy_md exchange.c search.c group_energies.c)
# These keep GCC from undoing the interleaving of the loop's dependency chains. The
# last is for clang-tidy, which reads GCC's command lines.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(scheduling -fno-tree-ter -fno-schedule-insns2 -Wno-ignored-optimization-argument)
endif()
hy_simd_sources(hy_md loop.c OPTIONS ${scheduling})
