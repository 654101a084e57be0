/* The members of the structs in system/hamiltonian.h. */
#include "system/fields/tables.h"

#define OWNER hy_fep_options
LENGTH(lambda_count, owner->lambda_count)
static const hy_member_info fep[] = {
    VALUE(init_lambda_state, "init-lambda-state", FREE_ENERGY),
    VALUE(init_lambda, "init-lambda", FREE_ENERGY),
    VALUE(delta_lambda, "delta-lambda", FREE_ENERGY),
    VALUE(lambda_count, "lambdas", FREE_ENERGY),
    ARRAYS(lambdas, lambda_count, "lambdas", FREE_ENERGY),
    VALUE(separate_dvdl, "lambdas", FREE_ENERGY),
    VALUE(calc_lambda_neighbors, "calc-lambda-neighbors", OUTPUT),
    VALUE(sc_function, "sc-function", FREE_ENERGY),
    VALUE(sc_alpha, "sc-alpha", FREE_ENERGY),
    VALUE(sc_r_power, "sc-r-power", FREE_ENERGY),
    VALUE(sc_sigma, "sc-sigma", FREE_ENERGY),
    VALUE(sc_power, "sc-power", FREE_ENERGY),
    VALUE(sc_coul, "sc-coul", FREE_ENERGY),
    VALUE(sc_gapsys_scale_linpoint_lj, "sc-gapsys-scale-linpoint-lj", FREE_ENERGY),
    VALUE(sc_gapsys_scale_linpoint_q, "sc-gapsys-scale-linpoint-q", FREE_ENERGY),
    VALUE(sc_gapsys_sigma_lj, "sc-gapsys-sigma-lj", FREE_ENERGY),
    VALUE(nstdhdl, "nstdhdl", OUTPUT),
    VALUE(separate_dhdl_file, "separate-dhdl-file", OUTPUT),
    VALUE(dhdl_derivatives, "dhdl-derivatives", OUTPUT),
    VALUE(dhdl_print_energy, "dhdl-print-energy", OUTPUT),
    VALUE(dh_hist_size, "dh-hist-size", OUTPUT),
    VALUE(dh_hist_spacing, "dh-hist-spacing", OUTPUT),
};
static const hy_member_table fep_table = TABLE(fep);
#undef OWNER

#define OWNER hy_pull_group
LENGTH(pulled_atoms, owner->atom_count)
static const hy_member_info pull_group[] = {
    VALUE(atom_count, NULL, INHERITED),
    ARRAY(atoms, pulled_atoms, NULL, INHERITED),
    ARRAY(weights, pulled_atoms, "pull-group-weights", PULL),
    VALUE(pbcatom, "pull-group-pbcatom", PULL),
};
static const hy_member_table pull_group_table = TABLE(pull_group);
#undef OWNER

#define OWNER hy_pull_coord
static const hy_member_info pull_coord[] = {
    VALUE(type, "pull-coord-type", PULL),
    VALUE(geometry, "pull-coord-geometry", PULL),
    TEXT(potential_provider, "pull-coord-potential-provider", PULL),
    TEXT(expression, "pull-coord-expression", PULL),
    VALUE(group_count, "pull-coord-groups", PULL),
    VALUE(groups, "pull-coord-groups", PULL),
    VALUE(dim, "pull-coord-dim", PULL),
    VALUE(origin, "pull-coord-origin", PULL),
    VALUE(vec, "pull-coord-vec", PULL),
    VALUE(start, "pull-coord-start", LABEL), /* grompp has added the start to pull-coord-init. */
    VALUE(init, "pull-coord-init", PULL),
    VALUE(rate, "pull-coord-rate", PULL),
    VALUE(k, "pull-coord-k", PULL),
    VALUE(k_b, "pull-coord-kB", PULL),
};
static const hy_member_table pull_coord_table = TABLE(pull_coord);
#undef OWNER

