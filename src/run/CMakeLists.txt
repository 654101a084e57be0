hy_layer(run hy_md hy_import hy_comm hy_device Threads::Threads ${CMAKE_DL_LIBS})
target_sources(hy_run PRIVATE dynamics.c engine.c insertion.c mdrun.c member.c minimisation.c
  rerun.c run.c tuning.c)
foreach(part checkpoint disk ensemble library outputs plumed verify)
  add_subdirectory(${part})
endforeach()
