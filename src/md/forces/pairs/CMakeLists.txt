target_sources(hy_md PRIVATE buffer.c dispersion.c exclusions.c far_pairs.c lj_grid.c model.c pairs.c screening.c
  search_plan.c sort.c survey.c tethers.c travel.c gpu/gpu_pairs.c halo/halo.c halo/host_step.c)
hy_kernels(hy_md gpu/pair_search.cl gpu/pair_forces.cl gpu/pair_group_energies.cl gpu/pair_skips.cl
  halo/halo_step.cl)
hy_portable_kernels(hy_md far_pairs.cl sort.cl survey.cl halo/halo_search.cl)
add_subdirectory(host)
