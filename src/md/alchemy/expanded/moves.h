/* The moves of an expanded ensemble (Chodera and Shirts, J. Chem. Phys. 135, 194110). Each obeys
 * detailed balance for the odds of the states. */
#ifndef HY_MD_EXPANDED_MOVES_H
#define HY_MD_EXPANDED_MOVES_H

#include "md/alchemy/expanded/ensemble.h"
#include "md/motion/integrate/random.h"

/* How many states to each side a move can reach. */
HY_INLINE int hy_reach(const hy_ensemble *e)
{
    if (e->s.move < HY_GIBBS)
        return e->s.move != HY_STAY;
    return e->s.gibbs_range < 0 ? e->s.states : hy_imin(e->s.gibbs_range, e->s.states);
}

/* The odds of all that a Gibbs move from this state may propose. */
HY_INLINE double hy_proposed_odds(const hy_ensemble *e, int from)
{
    double odds = 0;

    for (int i = hy_imax(from - hy_reach(e), 0); i < hy_imin(from + hy_reach(e) + 1, e->s.states);
         i++)
        odds += i != from || e->s.move == HY_GIBBS ? e->odds[i] : 0;
    return odds;
}

/* That another state is proposed and accepted. `proposed` is hy_proposed_odds of `from`. */
HY_INLINE double hy_chance_of_move(const hy_ensemble *e, int from, int to, double proposed)
{
    const double here = e->odds[from];
    const double there = e->odds[to];

    if (there == 0)
        return 0;
    if (e->s.move < HY_GIBBS)
        return 0.5 * there / (e->s.move == HY_METROPOLIS ? fmax(here, there) : here + there);

    /* A proposal is accepted by the ratio of the odds that can be proposed from each side. */
    const double back = hy_reach(e) < e->s.states ? hy_proposed_odds(e, to)
                        : e->s.move == HY_GIBBS   ? proposed
                                                  : proposed + here - there;

    return there / fmax(proposed, back);
}

/* Returns the new state. `draw` is uniform in [0, 1). */
HY_INLINE int hy_move_once(const hy_ensemble *e, int from, double draw)
{
    HY_GLOBAL double *chances = hy_part(e, HY_TRANSITION_CHANCES) + from * e->s.states;
    const double proposed = hy_proposed_odds(e, from);
    double moved = 0;
    int chosen = from;

    for (int to = hy_imax(from - hy_reach(e), 0); to < hy_imin(from + hy_reach(e) + 1, e->s.states);
         to++) {
        const double chance = to == from ? 0 : hy_chance_of_move(e, from, to, proposed);

        if (draw >= moved && draw < moved + chance)
            chosen = to;
        moved += chance;
        chances[to] += chance;
    }
    chances[from] += fmax(1 - moved, 0.0);
    return chosen;
}

/* lmc-forced-nstart: the run first climbs through the states, with that many samples in each. */
HY_INLINE bool hy_is_climbing(const hy_ensemble *e)
{
    return *hy_part(e, HY_EQUILIBRATED) == 0 && !hy_is_wang_landau(e->s.scheme) &&
           hy_part(e, HY_VISITS)[e->s.states - 1] < e->s.forced_samples;
}

HY_INLINE int hy_next_state(const hy_ensemble *e, int here, int64_t step)
{
    int next = here;

    if (hy_is_climbing(e))
        return here + (hy_part(e, HY_VISITS)[here] >= e->s.forced_samples);
    for (int repeat = 0; repeat < e->s.repeats; repeat++)
        next = hy_move_once(e, next, hy_choice_draw(e->s.seed, step, 0, repeat));
    hy_part(e, HY_TRANSITION_COUNTS)[here * e->s.states + next] += 1;
    return next;
}

#endif
