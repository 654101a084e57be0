hy_layer(blas hy_device Threads::Threads)
target_sources(hy_blas PRIVATE call.c check.c handle.c overlap.c)

foreach(part level1 level2 level3 extras tuning)
  add_subdirectory(${part})
endforeach()
