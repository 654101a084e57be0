/* What test-particle insertions have found, in kJ/mol and nm. U is the energy of one insertion, and
 * its weight is exp(-U / kT). */
#ifndef HY_MD_INSERTION_RESULTS_H
#define HY_MD_INSERTION_RESULTS_H

#include "md/domain/series.h"

enum { HY_MOST_INSERTION_GROUPS = 64 };

/* The histogram is of U / kT - log(volume / first volume), downwards from its top, as GROMACS's. */
enum {
    HY_INSERTION_CEILING = 50, /* Insertions with a higher U / kT are only counted. */
    HY_HISTOGRAM_TOP = 60,
    HY_BINS_A_KT = 10,
    HY_INSERTION_BINS = HY_BINS_A_KT * (HY_HISTOGRAM_TOP + 750) /* Beyond that, weights overflow. */
};

/* Means over one frame's insertions, of the weight, and of the weight times each part of U. */
typedef struct {
    double weight, energy, dispersion, exclusions, mesh;
    double lj[HY_MOST_INSERTION_GROUPS], coulomb[HY_MOST_INSERTION_GROUPS]; /* By energy group. */
} hy_insertion_means;

typedef struct {
    double kt;
    double volume; /* Of the latest frame, */
    hy_insertion_means means;

    int64_t frames;
    double first_volume, total_volume, weighted_volume; /* The last two are sums over frames. */
    int64_t above_ceiling, histogram[HY_INSERTION_BINS];
} hy_insertion_results;

#define HY_INSERTION_RESULTS "results of insertions" /* The name of this part. */

/* The excess chemical potential, from all frames so far. */
double hy_chemical_potential(const hy_insertion_results *results);

/* -tpi has a row for each frame, and its list_columns takes the results as the module. */
extern const hy_series hy_insertion_series;
/* -tpid has no rows until the end. */
extern const hy_series hy_insertion_histogram_series;
void hy_write_insertion_histogram(const hy_insertion_results *results, bool with_heading, FILE *to);

/* The molecule that is inserted. */
const hy_molecule_type *hy_test_molecule(const hy_system *system);
bool hy_test_molecule_is_charged(const hy_system *system);

#endif
