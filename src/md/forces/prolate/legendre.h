/* Legendre polynomials, and their Fourier transforms. */
#ifndef HY_MD_PROLATE_LEGENDRE_H
#define HY_MD_PROLATE_LEGENDRE_H

enum { HY_MOST_LEGENDRE = 32 };

/* Writes the series with these `count` coefficients in powers of its variable, lowest first. */
void hy_legendre_to_powers(const double *series, int count, double *powers);

/* The spherical Bessel functions of orders below `count`, at x > 0. The mean of P_n(u) exp(i x u)
 * over -1 < u < 1 is i^n j_n(x). */
void hy_spherical_bessels(double x, int count, double *j);

#endif
