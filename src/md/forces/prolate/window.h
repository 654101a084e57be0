/* The window with which a mesh spreads charges and interpolates forces, along each axis.
 *
 * It is `order` points wide, and a polynomial of degree order - 1 between each two. It is the
 * convolution of a box one point wide with an even core, so its weights always add up to one, and a
 * constant potential exerts no force. PME's B-spline is the case whose core is a B-spline.
 */
#ifndef HY_MD_PROLATE_WINDOW_H
#define HY_MD_PROLATE_WINDOW_H

enum { HY_MOST_FITTED_ORDER = 8, HY_MOST_WINDOW_TERMS = 25 };

/* Between each two points, the core is a Legendre series of order - 1 terms. A window's terms are
 * those of the core's lower half, each with its mirror image. */
typedef struct {
    int order;
    int terms; /* 0 for a B-spline, of any order. */
    double weight[HY_MOST_WINDOW_TERMS];
} hy_window;

int hy_window_term_count(int order);

/* The Fourier transform of each term, at a phase > 0 in radians from point to point. */
void hy_window_term_transforms(int order, double phase, double *out);
/* That of the window, which is 1 at phase 0. */
double hy_window_transform(const hy_window *w, double phase);

/* What PME divides a wave by: the transform, or for a B-spline that of its values at whole numbers.
 */
double hy_window_modulus(const hy_window *w, double phase);

/* An atom lies 1/2 + t past a point, with |t| <= 1/2. The weight of the i-th of its points, from
 * the lowest, is the sum over n of powers[i * order + n] t^n. */
void hy_window_polynomials(const hy_window *w, double *powers);

#endif
