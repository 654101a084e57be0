hy_layer(formats hy_base md)
target_sources(hy_formats PRIVATE arena.c bytes.c cpt.c cpt_decode.c cpt_encode.c cpt_modular.c
  decoder.c edr_decode.c edr_encode.c encoder.c gro_decode.c gro_encode.c interactions.c mdp_choices.c
  records.c topology.c tpr.c tpr_check.c tpr_force_field.c tpr_mdp.c tpr_methods.c tpr_modules.c
  tpr_topology.c trajectory.c tree.c trr.c whole_molecules.c xtc_decode.c xtc_encode.c)
