#include "system/choices.h"

#include "base/alloc.h"

static const char *pick(const char *const *names, size_t count, int value)
{
    return value >= 0 && (size_t)value < count ? names[value] : NULL;
}

/* Defines the lookup function for one option. */
#define NAMES(function, ...)                                                                       \
    const char *function(int value)                                                                \
    {                                                                                              \
        static const char *const names[] = {__VA_ARGS__};                                          \
        return pick(names, HY_COUNT(names), value);                                                \
    }

NAMES(hy_integrator_name, "md", "steep", "cg", "bd", "sd2", "nm", "l-bfgs", "tpi", "tpic", "sd",
      "md-vv", "md-vv-avek", "mimic")
NAMES(hy_pbc_name, "xyz", "no", "xy", "screw")
NAMES(hy_cutoff_scheme_name, "Verlet", "group")
NAMES(hy_comm_mode_name, "Linear", "Angular", "None", "Linear-acceleration-correction")
NAMES(hy_coulomb_type_name, "Cut-off", "Reaction-Field", "Generalized-Reaction-Field", "PME",
      "Ewald", "P3M-AD", "Poisson", "Switch", "Shift", "User", "Generalized-Born",
      "Reaction-Field-nec", "Encad-shift", "PME-User", "PME-Switch", "PME-User-Switch",
      "Reaction-Field-zero", "FMM")
NAMES(hy_vdw_type_name, "Cut-off", "Switch", "Shift", "User", "Encad-shift", "PME")
NAMES(hy_modifier_name, "Potential-shift-Verlet", "Potential-shift", "None", "Potential-switch",
      "Exact-cutoff", "Force-switch")
NAMES(hy_dispcorr_name, "No", "EnerPres", "Ener", "AllEnerPres", "AllEner")
NAMES(hy_ewald_geometry_name, "3d", "3dc")
NAMES(hy_lj_pme_rule_name, "Geometric", "Lorentz-Berthelot")
NAMES(hy_ensemble_temperature_mode_name, "not-available", "constant", "variable", "auto")
NAMES(hy_tcoupl_name, "No", "Berendsen", "Nose-Hoover", "yes", "Andersen", "Andersen-massive",
      "V-rescale")
NAMES(hy_pcoupl_name, "No", "Berendsen", "Parrinello-Rahman", "Isotropic", "MTTK", "C-rescale")
NAMES(hy_pcoupltype_name, "Isotropic", "Semiisotropic", "Anisotropic", "Surface-Tension")
NAMES(hy_refcoord_scaling_name, "No", "All", "COM")
NAMES(hy_annealing_mode_name, "No", "Single", "Periodic")
NAMES(hy_constraint_algorithm_name, "LINCS", "SHAKE")
NAMES(hy_disre_mode_name, "No", "Simple", "Ensemble")
NAMES(hy_disre_weighting_name, "Conservative", "Equal")
NAMES(hy_density_measure_name, "inner-product", "relative-entropy", "cross-correlation")
NAMES(hy_density_weight_name, "unity", "mass", "charge")
NAMES(hy_wall_type_name, "9-3", "10-4", "table", "12-6")
NAMES(hy_free_energy_mode_name, "no", "yes", "static", "slow-growth", "expanded")
NAMES(hy_lambda_kind_name, "fep-lambdas", "mass-lambdas", "coul-lambdas", "vdw-lambdas",
      "bonded-lambdas", "restraint-lambdas", "temperature-lambdas")
NAMES(hy_dhdl_energy_name, "no", "total", "potential", "yes")
NAMES(hy_soft_core_name, "beutler", "gapsys")
NAMES(hy_pull_type_name, "umbrella", "constraint", "constant-force", "flat-bottom",
      "flat-bottom-high", "external-potential")
NAMES(hy_pull_geometry_name, "distance", "direction", "cylinder", "direction-periodic",
      "direction-relative", "angle", "dihedral", "angle-axis", "transformation")
NAMES(hy_awh_target_name, "constant", "cutoff", "boltzmann", "local-boltzmann")
NAMES(hy_awh_growth_name, "exp-linear", "linear")
NAMES(hy_awh_potential_name, "convolved", "umbrella")
NAMES(hy_awh_provider_name, "pull", "fep-lambda")
NAMES(hy_lambda_move_name, "no", "metropolis", "barker", "gibbs", "metropolized-gibbs")
NAMES(hy_weight_scheme_name, "no", "metropolis-transition", "barker-transition", "minvar",
      "wang-landau", "weighted-wang-landau")
NAMES(hy_weights_end_name, "no", "yes", "wl-delta", "number-all-lambda", "number-steps",
      "number-samples", "count-ratio")
NAMES(hy_rotation_type_name, "iso", "iso-pf", "pm", "pm-pf", "rm", "rm-pf", "rm2", "rm2-pf", "flex",
      "flex-t", "flex2", "flex2-t")
NAMES(hy_rotation_fit_name, "rmsd", "norm", "potential")
NAMES(hy_swapcoords_name, "no", "X", "Y", "Z")
