hy_layer(md hy_formats hy_comm hy_device OpenMP::OpenMP_C)

foreach(part domain forces motion alchemy bias/variables bias/density bias/pull bias/whole bias/rotation
        bias/essential bias/swap bias/awh engine)
  add_subdirectory(${part})
endforeach()
