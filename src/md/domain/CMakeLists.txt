target_sources(hy_md PRIVATE atoms.c history.c module.c registry.c series.c)
