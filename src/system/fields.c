/* The tables of fields.h. Each follows its struct, member by member, with OWNER as that struct. */
#include "system/fields.h"

#include "base/alloc.h"

#include <stddef.h>

#define MEMBER(member) (((OWNER *)0)->member)
#define ENTRY(kind_, member, name_, topic_)                                                        \
    .name = (name_), .topic = HY_TOPIC_##topic_, .kind = HY_MEMBER_##kind_,                        \
    .offset = offsetof(OWNER, member), .size = sizeof MEMBER(member)

/* clang-format off */
#define VALUE(member, name, topic) {ENTRY(VALUE, member, name, topic)}
#define TEXT(member, name, topic) {ENTRY(TEXT, member, name, topic)}
#define TEXTS(member, length_, name, topic) {ENTRY(TEXTS, member, name, topic), .length = (length_)}
#define ARRAY(member, length_, name, topic)                                                        \
    {ENTRY(ARRAY, member, name, topic), .length = (length_), .element_size = sizeof *MEMBER(member)}
#define ARRAYS(member, length_, name, topic)                                                       \
    {ENTRY(ARRAY, member, name, topic), .length = (length_), .element_size = sizeof **MEMBER(member)}
#define STRUCT(member, table_, name, topic) {ENTRY(VALUE, member, name, topic), .table = &(table_)}
#define STRUCTS(member, length_, table_, name, topic)                                              \
    {ENTRY(ARRAY, member, name, topic), .length = (length_),                                       \
     .element_size = sizeof *MEMBER(member), .table = &(table_)}
#define IGNORED(member) {ENTRY(IGNORED, member, NULL, LABEL)}
/* clang-format on */

/* For a member that takes its name and its topic from what holds its struct. */
#define HY_TOPIC_INHERITED 0

#define QUOTE(text) #text
#define NAME_OF(type) QUOTE(type)
#define TABLE(members)                                                                             \
    {                                                                                              \
        NAME_OF(OWNER), sizeof(OWNER), members, HY_COUNT(members)                                  \
    }

/* Defines the length of an array, in terms of `owner`, `top` and `place`. */
#define LENGTH(name, expression)                                                                   \
    static size_t name(const hy_member_place *place)                                               \
    {                                                                                              \
        const OWNER *owner = place->owner;                                                         \
        const hy_topology *top = &place->system->topology;                                         \
                                                                                                   \
        (void)owner, (void)top;                                                                    \
        return (size_t)(expression);                                                               \
    }

/* The topology. */

#define OWNER hy_parameters
static const hy_member_info parameters[] = {
    VALUE(kind, NULL, INHERITED),
    VALUE(p, NULL, INHERITED),
};
static const hy_member_table parameters_table = TABLE(parameters);
#undef OWNER

#define OWNER hy_force_field
LENGTH(parameter_count, owner->parameter_count)
LENGTH(cmap_values, (size_t)4 * owner->cmap_count * owner->cmap_size * owner->cmap_size)
static const hy_member_info force_field[] = {
    VALUE(type_count, "atom types", FORCES),
    VALUE(parameter_count, NULL, INHERITED),
    STRUCTS(parameters, parameter_count, parameters_table, NULL, INHERITED),
    VALUE(repulsion_power, NULL, INHERITED),
    VALUE(fudge_qq, "fudgeQQ", FORCES),
    VALUE(cmap_count, "cmap", FORCES),
    VALUE(cmap_size, "cmap", FORCES),
    ARRAY(cmap, cmap_values, "cmap", FORCES),
};
static const hy_member_table force_field_table = TABLE(force_field);
#undef OWNER

#define OWNER hy_interaction_list
LENGTH(entry_numbers, (size_t)(1 + hy_interactions[place->index].atoms) * owner->count)
static const hy_member_info list[] = {
    VALUE(count, NULL, INHERITED),
    ARRAY(entries, entry_numbers, NULL, INHERITED),
};
static const hy_member_table list_table = TABLE(list);
#undef OWNER

