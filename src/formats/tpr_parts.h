/* The parts of the .tpr reader. Each reads what the file holds next. */
#ifndef HY_FORMATS_TPR_PARTS_H
#define HY_FORMATS_TPR_PARTS_H

#include "formats/decoder.h"
#include "formats/tpr.h"

/* The format versions at which something changed. */
enum {
    HY_TPR_OLDEST = 81, /* The first with the Verlet scheme; GROMACS 4.6 has 83. */
    HY_TPR_DIHEDRAL_RESTRAINT_B_STATE = 82,
    HY_TPR_LAMBDA_NEIGHBOURS = 83,
    /* The line to GROMACS 5 forked off here, and took in the changes of 82 and 83 later. */
    HY_TPR_FLAT_BOTTOM = 90,
    HY_TPR_LAMBDA_NEIGHBOURS_AGAIN = 92,
    HY_TPR_LJ_PME = 93,
    HY_TPR_VERLET_FIRST = 94,
    HY_TPR_PULL_COORDINATES = 95,
    HY_TPR_SWAP = 96,
    HY_TPR_LONG_SEED = 97,
    HY_TPR_RESTRICTED_BENDING = 98,
    HY_TPR_IMD = 99,
    HY_TPR_NO_OPTIMIZE_FFT = 100,
    HY_TPR_PULL_OWN_GEOMETRY = 101,
    HY_TPR_INTERMOLECULAR = 103,
    HY_TPR_SWAP_OFFSETS = 104,
    HY_TPR_SWAP_GROUPS = 105,
    HY_TPR_NO_ADRESS = 106,
    HY_TPR_PULL_GROUP_COUNT = 107,
    HY_TPR_NO_TWIN_RANGE = 108,
    HY_TPR_ONE_PRINT_COM = 109,
    HY_TPR_MODULE_TREE = 111,
    HY_TPR_AWH = 112, /* GROMACS 2018 */
    HY_TPR_NO_IMPLICIT_SOLVENT = 113,
    HY_TPR_PULL_PREVIOUS_COM = 114,
    HY_TPR_PULL_AVERAGES = 116,
    HY_TPR_INTERNAL_TREE = 117, /* With it came density fitting. */
    HY_TPR_VSITE2FD = 118,
    HY_TPR_PACKED_BODY = 119,
    HY_TPR_EXCLUDED_GROUP = 120,
    HY_TPR_VSITE1 = 121,
    HY_TPR_MTS = 122,
    HY_TPR_NO_ACCELERATION = 123,
    HY_TPR_PULL_EXPRESSION = 124,
    HY_TPR_GAPSYS = 125,
    HY_TPR_ACCELERATION_AGAIN = 126,
    HY_TPR_SHORTER_THOLE = 127,
    HY_TPR_AWH_COVER_IN_DEGREES = 127,
    HY_TPR_NO_ATOM_TYPE_BLOCK = 128,
    HY_TPR_ENSEMBLE_TEMPERATURE = 129,
    HY_TPR_AWH_GROWTH_FACTOR = 130,
    HY_TPR_MASS_REPARTITIONING = 131,
    HY_TPR_AWH_METRIC_SCALING = 132,
    HY_TPR_PRESSURE_TOLERANCE = 133,
    HY_TPR_RESTRICTED_B_STATE = 134,
    HY_TPR_MANY_RESTRAINT_CENTRES = 135,
    HY_TPR_LAMBDA_COUNTS = 136,
    HY_TPR_NEURAL_NETWORK = 137,
    HY_TPR_AWH_HISTOGRAM_TOLERANCE = 138,
    HY_TPR_NEWEST = 138 /* GROMACS 2026 */
};

/* tpr_topology.c */
void hy_tpr_get_topology(hy_decoder *in, int version, hy_topology *top);

/* tpr_force_field.c */
bool hy_tpr_has_interaction(int version, hy_interaction kind);
void hy_tpr_get_parameters(hy_decoder *in, int version, hy_force_field *ff);
void hy_tpr_get_cmap(hy_decoder *in, hy_force_field *ff);

/* tpr_mdp.c */
void hy_tpr_get_mdp(hy_decoder *in, hy_tpr *tpr);
int hy_tpr_get_choice(hy_decoder *in, const char *(*name)(int), const char *option);

/* tpr_methods.c */
void hy_tpr_note_method(hy_decoder *in, hy_mdp *mdp, const char *option);
void hy_tpr_get_free_energy(hy_decoder *in, int version, hy_mdp *mdp);
void hy_tpr_skip_adress(hy_decoder *in);

/* tpr_sampling.c */
void hy_tpr_get_expanded(hy_decoder *in, int version, hy_mdp *mdp);
void hy_tpr_get_awh(hy_decoder *in, int version, hy_mdp *mdp);

/* tpr_pull.c */
void hy_tpr_get_pull(hy_decoder *in, hy_tpr *tpr);

/* tpr_modules.c */
void hy_tpr_get_modules(hy_decoder *in, hy_tpr *tpr);
void hy_tpr_get_old_electric_field(hy_decoder *in, hy_mdp *mdp);

/* tpr_density.c. It looks at the second tree of the modules, and leaves that to be read. */
#define HY_TPR_DENSITY_MODULE "density-guided-simulation"
void hy_tpr_get_density(hy_decoder *in, hy_tpr *tpr);

/* tpr_check.c: what can only be checked once everything is read. */
void hy_tpr_check(hy_decoder *in, const hy_tpr *tpr);

/* tpr_collective.c */
void hy_tpr_get_rotation(hy_decoder *in, hy_rotation_options *rotation);
void hy_tpr_get_swap(hy_decoder *in, int version, hy_mdp *mdp);

#endif
