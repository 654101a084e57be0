/* The options that are a choice among names. They are numbered as a .tpr stores them. Each function
 * gives the .mdp spelling of a value, or NULL if there is no such value. */
#ifndef HY_SYSTEM_CHOICES_H
#define HY_SYSTEM_CHOICES_H

#include <stdbool.h>

typedef enum hy_integrator {
    HY_INTEGRATOR_MD,
    HY_INTEGRATOR_STEEP,
    HY_INTEGRATOR_CG,
    HY_INTEGRATOR_BD,
    HY_INTEGRATOR_SD2,
    HY_INTEGRATOR_NM,
    HY_INTEGRATOR_LBFGS,
    HY_INTEGRATOR_TPI,
    HY_INTEGRATOR_TPIC,
    HY_INTEGRATOR_SD,
    HY_INTEGRATOR_MD_VV,
    HY_INTEGRATOR_MD_VV_AVEK,
    HY_INTEGRATOR_MIMIC
} hy_integrator;
const char *hy_integrator_name(int value);

typedef enum hy_pbc { HY_PBC_XYZ, HY_PBC_NO, HY_PBC_XY, HY_PBC_SCREW } hy_pbc;
const char *hy_pbc_name(int value);

typedef enum hy_cutoff_scheme { HY_SCHEME_VERLET, HY_SCHEME_GROUP } hy_cutoff_scheme;
const char *hy_cutoff_scheme_name(int value);

typedef enum hy_comm_mode {
    HY_COMM_LINEAR,
    HY_COMM_ANGULAR,
    HY_COMM_NONE,
    HY_COMM_LINEAR_ACCELERATION_CORRECTION
} hy_comm_mode;
const char *hy_comm_mode_name(int value);

typedef enum hy_coulomb_type {
    HY_COULOMB_CUTOFF,
    HY_COULOMB_REACTION_FIELD,
    HY_COULOMB_GENERALIZED_RF,
    HY_COULOMB_PME,
    HY_COULOMB_EWALD,
    HY_COULOMB_P3M_AD,
    HY_COULOMB_POISSON,
    HY_COULOMB_SWITCH,
    HY_COULOMB_SHIFT,
    HY_COULOMB_USER,
    HY_COULOMB_GENERALIZED_BORN,
    HY_COULOMB_RF_NEC,
    HY_COULOMB_ENCAD_SHIFT,
    HY_COULOMB_PME_USER,
    HY_COULOMB_PME_SWITCH,
    HY_COULOMB_PME_USER_SWITCH,
    HY_COULOMB_RF_ZERO,
    HY_COULOMB_FMM
} hy_coulomb_type;
const char *hy_coulomb_type_name(int value);

typedef enum hy_vdw_type {
    HY_VDW_CUTOFF,
    HY_VDW_SWITCH,
    HY_VDW_SHIFT,
    HY_VDW_USER,
    HY_VDW_ENCAD_SHIFT,
    HY_VDW_PME
} hy_vdw_type;
const char *hy_vdw_type_name(int value);

typedef enum hy_modifier {
    HY_MODIFIER_POTENTIAL_SHIFT_VERLET,
    HY_MODIFIER_POTENTIAL_SHIFT,
    HY_MODIFIER_NONE,
    HY_MODIFIER_POTENTIAL_SWITCH,
    HY_MODIFIER_EXACT_CUTOFF,
    HY_MODIFIER_FORCE_SWITCH
} hy_modifier;
const char *hy_modifier_name(int value);

typedef enum hy_dispcorr {
    HY_DISPCORR_NO,
    HY_DISPCORR_ENER_PRES,
    HY_DISPCORR_ENER,
    HY_DISPCORR_ALL_ENER_PRES,
    HY_DISPCORR_ALL_ENER
} hy_dispcorr;
const char *hy_dispcorr_name(int value);

typedef enum hy_ewald_geometry { HY_EWALD_3D, HY_EWALD_3DC } hy_ewald_geometry;
const char *hy_ewald_geometry_name(int value);

typedef enum hy_lj_pme_rule { HY_LJ_PME_GEOMETRIC, HY_LJ_PME_LORENTZ_BERTHELOT } hy_lj_pme_rule;
const char *hy_lj_pme_rule_name(int value);

typedef enum hy_ensemble_temperature_mode {
    HY_ENSEMBLE_TEMPERATURE_NOT_AVAILABLE,
    HY_ENSEMBLE_TEMPERATURE_CONSTANT,
    HY_ENSEMBLE_TEMPERATURE_VARIABLE,
    HY_ENSEMBLE_TEMPERATURE_AUTO
} hy_ensemble_temperature_mode;
const char *hy_ensemble_temperature_mode_name(int value);

