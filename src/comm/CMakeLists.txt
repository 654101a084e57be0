hy_layer(comm hy_base hy_device Threads::Threads ${CMAKE_DL_LIBS})
target_sources(hy_comm PRIVATE comm.c common_memory.c doorbell.c link.c pass.c ranks.c threads.c trial.c)

option(HALYARD_MPI "Spread simulations and ensembles over MPI ranks, if mpicc works" ON)
if(HALYARD_MPI)
  # Debian's gromacs brings an mpicc without headers, which FindMPI takes for a fatal error.
  find_program(MPI_C_COMPILER mpicc)
  execute_process(COMMAND ${MPI_C_COMPILER} -E -include mpi.h -x c /dev/null
                  RESULT_VARIABLE mpicc_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(mpicc_status STREQUAL "0")
  find_package(MPI COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_library(halyard-mpi MODULE mpi_module.c)
  target_link_libraries(halyard-mpi PRIVATE MPI::MPI_C)
endif()
