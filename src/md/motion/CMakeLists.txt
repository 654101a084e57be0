foreach(part integrate constraints vsites mts verlet flow)
  add_subdirectory(${part})
endforeach()
