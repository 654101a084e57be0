/* The frame in which orientations are averaged: that of the input's orire-fitgrp. */
#ifndef HY_MD_ORIENTATION_FRAME_H
#define HY_MD_ORIENTATION_FRAME_H

#include "md/forces/orientation/tables.h"
#include "system/system.h"

/* The links that give the group's covariance with its reference. Release *links with free(), after
 * a failure too. */
hy_status hy_frame_links(const hy_system *system, hy_frame_link **links, int *count, hy_error *err);

#endif
