if(NOT TARGET hy_md OR NOT EXISTS ${PROJECT_SOURCE_DIR}/src/md/energies.h)
  return()
endif()
hy_layer(run hy_md hy_formats hy_device Threads::Threads ${CMAKE_DL_LIBS})
target_sources(hy_run PRIVATE
  checkpoint.c disk.c dynamics.c energy_terms.c ensemble.c exchange.c files.c frames.c log.c
  minimisation.c output.c path.c placement.c ranks.c rerun.c run.c state.c swaps.c team.c)

option(HALYARD_MPI "Spread ensembles over MPI ranks, if an MPI library is found" ON)
if(HALYARD_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_library(halyard-mpi MODULE mpi_module.c)
  target_link_libraries(halyard-mpi PRIVATE MPI::MPI_C)
endif()
