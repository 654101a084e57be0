hy_test(forces SOURCES test_forces.c ../md/fluid.c LIBRARIES hy_md)
hy_test(forces_images SOURCES test_images.c ../md/fluid.c LIBRARIES hy_md)
hy_test(forces_extremes SOURCES test_extremes.c ../md/fluid.c LIBRARIES hy_md)
hy_test(forces_buffer SOURCES test_buffer.c ../md/fluid.c LIBRARIES hy_md)
hy_test(forces_far_pairs SOURCES test_far_pairs.c ../md/fluid.c LIBRARIES hy_md)
hy_sanitize_on_cpu_only(forces forces_images)

hy_python_test(forces_gromacs test_against_gromacs)

set(grid "GRID_FORCE_TERMS=12 GRID_ENERGY_TERMS=15")
hy_compile_test(pair_forces_lj_pme pair_forces
  "SUBGROUPS=2 MIN_GROUPS=8 SUMS=1 FORCE_TERMS=11 ENERGY_TERMS=12 LJ_MODIFIER=0 LONGER_CUTOFF=-1 FEW_LJ=4 LOCAL_TYPES=0 ONE_LANE=0 ${grid}")
hy_compile_test(pair_group_energies pair_group_energies "ENERGY_TERMS=12 LJ_MODIFIER=0 LANES=32 ${grid}")
hy_compile_test(far_pairs far_pairs "FORCE_TERMS=11 ENERGY_TERMS=12 ${grid}")
foreach(kernels dipole energy_groups image_watch lj_pme orientation pair_skips survey)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()
