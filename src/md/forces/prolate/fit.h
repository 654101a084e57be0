/* Fits a splitting and a window to a mesh, so that their errors stay below those of an input's PME.
 *
 * Of all functions on an interval, the prolate spheroidal one has the least of its Fourier
 * transform outside a band. The splitting and the window solve that same problem, among short
 * polynomials and with each wave weighted by the error that it causes (errors.h).
 */
#ifndef HY_MD_PROLATE_FIT_H
#define HY_MD_PROLATE_FIT_H

#include "base/error.h"
#include "md/forces/prolate/splitting.h"
#include "md/forces/prolate/window.h"

/* An input's own PME, and the system that it is for. */
typedef struct {
    double box[3][3];             /* nm */
    double box_range;             /* Edges may grow or shrink by this factor; 1 for a fixed box. */
    double filled_volume;         /* The least that the atoms may fill, nm^3. */
    double square_charge_density; /* Around the average atom, e^2/nm^3. */
    double cutoff, beta;          /* nm, 1/nm */
    int grid[3], order;
} hy_input_pme;

typedef struct {
    hy_splitting splitting;
    hy_window window;
    int grid[3];
    /* The largest error of any kind, in any medium and box, over what is allowed. */
    double excess;
    /* The estimated errors of a force in water in the input's box, kJ/mol/nm. */
    double force_error, input_force_error;
} hy_prolate;

typedef struct hy_prolate_fitter hy_prolate_fitter;

/* Release it with free(). */
hy_status hy_prolate_fitter_create(const hy_input_pme *input, hy_prolate_fitter **out,
                                   hy_error *err);

hy_prolate hy_fit_prolate(hy_prolate_fitter *fitter, double cutoff, int order, const int grid[3]);

#endif