#define OWNER hy_pull_options
LENGTH(pull_group_count, owner->group_count)
LENGTH(pull_coord_count, owner->coord_count)
static const hy_member_info pulling[] = {
    VALUE(group_count, "pull-ngroups", PULL),
    VALUE(coord_count, "pull-ncoords", PULL),
    STRUCTS(groups, pull_group_count, pull_group_table, "pull groups", PULL),
    STRUCTS(coords, pull_coord_count, pull_coord_table, NULL, INHERITED),
    VALUE(cylinder_r, "pull-cylinder-r", PULL),
    VALUE(constr_tol, "pull-constr-tol", PULL),
    VALUE(print_com, "pull-print-com", OUTPUT),
    VALUE(print_ref_value, "pull-print-ref-value", OUTPUT),
    VALUE(print_components, "pull-print-components", OUTPUT),
    VALUE(nstxout, "pull-nstxout", OUTPUT),
    VALUE(nstfout, "pull-nstfout", OUTPUT),
    VALUE(pbc_ref_prev_step_com, "pull-pbc-ref-prev-step-com", PULL),
    VALUE(xout_average, "pull-xout-average", OUTPUT),
    VALUE(fout_average, "pull-fout-average", OUTPUT),
};
static const hy_member_table pulling_table = TABLE(pulling);
#undef OWNER

#define OWNER hy_electric_field
static const hy_member_info electric_field[] = {
    VALUE(e0, NULL, INHERITED),
    VALUE(omega, NULL, INHERITED),
    VALUE(t0, NULL, INHERITED),
    VALUE(sigma, NULL, INHERITED),
};
static const hy_member_table electric_field_table = TABLE(electric_field);
#undef OWNER

#define OWNER hy_coulomb_options
static const hy_member_info coulomb[] = {
    VALUE(type, "coulombtype", FORCES),      VALUE(modifier, "coulomb-modifier", FORCES),
    VALUE(cutoff, "rcoulomb", FORCES),       VALUE(epsilon_r, "epsilon-r", FORCES),
    VALUE(epsilon_rf, "epsilon-rf", FORCES),
};
static const hy_member_table coulomb_table = TABLE(coulomb);
#undef OWNER

#define OWNER hy_vdw_options
static const hy_member_info vdw[] = {
    VALUE(type, "vdwtype", FORCES),
    VALUE(modifier, "vdw-modifier", FORCES),
    VALUE(switch_start, "rvdw-switch", FORCES),
    VALUE(cutoff, "rvdw", FORCES),
    VALUE(correction, "DispCorr", FORCES),
    VALUE(cutoff_impulse, "cutoff-impulse", FORCES),
};
static const hy_member_table vdw_table = TABLE(vdw);
#undef OWNER

#define OWNER hy_ewald_options
static const hy_member_info ewald[] = {
    VALUE(grid, HY_FIELD_GRID, FORCES),
    VALUE(order, "pme-order", FORCES),
    VALUE(tolerance, "ewald-rtol", FORCES),
    VALUE(lj_tolerance, "ewald-rtol-lj", FORCES),
    VALUE(lj_rule, "lj-pme-comb-rule", FORCES),
    VALUE(geometry, "ewald-geometry", FORCES),
    VALUE(epsilon_surface, "epsilon-surface", FORCES),
    IGNORED(tuning), /* It keeps the forces within their errors. */
};
static const hy_member_table ewald_table = TABLE(ewald);
#undef OWNER

#define OWNER hy_reference_options
LENGTH(posres_com_count, owner->centre_count)
static const hy_member_info references[] = {
    VALUE(scaling, "refcoord-scaling", FORCES),
    VALUE(centre_count, "reference positions of restraints", FORCES),
    ARRAY(centres, posres_com_count, "reference positions of restraints", FORCES),
    ARRAY(centres_b, posres_com_count, "reference positions of restraints", FORCES),
};
static const hy_member_table references_table = TABLE(references);
#undef OWNER

#define OWNER hy_wall_options
static const hy_member_info walls[] = {
    VALUE(count, "nwall", FORCES),
    VALUE(type, "wall-type", FORCES),
    VALUE(atom_type, "wall-atomtype", FORCES),
    VALUE(linear_below, "wall-r-linpot", FORCES),
    VALUE(density, "wall-density", FORCES),
    VALUE(ewald_stretch, "wall-ewald-zfac", FORCES),
};
static const hy_member_table walls_table = TABLE(walls);
#undef OWNER

#define OWNER hy_distance_options
static const hy_member_info distances[] = {
    VALUE(mode, "disre", FORCES),
    VALUE(weighting, "disre-weighting", FORCES),
    VALUE(mixed, "disre-mixed", FORCES),
    VALUE(force_constant, "disre-fc", FORCES),
    VALUE(tau, "disre-tau", FORCES),
    VALUE(output_interval, "nstdisreout", OUTPUT),
    VALUE(other_simulations, "restraints over simulations", MOTION),
};
static const hy_member_table distances_table = TABLE(distances);
#undef OWNER

