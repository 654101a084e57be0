/* The energies of a rigid molecule, at random places and in random orientations among the sorted
 * atoms. A work-item makes an insertion.
 *
 * Units:  nm, e, kJ/mol.
 * Layout: molecule is [atoms]: the place relative to its centre, and the charge. lj is
 *         [atoms][types], as in pairs/model.h. energies is [count][groups + 1]: Lennard-Jones and
 *         Coulomb for each energy group, and then the mesh's in x.
 * Launch: any grid.
 */
#include "md/forces/pairs/potential.h"
#include "md/forces/pme/spline.h"
#include "md/motion/insertion/trials.h"
#include "md/motion/integrate/random.h"

typedef struct {
    hy_pair_potential potential;
    hy_box box;
    hy_cells cells;
    int groups;
    HY_GLOBAL const hy_float4 *x;
    HY_GLOBAL const int32_t *type, *cell_start, *atom_of, *group_of;
} surroundings;

/* One atom of the molecule, and what it has felt from a group since that was last stored. */
typedef struct {
    hy_vec3 x;
    float charge; /* Times Coulomb's factor. */
    HY_GLOBAL const hy_float2 *lj;
    HY_GLOBAL hy_float2 *energies;
    int group;
    hy_float2 energy;
} probe;

HY_INLINE void store(probe *p)
{
    p->energies[p->group].x += p->energy.x;
    p->energies[p->group].y += p->energy.y;
    p->energy = hy_make_float2(0, 0);
}

HY_INLINE void meet(const surroundings *s, probe *p, int slot, float charge, float distance2)
{
    const hy_pair_potential *v = &s->potential;
    const int group = s->groups > 1 ? s->group_of[s->atom_of[slot]] : 0;
    const float r2 = hy_max(distance2, HY_SMALLEST_R2);
    const float inv_r = hy_rsqrt(r2);
    const hy_float2 lj = p->lj[s->type[slot]];

    if (group != p->group)
        store(p);
    p->group = group;
    if (r2 < v->lj_cutoff2)
        p->energy.x += hy_lennard_jones(v, v->lj_modifier, lj.x, lj.y, r2, inv_r).energy;
    if (p->charge != 0)
        p->energy.y += p->charge * charge * hy_coulomb_energy(v, v->energy_terms, r2, inv_r, 1);
}

/* The distance from a coordinate to the cell of that number. */
HY_INLINE float gap(float x, int cell, float width)
{
    return hy_max(hy_abs(x - ((float)cell + 0.5f) * width) - 0.5f * width, 0.0f);
}

/* Meets the atoms within the cut-off of `at`, an image of the probe. */
HY_INLINE void meet_around(const surroundings *s, probe *p, hy_vec3 at, float reach)
{
    const hy_box box = s->box;
    const hy_cells cells = s->cells;
    const int last_x = hy_cell_of((at.x + reach) * box.inv_ax, cells.columns_x);
    const int last_y = hy_cell_of((at.y + reach) * box.inv_by, cells.columns_y);

    for (int i = hy_cell_of((at.x - reach) * box.inv_ax, cells.columns_x); i <= last_x; i++) {
        for (int j = hy_cell_of((at.y - reach) * box.inv_by, cells.columns_y); j <= last_y; j++) {
            const float across = gap(at.x, i, box.ax / (float)cells.columns_x);
            const float along = gap(at.y, j, box.by / (float)cells.columns_y);
            const float height =
                hy_sqrt(hy_max(reach * reach - across * across - along * along, 0));
            HY_GLOBAL const int32_t *bins =
                s->cell_start + (i * cells.columns_y + j) * (cells.bins + 1);
            const int first = bins[hy_cell_of((at.z - height) * box.inv_cz, cells.bins)];
            const int end = bins[hy_cell_of((at.z + height) * box.inv_cz, cells.bins) + 1];

            for (int slot = first; slot < end && height > 0; slot++) {
                const hy_float4 other = s->x[slot];
                const float r2 = hy_norm2(hy_sub(hy_xyz(other), at));

                if (r2 < s->potential.coulomb_cutoff2)
                    meet(s, p, slot, other.w, r2);
            }
        }
    }
}

/* The first and the last whole number of sides that take x to within `reach` of 0 to `side`. */
HY_INLINE hy_int2 shifts_near(float x, float side, float reach)
{
    return hy_make_int2(-(int)hy_floor((x + reach) / side), 1 + (int)hy_floor((reach - x) / side));
}

HY_INLINE void meet_all(const surroundings *s, probe *p)
{
    const float reach = hy_sqrt(s->potential.coulomb_cutoff2) + 1e-4f; /* With room for rounding. */
    const hy_box box = s->box;
    const hy_int2 c = shifts_near(p->x.z, box.cz, reach);

    for (int nc = c.x; nc <= c.y; nc++) {
        const hy_int2 b = shifts_near(p->x.y + (float)nc * box.cy, box.by, reach);

        for (int nb = b.x; nb <= b.y; nb++) {
            const hy_vec3 in_row = hy_add(p->x, hy_lattice_vector(box, 0, (float)nb, (float)nc));
            const hy_int2 a = shifts_near(in_row.x, box.ax, reach);

            for (int na = a.x; na <= a.y; na++)
                meet_around(s, p, hy_v3(in_row.x + (float)na * box.ax, in_row.y, in_row.z), reach);
        }
    }
    store(p);
}

