#include "md/forces/prolate/least_squares.h"

#include <math.h>

void hy_add_square(hy_least_squares *problem, double weight, double offset, const double *row)
{
    for (int i = 0; i < problem->unknowns; i++) {
        const double weighted = weight * row[i];

        problem->linear[i] += weighted * offset;
        for (int j = 0; j <= i; j++)
            problem->matrix[i][j] += weighted * row[j];
    }
}

/* Cholesky's factor, in place. The diagonal is raised by a few roundings first. */
static bool factorise(hy_least_squares *problem)
{
    for (int i = 0; i < problem->unknowns; i++) {
        double *row = problem->matrix[i];

        row[i] *= 1 + 1e-14;
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < j; k++)
                row[j] -= row[k] * problem->matrix[j][k];
            if (j == i && !(row[i] > 0))
                return false;
            row[j] = j < i ? row[j] / problem->matrix[j][j] : sqrt(row[i]);
        }
    }
    return true;
}

static void solve(const hy_least_squares *factored, const double *right, double *x)
{
    for (int i = 0; i < factored->unknowns; i++) {
        x[i] = right[i];
        for (int j = 0; j < i; j++)
            x[i] -= factored->matrix[i][j] * x[j];
        x[i] /= factored->matrix[i][i];
    }
    for (int i = factored->unknowns; i-- > 0;) {
        for (int j = i + 1; j < factored->unknowns; j++)
            x[i] -= factored->matrix[j][i] * x[j];
        x[i] /= factored->matrix[i][i];
    }
}

bool hy_minimise_squares(hy_least_squares *problem, const double *constraint, double *x)
{
    double for_constraint[HY_MOST_UNKNOWNS] = {0}, for_linear[HY_MOST_UNKNOWNS] = {0};
    double reach = 0, wanted = 1;

    if (!factorise(problem))
        return false;
    solve(problem, constraint, for_constraint);
    solve(problem, problem->linear, for_linear);
    for (int i = 0; i < problem->unknowns; i++) {
        reach += constraint[i] * for_constraint[i];
        wanted += constraint[i] * for_linear[i];
    }
    for (int i = 0; i < problem->unknowns; i++)
        x[i] = wanted / reach * for_constraint[i] - for_linear[i];
    return true;
}
