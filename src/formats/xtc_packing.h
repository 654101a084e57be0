/* What the .xtc encoder and decoder share.
 *
 * Positions are rounded to integers, and stored as a stream of bits, in groups. A group is
 *   - its anchor: one atom, counted from the corner of the frame's bounding box;
 *   - a flag, and if it is set five bits, 3 * followers + change + 1; if not, the count of
 *     followers is that of the group before and there is no change;
 *   - its followers, each as a short step from the atom before it in the group. The anchor of a
 *     group that has followers is its second atom, and the first follower its first: O, H, H is
 *     stored as H, O, H, so that both steps are bonds.
 * A step takes `step_bits` bits; after each group the change (-1, 0 or 1) is added to that.
 *
 * Three numbers below known sizes are stored as one: (a * size_b + b) * size_c + c, low byte first.
 */
#ifndef HY_FORMATS_XTC_PACKING_H
#define HY_FORMATS_XTC_PACKING_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HY_XTC_MAGIC = 1995,
    HY_XTC_MAGIC_LARGE = 2023, /* The stream's size takes 64 bits. */
    HY_XTC_MAX_UNPACKED = 9,   /* So few atoms are stored as floats. */
    HY_XTC_MIN_STEP_BITS = 9,
    HY_XTC_MAX_STEP_BITS = 72
};

__extension__ typedef unsigned __int128 hy_xtc_triple;

/* Each component of a step, plus half this, is below this: about 2^(bits / 3). The format fixes
 * the values, the irregular ones too. */
static inline uint32_t hy_xtc_step_size(int bits)
{
    static const uint32_t sizes[] = {
        8,       10,       12,       16,      20,      25,      32,      40,      50,      64,
        80,      101,      128,      161,     203,     256,     322,     406,     512,     645,
        812,     1024,     1290,     1625,    2048,    2580,    3250,    4096,    5060,    6501,
        8192,    10321,    13003,    16384,   20642,   26007,   32768,   41285,   52015,   65536,
        82570,   104031,   131072,   165140,  208063,  262144,  330280,  416127,  524287,  660561,
        832255,  1048576,  1321122,  1664510, 2097152, 2642245, 3329021, 4194304, 5284491, 6658042,
        8388607, 10568983, 13316085, 16777216};

    return sizes[bits - HY_XTC_MIN_STEP_BITS];
}

/* How a frame's anchors are stored. */
typedef struct hy_xtc_bounds {
    int32_t low[3], high[3];
    uint32_t size[3];
    bool apart;  /* The box is so large that each component is stored by itself. */
    int bits[3]; /* For each component, if so. */
    int total_bits;
} hy_xtc_bounds;

static inline int hy_xtc_bit_length(hy_xtc_triple value)
{
    int bits = 0;

    for (; value > 0; value >>= 1)
        bits++;
    return bits;
}

/* Fills in the rest from low and high. */
static inline void hy_xtc_measure(hy_xtc_bounds *bounds)
{
    hy_xtc_triple volume = 1;

    bounds->apart = false;
    for (int d = 0; d < 3; d++) {
        bounds->size[d] = (uint32_t)bounds->high[d] - (uint32_t)bounds->low[d] + 1;
        bounds->bits[d] = hy_xtc_bit_length(bounds->size[d]);
        bounds->apart = bounds->apart || bounds->bits[d] > 24;
        volume *= bounds->size[d];
    }
    bounds->total_bits = bounds->apart ? bounds->bits[0] + bounds->bits[1] + bounds->bits[2]
                                       : hy_xtc_bit_length(volume);
}

#endif
