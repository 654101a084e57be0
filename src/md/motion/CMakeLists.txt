foreach(part integrate constraints vsites mts verlet)
  add_subdirectory(${part})
endforeach()
