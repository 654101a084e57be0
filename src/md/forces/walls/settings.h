/* The walls, as the kernels read them. */
#ifndef HY_MD_WALLS_SETTINGS_H
#define HY_MD_WALLS_SETTINGS_H

#include "md/domain/stretch.h"

enum { HY_TABLES_A_GROUP = 4 }; /* For each wall, of its dispersion and its repulsion. */

typedef struct {
    float stretch;      /* See hy_box_stretch. */
    float linear_below; /* nm; nearer than this, a wall's force is constant. */
    int32_t repulsion_power, attraction_power;
    int32_t tabulated;
    int32_t lower_term, upper_term;
} hy_wall_settings;

#endif
