/* One simulation of an ensemble, from reading its input to closing its files. */
#ifndef HY_RUN_MEMBER_H
#define HY_RUN_MEMBER_H

#include "run/run.h"

hy_status hy_run_member(const hy_member *member, hy_error *err);

#endif
