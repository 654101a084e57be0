/* Two atoms between which an interaction, a constraint or a virtual site needs the vector. */
#ifndef HY_MD_IMAGES_LINK_H
#define HY_MD_IMAGES_LINK_H

#include "md/domain/box.h"

typedef struct {
    int32_t from, to;
    float rest_length; /* nm; zero if it has none. */
    /* Whether only one periodic image is right, as within a molecule. Otherwise the nearest is. */
    int32_t has_own_image;
} hy_long_link;

/* Whether the nearest image d of a link can be trusted. It cannot within 2% of the length at which
 * another image becomes nearer, nor if the link would be past that length at rest. */
HY_INLINE bool hy_image_is_safe(hy_box box, hy_long_link link, hy_vec3 d)
{
    const float to_rest = link.rest_length * hy_rsqrt(hy_norm2(d) + 1e-12f);
    const hy_vec3 longer = hy_scale(hy_max(link.has_own_image ? 1.02f : 0.0f, to_rest), d);

    return !(hy_norm2(hy_separation(box, longer, hy_v3(0, 0, 0))) < 0.9999f * hy_norm2(longer));
}

#endif
