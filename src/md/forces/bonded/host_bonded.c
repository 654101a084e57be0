#include "md/forces/bonded/host_bonded.h"

#include "base/alloc.h"
#include "base/simd.h"
#include "md/domain/own_force.h"
#include "md/forces/bonded/chain.h"

enum { WIDTH = HY_SIMD_WIDTH, LINKS = 3 };

/* A thread's view of its block. */
typedef struct {
    hy_box box;
    const hy_float4 *tables;
    bool sums;
    hy_tensor r_f;
    double energy[HY_MAX_TERMS];
    hy_float4 x[HY_BLOCK_ATOMS];
    hy_float4 f[HY_BLOCK_ATOMS];
} workspace;

typedef hy_gradient potential_fn(const hy_chain *);

HY_INLINE void add_energies(workspace *w, int term, float energy, float lj, float coulomb)
{
    w->energy[term] += energy;
    w->energy[hy_pair_lj_term(term)] += lj;
    w->energy[hy_pair_coulomb_term(term)] += coulomb;
}

HY_INLINE void add_force(workspace *w, int atom, hy_vec3 f)
{
    *(hy_quad *)&w->f[atom] += (hy_quad){f.x, f.y, f.z, 0};
}

/* One copy serves every potential; inlining it would triple the time to compile this file. */
__attribute__((noinline)) static void one_at_a_time(workspace *w, hy_batch batch,
                                                    const int32_t *chains, const float *parameters,
                                                    potential_fn *potential, int atoms)
{
    for (int lane = 0; lane < batch.count; lane++) {
        const hy_int4 atom = hy_chain_atoms(chains, 0, lane);
        hy_chain chain = {.parameters = parameters + lane, .tables = w->tables, .box = w->box};

        hy_load_chain(&chain, w->x, atom, atoms);
        const hy_gradient out = potential(&chain);
        HY_APPLY_CHAIN_FORCES(add_force, w, atom, &chain, out, atoms);
        if (w->sums) {
            hy_add_chain_virial(&w->r_f, &chain, &out, atoms);
            add_energies(w, batch.term, out.energy, out.lj, out.coulomb);
        }
    }
}

/* A vector's worth of chains, lane by lane. */
typedef struct {
    HY_ALIGNED(64) float b[LINKS][3][WIDTH];
    float g[LINKS][3][WIDTH];
    float energy[3][WIDTH];
    int32_t offset[LINKS + 1][WIDTH]; /* Of each atom in x and f, in bytes. */
} lanes;

HY_INLINE void gather(const workspace *w, const int32_t *chains, int atoms, lanes *v)
{
    hy_vf x[LINKS + 1][4];

    for (int a = 0; a < atoms; a++) {
        hy_vstore_int(v->offset[a], hy_vload_int(chains + a * HY_BATCH) * (int)sizeof *w->x);
        hy_vgather4(w->x, v->offset[a], x[a]);
        for (int d = 0; d < 3 && a > 0; d++)
            hy_vstore(v->b[a - 1][d], x[a][d] - x[a - 1][d]);
    }
}

HY_INLINE void put(float rows[3][WIDTH], int lane, hy_vec3 value)
{
    rows[0][lane] = value.x;
    rows[1][lane] = value.y;
    rows[2][lane] = value.z;
}

HY_INLINE hy_vec3 take_nearest(hy_box box, float rows[3][WIDTH], int lane)
{
    const hy_vec3 b = hy_short_image(box, hy_v3(rows[0][lane], rows[1][lane], rows[2][lane]));

    put(rows, lane, b);
    return b;
}

/* The compiler makes one pass on vectors of this loop. */
HY_INLINE void evaluate(hy_box box, const float *restrict parameters, potential_fn *potential,
                        int atoms, lanes *restrict v)
{
    HY_NO_UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        hy_chain chain = {.b0 = take_nearest(box, v->b[0], lane), .parameters = parameters + lane};

        if (atoms > 2)
            chain.b1 = take_nearest(box, v->b[1], lane);
        if (atoms > 3)
            chain.b2 = take_nearest(box, v->b[2], lane);
        const hy_gradient out = potential(&chain);
        put(v->g[0], lane, out.g0);
        put(v->g[1], lane, out.g1);
        put(v->g[2], lane, out.g2);
        put(v->energy, lane, hy_v3(out.energy, out.lj, out.coulomb));
    }
}

HY_INLINE hy_vf load_live(const float *from, int count)
{
    return hy_vkeep(hy_vless_int(hy_vlanes(), hy_vsplat_int(count)), hy_vload(from));
}

HY_INLINE void scatter(workspace *w, const lanes *v, int count, int atoms)
{
    hy_vf before[3] = {{0}};

    for (int a = 0; a < atoms; a++) {
        hy_vf f[3];

        for (int d = 0; d < 3; d++) {
            const hy_vf after = a + 1 < atoms ? load_live(v->g[a][d], count) : hy_vsplat(0);

            f[d] = after - before[d];
            before[d] = after;
        }
        hy_vscatter_add3(w->f, v->offset[a], f);
    }
}

