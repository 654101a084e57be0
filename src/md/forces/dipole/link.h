/* The dipole of whole molecules, from atoms that may lie in any periodic image.
 *
 * Each atom hangs from a near neighbour, in a tree that spans its molecule. The sum of q x is then
 * that of each link's vector times all the charge that hangs from it.
 */
#ifndef HY_MD_DIPOLE_LINK_H
#define HY_MD_DIPOLE_LINK_H

#include "md/domain/vec3.h"

enum { HY_DIPOLE_GROUPS = 256 };

/* The sums of q x, q y, q z and q z^2. */
typedef struct {
    double x, y, z, zz;
} hy_moments;

typedef struct {
    int32_t parent; /* The atom itself if it hangs from the origin. */
    float charge, own_charge;
} hy_dipole_link;

typedef struct {
    hy_vec3
        factor; /* Times the square of the dipole along each axis, over the volume: the energy. */
    /* A slab's atoms lie between this fraction of the box's height and one less, both in the
     * vacuum. */
    float top;
    int32_t terms[3]; /* Of the dipole along each axis. */
    int32_t states;   /* 2 if charges change with lambda. */
    float net_charge[2];
} hy_dipole_settings;

#endif
