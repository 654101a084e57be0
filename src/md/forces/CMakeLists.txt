foreach(part pairs pme prolate lj_pme energy_groups orientation bonded field walls distances dipole
        images polarisation)
  add_subdirectory(${part})
endforeach()
