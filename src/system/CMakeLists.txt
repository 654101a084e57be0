hy_layer(system hy_base m)
target_sources(hy_system PRIVATE
  choices.c digest.c interactions.c packed.c part.c perturbation.c refusals.c system.c tempering.c
  topology.c validate.c validate_collective.c validate_topology.c whole_molecules.c)
target_sources(hy_system PRIVATE
  fields/collective.c fields/hamiltonian.c fields/protocol.c fields/system.c fields/topology.c)
