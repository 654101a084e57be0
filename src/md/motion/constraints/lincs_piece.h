/* Constraints and their couplings, as the LINCS kernel reads them.
 *
 * A solution is a sequence of phases, in each of which a constraint reads only those it is coupled
 * to. A work-group solves a piece in local memory. A piece owns whole networks; or part of a large
 * one, with copies of the constraints up to `depth` couplings away. It can then go through `depth`
 * phases before it needs the results of other pieces.
 */
#ifndef HY_MD_LINCS_PIECE_H
#define HY_MD_LINCS_PIECE_H

#include "md/domain/vec3.h"

enum {
    HY_PIECE_BONDS = 512, /* The most; a device with little local memory has room for fewer. */
    HY_LEAST_PIECE_BONDS = 128, /* Holds any one constraint with its neighbours. */
    HY_ROW_MULTIPLE = 4 /* Couplings of weight zero pad each constraint's to a multiple of this. */
};

/* A piece with room for that many constraints has room for so many couplings, and takes so many
 * bytes of local memory. */
#define HY_PIECE_COUPLINGS(bonds) ((bonds)*15 / 4)
#define HY_PIECE_BYTES(bonds) (32 * (bonds) + 8 * HY_PIECE_COUPLINGS(bonds))

enum { HY_LINCS_MOVES_I = 1, HY_LINCS_MOVES_J = 2 };

/* Indices of couplings and of other constraints count within the piece. */
typedef struct {
    HY_ALIGNED(16) int32_t i;
    int32_t j;
    float length, reduced_mass;
    /* Its couplings through atom i are first .. middle - 1; those through j go on to end - 1. */
    int32_t first, middle, end;
    int32_t index; /* Among all constraints. */
    float inv_mass_i, inv_mass_j;
    int32_t moves; /* Of the constraints on an atom, one writes its result. */
    float growth;
} hy_lincs_bond;

typedef struct {
    /* Twice the other constraint's index; plus one if a third closes a triangle with the two. */
    HY_ALIGNED(8) int32_t other;
    /* The shared atom's inverse mass; negative if it is at the same end of both. */
    float weight;
} hy_lincs_coupling;

typedef struct {
    HY_ALIGNED(16) int32_t first_bond;
    int32_t first_coupling;
    int32_t owned, count; /* Its own constraints come before the copies. */
} hy_lincs_piece;

/* What one launch does. */
typedef struct {
    int32_t first_phase, end_phase;
    int32_t read_state, write_state; /* Where they start. */
    int32_t order, terms, iterations;
    int32_t linear;       /* Keep the lengths that x has, to first order. */
    float inv_dt;         /* Times a correction, the change of velocity. */
    float virial_factor;  /* Times mass and correction, the force; zero for no virial. */
    int32_t offset;       /* See hy_progress. */
    float warning_cosine; /* A constraint that turns further is reported; zero for none. */
} hy_lincs_job;

/* (1 + iterations) times a residual and `terms` expansions; the phase after those moves the atoms.
 */
HY_INLINE int hy_lincs_last_phase(int terms, int iterations)
{
    return (1 + iterations) * (1 + terms);
}

#endif