#define OWNER hy_orientation_options
LENGTH(reference_size, top->atom_count)
static const hy_member_info orientations[] = {
    VALUE(force_constant, "orire-fc", FORCES),
    VALUE(tau, "orire-tau", FORCES),
    VALUE(output_interval, "nstorireout", OUTPUT),
    VALUE(other_simulations, "restraints over simulations", MOTION),
    ARRAY(reference, reference_size, "restraints over simulations", MOTION),
};
static const hy_member_table orientations_table = TABLE(orientations);
#undef OWNER

#define OWNER hy_awh_dimension
static const hy_member_info awh_dimension[] = {
    VALUE(provider, "awh-dim", PULL),       VALUE(coordinate, "awh-dim", PULL),
    VALUE(start, "awh-dim", PULL),          VALUE(end, "awh-dim", PULL),
    VALUE(period, "awh-dim", PULL),         VALUE(force_constant, "awh-dim", PULL),
    VALUE(diffusion, "awh-dim", PULL),      VALUE(first_value, "the first value of awh-dim", START),
    VALUE(cover_diameter, "awh-dim", PULL),
};
static const hy_member_table awh_dimension_table = TABLE(awh_dimension);
#undef OWNER

#define OWNER hy_awh_bias
LENGTH(dimension_count, owner->dimension_count)
LENGTH(user_numbers, (size_t)owner->user_rows *(owner->dimension_count + 2))
static const hy_member_info awh_bias[] = {
    VALUE(dimension_count, "awh-dim", PULL),
    STRUCTS(dimensions, dimension_count, awh_dimension_table, NULL, INHERITED),
    VALUE(target, "awh-target", PULL),
    VALUE(beta_scaling, "awh-target", PULL),
    VALUE(cutoff, "awh-target", PULL),
    VALUE(scale_by_metric, "awh-target", PULL),
    VALUE(metric_limit, "awh-target", PULL),
    VALUE(growth, "awh-growth", PULL),
    VALUE(growth_factor, "awh-growth", PULL),
    VALUE(first_error, "awh-error-init", PULL),
    VALUE(equilibrate_histogram, "awh-equilibrate-histogram", PULL),
    VALUE(histogram_tolerance, "awh-equilibrate-histogram", PULL),
    VALUE(share_group, "awh-share-group", MOTION),
    VALUE(other_walkers, "awh-share-group", MOTION),
    VALUE(has_user_data, "awh-user-data", PULL),
    VALUE(user_rows, "awh-user-data", PULL),
    ARRAY(user_data, user_numbers, "awh-user-data", PULL),
};
static const hy_member_table awh_bias_table = TABLE(awh_bias);
#undef OWNER

#define OWNER hy_awh_options
LENGTH(bias_count, owner->bias_count)
static const hy_member_info awh[] = {
    VALUE(bias_count, "awh-nbias", PULL),
    STRUCTS(biases, bias_count, awh_bias_table, NULL, INHERITED),
    VALUE(potential, "awh-potential", PULL),
    VALUE(sample_interval, "awh-nstsample or awh-nsamples-update", PULL),
    VALUE(samples_per_update, "awh-nstsample or awh-nsamples-update", PULL),
    VALUE(output_interval, "awh-nstout", OUTPUT),
    VALUE(seed, "awh-seed", MOTION),
    VALUE(share, "awh-share-group", MOTION),
};
static const hy_member_table awh_table = TABLE(awh);
#undef OWNER

#define OWNER hy_expanded_options
LENGTH(state_count, place->system->hamiltonian.fep.lambda_count)
static const hy_member_info expanded[] = {
    VALUE(active, "nstexpanded", FREE_ENERGY),
    VALUE(interval, "nstexpanded", FREE_ENERGY),
    VALUE(seed, "lmc-seed", MOTION),
    VALUE(temperature, "mc-temperature", FREE_ENERGY),
    ARRAY(temperatures, state_count, "simulated-tempering", FREE_ENERGY),
    VALUE(move, "lmc-move", MOTION),
    VALUE(repeats, "lmc-move", MOTION),
    VALUE(gibbs_range, "lmc-move", MOTION),
    VALUE(forced_samples, "lmc-move", MOTION),
    VALUE(scheme, "lmc-stats", MOTION),
    ARRAY(weights, state_count, "init-lambda-weights", START),
    ARRAY(counts, state_count, "init-lambda-weights", START),
    ARRAY(histogram, state_count, "init-lambda-weights", START),
    VALUE(wl_delta, "lmc-stats", MOTION),
    VALUE(wl_scale, "lmc-stats", MOTION),
    VALUE(wl_ratio, "lmc-stats", MOTION),
    VALUE(wl_one_over_t, "lmc-stats", MOTION),
    VALUE(c_range, "lmc-stats", MOTION),
    VALUE(minvar_samples, "lmc-stats", MOTION),
    VALUE(end, "lmc-weights-equil", MOTION),
    VALUE(end_steps, "lmc-weights-equil", MOTION),
    VALUE(end_samples, "lmc-weights-equil", MOTION),
    VALUE(end_visits, "lmc-weights-equil", MOTION),
    VALUE(end_delta, "lmc-weights-equil", MOTION),
    VALUE(end_ratio, "lmc-weights-equil", MOTION),
    VALUE(matrix_interval, "nst-transition-matrix", OUTPUT),
    VALUE(symmetric_matrix, "nst-transition-matrix", OUTPUT),
};
static const hy_member_table expanded_table = TABLE(expanded);
#undef OWNER

