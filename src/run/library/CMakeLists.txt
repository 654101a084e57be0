target_sources(hy_run PRIVATE
  advance.c minimise.c observables.c outside.c recording.c simulation.c splitting.c state.c)
hy_portable_kernels(hy_run follow.cl)
