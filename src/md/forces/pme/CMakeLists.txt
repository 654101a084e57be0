target_sources(hy_md PRIVATE pme.c plain_ewald.c plan.c gpu_mesh.c gpu_shape.c host_mesh.c
  handover.c host_parts.c host_share.c share.c)
hy_simd_sources(hy_md host_atoms.c)
hy_simd_sources(hy_md host_reciprocal.c OPTIONS -O2) # -O3 only takes longer.
hy_kernels(hy_md mesh_share.cl pme_atoms.cl pme_reciprocal.cl)
