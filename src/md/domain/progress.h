/* How far the device has come since the host last looked, and what went wrong on the way. */
#ifndef HY_MD_PROGRESS_H
#define HY_MD_PROGRESS_H

#include "md/domain/vec3.h"

typedef enum {
    HY_FAILED_MOVE,   /* An atom moved too far in one step. */
    HY_FAILED_ENERGY, /* An energy or the virial was not finite. */
    HY_FAILED_SCALING,
    HY_FAILED_SMALL_BOX,
    HY_FAILED_SKEWED_BOX,
    HY_FAILED_LIST, /* No pair list could hold the tolerances until the next search. */
} hy_failure;

/* Why a domain (domain.h) cannot go on until the system is divided anew. */
enum {
    HY_OUTGREW_ROOM = 1,   /* For guests, or for the atoms of its columns. */
    HY_OUTGREW_REACH = 2,  /* A pair list must reach further than the halo. */
    HY_OUTGREW_PLANES = 4, /* An atom has left the domain's part of the mesh. */
    HY_OUTGREW_HOME = 8    /* A host force names an atom that the leader does not have. */
};

#define HY_NO_FAILURE 0x7fffffff

enum { HY_MAX_MODULES = 32 };

/* Recorded launches cannot hold the step number, so a kernel's step is first_step + elapsed + an
 * offset that it is given. */
typedef struct {
    int64_t first_step;
    int32_t elapsed;
    int32_t records;      /* Of energies. */
    int32_t failed_after; /* Steps from first_step to the earliest failure, or HY_NO_FAILURE. */
    int32_t failed_atom;  /* The last of those that failed then; -1 if the cause is in `failure`. */
    int32_t failure;      /* An hy_failure. */
    int32_t failed_item[HY_MAX_MODULES]; /* One more than each module has reported, or 0. */
    float limiting_width;                /* Of a box that is too small, nm. */
    int32_t largest_force; /* In a minimisation: the bits of its size, and its atom. */
    int32_t largest_force_atom;
    int32_t outgrown_after; /* As failed_after. */
    int32_t outgrown;       /* Why: the bits above, */
    int32_t needed_reach;   /* and the bits of a length in nm. */
    int32_t strayed_after;  /* As failed_after, for a step whose box is out of its hy_box_range. */
    int32_t notices;        /* How many were raised. The first HY_MAX_NOTICES follow this struct. */
} hy_progress;

HY_INLINE int64_t hy_step_at(HY_GLOBAL const hy_progress *progress, int offset)
{
    return progress->first_step + progress->elapsed + offset;
}

/* Counted from first_step. The steps after it are void, and no host force may see them. */
HY_INLINE int hy_last_sound_step(HY_GLOBAL const hy_progress *progress)
{
    return hy_imin(progress->failed_after, progress->strayed_after - 1);
}

HY_INLINE void report_blow_up(HY_GLOBAL hy_progress *progress, int offset, int atom)
{
    const int now = progress->elapsed + offset;

    if (hy_atomic_min_int(&progress->failed_after, now) >= now)
        hy_atomic_max_int(&progress->failed_atom, atom);
}

/* Ends the run at this step. `module` is hy_setup.index, and `item`, which is not negative, tells
 * the module what to say. The kernel must go on harmlessly, as later steps are already queued. */
HY_INLINE void hy_report_failure(HY_GLOBAL hy_progress *progress, int offset, int module, int item)
{
    const int now = progress->elapsed + offset;

    if (hy_atomic_min_int(&progress->failed_after, now) >= now)
        hy_atomic_max_int(&progress->failed_item[module], item + 1);
}

/* The step is void, and so are those after it. */
HY_INLINE void hy_report_outgrown(HY_GLOBAL hy_progress *progress, int offset, int why, float reach)
{
    const int now = progress->elapsed + offset;

    if (hy_atomic_min_int(&progress->outgrown_after, now) >= now) {
        hy_atomic_or_int(&progress->outgrown, why);
        hy_atomic_max_int(&progress->needed_reach, hy_float_bits(reach));
    }
}

enum { HY_MAX_RECORDS = 500 }; /* The most steps in a batch, and so the most records of energies. */

/* A place below HY_MAX_RECORDS that no other step of the same batch has. */
HY_INLINE int hy_place_in_batch(int64_t step)
{
    return (int)((step % HY_MAX_RECORDS + HY_MAX_RECORDS) % HY_MAX_RECORDS);
}

/* Something that the user should hear of, though the run can go on. */
typedef enum {
    HY_NOTICE_LARGE_FORCE, /* The value is the force on the first atom, kJ/mol/nm. */
    HY_NOTICE_ROTATION,    /* The value is the cosine of a constraint's turn in one step. */
    HY_NOTICE_UNMET        /* The value is a constraint's length over what it should be. */
} hy_notice_kind;

typedef struct {
    int32_t after; /* Steps from first_step. */
    int32_t kind;
    int32_t atom[2];
    float value;
    hy_vec3 x; /* Of an atom with a large force. */
} hy_notice;

enum { HY_MAX_NOTICES = 8192 };

HY_INLINE void hy_raise_notice(HY_GLOBAL hy_progress *progress, int offset, int kind, int first,
                               int second, float value, hy_vec3 x)
{
    const hy_notice notice = {progress->elapsed + offset, kind, {first, second}, value, x};
    /* The count stops growing well before it could wrap. */
    const int place = hy_atomic_add_int(&progress->notices, progress->notices < 1 << 30);

    if (place < HY_MAX_NOTICES)
        ((HY_GLOBAL hy_notice *)(progress + 1))[place] = notice;
}

HY_INLINE void hy_report_turn(HY_GLOBAL hy_progress *progress, int offset, int first, int second,
                              float cosine)
{
    hy_raise_notice(progress, offset, HY_NOTICE_ROTATION, first, second, cosine, hy_v3(0, 0, 0));
}

#endif
