target_sources(hy_run PRIVATE digest.c fields.c)
