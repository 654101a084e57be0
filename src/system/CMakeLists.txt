hy_layer(system hy_base m)
target_sources(hy_system PRIVATE
  choices.c digest.c fields.c interactions.c perturbation.c refusals.c system.c tempering.c topology.c
  validate.c validate_collective.c validate_topology.c whole_molecules.c)
