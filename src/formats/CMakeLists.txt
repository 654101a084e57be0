hy_layer(formats hy_system md)
target_sources(hy_formats PRIVATE
  awh_table.c bytes.c columns.c decoder.c encoder.c lines.c records.c tree.c
  cpt.c cpt_arrays.c cpt_collective.c cpt_decode.c cpt_encode.c cpt_modular.c cpt_own.c
  cpt_sampling.c
  edi.c edr_decode.c edr_encode.c mdrun_log.c ndx.c outline.c xvg.c
  g96_decode.c g96_encode.c gro_decode.c gro_encode.c pdb_decode.c pdb_encode.c structure.c
  tpr.c tpr_check.c tpr_collective.c tpr_force_field.c tpr_listing.c tpr_mdp.c tpr_methods.c
  tpr_modules.c tpr_pull.c tpr_prose.c tpr_sampling.c tpr_topology.c
  cpt_density.c mrc.c table.c tpr_density.c
  trajectory.c trr.c xtc_decode.c xtc_encode.c)
