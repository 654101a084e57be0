foreach(part integrate constraints vsites minimise mts verlet)
  add_subdirectory(${part})
endforeach()
