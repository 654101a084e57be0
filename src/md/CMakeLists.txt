hy_layer(md hy_formats hy_device OpenMP::OpenMP_C)
target_sources(hy_md PRIVATE
  advance.c check.c failure.c flags.c md.c optional.c state.c step.c
  state/atoms.c state/history.c
  pairs/buffer.c pairs/dispersion.c pairs/model.c pairs/pairs.c pairs/screening.c pairs/sort.c
  pairs/gpu/gpu_pairs.c
  integrate/coupling.c integrate/methods.c integrate/mover.c integrate/spin.c
  integrate/stages.c integrate/units.c)
hy_simd_sources(hy_md integrate/host_update.c OPTIONS -fno-trapping-math)
hy_kernels(hy_md pairs/gpu/pair_search.cl pairs/gpu/pair_forces.cl pairs/gpu/pair_shares.cl)
hy_portable_kernels(hy_md pairs/sort.cl integrate/coupling.cl integrate/per_atom.cl
  integrate/spin.cl integrate/stages.cl integrate/update.cl)

foreach(part pairs/host pme lj_pme energy_groups orientation bonded constraints vsites
    minimise mts verlet pull field slab alchemy dipole)
  add_subdirectory(${part})
endforeach()
