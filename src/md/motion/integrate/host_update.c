#include "md/motion/integrate/host_update.h"

#include "base/alloc.h"
#include "base/parts.h"
#include "base/simd.h"
#include "md/motion/integrate/motion.h"
#include "md/motion/integrate/random.h"

enum { W = HY_SIMD_WIDTH };

#define UNROLLED _Pragma("GCC unroll 9")

/* One place of a vector of units. */
typedef struct {
    int32_t atom[W], slot[W];
    float x[4][W], v[4][W], force[3][W];
    float keep[W], gain[W];
    float normals[3][W]; /* For Langevin dynamics. */
    float move2[W];      /* The square of the move's length. */
    float turn[W];       /* Of a cluster's outer atom: cosine_of_turn. */
} place;

typedef struct {
    place place[CLUSTER];
    float shape[4][W];
    float r_f[9][W];
    int lanes; /* The others repeat the last. */
} batch;

/* What a thread reads through the step, copied so that no store can seem to change it. */
typedef struct {
    hy_host_update update;
    hy_layout layout;
    hy_box box;
    hy_vec3 drag;
    int flags, offset;
    const int32_t *slot_of;
    hy_float4 *x, *v, *sorted_x;
    int32_t *narrow;
    int64_t *wide;
} step_view;

HY_SIMD_INLINE void gather(const hy_float4 *from, const int32_t *index, float to[4][W])
{
    int32_t offsets[W];
    hy_vf v[4];

    hy_vstore_int(offsets, hy_vload_int(index) * (int)sizeof *from);
    hy_vgather4(from, offsets, v);
    UNROLLED
    for (int c = 0; c < 4; c++)
        hy_vstore(to[c], v[c]);
}

/* Takes the forces too, and clears them. A repeated atom finds them cleared, which does no harm. */
static void load_place(const step_view *s, place *p)
{
    const hy_layout layout = s->layout;
    int32_t *narrow = s->narrow;
    int64_t *wide = s->wide;
    const bool coupled = s->update.settings.langevin || (s->flags & HY_STEP_THERMOSTAT);
    int32_t small[3][W];
    int64_t any_wide = 0;

    gather(s->x, p->atom, p->x);
    gather(s->v, p->atom, p->v);
    for (int lane = 0; lane < W; lane++) {
        const size_t atom = (size_t)p->atom[lane];
        const int slot = s->slot_of[atom];

        p->slot[lane] = slot;
        hy_will_write(s->sorted_x + slot);
        UNROLLED
        for (size_t d = 0; d < 3; d++) {
            hy_will_write(narrow + slot + d * layout.slots);
            small[d][lane] = narrow[slot + d * layout.slots];
            any_wide |= wide[atom + d * layout.atom_stride];
        }
    }
    for (int lane = 0; lane < W; lane++) {
        UNROLLED
        for (size_t d = 0; d < 3; d++)
            narrow[p->slot[lane] + d * layout.slots] = 0;
    }
    for (int d = 0; d < 3; d++)
        hy_vstore(p->force[d], hy_vfloat(hy_vload_int(small[d])) * (1.0f / layout.narrow_scale));
    /* Water has none, and its cache lines then stay shared. */
    for (int lane = 0; any_wide && lane < W; lane++) {
        UNROLLED
        for (size_t d = 0; d < 3; d++) {
            int64_t *large = &wide[p->atom[lane] + d * layout.atom_stride];

            p->force[d][lane] += (float)*large * (1.0f / HY_WIDE_SCALE);
            *large = 0;
        }
    }
    for (int lane = 0; hy_has_huge_forces(layout, wide) && lane < W; lane++) {
        for (int d = 0; d < 3; d++)
            p->force[d][lane] += hy_huge_force(layout, wide, p->atom[lane], d);
        hy_clear_huge_force(layout, wide, p->atom[lane]);
    }
    hy_vstore(p->keep, hy_vsplat(1));
    hy_vstore(p->gain, hy_vsplat(1));
    for (int lane = 0; coupled && lane < W; lane++) {
        const int group = HY_TEMPERATURE_GROUP(s->update.groups[p->atom[lane]]);

        p->keep[lane] = s->update.factors->keep[group];
        p->gain[lane] = s->update.factors->gain[group];
    }
}

