/* How the Fourier transform along one axis of the mesh is staged, on every device.
 *
 * A line of n = first * middle * last points is transformed in place, by up to three stages of
 * butterflies with those radices. Forwards they decimate in frequency, and leave frequency
 *     k0 + first (k1 + middle k2)   at position   (k0 middle + k1) last + k2.
 * Backwards they undo that, last stage first. A convolution needs no other order, so nothing is
 * ever sorted.
 *
 * Along y the input is real. Its first stage keeps k0 <= first / 2 only, since the other outputs
 * are their conjugates; that shortens the line from n to `kept`.
 */
#ifndef HY_MD_PME_AXIS_H
#define HY_MD_PME_AXIS_H

#include "device/dialect.h"

/* Larger radices are summed term by term. */
enum { HY_MAX_FAST_RADIX = 16 };

typedef enum { HY_FORWARD, HY_BACKWARD } hy_direction;

typedef struct {
    int n;
    int kept;
    int first, middle, last;
} hy_axis;

HY_INLINE hy_axis hy_make_axis(int n, int first, int last, bool real)
{
    const hy_axis axis = {n, real ? (first / 2 + 1) * (n / first) : n, first, n / (first * last),
                          last};
    return axis;
}

/* A butterfly joins `radix` points that lie `span` apart. */
typedef struct {
    int radix, span;
} hy_stage;

HY_INLINE hy_stage hy_first_stage(hy_axis axis)
{
    const hy_stage stage = {axis.first, axis.middle * axis.last};
    return stage;
}

HY_INLINE hy_stage hy_middle_stage(hy_axis axis)
{
    const hy_stage stage = {axis.middle, axis.last};
    return stage;
}

HY_INLINE hy_stage hy_last_stage(hy_axis axis)
{
    const hy_stage stage = {axis.last, 1};
    return stage;
}

/* The position of a butterfly's first point. */
HY_INLINE int hy_stage_start(hy_stage stage, int butterfly)
{
    return butterfly / stage.span * stage.span * stage.radix + butterfly % stage.span;
}

/* A butterfly's output k is rotated by root k * step of the n roots of unity. */
HY_INLINE int hy_stage_root_step(hy_stage stage, int n, int butterfly)
{
    return butterfly % stage.span * (n / (stage.span * stage.radix));
}

#endif
