target_sources(hy_import PRIVATE builder.c cmap.c listed.c molecules.c options.c)
