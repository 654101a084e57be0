/* The periodic box, as kernels see it. Its edges are a = (ax, 0, 0), b = (bx, by, 0) and
 * c = (cx, cy, cz), in nm. Pressure coupling changes it on the device. */
#ifndef HY_MD_BOX_H
#define HY_MD_BOX_H

#include "md/domain/vec3.h"

/* Periodic images that a pair list may refer to: up to 3, 2 and 1 edges away in a, b and c. */
enum {
    HY_REACH_A = 3,
    HY_REACH_B = 2,
    HY_REACH_C = 1,
    HY_IMAGES_A = 2 * HY_REACH_A + 1,
    HY_IMAGES_B = 2 * HY_REACH_B + 1,
    HY_IMAGES = HY_IMAGES_A * HY_IMAGES_B * (2 * HY_REACH_C + 1),
    HY_CENTRAL_IMAGE = HY_IMAGES / 2,
    HY_DISTANT_IMAGE = HY_IMAGES /* In tables of shifts: one that is near nothing. */
};

typedef struct {
    float ax, bx, by, cx, cy, cz;
    /* The inverse. A point's fractions of a, b and c are
     *     x inv_ax + y inv_bx + z inv_cx,   y inv_by + z inv_cy,   z inv_cz. */
    float inv_ax, inv_bx, inv_by, inv_cx, inv_cy, inv_cz;
} hy_box;

HY_INLINE hy_box hy_make_box(float ax, float bx, float by, float cx, float cy, float cz)
{
    const double a = 1.0 / ax;
    const double b = 1.0 / by;
    const double c = 1.0 / cz;
    hy_box box = {ax, bx, by, cx, cy, cz, (float)a, 0, (float)b, 0, 0, (float)c};

    box.inv_bx = (float)(-bx * a * b);
    box.inv_cx = (float)(((double)bx * cy - (double)by * cx) * a * b * c);
    box.inv_cy = (float)(-cy * b * c);
    return box;
}

HY_INLINE double hy_box_volume(hy_box box)
{
    return (double)box.ax * box.by * box.cz;
}

/* Twice the longest cut-off at which no atom meets two images of another. */
HY_INLINE float hy_box_width(hy_box box)
{
    const float b = hy_sqrt(box.bx * box.bx + box.by * box.by);
    const float c = hy_sqrt(box.cx * box.cx + box.cy * box.cy + box.cz * box.cz);

    return hy_min(hy_min(box.ax, hy_min(b, c)), 2.0f * hy_min(box.by - hy_abs(box.cy), box.cz));
}

/* The distance from the box within which the images above are all that can lie. */
HY_INLINE float hy_images_reach(hy_box box)
{
    const float a = HY_REACH_A * box.ax - HY_REACH_B * hy_abs(box.bx) - hy_abs(box.cx);

    return hy_min(hy_min(a, HY_REACH_B * box.by - hy_abs(box.cy)), HY_REACH_C * box.cz);
}

HY_INLINE bool hy_images_suffice(hy_box box, float radius)
{
    return radius <= hy_images_reach(box);
}

/* na a + nb b + nc c */
HY_INLINE hy_vec3 hy_lattice_vector(hy_box box, float na, float nb, float nc)
{
    return hy_v3(na * box.ax + nb * box.bx + nc * box.cx, nb * box.by + nc * box.cy, nc * box.cz);
}

HY_INLINE hy_vec3 hy_fractions(hy_box box, hy_vec3 x)
{
    return hy_v3(x.x * box.inv_ax + x.y * box.inv_bx + x.z * box.inv_cx,
                 x.y * box.inv_by + x.z * box.inv_cy, x.z * box.inv_cz);
}

/* Opposite images have indices that sum to HY_IMAGES - 1. */
HY_INLINE int hy_image_index(int na, int nb, int nc)
{
    return HY_CENTRAL_IMAGE + na + HY_IMAGES_A * (nb + HY_IMAGES_B * nc);
}

HY_INLINE hy_vec3 hy_image_shift(hy_box box, int image)
{
    const int na = image % HY_IMAGES_A - HY_REACH_A;
    const int nb = image / HY_IMAGES_A % HY_IMAGES_B - HY_REACH_B;
    const int nc = image / (HY_IMAGES_A * HY_IMAGES_B) - HY_REACH_C;

    return hy_lattice_vector(box, (float)na, (float)nb, (float)nc);
}

/* The square of the length below which a vector is the shortest of its images, in any direction. */
HY_INLINE float hy_surely_shortest2(hy_box box)
{
    const float radius = 0.5f * hy_min(box.ax, hy_min(box.by, box.cz));

    return radius * radius;
}

/* The image of d within half of ax, by and cz. It has no branches, and is the shortest image if
 * that is surely so (above), as it is for any distance up to half the cut-off. */
HY_INLINE hy_vec3 hy_short_image(hy_box box, hy_vec3 d)
{
    d = hy_add_scaled(d, -hy_rint(d.z * box.inv_cz), hy_v3(box.cx, box.cy, box.cz));
    const float nb = hy_rint(d.y * box.inv_by);
    d.x -= nb * box.bx;
    d.y -= nb * box.by;
    d.x -= hy_rint(d.x * box.inv_ax) * box.ax;
    return d;
}

/* The shortest image of d, which hy_short_image has returned. In a skewed box that may lie in
 * another layer along c, or another row along b; only so many of those come within |d|. */
HY_INLINE hy_vec3 hy_search_images(hy_box box, hy_vec3 d)
{
    const float most = 1000; /* Bounds the loops for a length that is not a number. */
    const float length = hy_sqrt(hy_norm2(d));
    const int layers = length * box.inv_cz < most ? (int)(length * box.inv_cz + 0.5f) : 0;
    const int rows = length * box.inv_by < most ? (int)(length * box.inv_by + 0.5f) : 0;
    hy_vec3 best = d;

    HY_NO_UNROLL
    for (int nc = -layers; nc <= layers; nc++) {
        const float nearest_row = -hy_rint((d.y + (float)nc * box.cy) * box.inv_by);

        HY_NO_UNROLL
        for (int nb = -rows; nb <= rows; nb++) {
            hy_vec3 e = hy_add(d, hy_lattice_vector(box, 0, nearest_row + (float)nb, (float)nc));

            e.x -= hy_rint(e.x * box.inv_ax) * box.ax;
            if (hy_norm2(e) < hy_norm2(best))
                best = e;
        }
    }
    return best;
}

/* The shortest image of a - b, at any distance. */
HY_INLINE hy_vec3 hy_separation(hy_box box, hy_vec3 a, hy_vec3 b)
{
    const hy_vec3 d = hy_short_image(box, hy_sub(a, b));

    if (hy_norm2(d) < hy_surely_shortest2(box) || (box.bx == 0 && box.cx == 0 && box.cy == 0))
        return d;
    return hy_search_images(box, d);
}

/* The image of x in the brick [0, ax] x [0, by] x [0, cz]. */
HY_INLINE hy_vec3 hy_wrap(hy_box box, hy_vec3 x)
{
    x = hy_add_scaled(x, -hy_floor(x.z * box.inv_cz), hy_v3(box.cx, box.cy, box.cz));
    const float nb = hy_floor(x.y * box.inv_by);
    x.x -= nb * box.bx;
    x.y -= nb * box.by;
    x.x -= hy_floor(x.x * box.inv_ax) * box.ax;
    return x;
}

#endif
