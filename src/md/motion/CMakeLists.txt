foreach(part integrate constraints vsites mts verlet flow shells insertion)
  add_subdirectory(${part})
endforeach()
