/* A splitting of 1/r that ends exactly at a cut-off.
 *
 * With x = r / cutoff and an even polynomial psi that is zero at x = 1, the mesh gives a pair the
 * potential (the integral of psi from 0 to x) / r, which is 1/r from the cut-off on. The pair loops
 * give it the rest. The mesh's kernel is 4 pi / k^2 times the Fourier transform of psi.
 */
#ifndef HY_MD_PROLATE_SPLITTING_H
#define HY_MD_PROLATE_SPLITTING_H

enum { HY_MOST_SPLITTING_TERMS = 14 };

/* psi is the sum over j of weight[j] (P_2j - P_(2j+2)), in Legendre polynomials; weight[0] is 1. */
typedef struct {
    double cutoff; /* nm */
    int terms;     /* 0 where Ewald's Gaussian is used instead. */
    double weight[HY_MOST_SPLITTING_TERMS];
} hy_splitting;

/* A transform that is 1 at k = 0, and k times its derivative by k. */
typedef struct {
    double value, slope;
} hy_transform;

/* Of each of the first `terms` terms of psi, at k times the cut-off, which must be positive. */
void hy_splitting_term_transforms(double phase, int terms, hy_transform *out);
/* Of psi, at k > 0 in 1/nm. */
hy_transform hy_splitting_transform(const hy_splitting *s, double k);

/* The mesh's potential within the cut-off, in 1/nm: terms + 1 coefficients of powers of r^2. */
void hy_splitting_potential(const hy_splitting *s, double *powers);

/* The beta of the Gaussian that leaves a net charge the same energy. */
double hy_splitting_beta(const hy_splitting *s);

#endif
