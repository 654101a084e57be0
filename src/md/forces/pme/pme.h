/* The mesh part of smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577). */
#ifndef HY_MD_PME_H
#define HY_MD_PME_H

#include "md/domain/atoms.h"
#include "md/forces/prolate/fit.h"

typedef struct hy_pme hy_pme;

typedef struct {
    int grid[3];           /* Points along a, b and c. */
    int order;             /* Of the window. */
    double beta;           /* 1/nm */
    double coulomb_factor; /* kJ/mol nm / e^2 */
    double net_charge;     /* e; a uniform background neutralises it. */
    double largest_charge; /* e, in magnitude */
    /* Takes the place of Ewald's Gaussian and of B-splines, unless it is NULL. It is read only
     * while the mesh is made. `beta` is then hy_splitting_beta. */
    const hy_prolate *prolate;
    bool p3m; /* Whether B-splines get the influence function of P3M-AD. */
    /* The sum of coulomb_factor qi qj / r^6 instead, for HY_TERM_LJ_RECIPROCAL. */
    bool dispersion;
    /* For plain_ewald.h: leaves out the waves above these frequencies. */
    bool plain;
    int highest_wave[3];
} hy_pme_settings;

/* The mesh is a chain of short kernels, which outlasts the pairs of a small system. */
static inline bool hy_mesh_leads(const hy_device_info *info, int atoms)
{
    enum { FEW_ATOMS_A_UNIT = 400 };

    return atoms < FEW_ATOMS_A_UNIT * info->compute_units;
}

/* `atoms` must outlive it. Its box must be set: later ones may differ, but sizes are chosen for it.
 */
hy_status hy_pme_create(const hy_pme_settings *settings, hy_atoms *atoms, hy_pme **out,
                        hy_error *err);
void hy_pme_destroy(hy_pme *pme);

/* Reads sorted_x and the box; adds to the forces, the virial and HY_TERM_COULOMB_RECIPROCAL. */
void hy_pme_compute(hy_pme *pme, hy_stream *stream, hy_quantities quantities);

/* The same in stages, between which a domain can do other work while messages travel. Without
 * domains, the first does nearly all. */
typedef enum {
    HY_PME_BEGIN,
    HY_PME_RESUME,
    /* Optional, and only on a GPU: leaves to the last stage nothing but the forces on home atoms.
     */
    HY_PME_SERVE_GUESTS,
    HY_PME_FINISH
} hy_pme_stage;

void hy_pme_compute_stage(hy_pme *pme, hy_stream *stream, hy_pme_stage stage,
                          hy_quantities quantities);

/* Afterwards: copies the potential at the mesh's points, in kJ/mol/e, as [nx][ny][nz]. */
void hy_pme_copy_potential(const hy_pme *pme, hy_stream *stream, hy_float_buffer *to);

#endif
