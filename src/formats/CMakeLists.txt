hy_layer(formats hy_base md)
target_sources(hy_formats PRIVATE arena.c bytes.c decoder.c interactions.c mdp_choices.c
  topology.c tpr.c tpr_check.c tpr_force_field.c tpr_mdp.c tpr_methods.c tpr_modules.c
  tpr_topology.c tree.c whole_molecules.c)
