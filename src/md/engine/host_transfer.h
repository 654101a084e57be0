/* What the host and the kernels of host forces pass to each other, beside positions and forces. */
#ifndef HY_MD_HOST_TRANSFER_H
#define HY_MD_HOST_TRANSFER_H

#include "md/domain/box.h"

/* The device writes it, with the positions. */
typedef struct {
    double potential; /* kJ/mol */
    hy_box box;
    int32_t last_sound_step; /* See progress.h. */
    int32_t quantities;      /* An hy_quantities. */
    /* In a served batch: */
    int32_t sent;    /* One more than the slot of the step whose positions have arrived. */
    int32_t gave_up; /* A step went without its answer, and so did all after it. */
    int32_t quit;    /* The host sets it, if it will answer no more. */
    int32_t unused;
} hy_host_header;

enum { HY_HOST_UNKNOWN, HY_HOST_REQUESTED, HY_HOST_ANSWERED };
enum { HY_HOST_TOTALS = 10 };

/* What a force asked for at one step, and what it answered. */
typedef struct {
    int32_t stage; /* One of the above; the host sets it last. */
    int32_t count;
    int32_t first_atom, first_force; /* In the lists of those since the snapshot. */
    double total[HY_HOST_TOTALS];    /* kJ/mol: the virial, and then the energy. */
} hy_host_exchange;

/* Exchanges are kept in a ring, with room for the steps between two snapshots. */
enum { HY_HOST_SLOTS = 512 };

HY_INLINE int hy_host_slot(int64_t step)
{
    return (int)(step & (HY_HOST_SLOTS - 1));
}

#endif
