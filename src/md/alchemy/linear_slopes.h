/* dH/dlambda of the meshes and the whole-system terms. They are linear in lambda, so they are not
 * evaluated in other states. */
#ifndef HY_MD_ALCHEMY_LINEAR_SLOPES_H
#define HY_MD_ALCHEMY_LINEAR_SLOPES_H

#include "md/alchemy/lambda_sums.h"

typedef struct {
    hy_bulk_terms bulk[2];
    double stretch; /* The mesh's volume over the system's, which is `volume` below. */
    int32_t coulomb_mesh, lj_mesh; /* Whether each depends on lambda. */
} hy_linear_terms;

/* A mesh's energy at the step's lambda, and in the further end state. */
typedef struct {
    double lambda, here, there;
} hy_mesh_energies;

HY_INLINE double hy_mesh_slope(hy_mesh_energies mesh)
{
    return (mesh.there - mesh.here) / (hy_further_end(mesh.lambda) - mesh.lambda);
}

HY_INLINE double hy_coulomb_slope(const hy_linear_terms *t, hy_mesh_energies mesh, double volume)
{
    mesh.there += t->bulk[hy_further_end(mesh.lambda)].background / (volume * t->stretch);
    return t->bulk[1].self_energy - t->bulk[0].self_energy +
           (t->coulomb_mesh ? hy_mesh_slope(mesh) : 0);
}

HY_INLINE double hy_vdw_slope(const hy_linear_terms *t, hy_mesh_energies mesh, double volume)
{
    const hy_bulk_terms from = t->bulk[0], to = t->bulk[1];

    return to.lj_self_energy - from.lj_self_energy + to.dispersion_energy - from.dispersion_energy +
           (to.dispersion_energy_volume - from.dispersion_energy_volume) / volume +
           (t->lj_mesh ? hy_mesh_slope(mesh) : 0);
}

#endif
