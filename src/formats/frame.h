/* One frame of a trajectory, and its encodings. Each encoder appends to `out`, and on failure
 * leaves it as it was. A file is such frames one after another, with no header of its own. */
#ifndef HY_FORMATS_FRAME_H
#define HY_FORMATS_FRAME_H

#include "formats/bytes.h"
#include "system/topology.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hy_frame {
    int atom_count;
    int64_t step; /* .xtc and .trr keep its low 32 bits. */
    double time;  /* ps */
    double lambda;
    bool has_step, has_time, has_lambda; /* Set by the decoders; what a frame lacks is zero. */
    float box[3][3]; /* The rows are the box vectors. Zero if the file has none. */
    float (*x)[3];   /* nm. Each of these three is NULL if the frame has none. */
    float (*v)[3];   /* nm/ps */
    float (*f)[3];   /* kJ/mol/nm */
} hy_frame;

/* Positions, rounded to multiples of 1 / precision nm. Fails, naming the atom, if one is not finite
 * or too large for that. */
hy_status hy_xtc_encode(const hy_frame *frame, double precision, hy_bytes *out, hy_error *err);

/* Whichever of x, v and f the frame has, in single precision. */
hy_status hy_trr_encode(const hy_frame *frame, hy_bytes *out, hy_error *err);

/* Positions of all the topology's atoms, and, except in a .pdb, velocities if the frame has them.
 * Fails, naming the atom, if a position does not fit its column. A velocity always does. */
typedef hy_status hy_structure_encoder(const hy_frame *frame, const hy_topology *top,
                                       const char *title, hy_bytes *out, hy_error *err);
hy_structure_encoder hy_gro_encode, hy_g96_encode, hy_pdb_encode;

/* In the format that the path's extension names, with the topology's name as its title. */
hy_status hy_structure_encode(const char *path, const hy_frame *frame, const hy_topology *top,
                              hy_bytes *out, hy_error *err);

#endif
