/* The run parameters of a .tpr, named after the .mdp options and in their units. */
#ifndef HY_FORMATS_MDP_H
#define HY_FORMATS_MDP_H

#include "system/system.h"

#include <stdbool.h>
#include <stdint.h>

/* Bits of hy_mdp.energy_group_flags. */
enum { HY_ENERGYGRP_EXCLUDED = 1, HY_ENERGYGRP_TABLE = 2 };

enum { HY_MAX_OTHER_METHODS = 16 };

typedef struct hy_mdp {
    /* Run control */
    hy_integrator integrator;
    double tinit, dt;
    int64_t nsteps; /* -1 for no end. */
    int64_t init_step;
    int simulation_part;
    int mts_level_count; /* 0 without multiple time stepping. */
    hy_mts_level *mts_levels;
    double mass_repartition_factor; /* grompp has already applied it. */
    hy_comm_mode comm_mode;
    int nstcomm;
    double bd_fric;
    int64_t ld_seed;

    /* Minimisation, shells and test particles */
    double emtol, emstep, fcstep, rtpi;
    int niter, nstcgsteep, nbfgscorr;

    /* Output */
    int nstxout, nstvout, nstfout, nstlog, nstcalcenergy, nstenergy, nstxout_compressed;
    double compressed_x_precision;

    /* Pair search */
    hy_cutoff_scheme cutoff_scheme;
    int nstlist;
    hy_pbc pbc;
    bool periodic_molecules;
    double verlet_buffer_tolerance, verlet_buffer_pressure_tolerance; /* Not positive if unset. */
    double rlist;

    /* Non-bonded interactions */
    hy_coulomb_type coulombtype;
    hy_modifier coulomb_modifier;
    double rcoulomb_switch, rcoulomb, epsilon_r, epsilon_rf; /* An epsilon of 0 is infinite. */
    hy_vdw_type vdwtype;
    hy_modifier vdw_modifier;
    double rvdw_switch, rvdw;
    hy_dispcorr dispcorr;
    double table_extension, fourierspacing;
    int fourier_n[3];
    int pme_order;
    double ewald_rtol, ewald_rtol_lj;
    hy_lj_pme_rule lj_pme_comb_rule;
    hy_ewald_geometry ewald_geometry;
    double epsilon_surface;

    /* Temperature coupling */
    hy_ensemble_temperature_mode ensemble_temperature_setting;
    double ensemble_temperature;
    hy_tcoupl tcoupl;
    int nsttcouple, nh_chain_length;
    bool print_nose_hoover_chain_variables;
    int tc_group_count;
    hy_temperature_group *tc_groups;

    /* Pressure coupling */
    hy_pcoupl pcoupl;
    hy_pcoupltype pcoupltype;
    int nstpcouple;
    double tau_p, compressibility[3][3], ref_p[3][3];
    hy_refcoord_scaling refcoord_scaling;
    /* Centres of the restrained atoms, in box fractions. Before GROMACS 2025 there is one; since
     * then, one for each centre-of-mass removal group. None without refcoord-scaling = com. */
    int posres_com_count;
    double (*posres_com)[3], (*posres_com_b)[3];

    /* Constraints */
    hy_constraint_algorithm constraint_algorithm;
    bool continuation, shake_sor;
    double shake_tol, lincs_warnangle;
    int lincs_order, lincs_iter;

    /* Groups. The counts match the topology's. Each wall is one of the last energy groups. */
    int energy_group_count, acceleration_group_count, freeze_group_count;
    int *energy_group_flags; /* [energy_group_count][energy_group_count] */
    double (*accelerate)[3]; /* Zero for a group that is not accelerated. */
    bool (*freezedim)[3];    /* All false for a group that is not frozen. */
    double cos_acceleration, deform[3][3];

    /* Walls */
    int nwall;
    hy_wall_type wall_type;
    int wall_atomtype[2];
    double wall_r_linpot, wall_density[2], wall_ewald_zfac;

    /* NMR restraints */
    hy_disre_mode disre;
    hy_disre_weighting disre_weighting;
    bool disre_mixed;
    double disre_fc, disre_tau, orire_fc, orire_tau;
    int nstdisreout, nstorireout;

    hy_free_energy_mode free_energy;
    hy_fep_options fep;
    bool pull;
    hy_pull_options pulling;
    hy_awh_options awh;
    hy_expanded_options expanded;
    hy_rotation_options rotation;
    hy_swap_options swap;
    hy_electric_field electric_field[3];
    hy_density_options density;
    int userint[4];
    double userreal[4];

    /* The methods in use whose settings are not kept here, by the name of the .mdp option that
     * turns them on: "IMD-group", "colvars-active"... Whoever runs the input must refuse
     * these. */
    int other_method_count;
    const char *other_methods[HY_MAX_OTHER_METHODS];
} hy_mdp;

#endif
