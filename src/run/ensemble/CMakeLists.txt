target_sources(hy_run PRIVATE
  crew.c exchange.c introduction.c ladder.c placement.c replicas.c restraints.c swaps.c team.c
  threads.c walkers.c)
