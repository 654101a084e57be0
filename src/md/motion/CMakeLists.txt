foreach(part integrate constraints vsites mts verlet flow shells)
  add_subdirectory(${part})
endforeach()
