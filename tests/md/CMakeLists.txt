hy_test(md_formulas SOURCES test_formulas.c fluid.c LIBRARIES hy_md)
hy_test(md_dynamics SOURCES test_dynamics.c fluid.c LIBRARIES hy_md)
hy_test(md_host_forces SOURCES test_host_forces.c fluid.c LIBRARIES hy_md)
hy_test(md_warnings SOURCES test_warnings.c fluid.c LIBRARIES hy_md)
hy_test(md_sampling SOURCES test_sampling.c fluid.c LIBRARIES hy_md)

hy_compile_test(pair_search pair_search "SUBGROUPS=2 ONE_LANE=0")
hy_compile_test(pair_forces pair_forces
  "SUBGROUPS=2 MIN_GROUPS=8 YIELD=2 FORCE_TERMS=11 ENERGY_TERMS=12 GRID_FORCE_TERMS=0 GRID_ENERGY_TERMS=0 LJ_MODIFIER=1 TWO_CUTOFFS=1 ONE_LANE=0")
hy_compile_test(sort sort "")
hy_compile_test(update update "LANGEVIN=1")
hy_compile_test(per_atom per_atom "")
hy_compile_test(coupling coupling "")
hy_compile_test(host_forces host_forces "")
