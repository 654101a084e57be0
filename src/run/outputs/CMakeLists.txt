target_sources(hy_run PRIVATE
  appending.c clashes.c domains.c energy_terms.c files.c fingerprints.c frames.c
  log.c opening.c output.c series.c)
