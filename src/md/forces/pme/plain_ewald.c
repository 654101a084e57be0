#include "md/forces/pme/plain_ewald.h"

#include <math.h>

/* On n points, splines leave a relative error near (k / (n - k))^ORDER in the wave of frequency k:
 * 3e-6 at k = n / 6. Waves shorter than 1 / (DAMPED beta) may have more, since they weigh less. */
enum { ORDER = 8, POINTS_PER_WAVE = 6, FEWEST_POINTS = 24, MOST_POINTS = 1 << 20 };
#define DAMPED 0.6

const char *hy_plain_ewald_unsupported(const hy_system *system)
{
    if (system->hamiltonian.coulomb.type != HY_COULOMB_EWALD)
        return NULL;
    if (system->hamiltonian.free_energy != HY_FREE_ENERGY_NO)
        return "coulombtype = Ewald with free-energy";
    return NULL;
}

static bool transforms_fast(int n)
{
    for (int factor = 2; factor <= 7; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

void hy_plain_ewald_adapt(const hy_system *system, hy_pme_settings *settings)
{
    if (system->hamiltonian.coulomb.type != HY_COULOMB_EWALD)
        return;
    settings->plain = true;
    settings->order = ORDER;
    for (int d = 0; d < 3; d++) {
        const hy_edges first = hy_first_edges(system);
        const double *edge = first.edge[d];
        const double length = sqrt(edge[0] * edge[0] + edge[1] * edge[1] + edge[2] * edge[2]);
        const double waves =
            fmin(system->hamiltonian.ewald.grid[d], DAMPED * settings->beta * length);
        int n = (int)fmin(fmax(ceil(POINTS_PER_WAVE * waves), FEWEST_POINTS), MOST_POINTS);

        while (n % 2 != 0 || !transforms_fast(n))
            n++;
        settings->grid[d] = n;
        settings->highest_wave[d] = system->hamiltonian.ewald.grid[d];
    }
}
