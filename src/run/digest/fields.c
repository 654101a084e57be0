/* The tables of fields.h. Each follows its struct, member by member, with OWNER as that struct. */
#include "run/digest/fields.h"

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
        const hy_topology *top = &place->tpr->topology;                                            \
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

/* The run parameters. */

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

#define OWNER hy_mdp
LENGTH(mts_level_count, owner->mts_level_count)
LENGTH(tc_group_count, owner->tc_group_count)
LENGTH(posres_com_count, owner->posres_com_count)
LENGTH(energy_group_pairs, (size_t)owner->energy_group_count * owner->energy_group_count)
LENGTH(acceleration_group_count, owner->acceleration_group_count)
LENGTH(freeze_group_count, owner->freeze_group_count)
static const hy_member_info mdp[] = {
    VALUE(integrator, "integrator", MOTION),
    VALUE(tinit, "tinit", MOTION),
    VALUE(dt, "dt", MOTION),
    VALUE(nsteps, "nsteps", START),
    VALUE(init_step, "init-step", START),
    VALUE(simulation_part, "simulation-part", LABEL),
    VALUE(mts_level_count, "mts", MOTION),
    STRUCTS(mts_levels, mts_level_count, mts_level_table, NULL, INHERITED),
    VALUE(mass_repartition_factor, "mass-repartition-factor", LABEL),
    VALUE(comm_mode, "comm-mode", MOTION),
    VALUE(nstcomm, "nstcomm", MOTION),
    VALUE(bd_fric, "bd-fric", MOTION),
    VALUE(ld_seed, "ld-seed", MOTION),
    VALUE(emtol, "emtol", MOTION),
    VALUE(emstep, "emstep", MOTION),
    VALUE(fcstep, "fcstep", MOTION),
    VALUE(rtpi, "rtpi", MOTION),
    VALUE(niter, "niter", MOTION),
    VALUE(nstcgsteep, "nstcgsteep", MOTION),
    VALUE(nbfgscorr, "nbfgscorr", MOTION),
    VALUE(nstxout, "nstxout", OUTPUT),
    VALUE(nstvout, "nstvout", OUTPUT),
    VALUE(nstfout, "nstfout", OUTPUT),
    VALUE(nstlog, "nstlog", OUTPUT),
    VALUE(nstcalcenergy, "nstcalcenergy", OUTPUT),
    VALUE(nstenergy, "nstenergy", OUTPUT),
    VALUE(nstxout_compressed, "nstxout-compressed", OUTPUT),
    VALUE(compressed_x_precision, "compressed-x-precision", OUTPUT),
    VALUE(cutoff_scheme, "cutoff-scheme", FORCES),
    VALUE(nstlist, "nstlist", MOTION),
    VALUE(pbc, "pbc", FORCES),
    VALUE(periodic_molecules, "periodic-molecules", FORCES),
    VALUE(verlet_buffer_tolerance, "verlet-buffer-tolerance", MOTION),
    VALUE(verlet_buffer_pressure_tolerance, "verlet-buffer-pressure-tolerance", MOTION),
    VALUE(rlist, "rlist", MOTION),
    VALUE(coulombtype, "coulombtype", FORCES),
    VALUE(coulomb_modifier, "coulomb-modifier", FORCES),
    VALUE(rcoulomb_switch, "rcoulomb-switch", FORCES),
    VALUE(rcoulomb, "rcoulomb", FORCES),
    VALUE(epsilon_r, "epsilon-r", FORCES),
    VALUE(epsilon_rf, "epsilon-rf", FORCES),
    VALUE(vdwtype, "vdwtype", FORCES),
    VALUE(vdw_modifier, "vdw-modifier", FORCES),
    VALUE(rvdw_switch, "rvdw-switch", FORCES),
    VALUE(rvdw, "rvdw", FORCES),
    VALUE(dispcorr, "DispCorr", FORCES),
    VALUE(table_extension, "table-extension", FORCES),
    VALUE(fourierspacing, "fourierspacing", FORCES),
    VALUE(fourier_n, HY_FIELD_GRID, FORCES),
    VALUE(pme_order, "pme-order", FORCES),
    VALUE(ewald_rtol, "ewald-rtol", FORCES),
    VALUE(ewald_rtol_lj, "ewald-rtol-lj", FORCES),
    VALUE(lj_pme_comb_rule, "lj-pme-comb-rule", FORCES),
    VALUE(ewald_geometry, "ewald-geometry", FORCES),
    VALUE(epsilon_surface, "epsilon-surface", FORCES),
    VALUE(ensemble_temperature_setting, "ensemble-temperature-setting", MOTION),
    VALUE(ensemble_temperature, "ensemble-temperature", MOTION),
    VALUE(tcoupl, "tcoupl", MOTION),
    VALUE(nsttcouple, "nsttcouple", MOTION),
    VALUE(nh_chain_length, "nh-chain-length", MOTION),
    VALUE(print_nose_hoover_chain_variables, "print-nose-hoover-chain-variables", OUTPUT),
    VALUE(tc_group_count, "tc-grps", MOTION),
    STRUCTS(tc_groups, tc_group_count, temperature_group_table, NULL, INHERITED),
    VALUE(pcoupl, "pcoupl", MOTION),
    VALUE(pcoupltype, "pcoupltype", MOTION),
    VALUE(nstpcouple, "nstpcouple", MOTION),
    VALUE(tau_p, "tau-p", MOTION),
    VALUE(compressibility, "compressibility", MOTION),
    VALUE(ref_p, "ref-p", MOTION),
    VALUE(refcoord_scaling, "refcoord-scaling", FORCES),
    VALUE(posres_com_count, "reference positions of restraints", FORCES),
    ARRAY(posres_com, posres_com_count, "reference positions of restraints", FORCES),
    ARRAY(posres_com_b, posres_com_count, "reference positions of restraints", FORCES),
    VALUE(constraint_algorithm, "constraint-algorithm", MOTION),
    VALUE(continuation, "continuation", START),
    VALUE(shake_sor, "shake-sor", MOTION),
    VALUE(shake_tol, "shake-tol", MOTION),
    VALUE(lincs_warnangle, "lincs-warnangle", OUTPUT),
    VALUE(lincs_order, "lincs-order", MOTION),
    VALUE(lincs_iter, "lincs-iter", MOTION),
    VALUE(energy_group_count, "energygrps", OUTPUT),
    VALUE(acceleration_group_count, "acc-grps", MOTION),
    VALUE(freeze_group_count, "freezegrps", MOTION),
    /* Its flags, for exclusions and tables between groups, are refused unless they are zero. */
    ARRAY(energy_group_flags, energy_group_pairs, "energygrps", OUTPUT),
    ARRAY(accelerate, acceleration_group_count, "accelerate", MOTION),
    ARRAY(freezedim, freeze_group_count, "freezedim", MOTION),
    VALUE(cos_acceleration, "cos-acceleration", MOTION),
    VALUE(deform, "deform", MOTION),
    VALUE(nwall, "nwall", FORCES),
    VALUE(wall_type, "wall-type", FORCES),
    VALUE(wall_atomtype, "wall-atomtype", FORCES),
    VALUE(wall_r_linpot, "wall-r-linpot", FORCES),
    VALUE(wall_density, "wall-density", FORCES),
    VALUE(wall_ewald_zfac, "wall-ewald-zfac", FORCES),
    VALUE(disre, "disre", FORCES),
    VALUE(disre_weighting, "disre-weighting", FORCES),
    VALUE(disre_mixed, "disre-mixed", FORCES),
    VALUE(disre_fc, "disre-fc", FORCES),
    VALUE(disre_tau, "disre-tau", FORCES),
    VALUE(orire_fc, "orire-fc", FORCES),
    VALUE(orire_tau, "orire-tau", FORCES),
    VALUE(nstdisreout, "nstdisreout", OUTPUT),
    VALUE(nstorireout, "nstorireout", OUTPUT),
    VALUE(free_energy, "free-energy", FREE_ENERGY),
    STRUCT(fep, fep_table, NULL, INHERITED),
    VALUE(pull, "pull", PULL),
    STRUCT(pulling, pulling_table, NULL, INHERITED),
    STRUCT(electric_field, electric_field_table, "electric-field", FORCES),
    VALUE(userint, "userint", LABEL),
    VALUE(userreal, "userreal", LABEL),
    VALUE(other_method_count, "other methods", FORCES),
    TEXT(other_methods, "other methods", FORCES),
};
static const hy_member_table mdp_table = TABLE(mdp);
#undef OWNER

#define OWNER hy_tpr
static const hy_member_info input[] = {
    TEXT(written_by, "GROMACS version", LABEL),
    VALUE(version, "GROMACS version", LABEL),
    VALUE(double_precision, "GROMACS version", LABEL),
    STRUCT(topology, topology_table, NULL, INHERITED),
    STRUCT(mdp, mdp_table, NULL, INHERITED),
    IGNORED(module_settings), /* The settings of those that are in use are in `mdp` too. */
    VALUE(box, "box", START),
    VALUE(box_rel, "box", START),
    VALUE(box_v, "box velocity", START),
    ARRAY(x, all_atoms, "positions", START),
    ARRAY(v, all_atoms, "velocities", START),
    VALUE(has_velocities, "gen-vel", LABEL),
    IGNORED(arena),
};
const hy_member_table hy_input_table = TABLE(input);
