target_sources(hy_run PRIVATE disk.c lease.c path.c)
