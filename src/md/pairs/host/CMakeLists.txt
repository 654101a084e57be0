target_sources(hy_md PRIVATE columns.c host_pairs.c)
hy_simd_sources(hy_md exchange.c search.c)
# GCC interleaves the loop's four long dependency chains only when asked to schedule.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(scheduling -fschedule-insns -fsched-pressure)
endif()
hy_simd_sources(hy_md loop.c OPTIONS ${scheduling})
