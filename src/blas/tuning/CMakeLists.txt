target_sources(hy_blas PRIVATE tuning.c defaults.c file.c sample.c trial.c neighbours.c search.c
  variant.c)