/* The weights of points whole, whole + 1, ... along one axis, by de Boor's recursion. */
HY_INLINE void fill_b_spline(int order, float rest, float *weight)
{
    weight[0] = 1;
    for (int n = 1; n < order; n++) {
        weight[n] = 0;
        for (int i = n; i >= 0; i--)
            weight[i] = ((i > 0 ? (rest + (float)(n - i)) * weight[i - 1] : 0) +
                         ((float)i + 1 - rest) * weight[i]) /
                        (float)n;
    }
}

HY_INLINE int mesh_point(float whole, int step, int points)
{
    return (((int)whole + step) % points + points) % points;
}

HY_INLINE float mesh_potential(hy_trial_mesh m, HY_GLOBAL const float *mesh, hy_box box, hy_vec3 x)
{
    float whole[3], rest[3], weight[3][HY_PME_MAX_ORDER];
    float potential = 0;

    hy_mesh_locate(hy_make_mesh_frame(box, m.nx, m.ny, m.nz), x.x, x.y, x.z, whole, rest);
    for (int d = 0; d < 3; d++)
        fill_b_spline(m.order, rest[d], weight[d]);
    for (int i = 0; i < m.order; i++) {
        for (int j = 0; j < m.order; j++) {
            const int line = mesh_point(whole[0], i, m.nx) * m.ny + mesh_point(whole[1], j, m.ny);

            for (int k = 0; k < m.order; k++)
                potential += weight[0][i] * weight[1][j] * weight[2][k] *
                             mesh[line * m.nz + mesh_point(whole[2], k, m.nz)];
        }
    }
    return potential;
}

/* Uniform in the box, or in the cavity. */
HY_INLINE hy_vec3 random_place(hy_trials t, hy_box box, hy_random_bits bits)
{
    const hy_vec3 u =
        hy_v3(hy_uniform(bits.word[0]), hy_uniform(bits.word[1]), hy_uniform(bits.word[2]));

    if (!t.in_cavity)
        return hy_v3(u.x * box.ax, u.y * box.by, u.z * box.cz);

    const hy_float2 azimuth = hy_random_direction(bits.word[3]);
    const float z = 2 * u.y - 1;
    const float sine = hy_sqrt(hy_max(1 - z * z, 0.0f));

    return hy_add_scaled(t.cavity, t.radius * hy_pow(u.x, 1.0f / 3),
                         hy_v3(sine * azimuth.x, sine * azimuth.y, z));
}

/* A unit quaternion, uniform over rotations (Shoemake, Graphics Gems III). */
HY_INLINE hy_float4 random_rotation(hy_random_bits bits)
{
    const float share = hy_uniform(bits.word[0]);
    const float first = hy_sqrt(share);
    const float second = hy_sqrt(1 - share);
    const hy_float2 a = hy_random_direction(bits.word[1]);
    const hy_float2 b = hy_random_direction(bits.word[2]);

    return hy_make_float4(first * a.x, first * a.y, second * b.x, second * b.y);
}

HY_INLINE hy_vec3 rotated(hy_float4 q, hy_vec3 v)
{
    const hy_vec3 twice = hy_scale(2, hy_cross(hy_xyz(q), v));

    return hy_add(hy_add_scaled(v, q.w, twice), hy_cross(hy_xyz(q), twice));
}

HY_KERNEL void
hy_insert_molecules(hy_trials t, hy_pair_potential potential, hy_cells cells,
                    HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *molecule,
                    HY_GLOBAL const hy_float2 *lj, HY_GLOBAL const hy_float4 *sorted_x,
                    HY_GLOBAL const int32_t *sorted_type, HY_GLOBAL const int32_t *cell_start,
                    HY_GLOBAL const int32_t *atom_of, HY_GLOBAL const int32_t *group_of,
                    HY_GLOBAL const float *mesh, HY_GLOBAL hy_float2 *energies)
{
    const surroundings s = {potential,   *box,       cells,   t.groups, sorted_x,
                            sorted_type, cell_start, atom_of, group_of};

    HY_FOR_EACH(trial, t.count) {
        /* Nothing else draws random numbers in such a run, so any purpose will do. */
        const hy_vec3 centre =
            random_place(t, s.box, hy_draw(t.seed, t.first + trial, 0, t.frame, 0));
        const hy_float4 turn = random_rotation(hy_draw(t.seed, t.first + trial, 0, t.frame, 1));
        probe p;

        p.energies = energies + trial * (t.groups + 1);
        p.group = 0;
        p.energy = hy_make_float2(0, 0);
        for (int i = 0; i <= t.groups; i++)
            p.energies[i] = p.energy;
        for (int atom = 0; atom < t.atoms; atom++) {
            p.x = hy_wrap(s.box, hy_add(centre, rotated(turn, hy_xyz(molecule[atom]))));
            p.charge = potential.coulomb_factor * molecule[atom].w;
            p.lj = lj + atom * t.types;
            meet_all(&s, &p);
            if (t.mesh.order > 0)
                p.energies[t.groups].x +=
                    molecule[atom].w * mesh_potential(t.mesh, mesh, s.box, p.x);
        }
    }
}
