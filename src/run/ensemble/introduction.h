/* The meeting of an ensemble's simulations before any of them starts. */
#ifndef HY_RUN_INTRODUCTION_H
#define HY_RUN_INTRODUCTION_H

#include "run/run.h"

/* Checks that they keep out of each other's files. Replicas also check their inputs against each
 * other, and get run->exchange. Independent ones say if they will repeat another's trajectory. */
hy_status hy_introduce(hy_run *run, hy_error *err);

/* Once the log is open. */
void hy_introduction_say_notes(hy_run *run);

#endif
