target_sources(hy_run PRIVATE input.c kernel.c ledger.c plumed.c)
