/* The input's coupling options, as kernels see them. */
#ifndef HY_MD_COUPLING_SETTINGS_H
#define HY_MD_COUPLING_SETTINGS_H

#include "md/domain/box_range.h"
#include "md/domain/energies.h"

enum { HY_NO_THERMOSTAT, HY_BERENDSEN_THERMOSTAT, HY_NOSE_HOOVER, HY_V_RESCALE, HY_LANGEVIN };
enum { HY_NO_BAROSTAT, HY_BERENDSEN_BAROSTAT, HY_PARRINELLO_RAHMAN, HY_C_RESCALE, HY_MTTK };
enum { HY_ISOTROPIC, HY_SEMIISOTROPIC, HY_ANISOTROPIC, HY_SURFACE_TENSION };

typedef struct {
    double freedom;     /* Degrees. */
    double temperature; /* K, without annealing */
    double tau;         /* ps */
    /* Its annealing schedule is these points (ps, K) of a table. */
    int32_t first_point, points;
    int32_t periodic, unused;
} hy_bath;

typedef struct {
    int64_t seed;
    double start_time, dt; /* ps */

    int32_t thermostat, baths;
    double thermostat_dt;
    hy_bath bath[HY_MD_MAX_GROUPS];

    int32_t brownian; /* With HY_LANGEVIN: velocities have no memory. */
    int32_t verlet;   /* Parrinello-Rahman's box then accelerates at the end of the step before. */

    int32_t barostat, geometry;
    int32_t shears;          /* Whether there is a compressibility off the diagonal. */
    int32_t unskews;         /* Whether the box may take other edges when it has sheared far. */
    int32_t tied_axes;       /* Along the first so many, the box keeps its proportions. */
    int32_t recorded_groups; /* See hy_record_bytes. */
    double barostat_dt, tau_p;
    double compressibility[3][3], pressure[3][3]; /* 1/bar, bar */
    double ensemble_temperature;                  /* K; negative to follow the first bath. */
    double cutoff, list_radius;                   /* nm; the box must have room for both. */

    double stretch;         /* The engine's box over the real one; see hy_box_stretch. */
    hy_box_range box_range; /* Without bounds, unless the electrostatics are tuned. */

    int32_t drift_groups, constraints;
    int32_t drift_dimensions;
    int32_t terms;            /* The sums of energy terms that are in use. */
    uint64_t potential_terms; /* A bit for each of those that is part of the potential. */
    double drift_mass[HY_MD_MAX_GROUPS]; /* u */

    /* Parts of the potential that no force kernel adds; see pairs/dispersion.h. */
    double self_energy;
    double dispersion_energy, dispersion_energy_volume, dispersion_virial_volume;
} hy_coupling_settings;

HY_INLINE double hy_ensemble_temperature(HY_GLOBAL const hy_coupling_settings *s, double first_bath)
{
    return s->ensemble_temperature >= 0 ? s->ensemble_temperature : first_bath;
}

HY_INLINE double hy_dispersion_energy_in(HY_GLOBAL const hy_coupling_settings *s, hy_box box)
{
    return s->dispersion_energy + s->dispersion_energy_volume * s->stretch / hy_box_volume(box);
}

#endif
