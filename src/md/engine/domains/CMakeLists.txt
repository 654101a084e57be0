target_sources(hy_md PRIVATE assembly.c balance.c division.c gather.c molecules.c renewal.c)
