/* Reads .xtc, .trr, .gro, .g96 and .pdb files, a frame at a time. */
#ifndef HY_FORMATS_TRAJECTORY_H
#define HY_FORMATS_TRAJECTORY_H

#include "formats/frame.h"

typedef struct hy_trajectory hy_trajectory;

/* The format follows from the extension. Every error names the file. */
hy_status hy_trajectory_open(const char *path, hy_trajectory **out, hy_error *err);

/* *frame is NULL after the last whole frame, and otherwise lasts until the next call. Its numbers
 * are finite. Frames may differ in their atom count. */
hy_status hy_trajectory_next(hy_trajectory *trajectory, const hy_frame **frame, hy_error *err);

/* After the last whole frame: whether part of another follows it. */
bool hy_trajectory_is_cut_off(const hy_trajectory *trajectory);

/* Accepts NULL. */
void hy_trajectory_close(hy_trajectory *trajectory);

#endif