#define OWNER hy_atom
static const hy_member_info atom[] = {
    VALUE(mass, "masses", FORCES),
    VALUE(charge, "charges", FORCES),
    VALUE(mass_b, "masses", FORCES),
    VALUE(charge_b, "charges", FORCES),
    VALUE(type, "atom types", FORCES),
    VALUE(type_b, "atom types", FORCES),
    VALUE(particle, "atom types", FORCES),
    VALUE(residue, "residues", LABEL),
    VALUE(atomic_number, "elements", LABEL),
    TEXT(name, "atom names", ATOMS),
    TEXT(type_name, "names of atom types", LABEL),
    TEXT(type_name_b, "names of atom types", LABEL),
};
static const hy_member_table atom_table = TABLE(atom);
#undef OWNER

#define OWNER hy_residue
static const hy_member_info residue[] = {
    TEXT(name, NULL, INHERITED),
    VALUE(number, NULL, INHERITED),
    VALUE(insertion_code, NULL, INHERITED),
};
static const hy_member_table residue_table = TABLE(residue);
#undef OWNER

#define OWNER hy_molecule_type
LENGTH(molecule_atoms, owner->atom_count)
LENGTH(molecule_residues, owner->residue_count)
LENGTH(exclusion_starts, owner->atom_count + 1)
LENGTH(exclusion_count, owner->exclusion_start[owner->atom_count])
static const hy_member_info molecule_type[] = {
    TEXT(name, "molecule names", LABEL),
    VALUE(atom_count, NULL, INHERITED),
    VALUE(residue_count, "residues", LABEL),
    STRUCTS(atoms, molecule_atoms, atom_table, NULL, INHERITED),
    STRUCTS(residues, molecule_residues, residue_table, "residues", LABEL),
    STRUCT(lists, list_table, "bonded terms, constraints or virtual sites", FORCES),
    ARRAY(exclusion_start, exclusion_starts, "exclusions", FORCES),
    ARRAY(exclusions, exclusion_count, "exclusions", FORCES),
};
static const hy_member_table molecule_type_table = TABLE(molecule_type);
#undef OWNER

#define OWNER hy_molecule_block
LENGTH(block_atoms, (size_t)top->molecule_types[owner->type].atom_count * owner->molecule_count)
static const hy_member_info block[] = {
    VALUE(type, NULL, INHERITED),
    VALUE(molecule_count, NULL, INHERITED),
    VALUE(first_atom, NULL, INHERITED),
    VALUE(first_residue_number, "residues", LABEL),
    ARRAY(restraint_x, block_atoms, "reference positions of restraints", FORCES),
    ARRAY(restraint_x_b, block_atoms, "reference positions of restraints", FORCES),
};
static const hy_member_table block_table = TABLE(block);
#undef OWNER

#define OWNER hy_groups
LENGTH(group_count, owner->count)
LENGTH(all_atoms, top->atom_count)
static const hy_member_info groups[] = {
    VALUE(count, NULL, INHERITED),
    TEXTS(names, group_count, "group names", LABEL),
    ARRAY(of_atom, all_atoms, NULL, INHERITED),
};
static const hy_member_table groups_table = TABLE(groups);
#undef OWNER

#define OWNER hy_topology
LENGTH(molecule_type_count, owner->molecule_type_count)
LENGTH(block_count, owner->block_count)
LENGTH(excluded_group_size, owner->excluded_group_size)
static const hy_member_info topology[] = {
    TEXT(name, "title", LABEL),
    VALUE(atom_count, "atoms", ATOMS),
    STRUCT(force_field, force_field_table, "force-field parameters", FORCES),
    VALUE(molecule_type_count, "molecules", ATOMS),
    VALUE(block_count, "molecules", ATOMS),
    STRUCTS(molecule_types, molecule_type_count, molecule_type_table, "molecules", ATOMS),
    STRUCTS(blocks, block_count, block_table, "molecules", ATOMS),
    STRUCT(intermolecular, list_table, "intermolecular_interactions", FORCES),
    VALUE(excluded_group_size, "exclusions", FORCES),
    ARRAY(excluded_group, excluded_group_size, "exclusions", FORCES),
    STRUCT(groups[HY_GROUPS_TEMPERATURE], groups_table, "tc-grps", MOTION),
    STRUCT(groups[HY_GROUPS_ENERGY], groups_table, "energygrps", OUTPUT),
    STRUCT(groups[HY_GROUPS_ACCELERATION], groups_table, "acc-grps", MOTION),
    STRUCT(groups[HY_GROUPS_FREEZE], groups_table, "freezegrps", MOTION),
    STRUCT(groups[HY_GROUPS_USER1], groups_table, "user1-grps", LABEL),
    STRUCT(groups[HY_GROUPS_USER2], groups_table, "user2-grps", LABEL),
    STRUCT(groups[HY_GROUPS_COM_REMOVAL], groups_table, "comm-grps", MOTION),
    STRUCT(groups[HY_GROUPS_COMPRESSED], groups_table, "compressed-x-grps", OUTPUT),
    STRUCT(groups[HY_GROUPS_ORIENTATION_FIT], groups_table, "orire-fitgrp", FORCES),
    STRUCT(groups[HY_GROUPS_QUANTUM], groups_table, "QMMM-grps", FORCES),
};
static const hy_member_table topology_table = TABLE(topology);
#undef OWNER

