target_sources(hy_run PRIVATE checkpoint.c state.c)
