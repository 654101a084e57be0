/* cos-acceleration, as the kernels read it. */
#ifndef HY_MD_FLOW_PROFILE_H
#define HY_MD_FLOW_PROFILE_H

#include "device/dialect.h"

enum { HY_PROFILE_PARTS = 256 };

typedef struct {
    int64_t first_step;
    float acceleration, dt;
    float stretch; /* See hy_box_stretch. */
    int32_t atoms, baths;
    int32_t term; /* Of the sum of 2 m v cos. */
} hy_profile_settings;

#endif
