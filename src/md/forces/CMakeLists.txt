foreach(part pairs pme lj_pme energy_groups orientation bonded field slab alchemy dipole images)
  add_subdirectory(${part})
endforeach()
