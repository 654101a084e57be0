target_sources(hy_md PRIVATE pme.c plan.c gpu_mesh.c gpu_waves.c host_mesh.c)
hy_simd_sources(hy_md host_atoms.c host_waves.c)
hy_kernels(hy_md pme_atoms.cl pme_waves.cl)
