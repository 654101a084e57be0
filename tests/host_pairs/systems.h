/* Made-up systems for the host's pair code, and their forces by a plain sum over all pairs. */
#ifndef HY_TESTS_PAIR_SYSTEMS_H
#define HY_TESTS_PAIR_SYSTEMS_H

#include "md/domain/box.h"
#include "md/forces/pairs/model.h"

typedef enum {
    THREE_SITES, /* As water: every site has a charge, and one has Lennard-Jones terms. */
    FOUR_SITES,  /* As OPC: that one has no charge, and a fourth site lies exactly on it. */
    NOBLE_GAS,
    POINT_CHARGES
} solvent;

typedef struct {
    const char *name;
    float box[6];  /* ax, bx, by, cx, cy, cz */
    float fill;    /* The fraction of each edge that holds atoms, around a corner of the box. */
    float spacing; /* Between molecules, nm. */
    solvent solvent;
    int solute_types; /* If any, a third of the molecules form chains of these. */
    double cutoff, lj_cutoff;
    double ewald_rtol; /* Or 0 for a reaction field, whose force at the cut-off is not small. */
    int lj_modifier;
} recipe;

typedef struct {
    hy_pair_model model;
    hy_box box;
    double k_rf, c_rf;
    hy_float4 *x;
} test_system;

void make_system(const recipe *r, test_system *s);
void free_system(test_system *s);

typedef struct {
    double value;
    double tolerance; /* For rounding, and for pairs that may fall on either side of a cut-off. */
} expected;

typedef struct {
    expected (*force)[3]; /* [atoms]; the caller frees it. */
    expected lj, coulomb, virial[9];
} reference;

reference sum_all_pairs(const test_system *s, const hy_float4 *x);

#endif
