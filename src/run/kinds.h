/* The four kinds of run. Each ends the log. */
#ifndef HY_RUN_KINDS_H
#define HY_RUN_KINDS_H

#include "run/run.h"

/* Opens the trajectory of -rerun, and checks its first frame. */
hy_status hy_rerun_open(hy_run *run, hy_error *err);
/* Goes on to the next frame that has positions. A frame without a step follows the one before, and
 * one without a time has its step for that. */
hy_status hy_rerun_read_frame(hy_rerun *rerun, hy_error *err);
/* Names the present frame in a failure, and returns `status`. */
hy_status hy_rerun_blame_frame(const hy_run *run, hy_status status, hy_error *err);
void hy_rerun_say_omissions(hy_run *run);
/* `stop_reason` is NULL if the trajectory ended. */
hy_status hy_rerun_check_finished(hy_run *run, const char *stop_reason, hy_error *err);
/* Opens the trajectory and any checkpoint, and passes over the frames that are done. */
hy_status hy_insertion_open(hy_run *run, hy_error *err);
/* Checks the present frame, and gives its box to run->state. */
hy_status hy_insertion_check_frame(hy_run *run, hy_error *err);

hy_status hy_run_dynamics(hy_run *run, hy_error *err);
hy_status hy_run_insertion(hy_run *run, hy_error *err);
hy_status hy_run_minimisation(hy_run *run, hy_error *err);
hy_status hy_run_rerun(hy_run *run, hy_error *err);

#endif
