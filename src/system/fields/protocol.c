/* The members of the structs in system/protocol.h. */
#include "system/fields/tables.h"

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
    STRUCT(swap, hy_swap_members, "swapcoords", MOTION),
    STRUCT(flow, flow_table, NULL, INHERITED),
    VALUE(insertion_radius, "rtpi", MOTION),
};
const hy_member_table hy_protocol_members = TABLE(protocol);
#undef OWNER
