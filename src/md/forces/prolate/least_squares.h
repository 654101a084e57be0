/* Small linear least-squares problems with one constraint. */
#ifndef HY_MD_PROLATE_LEAST_SQUARES_H
#define HY_MD_PROLATE_LEAST_SQUARES_H

#include <stdbool.h>

enum { HY_MOST_UNKNOWNS = 25 };

/* The sum of squares so far is x matrix x + 2 linear x, and a constant. Start from zeros. */
typedef struct {
    int unknowns;
    double matrix[HY_MOST_UNKNOWNS][HY_MOST_UNKNOWNS]; /* Its lower triangle. */
    double linear[HY_MOST_UNKNOWNS];
} hy_least_squares;

/* Adds weight (offset + row x)^2. */
void hy_add_square(hy_least_squares *problem, double weight, double offset, const double *row);

/* Finds the x with the least sum among those with constraint x = 1, and spoils the problem. Returns
 * false if rounding hides it. */
bool hy_minimise_squares(hy_least_squares *problem, const double *constraint, double *x);

#endif
