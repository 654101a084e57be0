target_sources(hy_run PRIVATE
  exchange.c introduction.c placement.c replicas.c swaps.c team.c threads.c)
