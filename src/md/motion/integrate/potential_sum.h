/* The potential energy in the middle of a step. */
#ifndef HY_MD_POTENTIAL_SUM_H
#define HY_MD_POTENTIAL_SUM_H

#include "md/domain/sums.h"
#include "md/motion/integrate/coupling_settings.h"

/* In a step with energies, once all forces have been added. The sums stay as they are. */
HY_INLINE double hy_potential_so_far(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                                     HY_GLOBAL const int64_t *sums)
{
    double potential = s->self_energy + hy_dispersion_energy_in(s, box);

    for (int term = 0; term < s->terms; term++)
        potential += s->potential_terms >> term & 1 ? hy_sum_value(sums, term) : 0;
    return potential;
}

#endif