/* hy_normals of each atom's draw, in three loops, since the logarithm's alone stays scalar. */
static void draw_normals(const step_view *s, place *restrict p)
{
    const int64_t seed = s->update.settings.seed;
    const int64_t step = hy_step_at(s->update.progress, s->offset);
    const int32_t *id_of = HY_HOST(&s->update.atoms->id_of);
    uint32_t word[4][W];
    float radius[2][W];

    for (int lane = 0; lane < W; lane++) {
        const hy_random_bits bits = hy_draw(seed, step, HY_FOR_LANGEVIN, id_of[p->atom[lane]], 0);

        UNROLLED
        for (int i = 0; i < 4; i++)
            word[i][lane] = bits.word[i];
    }
    for (int lane = 0; lane < W; lane++) {
        radius[0][lane] = hy_random_radius(word[0][lane]);
        radius[1][lane] = hy_random_radius(word[2][lane]);
    }
    for (int lane = 0; lane < W; lane++) {
        const hy_vec3 normals =
            hy_normals_at(radius[0][lane], word[1][lane], radius[1][lane], word[3][lane]);

        p->normals[0][lane] = normals.x;
        p->normals[1][lane] = normals.y;
        p->normals[2][lane] = normals.z;
    }
}

HY_SIMD_INLINE void load(const step_view *s, int kind, const int32_t *units, batch *b)
{
    int32_t index[W];

    for (int lane = 0; lane < W; lane++) {
        index[lane] = units[HY_MIN(lane, b->lanes - 1)];
        const hy_int4 listed = s->update.unit_atoms[index[lane]];
        const int atoms[CLUSTER] = {listed.x, listed.y, listed.z, listed.w};

        UNROLLED
        for (int k = 0; k < kind; k++)
            b->place[k].atom[lane] = kind == CLUSTER && atoms[k] < 0 ? atoms[0] : atoms[k];
    }
    if (kind != SINGLE)
        gather(s->update.shapes, index, b->shape);
    for (int k = 0; k < kind; k++)
        load_place(s, &b->place[k]);
    for (int k = 0; s->update.settings.langevin && k < kind; k++)
        draw_normals(s, &b->place[k]);
}

HY_SIMD_INLINE void add_friction_and_noise(const batch *b, int lane, int kind, float dt, unit *u)
{
    UNROLLED
    for (int k = 0; k < kind; k++) {
        const place *p = &b->place[k];
        const hy_vec3 normals =
            hy_v3(p->normals[0][lane], p->normals[1][lane], p->normals[2][lane]);

        redirect_atom(u, k, dt,
                      hy_agitated(u->v[k], p->keep[lane], p->gain[lane], u->inv_mass[k], normals));
    }
}

/* The compiler turns this loop into vector code, all of it being inlined and unrolled. */
HY_SIMD_INLINE void move(const step_view *s, int kind, bool langevin, batch *restrict b)
{
    const float dt = s->update.settings.dt;
    const hy_box box = s->box;
    const hy_vec3 drag = s->drag;

    for (int lane = 0; lane < W; lane++) {
        hy_tensor r_f = {{0}};
        unit u;

        u.shape = hy_make_float4(b->shape[0][lane], b->shape[1][lane], b->shape[2][lane],
                                 b->shape[3][lane]);
        UNROLLED
        for (int k = 0; k < kind; k++) {
            const place *p = &b->place[k];

            u.x[k] = hy_v3(p->x[0][lane], p->x[1][lane], p->x[2][lane]);
            u.v[k] = hy_v3(p->v[0][lane], p->v[1][lane], p->v[2][lane]);
            u.inv_mass[k] = p->v[3][lane];
            kick_atom(&u, k, dt, hy_v3(p->force[0][lane], p->force[1][lane], p->force[2][lane]),
                      drag, langevin ? 1 : p->keep[lane], langevin ? 1 : p->gain[lane]);
        }
        find_arms(box, kind, &u);
        constrain(HY_HOST_LINCS_ORDER, HY_HOST_LINCS_ITERATIONS, kind, false, 1.0f / dt, true, &u,
                  &r_f);
        if (langevin) {
            add_friction_and_noise(b, lane, kind, dt, &u);
            constrain(HY_HOST_LINCS_ORDER, HY_HOST_LINCS_ITERATIONS, kind, false, 2.0f / dt, false,
                      &u, &r_f);
        }
        UNROLLED
        for (int k = 0; k < kind; k++) {
            place *p = &b->place[k];
            const hy_vec3 x = hy_add(u.x[k], u.move[k]);

            p->x[0][lane] = x.x;
            p->x[1][lane] = x.y;
            p->x[2][lane] = x.z;
            p->v[0][lane] = u.v[k].x;
            p->v[1][lane] = u.v[k].y;
            p->v[2][lane] = u.v[k].z;
            p->move2[lane] = hy_norm2(u.move[k]);
            if (kind == CLUSTER && k > 0)
                p->turn[lane] = cosine_of_turn(&u, k);
        }
        UNROLLED
        for (int i = 0; i < 9; i++)
            b->r_f[i][lane] = (float)r_f.m[i];
    }
}