typedef enum hy_tcoupl {
    HY_TCOUPL_NO,
    HY_TCOUPL_BERENDSEN,
    HY_TCOUPL_NOSE_HOOVER,
    HY_TCOUPL_YES,
    HY_TCOUPL_ANDERSEN,
    HY_TCOUPL_ANDERSEN_MASSIVE,
    HY_TCOUPL_V_RESCALE
} hy_tcoupl;
const char *hy_tcoupl_name(int value);

typedef enum hy_pcoupl {
    HY_PCOUPL_NO,
    HY_PCOUPL_BERENDSEN,
    HY_PCOUPL_PARRINELLO_RAHMAN,
    HY_PCOUPL_OLD_ISOTROPIC,
    HY_PCOUPL_MTTK,
    HY_PCOUPL_C_RESCALE
} hy_pcoupl;
const char *hy_pcoupl_name(int value);

typedef enum hy_pcoupltype {
    HY_PCOUPLTYPE_ISOTROPIC,
    HY_PCOUPLTYPE_SEMIISOTROPIC,
    HY_PCOUPLTYPE_ANISOTROPIC,
    HY_PCOUPLTYPE_SURFACE_TENSION
} hy_pcoupltype;
const char *hy_pcoupltype_name(int value);

typedef enum hy_refcoord_scaling {
    HY_REFCOORD_NO,
    HY_REFCOORD_ALL,
    HY_REFCOORD_COM
} hy_refcoord_scaling;
const char *hy_refcoord_scaling_name(int value);

typedef enum hy_annealing_mode {
    HY_ANNEALING_NO,
    HY_ANNEALING_SINGLE,
    HY_ANNEALING_PERIODIC
} hy_annealing_mode;
const char *hy_annealing_mode_name(int value);

typedef enum hy_constraint_algorithm {
    HY_CONSTRAINT_LINCS,
    HY_CONSTRAINT_SHAKE
} hy_constraint_algorithm;
const char *hy_constraint_algorithm_name(int value);

typedef enum hy_disre_mode { HY_DISRE_NO, HY_DISRE_SIMPLE, HY_DISRE_ENSEMBLE } hy_disre_mode;
const char *hy_disre_mode_name(int value);

typedef enum hy_disre_weighting { HY_DISRE_CONSERVATIVE, HY_DISRE_EQUAL } hy_disre_weighting;
const char *hy_disre_weighting_name(int value);

typedef enum hy_wall_type { HY_WALL_9_3, HY_WALL_10_4, HY_WALL_TABLE, HY_WALL_12_6 } hy_wall_type;
const char *hy_wall_type_name(int value);

typedef enum hy_density_measure {
    HY_DENSITY_INNER_PRODUCT,
    HY_DENSITY_RELATIVE_ENTROPY,
    HY_DENSITY_CROSS_CORRELATION
} hy_density_measure;
const char *hy_density_measure_name(int value);

typedef enum hy_density_weight {
    HY_DENSITY_UNITY,
    HY_DENSITY_MASS,
    HY_DENSITY_CHARGE
} hy_density_weight;
const char *hy_density_weight_name(int value);

typedef enum hy_free_energy_mode {
    HY_FREE_ENERGY_NO,
    HY_FREE_ENERGY_YES,
    HY_FREE_ENERGY_STATIC,
    HY_FREE_ENERGY_SLOW_GROWTH,
    HY_FREE_ENERGY_EXPANDED
} hy_free_energy_mode;
const char *hy_free_energy_mode_name(int value);

typedef enum hy_lambda_kind {
    HY_LAMBDA_FEP,
    HY_LAMBDA_MASS,
    HY_LAMBDA_COULOMB,
    HY_LAMBDA_VDW,
    HY_LAMBDA_BONDED,
    HY_LAMBDA_RESTRAINT,
    HY_LAMBDA_TEMPERATURE
} hy_lambda_kind;
const char *hy_lambda_kind_name(int value);

typedef enum hy_dhdl_energy {
    HY_DHDL_ENERGY_NO,
    HY_DHDL_ENERGY_TOTAL,
    HY_DHDL_ENERGY_POTENTIAL,
    HY_DHDL_ENERGY_YES
} hy_dhdl_energy;
const char *hy_dhdl_energy_name(int value);

typedef enum hy_soft_core { HY_SOFT_CORE_BEUTLER, HY_SOFT_CORE_GAPSYS } hy_soft_core;
const char *hy_soft_core_name(int value);

