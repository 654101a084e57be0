/* Nose-Hoover chains (Martyna et al., Mol. Phys. 87, 1117). */
#ifndef HY_MD_VERLET_CHAIN_H
#define HY_MD_VERLET_CHAIN_H

#include "md/motion/verlet/state.h"

typedef struct {
    HY_GLOBAL double *xi;
    HY_GLOBAL double *velocity;
    HY_GLOBAL double *damping;
} hy_nose_hoover_chain;

typedef struct {
    int length;
    double freedom;        /* Of what the first link acts on. */
    double heat;           /* k T, kJ/mol */
    double first_inv_mass; /* 1 / (kJ/mol ps^2); zero for a chain that does not act. */
    double inv_mass;       /* Of each further link. */
} hy_chain_bath;

/* Each link is driven by the excess kinetic energy of the one before. */
HY_INLINE double hy_link_acceleration(const hy_chain_bath *b, HY_GLOBAL const double *velocity,
                                      int link, double kinetic)
{
    if (link == 0)
        return b->first_inv_mass * (2 * kinetic - b->freedom * b->heat);
    const double twice_kinetic =
        velocity[link - 1] * velocity[link - 1] / (link == 1 ? b->first_inv_mass : b->inv_mass);

    return b->inv_mass * (twice_kinetic - b->heat);
}

/* Advances it by `time`, and returns the factor for the velocities that have this kinetic energy.
 * It takes GROMACS's substeps: five times five, the third of each five going backwards. */
HY_INLINE double hy_advance_chain(hy_nose_hoover_chain chain, const hy_chain_bath *b,
                                  double kinetic, double time)
{
    const double weight = 1 / (4 - 0.62996052494743658); /* 4^(-1/3) */
    HY_GLOBAL double *HY_RESTRICT velocity = chain.velocity;
    HY_GLOBAL double *HY_RESTRICT damping = chain.damping;
    double scale = 1;

    if (!(b->first_inv_mass > 0))
        return 1;
    HY_NO_UNROLL
    for (int substep = 0; substep < 25; substep++) {
        const double h = (substep % 5 == 2 ? 1 - 4 * weight : weight) * time / 5;

        for (int link = b->length - 1; link >= 0; link--) {
            const double push = hy_link_acceleration(b, velocity, link, kinetic * scale * scale);

            damping[link] = link + 1 < b->length ? exp(-0.25 * h * velocity[link + 1]) : 1;
            velocity[link] = damping[link] * (damping[link] * velocity[link] + 0.5 * h * push);
        }
        scale *= exp(-h * velocity[0]);
        for (int link = 0; link < b->length; link++) {
            const double push = hy_link_acceleration(b, velocity, link, kinetic * scale * scale);

            chain.xi[link] += h * velocity[link];
            velocity[link] = damping[link] * (damping[link] * velocity[link] + 0.5 * h * push);
        }
    }
    return scale;
}

HY_INLINE double hy_chain_energy(hy_nose_hoover_chain chain, const hy_chain_bath *b)
{
    double energy = 0;

    for (int link = 0; link < b->length && b->first_inv_mass > 0; link++)
        energy += 0.5 * chain.velocity[link] * chain.velocity[link] /
                      (link == 0 ? b->first_inv_mass : b->inv_mass) +
                  (link == 0 ? b->freedom : 1) * b->heat * chain.xi[link];
    return energy;
}

#endif