#define OWNER hy_table
LENGTH(table_rows, owner->rows)
static const hy_member_info potential[] = {
    VALUE(use, NULL, INHERITED),  VALUE(number, NULL, INHERITED),
    VALUE(rows, NULL, INHERITED), VALUE(first, NULL, INHERITED),
    VALUE(last, NULL, INHERITED), ARRAY(values, table_rows, NULL, INHERITED),
};
static const hy_member_table potential_table = TABLE(potential);
#undef OWNER

#define OWNER hy_map
LENGTH(voxels, hy_map_voxels(owner))
static const hy_member_info map[] = {
    VALUE(size, NULL, INHERITED),
    VALUE(origin, NULL, INHERITED),
    VALUE(spacing, NULL, INHERITED),
    ARRAY(values, voxels, NULL, INHERITED),
};
static const hy_member_table map_table = TABLE(map);
#undef OWNER

#define OWNER hy_density_options
LENGTH(fitted_atoms, owner->atom_count)
static const hy_member_info density[] = {
    VALUE(active, NULL, INHERITED),
    VALUE(atom_count, NULL, INHERITED),
    ARRAY(atoms, fitted_atoms, NULL, INHERITED),
    VALUE(measure, NULL, INHERITED),
    VALUE(weight, NULL, INHERITED),
    VALUE(force_constant, NULL, INHERITED),
    VALUE(width, NULL, INHERITED),
    VALUE(range, NULL, INHERITED),
    VALUE(interval, NULL, INHERITED),
    VALUE(normalise, NULL, INHERITED),
    VALUE(adaptive, NULL, INHERITED),
    VALUE(adaptation_time, NULL, INHERITED),
    VALUE(matrix, NULL, INHERITED),
    VALUE(shift, NULL, INHERITED),
    TEXT(map_file, "the name of the density map", LABEL),
    STRUCT(map, map_table, "the density map", FORCES),
};
static const hy_member_table density_table = TABLE(density);
#undef OWNER

#define OWNER hy_hamiltonian
LENGTH(table_count, owner->table_count)
static const hy_member_info hamiltonian[] = {
    VALUE(pbc, "pbc", FORCES),
    VALUE(periodic_molecules, "periodic-molecules", FORCES),
    VALUE(free_energy, "free-energy", FREE_ENERGY),
    STRUCT(fep, fep_table, NULL, INHERITED),
    STRUCT(pull, pulling_table, NULL, INHERITED),
    STRUCT(awh, awh_table, NULL, INHERITED),
    STRUCT(expanded, expanded_table, NULL, INHERITED),
    STRUCT(field, electric_field_table, "electric-field", FORCES),
    STRUCT(coulomb, coulomb_table, NULL, INHERITED),
    STRUCT(vdw, vdw_table, NULL, INHERITED),
    STRUCT(ewald, ewald_table, NULL, INHERITED),
    STRUCT(references, references_table, NULL, INHERITED),
    STRUCT(walls, walls_table, NULL, INHERITED),
    STRUCT(distances, distances_table, NULL, INHERITED),
    STRUCT(orientations, orientations_table, NULL, INHERITED),
    STRUCT(rotation, hy_rotation_members, NULL, INHERITED),
    STRUCT(essential, hy_essential_members, "the atoms or eigenvectors of -ei", FORCES),
    STRUCT(density, density_table, "density-guided-simulation", FORCES),
    VALUE(table_count, "tabulated potentials", FORCES),
    STRUCTS(tables, table_count, potential_table, "tabulated potentials", FORCES),
};
const hy_member_table hy_hamiltonian_members = TABLE(hamiltonian);
#undef OWNER