typedef enum hy_pull_type {
    HY_PULL_UMBRELLA,
    HY_PULL_CONSTRAINT,
    HY_PULL_CONSTANT_FORCE,
    HY_PULL_FLAT_BOTTOM,
    HY_PULL_FLAT_BOTTOM_HIGH,
    HY_PULL_EXTERNAL_POTENTIAL
} hy_pull_type;
const char *hy_pull_type_name(int value);

typedef enum hy_pull_geometry {
    HY_PULL_DISTANCE,
    HY_PULL_DIRECTION,
    HY_PULL_CYLINDER,
    HY_PULL_DIRECTION_PERIODIC,
    HY_PULL_DIRECTION_RELATIVE,
    HY_PULL_ANGLE,
    HY_PULL_DIHEDRAL,
    HY_PULL_ANGLE_AXIS,
    HY_PULL_TRANSFORMATION
} hy_pull_geometry;
const char *hy_pull_geometry_name(int value);

typedef enum hy_awh_target {
    HY_AWH_CONSTANT,
    HY_AWH_CUTOFF,
    HY_AWH_BOLTZMANN,
    HY_AWH_LOCAL_BOLTZMANN
} hy_awh_target;
const char *hy_awh_target_name(int value);

typedef enum hy_awh_growth { HY_AWH_EXP_LINEAR, HY_AWH_LINEAR } hy_awh_growth;
const char *hy_awh_growth_name(int value);

typedef enum hy_awh_potential { HY_AWH_CONVOLVED, HY_AWH_UMBRELLA } hy_awh_potential;
const char *hy_awh_potential_name(int value);

typedef enum hy_awh_provider { HY_AWH_PULL, HY_AWH_LAMBDA } hy_awh_provider;
const char *hy_awh_provider_name(int value);

typedef enum hy_lambda_move {
    HY_MOVE_NO,
    HY_MOVE_METROPOLIS,
    HY_MOVE_BARKER,
    HY_MOVE_GIBBS,
    HY_MOVE_METROPOLIZED_GIBBS
} hy_lambda_move;
const char *hy_lambda_move_name(int value);

typedef enum hy_weight_scheme {
    HY_WEIGHTS_FIXED,
    HY_WEIGHTS_METROPOLIS,
    HY_WEIGHTS_BARKER,
    HY_WEIGHTS_MINVAR,
    HY_WEIGHTS_WANG_LANDAU,
    HY_WEIGHTS_WEIGHTED_WANG_LANDAU
} hy_weight_scheme;
const char *hy_weight_scheme_name(int value);

typedef enum hy_weights_end {
    HY_END_NEVER,
    HY_END_AT_ONCE,
    HY_END_BY_DELTA,
    HY_END_BY_VISITS,
    HY_END_BY_STEPS,
    HY_END_BY_SAMPLES,
    HY_END_BY_RATIO
} hy_weights_end;
const char *hy_weights_end_name(int value);

typedef enum hy_rotation_type {
    HY_ROTATION_ISO,
    HY_ROTATION_ISO_PF,
    HY_ROTATION_PM,
    HY_ROTATION_PM_PF,
    HY_ROTATION_RM,
    HY_ROTATION_RM_PF,
    HY_ROTATION_RM2,
    HY_ROTATION_RM2_PF,
    HY_ROTATION_FLEX,
    HY_ROTATION_FLEX_T,
    HY_ROTATION_FLEX2,
    HY_ROTATION_FLEX2_T
} hy_rotation_type;
const char *hy_rotation_type_name(int value);

typedef enum hy_rotation_fit {
    HY_ROTATION_FIT_RMSD,
    HY_ROTATION_FIT_NORM,
    HY_ROTATION_FIT_POTENTIAL
} hy_rotation_fit;
const char *hy_rotation_fit_name(int value);

typedef enum hy_swapcoords { HY_SWAP_NO, HY_SWAP_X, HY_SWAP_Y, HY_SWAP_Z } hy_swapcoords;
const char *hy_swapcoords_name(int value);

enum { HY_LAMBDA_KINDS = HY_LAMBDA_TEMPERATURE + 1 };

static inline bool hy_pull_is_angle(hy_pull_geometry geometry)
{
    return geometry == HY_PULL_ANGLE || geometry == HY_PULL_DIHEDRAL ||
           geometry == HY_PULL_ANGLE_AXIS;
}

static inline bool hy_integrator_minimises(hy_integrator integrator)
{
    return integrator == HY_INTEGRATOR_STEEP || integrator == HY_INTEGRATOR_CG ||
           integrator == HY_INTEGRATOR_LBFGS;
}

static inline bool hy_integrator_is_verlet(hy_integrator integrator)
{
    return integrator == HY_INTEGRATOR_MD_VV || integrator == HY_INTEGRATOR_MD_VV_AVEK;
}

#endif