static void add_sums(workspace *w, const lanes *v, int count, int atoms, int term)
{
    for (int i = 0; i < 9; i++) {
        hy_vf sum = {0};

        for (int link = 0; link < atoms - 1; link++)
            sum += hy_vload(v->b[link][i / 3]) * load_live(v->g[link][i % 3], count);
        w->r_f.m[i] -= hy_vsum(sum);
    }
    add_energies(w, term, hy_vsum(load_live(v->energy[0], count)),
                 hy_vsum(load_live(v->energy[1], count)), hy_vsum(load_live(v->energy[2], count)));
}

/* hy_has_long_link, for any lane. */
HY_INLINE bool has_long_link(const workspace *w, const lanes *v, int atoms)
{
    hy_vf longest2 = {0};

    for (int link = 0; link < atoms - 1; link++) {
        const hy_vf b[3] = {hy_vload(v->b[link][0]), hy_vload(v->b[link][1]),
                            hy_vload(v->b[link][2])};

        longest2 = hy_vmax(longest2, b[0] * b[0] + b[1] * b[1] + b[2] * b[2]);
    }
    return hy_vany(hy_vless(hy_vsplat(hy_surely_shortest2(w->box)), longest2));
}

HY_INLINE void side_by_side(workspace *w, hy_batch batch, const int32_t *chains,
                            const float *parameters, potential_fn *potential, int atoms)
{
    for (int first = 0; first < batch.count; first += WIDTH) {
        lanes v;

        gather(w, chains + first, atoms, &v);
        evaluate(w->box, parameters + first, potential, atoms, &v);
        if (has_long_link(w, &v, atoms)) {
            const hy_batch these = {batch.potential, batch.term, HY_MIN(batch.count - first, WIDTH),
                                    0};

            one_at_a_time(w, these, chains + first, parameters + first, potential, atoms);
            continue;
        }
        scatter(w, &v, batch.count - first, atoms);
        if (w->sums)
            add_sums(w, &v, batch.count - first, atoms, batch.term);
    }
}

#define RARE(name, function, atoms, rows)                                                          \
    case HY_POTENTIAL_##name:                                                                      \
        one_at_a_time(w, batch, chains, parameters, function, atoms);                              \
        break;
#define COMMON(name, function, atoms, rows)                                                        \
    case HY_POTENTIAL_##name:                                                                      \
        side_by_side(w, batch, chains, parameters, function, atoms);                               \
        break;

static void compute_batch(workspace *w, const hy_packing *packing, int index)
{
    const hy_batch batch = packing->batches[index];
    const int32_t *chains = packing->chains + (size_t)index * 4 * HY_BATCH;
    const float *parameters = packing->parameters + (size_t)batch.first_row * HY_BATCH;

    switch ((hy_potential)batch.potential) {
        HY_FOR_EACH_RARE_POTENTIAL(RARE)
        HY_FOR_EACH_COMMON_POTENTIAL(COMMON)
    case HY_POTENTIALS:
        break;
    }
}

static void flush_sums(const workspace *w, int64_t *sums)
{
    for (int term = 0; term < HY_MAX_TERMS; term++)
        if (w->energy[term] != 0)
            hy_sum_add(sums, term, w->energy[term]);
    for (int i = 0; i < 9; i++)
        hy_sum_add(sums, HY_SUM_VIRIAL + i, -0.5 * w->r_f.m[i]);
}

void HY_SIMD_NAME(hy_host_bonded)(const hy_packing *packing, int block, const hy_float4 *tables,
                                  hy_atoms *atoms, hy_quantities quantities)
{
    const hy_block *range = &packing->blocks[block];
    const int *members = packing->block_atoms + range->first_atom;
    const int count = (int)(range[1].first_atom - range->first_atom);
    const hy_layout layout = atoms->layout;
    const hy_float4 *x = HY_HOST(&atoms->x);
    int64_t *wide = HY_HOST(&atoms->wide_force);
    workspace w; /* Its long arrays are set only as far as they are used. */

    w.box = *HY_HOST(&atoms->box);
    w.tables = tables;
    w.sums = quantities != HY_COMPUTE_FORCES;
    w.r_f = (hy_tensor){{0}};
    memset(w.energy, 0, sizeof w.energy);
    memset(w.f, 0, count * sizeof *w.f);
    for (int i = 0; i < count; i++)
        w.x[i] = x[members[i]];

    for (int batch = range->first_batch; batch < range[1].first_batch; batch++)
        compute_batch(&w, packing, batch);

    /* So that atomic additions lock, and blocks use different copies of the sums. */
    hy_this_group = (hy_host_group){.id = {block}};
    for (int i = 0; i < count; i++) {
        if (packing->shared[members[i]])
            hy_add_wide_force(layout, wide, members[i], hy_xyz(w.f[i]));
        else
            hy_add_own_wide_force(layout, wide, members[i], hy_xyz(w.f[i]));
    }
    if (w.sums)
        flush_sums(&w, HY_HOST(&atoms->sums));
}
