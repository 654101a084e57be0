target_sources(hy_run PRIVATE digest.c exchange.c placement.c ranks.c swaps.c team.c)
