target_sources(hy_md PRIVATE bonded.c listing.c packing.c)
hy_simd_sources(hy_md host_bonded.c OPTIONS -fno-trapping-math)
hy_kernels(hy_md bonded.cl)
