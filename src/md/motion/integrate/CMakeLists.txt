target_sources(hy_md PRIVATE coupling.c methods.c mover.c spin.c stages.c units.c)
hy_simd_sources(hy_md host_update.c OPTIONS -fno-trapping-math)
hy_portable_kernels(hy_md coupling.cl per_atom.cl spin.cl stages.cl update.cl)