/* The Hamiltonian and the protocol. */

#define OWNER hy_temperature_group
LENGTH(annealing_points, owner->annealing_npoints)
static const hy_member_info temperature_group[] = {
    VALUE(degrees_of_freedom, "degrees of freedom", MOTION),
    VALUE(ref_t, "ref-t", MOTION),
    VALUE(tau_t, "tau-t", MOTION),
    VALUE(annealing, "annealing", MOTION),
    VALUE(annealing_npoints, "annealing-npoints", MOTION),
    ARRAY(annealing_time, annealing_points, "annealing-time", MOTION),
    ARRAY(annealing_temp, annealing_points, "annealing-temp", MOTION),
};
static const hy_member_table temperature_group_table = TABLE(temperature_group);
#undef OWNER

#define OWNER hy_mts_level
static const hy_member_info mts_level[] = {
    VALUE(forces, "mts-level2-forces", MOTION),
    VALUE(factor, "mts-level2-factor", MOTION),
};
static const hy_member_table mts_level_table = TABLE(mts_level);
#undef OWNER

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

#define OWNER hy_rotation_group
LENGTH(rotation_atom_count, owner->atom_count)
static const hy_member_info rotation_group[] = {
    VALUE(type, "rot-type", FORCES),
    VALUE(mass_weighted, "rot-type", FORCES),
    VALUE(slab_distance, "rot-type", FORCES),
    VALUE(least_gaussian, "rot-type", FORCES),
    VALUE(atom_count, "rot-group", FORCES),
    ARRAY(atoms, rotation_atom_count, "rot-group", FORCES),
    ARRAY(reference, rotation_atom_count, "the reference of a rot-group", FORCES),
    VALUE(axis, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(pivot, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(rate, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(k, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(epsilon, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(fit, "rot-fit-method", OUTPUT),
    VALUE(scan_count, "rot-fit-method", OUTPUT),
    VALUE(scan_step, "rot-fit-method", OUTPUT),
};
static const hy_member_table rotation_group_table = TABLE(rotation_group);
#undef OWNER

#define OWNER hy_rotation_options
LENGTH(rotation_group_count, owner->group_count)
static const hy_member_info rotation[] = {
    VALUE(group_count, "rot-group", FORCES),
    STRUCTS(groups, rotation_group_count, rotation_group_table, NULL, INHERITED),
    VALUE(interval, "rot-nstrout or -nstsout", OUTPUT),
    VALUE(slab_interval, "rot-nstrout or -nstsout", OUTPUT),
};
static const hy_member_table rotation_table = TABLE(rotation);
#undef OWNER

#define OWNER hy_structure
LENGTH(structure_size, owner->count)
static const hy_member_info structure[] = {
    VALUE(count, NULL, INHERITED),
    ARRAY(atoms, structure_size, NULL, INHERITED),
    ARRAY(x, structure_size, NULL, INHERITED),
};
static const hy_member_table structure_table = TABLE(structure);
#undef OWNER

#define OWNER hy_eigenvector
static const hy_member_info eigenvector[] = {
    VALUE(use, NULL, INHERITED),
    VALUE(number, NULL, INHERITED),
    VALUE(size, "the settings of -ei", FORCES),
    VALUE(centre, "the settings of -ei", FORCES),
    VALUE(centre_step, "the settings of -ei", FORCES),
};
static const hy_member_table eigenvector_table = TABLE(eigenvector);
#undef OWNER

#define OWNER hy_flooding_options
static const hy_member_info flooding[] = {
    VALUE(strength, NULL, INHERITED),
    VALUE(width_squared, NULL, INHERITED),
    VALUE(kt, NULL, INHERITED),
    VALUE(harmonic, NULL, INHERITED),
    VALUE(constant_force, NULL, INHERITED),
    VALUE(tau, NULL, INHERITED),
    VALUE(depth, NULL, INHERITED),
    VALUE(wanted_depth, NULL, INHERITED),
};
static const hy_member_table flooding_table = TABLE(flooding);
#undef OWNER

#define OWNER hy_essential_group
LENGTH(eigenvector_count, owner->vector_count)
LENGTH(component_count, (size_t)owner->vector_count * owner->average.count)
static const hy_member_info essential_group[] = {
    STRUCT(reference, structure_table, NULL, INHERITED),
    STRUCT(average, structure_table, NULL, INHERITED),
    STRUCT(target, structure_table, "the settings of -ei", FORCES),
    STRUCT(origin, structure_table, "the settings of -ei", FORCES),
    VALUE(mass_weighted_fit, NULL, INHERITED),
    VALUE(mass_weighted_analysis, NULL, INHERITED),
    VALUE(vector_count, NULL, INHERITED),
    STRUCTS(vectors, eigenvector_count, eigenvector_table, NULL, INHERITED),
    ARRAY(components, component_count, NULL, INHERITED),
    VALUE(free_steps, "the settings of -ei", FORCES),
    VALUE(cycle_steps, "the settings of -ei", FORCES),
    VALUE(least_growth, "the settings of -ei", FORCES),
    STRUCT(flooding, flooding_table, "the settings of -ei", FORCES),
};
static const hy_member_table essential_group_table = TABLE(essential_group);
#undef OWNER

#define OWNER hy_essential_options
LENGTH(essential_group_count, owner->group_count)
static const hy_member_info essential[] = {
    VALUE(group_count, NULL, INHERITED),
    STRUCTS(groups, essential_group_count, essential_group_table, NULL, INHERITED),
    VALUE(interval, "OUTFRQ of -ei", OUTPUT),
};
static const hy_member_table essential_table = TABLE(essential);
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
    STRUCT(rotation, rotation_table, NULL, INHERITED),
    STRUCT(essential, essential_table, "the atoms or eigenvectors of -ei", FORCES),
    STRUCT(density, density_table, "density-guided-simulation", FORCES),
    VALUE(table_count, "tabulated potentials", FORCES),
    STRUCTS(tables, table_count, potential_table, "tabulated potentials", FORCES),
};
static const hy_member_table hamiltonian_table = TABLE(hamiltonian);
#undef OWNER

#define OWNER hy_mts_options
LENGTH(mts_level_count, owner->level_count)
static const hy_member_info mts[] = {
    VALUE(level_count, "mts", MOTION),
    STRUCTS(levels, mts_level_count, mts_level_table, NULL, INHERITED),
};
static const hy_member_table mts_table = TABLE(mts);
#undef OWNER

#define OWNER hy_com_removal_options
static const hy_member_info com_removal[] = {
    VALUE(mode, "comm-mode", MOTION),
    VALUE(interval, "nstcomm", MOTION),
};
static const hy_member_table com_removal_table = TABLE(com_removal);
#undef OWNER

#define OWNER hy_minimiser_options
static const hy_member_info minimiser[] = {
    VALUE(tolerance, "emtol", MOTION),
    VALUE(first_step, "emstep", MOTION),
    VALUE(restart_interval, "nstcgsteep", MOTION),
    VALUE(corrections, "nbfgscorr", MOTION),
    VALUE(shell_iterations, "niter", MOTION),
};
static const hy_member_table minimiser_table = TABLE(minimiser);
#undef OWNER

#define OWNER hy_output_options
static const hy_member_info output[] = {
    VALUE(x_interval, "nstxout", OUTPUT),
    VALUE(v_interval, "nstvout", OUTPUT),
    VALUE(f_interval, "nstfout", OUTPUT),
    VALUE(log_interval, "nstlog", OUTPUT),
    VALUE(sample_interval, "nstcalcenergy", OUTPUT),
    VALUE(energy_interval, "nstenergy", OUTPUT),
    VALUE(xtc_interval, "nstxout-compressed", OUTPUT),
    VALUE(xtc_precision, "compressed-x-precision", OUTPUT),
    VALUE(chain_variables, "print-nose-hoover-chain-variables", OUTPUT),
    VALUE(field_table, "-field", OUTPUT),
};
static const hy_member_table output_table = TABLE(output);
#undef OWNER

#define OWNER hy_pair_list_options
static const hy_member_info search[] = {
    VALUE(interval, "nstlist", MOTION),
    VALUE(drift_tolerance, "verlet-buffer-tolerance", MOTION),
    VALUE(pressure_tolerance, "verlet-buffer-pressure-tolerance", MOTION),
    VALUE(radius, "rlist", MOTION),
};
static const hy_member_table search_table = TABLE(search);
#undef OWNER

#define OWNER hy_thermostat_options
LENGTH(tc_group_count, owner->group_count)
static const hy_member_info thermostat[] = {
    VALUE(ensemble_mode, "ensemble-temperature-setting", MOTION),
    VALUE(ensemble_temperature, "ensemble-temperature", MOTION),
    VALUE(type, "tcoupl", MOTION),
    VALUE(interval, "nsttcouple", MOTION),
    VALUE(chain_length, "nh-chain-length", MOTION),
    VALUE(group_count, "tc-grps", MOTION),
    STRUCTS(groups, tc_group_count, temperature_group_table, NULL, INHERITED),
};
static const hy_member_table thermostat_table = TABLE(thermostat);
#undef OWNER

#define OWNER hy_barostat_options
static const hy_member_info barostat[] = {
    VALUE(type, "pcoupl", MOTION),
    VALUE(geometry, "pcoupltype", MOTION),
    VALUE(interval, "nstpcouple", MOTION),
    VALUE(tau, "tau-p", MOTION),
    VALUE(compressibility, "compressibility", MOTION),
    VALUE(pressure, "ref-p", MOTION),
};
static const hy_member_table barostat_table = TABLE(barostat);
#undef OWNER

#define OWNER hy_constraint_options
static const hy_member_info constraints[] = {
    VALUE(algorithm, "constraint-algorithm", MOTION), VALUE(shake_tolerance, "shake-tol", MOTION),
    VALUE(warning_angle, "lincs-warnangle", OUTPUT),  VALUE(lincs_order, "lincs-order", MOTION),
    VALUE(lincs_iterations, "lincs-iter", MOTION),
};
static const hy_member_table constraints_table = TABLE(constraints);
#undef OWNER

#define OWNER hy_acceleration_options
LENGTH(acceleration_group_count, owner->group_count)
static const hy_member_info accelerated[] = {
    VALUE(group_count, "acc-grps", MOTION),
    ARRAY(by, acceleration_group_count, "accelerate", MOTION),
};
static const hy_member_table accelerated_table = TABLE(accelerated);
#undef OWNER

#define OWNER hy_freeze_options
LENGTH(freeze_group_count, owner->group_count)
static const hy_member_info frozen[] = {
    VALUE(group_count, "freezegrps", MOTION),
    ARRAY(axes, freeze_group_count, "freezedim", MOTION),
};
static const hy_member_table frozen_table = TABLE(frozen);
#undef OWNER

#define OWNER hy_swap_group
LENGTH(swap_atom_count, owner->atom_count)
static const hy_member_info swap_group[] = {
    TEXT(name, NULL, INHERITED),
    VALUE(atom_count, NULL, INHERITED),
    ARRAY(atoms, swap_atom_count, NULL, INHERITED),
    VALUE(requested, "swapcoords", MOTION),
};
static const hy_member_table swap_group_table = TABLE(swap_group);
#undef OWNER

#define OWNER hy_swap_channel
static const hy_member_info swap_channel[] = {
    VALUE(radius, NULL, INHERITED),
    VALUE(up, NULL, INHERITED),
    VALUE(down, NULL, INHERITED),
};
static const hy_member_table swap_channel_table = TABLE(swap_channel);
#undef OWNER

#define OWNER hy_swap_options
LENGTH(swap_group_count, owner->group_count)
static const hy_member_info swap[] = {
    VALUE(axis, NULL, INHERITED),
    VALUE(interval, NULL, INHERITED),
    VALUE(averaged, NULL, INHERITED),
    VALUE(threshold, NULL, INHERITED),
    VALUE(bulk_offset, NULL, INHERITED),
    VALUE(mass_weighted, NULL, INHERITED),
    STRUCT(channels, swap_channel_table, NULL, INHERITED),
    VALUE(group_count, "the groups of swapcoords", MOTION),
    STRUCTS(groups, swap_group_count, swap_group_table, "the groups of swapcoords", MOTION),
};
static const hy_member_table swap_table = TABLE(swap);
#undef OWNER

#define OWNER hy_flow_options
static const hy_member_info flow[] = {
    VALUE(cosine_acceleration, "cos-acceleration", MOTION),
    VALUE(box_rate, "deform", MOTION),
    VALUE(peculiar_velocities, "deform", MOTION),
};
static const hy_member_table flow_table = TABLE(flow);
#undef OWNER

#define OWNER hy_protocol
static const hy_member_info protocol[] = {
    VALUE(integrator, "integrator", MOTION),
    VALUE(start_time, "tinit", MOTION),
    VALUE(dt, "dt", MOTION),
    VALUE(steps, "nsteps", START),
    VALUE(first_step, "init-step", START),
    VALUE(part, "simulation-part", LABEL),
    VALUE(brownian_friction, "bd-fric", MOTION),
    VALUE(seed, "ld-seed", MOTION),
    VALUE(continuation, "continuation", START),
    VALUE(keeps_input_order, "the order of atoms on the device", LABEL),
    STRUCT(mts, mts_table, NULL, INHERITED),
    STRUCT(com_removal, com_removal_table, NULL, INHERITED),
    STRUCT(minimiser, minimiser_table, NULL, INHERITED),
    STRUCT(output, output_table, NULL, INHERITED),
    STRUCT(search, search_table, NULL, INHERITED),
    STRUCT(thermostat, thermostat_table, NULL, INHERITED),
    STRUCT(barostat, barostat_table, NULL, INHERITED),
    STRUCT(constraints, constraints_table, NULL, INHERITED),
    STRUCT(accelerated, accelerated_table, NULL, INHERITED),
    STRUCT(frozen, frozen_table, NULL, INHERITED),
    STRUCT(swap, swap_table, "swapcoords", MOTION),
    STRUCT(flow, flow_table, NULL, INHERITED),
    VALUE(insertion_radius, "rtpi", MOTION),
};
static const hy_member_table protocol_table = TABLE(protocol);
#undef OWNER

#define OWNER hy_start
static const hy_member_info start[] = {
    VALUE(box, "box", START),
    VALUE(box_relative, "box", START),
    VALUE(box_velocity, "box velocity", START),
    ARRAY(x, all_atoms, "positions", START),
    ARRAY(v, all_atoms, "velocities", START),
};
static const hy_member_table start_table = TABLE(start);
#undef OWNER

#define OWNER hy_origin
static const hy_member_info origin[] = {
    TEXT(program, NULL, INHERITED),
    VALUE(tpr_version, NULL, INHERITED),
    TEXT(parameters, NULL, INHERITED),
};
static const hy_member_table origin_table = TABLE(origin);
#undef OWNER

#define OWNER hy_system
static const hy_member_info whole[] = {
    STRUCT(topology, topology_table, NULL, INHERITED),
    STRUCT(hamiltonian, hamiltonian_table, NULL, INHERITED),
    STRUCT(protocol, protocol_table, NULL, INHERITED),
    STRUCT(start, start_table, NULL, INHERITED),
    STRUCT(origin, origin_table, "origin", LABEL),
    IGNORED(arena),
};
const hy_member_table hy_input_table = TABLE(whole);
