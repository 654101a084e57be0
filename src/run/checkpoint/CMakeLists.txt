target_sources(hy_run PRIVATE checkpoint.c names.c restart.c state.c)
