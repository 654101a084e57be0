/* The energy terms that the engine's own kernels add to. Each is the index of a sum (sums.h). Every
 * other term gets its index from the registry. */
#ifndef HY_MD_TERMS_H
#define HY_MD_TERMS_H

enum {
    HY_TERM_LJ_14,
    HY_TERM_COULOMB_14,
    HY_TERM_LJ,
    HY_TERM_DISPERSION_CORRECTION,
    HY_TERM_COULOMB,
    HY_TERM_COULOMB_RECIPROCAL,
    HY_TERM_LJ_RECIPROCAL,
    HY_CORE_TERMS,
    HY_MAX_TERMS = 64 /* A bit for each fits in a word. */
};

#endif
