target_sources(hy_md PRIVATE atoms.c ensemble_sums.c frame_values.c history.c like_molecules.c
  module.c order.c registry.c series.c sharing.c tables.c)
hy_portable_kernels(hy_md sharing.cl)
