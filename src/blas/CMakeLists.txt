hy_layer(blas hy_device Threads::Threads)
target_sources(hy_blas PRIVATE call.c check.c handle.c)

foreach(part level1 level2 level3 extras tuning)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
