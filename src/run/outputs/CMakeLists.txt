target_sources(hy_run PRIVATE
  appending.c clashes.c disk.c energy_terms.c files.c fingerprints.c frames.c
  lease.c log.c output.c path.c series.c)
