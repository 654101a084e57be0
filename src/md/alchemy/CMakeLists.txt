target_sources(hy_md PRIVATE 
  alchemy.c growth.c histogram.c lambdas.c listed.c meshes.c neighbours.c pair_model.c partners.c
  series.c unsupported.c)
hy_portable_kernels(hy_md alchemy.cl alchemy_growth.cl alchemy_listed.cl alchemy_pairs.cl)
add_subdirectory(expanded)
