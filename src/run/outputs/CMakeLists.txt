target_sources(hy_run PRIVATE
  dhdl.c dhdl_blocks.c disk.c energy_terms.c files.c frames.c log.c output.c path.c pull_tables.c)
