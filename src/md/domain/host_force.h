/* A force that is computed outside the engine, by the thread that drives it: PLUMED, or a program's
 * own. hy_md_add_host_force adds one to a simulation.
 *
 * Only the atoms that it asks for cross to the host, and only at the steps where it acts. It
 * computes while the device is busy with the other forces, unless it needs their energy.
 *
 * It sees each step of dynamics once, in order, and only positions that the trajectory keeps. When
 * the engine takes steps again, after a pair list overflowed or to reach the step before a blow-up,
 * it uses the answers that it has kept. So `compute` may have effects that cannot be undone.
 */
#ifndef HY_MD_HOST_FORCE_H
#define HY_MD_HOST_FORCE_H

#include "device/device.h"

/* It starts as: the force acts, on all atoms, and does not need the potential. */
typedef struct {
    bool acts;
    int count;
    const int32_t *atoms; /* [count] numbers in the input, from 0; NULL for the first `count`. */
    bool needs_potential; /* Not with multiple time stepping. */
} hy_host_request;

typedef struct {
    int64_t step;
    double time;  /* ps */
    bool is_step; /* Of dynamics. Otherwise an evaluation, or a trial of a minimiser. */
    bool wants_virial, wants_energy; /* If not, what is given is dropped. */
    double box[3][3];                /* The rows are its edges, nm. */
    double potential;                /* Of the other forces, kJ/mol, if that was requested. */

    /* The requested atoms. They lie in or near the box, so molecules are not whole. */
    int count;
    const float (*x)[3]; /* nm */
    float (*f)[3];       /* kJ/mol/nm; zeros, for `compute` to fill. */
    /* With hy_host_force.on_device the same arrays are here instead. Both are ready. Work that
     * fills device_f must have ended, or be queued on `stream`, when `compute` returns. */
    hy_mem *device_x, *device_f;
    hy_stream *stream;

    /* The rest of the answer. It starts as zeros, and a scale of 1. */
    double energy;       /* kJ/mol */
    double virial[3][3]; /* kJ/mol: -1/2 sum of r (x) f */
    double scale;        /* Of the other forces and their virial, if the potential was requested. */
    bool stop;           /* Makes hy_md_advance return after this step. */
} hy_host_frame;

typedef struct {
    const char *name;      /* Of its energy term; NULL for none. Terms of one name are summed. */
    bool beside_potential; /* That term is reported, but is no part of the potential. */
    bool on_device;
    /* It promises never to need the potential, and to make no use of the device or its driver. The
     * device can then run ahead and wait for it, which is faster; hy_host_frame.stream may be NULL.
     */
    bool is_detached;

    void *context;
    /* May be NULL. It comes before `compute`, and may come for a step that the run never reaches.
     * The atoms are copied. */
    hy_status (*request)(void *context, int64_t step, hy_host_request *request, hy_error *err);
    /* After a failure of either function, the simulation is at the start of that step. */
    hy_status (*compute)(void *context, hy_host_frame *frame, hy_error *err);
} hy_host_force;

#endif
