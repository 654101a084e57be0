/* Between the atoms and the mesh: spreading the charges, and gathering the forces.
 *
 * Layout: charges (fixed point) and potential (kJ/mol/e) are [NX][NY][NZ].
 * Defines: NX, NY, NZ, ORDER, GROUP.
 */
#include "md/pme/spline.h"
#include "md/state/forces.h"

HY_INLINE int wrap(int point, int n)
{
    const int rest = point % n;

    return rest < 0 ? rest + n : rest;
}

/* For a point that is wrapped already. */
HY_INLINE int step_from(int point, int steps, int n)
{
    if (n < ORDER)
        return (point + steps) % n;
    return point + steps < n ? point + steps : point + steps - n;
}

typedef struct {
    int point[3];
    float weight[3][ORDER];
    float slope[3][ORDER];
} stencil;

HY_INLINE void find_stencil(hy_mesh_frame frame, hy_float4 atom, stencil *s)
{
    float whole[3];
    float rest[3];

    hy_mesh_locate(frame, atom.x, atom.y, atom.z, whole, rest);
    HY_UNROLL
    for (int d = 0; d < 3; d++) {
        s->point[d] = wrap(hy_round_to_int(whole[d]), d == 0 ? NX : d == 1 ? NY : NZ);
        hy_spline(ORDER, rest[d], s->weight[d], s->slope[d]);
    }
}

HY_INLINE float pick(const float *values, int index)
{
    float value = values[0];

    HY_UNROLL
    for (int i = 1; i < ORDER; i++)
        value = index == i ? values[i] : value;
    return value;
}

/* Launch: ORDER work-items for each slot, side by side along z. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1,
                        1) void pme_spread(int slots,
                                           HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
                                           HY_GLOBAL const hy_box *HY_RESTRICT boxes, float scale,
                                           HY_GLOBAL int32_t *charges)
{
    const int slot = hy_global_id() / ORDER;
    const int k = hy_global_id() % ORDER;
    const hy_mesh_frame frame = hy_make_mesh_frame(boxes[0], NX, NY, NZ);
    stencil s;

    if (slot >= slots)
        return;
    const hy_float4 atom = sorted_x[slot];
    if (atom.w == 0)
        return;
    find_stencil(frame, atom, &s);

    const float along_z = scale * atom.w * pick(s.weight[2], k);
    const int z = step_from(s.point[2], k, NZ);
    HY_UNROLL
    for (int i = 0; i < ORDER; i++) {
        HY_UNROLL
        for (int j = 0; j < ORDER; j++) {
            const int row = step_from(s.point[0], i, NX) * NY + step_from(s.point[1], j, NY);

            hy_atomic_add_int(charges + row * NZ + z,
                              hy_round_to_int(along_z * s.weight[0][i] * s.weight[1][j]));
        }
    }
}

/* Launch: a work-item for each slot. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1,
                        1) void pme_gather(hy_layout layout,
                                           HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
                                           HY_GLOBAL const hy_box *HY_RESTRICT boxes,
                                           HY_GLOBAL const float *HY_RESTRICT potential,
                                           HY_GLOBAL const int32_t *HY_RESTRICT atom_of,
                                           HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide)
{
    const int slot = hy_global_id();
    const hy_mesh_frame frame = hy_make_mesh_frame(boxes[0], NX, NY, NZ);
    float gradient[3] = {0, 0, 0};
    float f[3];
    stencil s;

    if (slot >= layout.slots)
        return;
    const hy_float4 atom = sorted_x[slot];
    if (atom.w == 0)
        return;
    find_stencil(frame, atom, &s);

    for (int i = 0; i < ORDER; i++) {
        for (int j = 0; j < ORDER; j++) {
            const int row = step_from(s.point[0], i, NX) * NY + step_from(s.point[1], j, NY);
            float value = 0;
            float by_z = 0;

            HY_UNROLL
            for (int k = 0; k < ORDER; k++) {
                const float point = potential[row * NZ + step_from(s.point[2], k, NZ)];

                value += s.weight[2][k] * point;
                by_z += s.slope[2][k] * point;
            }
            gradient[0] += s.slope[0][i] * s.weight[1][j] * value;
            gradient[1] += s.weight[0][i] * s.slope[1][j] * value;
            gradient[2] += s.weight[0][i] * s.weight[1][j] * by_z;
        }
    }
    hy_mesh_force(frame, atom.w, gradient, f);
    hy_add_slot_force(layout, narrow, wide, atom_of, slot, hy_v3(f[0], f[1], f[2]));
}