/* A lane's four floats become group lane / 4 of quads[lane % 4]. */
HY_SIMD_INLINE void transpose(const float from[4][W], hy_vf quads[4])
{
    UNROLLED
    for (int c = 0; c < 4; c++)
        quads[c] = hy_vload(from[c]);
    hy_vtranspose(quads);
}

/* `first` is place 0, which an empty place repeats. An atom that blew up stays where it is. */
static void store_place(const step_view *s, const place *p, const place *first, int lanes)
{
    const float longest = s->update.settings.longest_move;
    hy_quad *to_x = (hy_quad *)s->x;
    hy_quad *to_v = (hy_quad *)s->v;
    hy_quad *to_sorted = (hy_quad *)s->sorted_x;
    hy_vf x[4];
    hy_vf v[4];

    transpose(p->x, x);
    transpose(p->v, v);
#pragma GCC unroll 16
    for (int lane = 0; lane < W; lane++) {
        const int atom = p->atom[lane];

        if (lane >= lanes || (p != first && atom == first->atom[lane]))
            continue;
        if (p->move2[lane] < longest * longest) {
            to_x[atom] = to_sorted[p->slot[lane]] = ((const hy_quad *)&x[lane % 4])[lane / 4];
            to_v[atom] = ((const hy_quad *)&v[lane % 4])[lane / 4];
        } else {
            report_blow_up(s->update.progress, s->offset, atom);
        }
    }
}

HY_SIMD_INLINE void report_turns(const step_view *s, const batch *b)
{
    const float limit = s->update.settings.warning_cosine;

    for (const place *p = b->place + 1; p < b->place + CLUSTER; p++) {
        if (!hy_vany(hy_vless(hy_vload(p->turn), hy_vsplat(limit))))
            continue;
        for (int lane = 0; lane < b->lanes; lane++)
            if (p->turn[lane] < limit)
                hy_report_turn(s->update.progress, s->offset, b->place[0].atom[lane], p->atom[lane],
                               p->turn[lane]);
    }
}

/* Units in spatial order are scattered over the arrays that go by atom. Asks for the atoms of the
 * vector of units at the start of `units`, and for the entries of the vector after it. */
HY_SIMD_INLINE void prefetch(const step_view *s, const int32_t *units, int count, int last_place)
{
    for (int i = 0; i < HY_MIN(count, W); i++) {
        const size_t atom = (size_t)s->update.unit_atoms[units[i]].x;
        const size_t last = HY_MIN(atom + last_place, (size_t)s->layout.atoms);

        __builtin_prefetch(s->slot_of + atom);
        __builtin_prefetch(s->x + atom, 1);
        __builtin_prefetch(s->x + last, 1);
        __builtin_prefetch(s->v + atom, 1);
        __builtin_prefetch(s->v + last, 1);
        for (size_t d = 0; d < 3; d++) {
            __builtin_prefetch(s->wide + atom + d * s->layout.atom_stride);
            __builtin_prefetch(s->wide + last + d * s->layout.atom_stride);
        }
    }
    for (int i = W; i < HY_MIN(count, 2 * W); i++) {
        __builtin_prefetch(s->update.unit_atoms + units[i]);
        if (last_place > 0)
            __builtin_prefetch(s->update.shapes + units[i]);
    }
}

