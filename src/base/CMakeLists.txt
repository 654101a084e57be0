hy_layer(base m)
target_sources(hy_base PRIVATE alloc.c arena.c cores.c error.c simd_level.c)
