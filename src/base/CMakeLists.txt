hy_layer(base m)
target_sources(hy_base PRIVATE alloc.c arena.c array.c cores.c error.c simd_level.c)
