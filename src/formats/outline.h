/* What an analysis of a run needs to know of its input, as plain data. Unlike a simulation, it can
 * be made of any .tpr that can be read, whatever methods that uses. */
#ifndef HY_FORMATS_OUTLINE_H
#define HY_FORMATS_OUTLINE_H

#include "base/arena.h"
#include "formats/mdrun_log.h"
#include "system/choices.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hy_outline_group {
    const char *name;
    double target; /* K. NaN if the group is annealed, or has no heat bath. */
} hy_outline_group;

typedef struct hy_outline_coordinate {
    const char *geometry;
    bool angular, periodic; /* In degrees, not nm; a dihedral. */
    bool is_window;         /* An umbrella that stays as it is. Only such have the next two. */
    double centre;
    double stiffness; /* kJ/mol per nm^2 or degree^2 */
    int column;       /* In pullx.xvg, where the time is column 0. */
} hy_outline_coordinate;

typedef struct hy_lambdas {
    double of[HY_LAMBDA_KINDS];
} hy_lambdas;

/* After the time, dhdl.xvg has `leading` columns, the slopes, the differences, and perhaps pV. */
typedef struct hy_outline_alchemy {
    bool active;
    bool is_window;  /* Lambda stays as it is. */
    bool in_edr;     /* separate-dhdl-file = no */
    int state;       /* -1 with init-lambda. */
    int state_count; /* As many as the input lists. */
    hy_lambdas own;
    const char *definition; /* The same text in two inputs that follow the same path. */
    int leading, slope_count, difference_count;
    hy_lambda_kind slope_kind[HY_LAMBDA_KINDS];
    hy_lambdas *foreign; /* [difference_count] */
} hy_outline_alchemy;

typedef struct hy_outline {
    int atom_count;
    const char *composition; /* "1 Protein, 900 SOL" */
    double box[3];           /* The diagonal at the start, in nm. */

    bool is_minimisation;
    double force_tolerance; /* emtol */
    int64_t last_step;      /* -1 for none. */
    double last_time;       /* ps */
    bool writes_energies;

    double temperature; /* Of the ensemble; NaN if there is no such constant. */
    double pressure;    /* bar; NaN without a barostat. */
    int group_count;
    hy_outline_group *groups;
    bool is_driven; /* By annealing, a moving spring, a field or the like: it is not at equilibrium.
                     */
    /* The drift of the conserved energy that the input accepts, in kJ/mol/ps per atom. NaN if the
     * run is driven, or has no such energy. */
    double drift_tolerance;

    int coordinate_count, position_columns;
    hy_outline_coordinate *coordinates;
    const char *pull_definition; /* The same text in two inputs that pull on the same things. */
    bool writes_positions, writes_forces; /* Of pull coordinates, at instants and not averaged. */
    hy_outline_alchemy alchemy;

    /* The same text in two inputs that sample the same kinds of molecule in the same ensemble. */
    const char *ensemble;
    /* Sentences for a paper on all but the system, the length and the temperature. */
    const char *methods;
    uint64_t fingerprint[HY_FINGERPRINT_KEYS];
    hy_arena *arena;
} hy_outline;

/* On failure *out is NULL, and err names the file and the cause. */
hy_status hy_outline_read(const char *tpr_path, hy_outline **out, hy_error *err);

/* Accepts NULL. */
void hy_outline_free(hy_outline *outline);

#endif