HY_SIMD_INLINE void step_units(const step_view *s, int kind, const int32_t *units, int count,
                               double r_f[9])
{
    _Alignas(64) batch b;

    memset(b.shape, 0, sizeof b.shape);
    for (int first = 0; first < count; first += W) {
        b.lanes = HY_MIN(W, count - first);
        load(s, kind, units + first, &b);
        prefetch(s, units + first + b.lanes, count - first - b.lanes, kind - 1);
        if (s->update.settings.langevin)
            move(s, kind, true, &b);
        else
            move(s, kind, false, &b);
        for (int k = 0; k < kind; k++)
            store_place(s, &b.place[k], &b.place[0], b.lanes);
        if (kind == CLUSTER)
            report_turns(s, &b);
        for (int i = 0; kind != SINGLE && (s->flags & HY_STEP_PRESSURE) && i < 9; i++)
            r_f[i] += hy_vsum(
                hy_vkeep(hy_vless_int(hy_vlanes(), hy_vsplat_int(b.lanes)), hy_vload(b.r_f[i])));
    }
}

static int kind_index(hy_unit_ranges ranges, int index)
{
    return (index >= ranges.clusters_end) + (index >= ranges.waters_end);
}

/* Lists the units whose first atom is in one of the slots. */
static void list_units(const hy_host_update *update, int first_slot, int end_slot,
                       int32_t count[HY_UNIT_KINDS])
{
    const hy_unit_ranges ranges = update->settings.units;
    const int32_t *atom_of = HY_HOST(&update->atoms->atom_of);
    int32_t *found = update->order + first_slot;
    int ends[HY_UNIT_KINDS] = {0};

    for (int slot = first_slot; slot < end_slot; slot++) {
        const bool is_at_home = (uint32_t)atom_of[slot] < (uint32_t)update->atoms->layout.atoms;
        const int index = is_at_home ? update->unit_of[atom_of[slot]] : -1;

        found[ends[2]] = index;
        ends[2] += index >= 0;
    }
    /* Partitions them in place, the last kind staying last. */
    for (int i = 0; i < ends[2]; i++) {
        int place_now = i;

        for (int kind = 1; kind >= kind_index(ranges, found[place_now]); kind--) {
            const int index = found[place_now];

            found[place_now] = found[ends[kind]];
            place_now = ends[kind]++;
            found[place_now] = index;
        }
    }
    count[0] = ends[0];
    count[1] = ends[1] - ends[0];
    count[2] = ends[2] - ends[1];
}

/* With domains, nearly all units are in the own columns. */
static int first_slot_of(const hy_host_update *update, int part)
{
    const hy_atoms *a = update->atoms;
    const hy_int2 busy = a->domain ? hy_own_slots(a->cells, HY_HOST(&a->cell_start))
                                   : hy_make_int2(0, a->layout.slots);

    if (part == 0 || part == update->parts)
        return part == 0 ? 0 : a->layout.slots;
    return busy.x + hy_part_start(busy.y - busy.x, part, update->parts);
}

static void step_part(const hy_host_update *update, int part, int flags, int offset)
{
    const hy_atoms *a = update->atoms;
    const step_view s = {*update,
                         a->layout,
                         *HY_HOST(&a->box),
                         box_drag(update->settings, flags, update->factors),
                         flags,
                         offset,
                         HY_HOST(&a->slot_of),
                         HY_HOST(&a->x),
                         HY_HOST(&a->v),
                         HY_HOST(&a->sorted_x),
                         HY_HOST(&a->narrow_force),
                         HY_HOST(&a->wide_force)};
    const int first_slot = first_slot_of(update, part);
    const int32_t *units = update->order + first_slot;
    int32_t *count = update->part[part].count;
    double *r_f = update->part[part].r_f;

    memset(r_f, 0, 9 * sizeof *r_f);
    if (flags & HY_STEP_SEARCH)
        list_units(update, first_slot, first_slot_of(update, part + 1), count);
    step_units(&s, CLUSTER, units, count[0], r_f);
    step_units(&s, WATER, units + count[0], count[1], r_f);
    step_units(&s, SINGLE, units + count[0] + count[1], count[2], r_f);
}

void HY_SIMD_NAME(hy_host_update_step)(const hy_host_update *update, int flags, int offset)
{
#pragma omp parallel for schedule(static) num_threads(update->parts)
    for (int part = 0; part < update->parts; part++)
        step_part(update, part, flags, offset);
    for (int part = 0; (flags & HY_STEP_PRESSURE) && part < update->parts; part++)
        for (int i = 0; i < 9; i++)
            hy_sum_add(HY_HOST(&update->atoms->sums), HY_SUM_VIRIAL + i,
                       -0.5 * update->part[part].r_f[i]);
}
