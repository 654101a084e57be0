/* The non-bonded model of a run input, in the form that pair loops use. On the host. */
#ifndef HY_MD_PAIR_MODEL_H
#define HY_MD_PAIR_MODEL_H

#include "base/error.h"
#include "md/forces/pairs/potential.h"
#include "md/forces/pme/pme.h"
#include "system/system.h"

typedef struct {
    double lj_fraction; /* hy_lj_fraction, as the pair loops see it. */
    double lj_length;   /* hy_lj_pme_length */
} hy_pair_means;

typedef struct hy_pair_model {
    hy_pair_potential potential;
    double ewald_beta;  /* 1/nm; 0 without Ewald */
    hy_prolate prolate; /* Its splitting has no terms where the input's own is used. */
    double self_energy; /* kJ/mol; a constant part of the Coulomb term, not in the pair loops */

    int atoms;
    float *charge; /* [atoms] */
    /* Atoms with equal parameters share a type. Type 0 has no Lennard-Jones interactions. */
    int32_t *type; /* [atoms] */
    int types;
    hy_pair_means whole; /* Over all domains; the engine sets them. */
    hy_float2 *lj;       /* [types][types] 6 c6, 12 c12 */
    float *lj_grid;      /* [types][types] the c6 of LJ-PME's mesh; NULL without that */
    double lj_beta;      /* 1/nm; 0 without it */

    /* Atom i excludes excluded[first_excluded[i]] up to first_excluded[i + 1]. The relation is
     * symmetric, and omits i itself. */
    int32_t *first_excluded;
    int32_t *excluded;
} hy_pair_model;

/* Of state A, and of state B. */
hy_status hy_pair_model_init(hy_pair_model *model, const hy_system *system, hy_error *err);
hy_status hy_pair_model_init_b(hy_pair_model *model, const hy_system *system, hy_error *err);
/* Changes Ewald's splitting for a prolate one, if that has terms. ewald_beta is then its
 * hy_splitting_beta. */
void hy_pair_model_resplit(hy_pair_model *model, const hy_prolate *prolate);
/* The same for the splitting that the system's hy_ewald_tuning leads to. */
hy_status hy_pair_model_tune(hy_pair_model *model, const hy_system *system, hy_error *err);
/* The mesh that goes with the model's Coulomb term, but for its charges. */
hy_pme_settings hy_coulomb_mesh_settings(const hy_pair_model *model, const hy_system *system);
/* Of the atoms, that have Lennard-Jones interactions. */
double hy_lj_fraction(const hy_pair_model *model);
/* Takes the charge and the type from each atom that free energy perturbs; alchemy/ has its pairs.
 */
void hy_pair_model_hide_perturbed(hy_pair_model *model, const hy_system *system);
void hy_pair_model_release(hy_pair_model *model);

#endif
