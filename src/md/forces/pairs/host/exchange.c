/* Between the slots and the parts' local atoms. */
#include "base/alloc.h"
#include "base/simd.h"
#include "md/forces/pairs/host/lists.h"

enum { W = HY_SIMD_WIDTH, BATCH = 256 /* slots */ };

/* An atom's whole pair force is one addition, so it may take half the room of a narrow sum. */
#define LARGEST_TOTAL (32 * HY_NARROW_LARGEST)

static hy_quad *quads(hy_float4 *array)
{
    return (hy_quad *)array;
}

void HY_SIMD_NAME(hy_import_positions)(const hy_host_pairs *pairs, hy_pair_part *part)
{
    const hy_quad *sorted = quads(HY_HOST(&pairs->atoms->sorted_x));
    const hy_float4 *images = HY_HOST(&pairs->atoms->images);
    hy_quad *x = quads(part->x.at);

    for (int i = 0; i < HY_CLUSTER_PADDING; i++)
        x[i] = (hy_quad){-HY_FILLER_POSITION, 0, 0, 0};
    x[HY_CLUSTER_PADDING] = (hy_quad){HY_FILLER_POSITION, 0, 0, 0};
    for (size_t s = 0; s < part->strips.count; s++) {
        const hy_strip strip = part->strips.at[s];
        const hy_quad shift = {images[strip.image].x, images[strip.image].y, images[strip.image].z};

#pragma GCC unroll 4
        for (int i = 0; i < strip.count; i++)
            x[strip.first_local + i] = sorted[strip.first_slot + i] + shift;
    }
    memset(part->f.at, 0, part->type.count * sizeof *part->f.at);
}

/* The local forces sum to zero, so any origin serves; their rounding errors count least from the
 * middle of the strips. The sums are in double precision. */
void HY_SIMD_NAME(hy_sum_virial)(hy_pair_part *part)
{
    typedef double row __attribute__((vector_size(4 * sizeof(double))));
    const hy_quad *x = quads(part->x.at);
    const hy_quad *f = quads(part->f.at);
    const size_t count = part->type.count;
    row r_f[3] = {{0}};
    row total = {0};
    row middle = {0};

    for (size_t i = HY_FIRST_LOCAL; i < count; i++) {
        const row r = __builtin_convertvector(x[i], row);
        const row force = __builtin_convertvector(f[i], row);

        for (int d = 0; d < 3; d++)
            r_f[d] += r[d] * force;
        total += force;
        middle += r;
    }
    middle /= (double)HY_MAX(count - HY_FIRST_LOCAL, 1);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            part->virial[3 * i + j] = -0.5 * (r_f[i][j] - middle[i] * total[j]);
}

/* Adds the forces that a part has on `slots`, which lie in one column, to sum. */
static void collect(const hy_pair_part *from, int column, hy_slot_range slots, float *restrict sum)
{
    for (int s = from->first_strip[column]; s >= 0; s = from->strips.at[s].next) {
        const hy_strip strip = from->strips.at[s];
        const int count = HY_MIN(slots.end, strip.first_slot + strip.count) - slots.first;

        if (count <= 0)
            continue;
        const float *f = (float *)(from->f.at + strip.first_local + slots.first - strip.first_slot);

        for (int i = 0; i < 4 * count; i++)
            sum[i] += f[i];
    }
}

/* hy_add_slot_force, a vector of slots at a time where they all fit the narrow sums. */
static void deposit(const hy_atoms *atoms, hy_slot_range slots, const hy_float4 *sum)
{
    const hy_layout layout = atoms->layout;
    int32_t *narrow = HY_HOST(&atoms->narrow_force);
    int32_t offsets[W];

    hy_vstore_int(offsets, hy_vlanes() * (int)sizeof *sum);
    for (int slot = slots.first; slot < slots.end; slot += W, sum += W) {
        hy_vf f[4];

        hy_vgather4(sum, offsets, f);
        const hy_vf size = (hy_vabs(f[0]) + hy_vabs(f[1]) + hy_vabs(f[2])) * layout.narrow_scale;

        if (slot + W <= slots.end && !hy_vany(~hy_vless(size, hy_vsplat(LARGEST_TOTAL)))) {
            for (int d = 0; d < 3; d++) {
                int32_t *to = narrow + (size_t)d * layout.slots + slot;

                hy_vstore_int(to, hy_vload_int(to) + hy_vround(f[d] * layout.narrow_scale));
            }
            continue;
        }
        for (int i = 0; i < HY_MIN(W, slots.end - slot); i++)
            hy_add_slot_force(layout, narrow, HY_HOST(&atoms->wide_force), HY_HOST(&atoms->atom_of),
                              slot + i, hy_xyz(sum[i]));
    }
}

/* The last column that starts no later than the slot. */
static int column_at(const hy_host_pairs *pairs, int slot)
{
    const int32_t *cell_start = HY_HOST(&pairs->atoms->cell_start);
    int low = 0;

    for (int high = pairs->columns - 1; low < high;) {
        const int middle = high - (high - low) / 2;

        if (hy_column_slots(pairs->atoms, cell_start, middle).first <= slot)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Works in batches that span columns. Fillers are in no strip, so their force is zero. */
void HY_SIMD_NAME(hy_export_forces)(const hy_host_pairs *pairs, hy_slot_range all)
{
    const hy_atoms *atoms = pairs->atoms;
    const int32_t *cell_start = HY_HOST(&atoms->cell_start);
    int column = column_at(pairs, all.first);

    for (int first = all.first; first < all.end; first += BATCH) {
        const hy_slot_range batch = {first, HY_MIN(first + BATCH, all.end)};
        _Alignas(64) hy_float4 sum[BATCH] = {0};

        for (; column < pairs->columns; column++) {
            const hy_slot_range whole = hy_column_slots(atoms, cell_start, column);
            const hy_slot_range slots = {HY_MAX(whole.first, first), HY_MIN(whole.end, batch.end)};

            for (int p = 0; slots.first < slots.end && p < pairs->parts; p++)
                collect(&pairs->part[p], column, slots, (float *)(sum + (slots.first - first)));
            if (whole.end > batch.end)
                break;
        }
        deposit(atoms, batch, sum);
    }
}
