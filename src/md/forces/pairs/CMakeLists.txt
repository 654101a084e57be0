target_sources(hy_md PRIVATE
  buffer.c dispersion.c model.c pairs.c screening.c sort.c gpu/gpu_pairs.c)
hy_kernels(hy_md gpu/pair_search.cl gpu/pair_forces.cl gpu/pair_shares.cl)
hy_portable_kernels(hy_md sort.cl)
add_subdirectory(host)
