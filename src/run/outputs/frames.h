/* Trajectory frames and configurations, from run->state and run->forces. */
#ifndef HY_RUN_FRAMES_H
#define HY_RUN_FRAMES_H

#include "run/run.h"

enum { HY_WRITE_X = 1, HY_WRITE_V = 2, HY_WRITE_F = 4, HY_WRITE_XTC = 8 };

/* What the input's intervals ask for at this step. */
unsigned hy_frames_due(const hy_system *system, int64_t step);

hy_status hy_frames_create(hy_run *run, hy_frame_writer **out, hy_error *err);
/* Waits first. Accepts NULL. */
void hy_frames_destroy(hy_frame_writer *writer);

/* Fetches the forces if they are among `parts`. So that a GPU need not idle, the frame may still be
 * under way on return: wait before changing the state or using the trajectory files. */
hy_status hy_frames_write(hy_frame_writer *writer, unsigned parts, int64_t step, double time,
                          hy_error *err);
hy_status hy_frames_wait(hy_frame_writer *writer, hy_error *err);

/* Writes a .gro, after making the molecules of run->state whole. */
hy_status hy_write_configuration(hy_run *run, const char *path, bool with_velocities,
                                 hy_error *err);

#endif
