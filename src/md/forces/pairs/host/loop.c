/* The pair loop: a cluster's four atoms against a vector of listed atoms at a time; see lists.h. */
#include "base/simd.h"

#define HY_PAIR_REAL hy_vf
#define HY_PAIR_POSITIVE_PART(x) hy_vmax(x, (hy_vf){0})
#include "md/forces/pairs/host/lists.h"

enum { W = HY_SIMD_WIDTH };

/* What the whole loop is compiled for. */
typedef struct {
    int terms; /* Of the screening force. */
    int modifier;
    bool energies;
    bool specialised; /* Whether it has a sweep for each make-up of a cluster. */
    int grid_terms;   /* Of LJ-PME's polynomials; 0 without it. */
} variant;

/* What one sweep is compiled for. */
typedef struct {
    int lj_atoms;      /* Atoms of the cluster before this one have Lennard-Jones terms here, */
    int first_charged; /* and those from this one on have Coulomb terms. */
    bool general;      /* Whether the list has details. */
} sweep_shape;

typedef struct {
    hy_pair_potential potential;
    const hy_float4 *x;
    hy_float4 *f;
    int types;

    const int32_t *list, *details; /* The next vector of each. */
    hy_vf next[4];                 /* Its atoms. */
    hy_vf pending[3];              /* Forces on the vector before, not yet added. */

    /* The current cluster. */
    hy_vf atom[HY_CLUSTER][4]; /* The charge includes the Coulomb factor. */
    const hy_float2 *lj_row[HY_CLUSTER];
    hy_float2 lj_common[HY_CLUSTER];
    hy_vf reaction[HY_CLUSTER][3]; /* The forces that it exerts. */
    hy_vf lj_energy, coulomb_energy;
    const hy_float2 *grid_row[HY_CLUSTER];
    float grid_common[HY_CLUSTER];
} loop_state;

/* Each stage goes across the cluster's atoms, so that their long dependency chains overlap. */
#define FOR_ATOMS(i, first, end) _Pragma("GCC unroll 4") for (int i = (first); i < (end); i++)

/* hy_coulomb_force, for the atoms from `first` on: its first term, plus the others. */
HY_SIMD_INLINE void coulomb_forces(const hy_pair_potential *p, int terms, int first,
                                   const hy_vf r2[HY_CLUSTER], const hy_vf inv_r[HY_CLUSTER],
                                   hy_vf force[HY_CLUSTER])
{
    hy_vf t[HY_CLUSTER];
    hy_vf rest[HY_CLUSTER];

    FOR_ATOMS(i, first, HY_CLUSTER) {
        t[i] = r2[i] * p->t_scale + p->t_offset;
        rest[i] = hy_vsplat(p->screen_force[terms - 1]);
    }
#pragma GCC unroll 16
    for (int k = terms - 2; k > 0; k--) {
        FOR_ATOMS(i, first, HY_CLUSTER)
            rest[i] = rest[i] * t[i] + p->screen_force[k];
    }
    FOR_ATOMS(i, first, HY_CLUSTER) {
        force[i] = hy_coulomb_force(p, 1, r2[i], inv_r[i]);
        if (terms > 1)
            force[i] += rest[i] * t[i];
    }
}

/* The force over the distance between each atom of the cluster and a vector of atoms. */
HY_SIMD_INLINE void interact(loop_state *s, variant v, sweep_shape shape,
                             const hy_vf r2[HY_CLUSTER], hy_vf charge, hy_vi details,
                             hy_vf lj_parameters[HY_CLUSTER][2], hy_vf force[HY_CLUSTER])
{
    const hy_pair_potential *p = &s->potential;
    const int end = shape.first_charged < HY_CLUSTER ? HY_CLUSTER : shape.lj_atoms;
    hy_vf inv_r[HY_CLUSTER];

    FOR_ATOMS(i, shape.lj_atoms ? 0 : shape.first_charged, end) {
        inv_r[i] = hy_vrsqrt(v.energies ? hy_vmax(r2[i], hy_vsplat(HY_SMALLEST_R2)) : r2[i]);
        if (shape.general)
            inv_r[i] = hy_vkeep(hy_vno_bit(details, HY_DETAIL_EXCLUDED << i), inv_r[i]);
    }
    coulomb_forces(p, v.terms, shape.first_charged, r2, inv_r, force);
    FOR_ATOMS(i, shape.first_charged, HY_CLUSTER) {
        const hy_vf qq = s->atom[i][3] * charge;
        hy_vmask within = hy_vless(r2[i], hy_vsplat(p->coulomb_cutoff2));

        if (shape.general)
            within &= hy_vno_bit(details, HY_DETAIL_SKIPPED << i);
        force[i] = hy_vkeep(within, qq * force[i]);
        if (v.energies) {
            const hy_vf included =
                hy_vkeep(hy_vno_bit(details, HY_DETAIL_EXCLUDED << i), hy_vsplat(1));

            s->coulomb_energy +=
                hy_vkeep(within, qq * hy_coulomb_energy(p, v.terms, r2[i], inv_r[i], included));
        }
    }
    FOR_ATOMS(i, 0, shape.lj_atoms) {
        const hy_vmask near = hy_vless(r2[i], hy_vsplat(p->lj_cutoff2));
        const hy_pair_result lj = hy_lennard_jones(p, v.modifier, lj_parameters[i][0],
                                                   lj_parameters[i][1], r2[i], inv_r[i]);

        force[i] = i >= shape.first_charged ? force[i] + hy_vkeep(near, lj.force)
                                            : hy_vkeep(near, lj.force);
        if (v.energies)
            s->lj_energy +=
                hy_vkeep(near & hy_vno_bit(details, HY_DETAIL_EXCLUDED << i), lj.energy);
    }
}

/* Adds what takes away LJ-PME's mesh part. */
HY_SIMD_INLINE void undo_grid(loop_state *s, variant v, sweep_shape shape,
                              const hy_vf r2[HY_CLUSTER], hy_vi details, hy_vf force[HY_CLUSTER])
{
    const hy_pair_potential *p = &s->potential;

    FOR_ATOMS(i, 0, shape.lj_atoms) {
        hy_vmask near = hy_vless(r2[i], hy_vsplat(p->lj_cutoff2));
        hy_vf c6[2] = {hy_vsplat(s->grid_common[i])};

        if (shape.general) {
            hy_vlookup2(&s->grid_row[i]->x, s->types, details & (HY_DETAIL_EXCLUDED - 1), c6);
            near &= hy_vno_bit(details, HY_DETAIL_SKIPPED << i);
        }
        force[i] += hy_vkeep(near, c6[0] * hy_grid_force(p, v.grid_terms, r2[i]));
        if (v.energies) {
            const hy_vf included =
                hy_vkeep(hy_vno_bit(details, HY_DETAIL_EXCLUDED << i), hy_vsplat(1));

            s->lj_energy +=
                hy_vkeep(near, c6[0] * hy_grid_energy(p, v.grid_terms, r2[i], included));
        }
    }
}

/* A software pipeline, which runs on across sweeps and clusters: while one vector is computed, the
 * forces of the one before are scattered and the one after is gathered. */
HY_SIMD_INLINE void sweep(loop_state *s, variant v, sweep_shape shape, int vectors)
{
    const int first = shape.lj_atoms ? 0 : shape.first_charged;
    const int end = shape.first_charged < HY_CLUSTER ? HY_CLUSTER : shape.lj_atoms;

    for (; vectors > 0; vectors--, s->list += W) {
        const hy_vi details = shape.general ? hy_vload_int(s->details) : (hy_vi){0};
        const hy_vf charge = s->next[3];
        hy_vf lj[HY_CLUSTER][2];
        hy_vf d[3][HY_CLUSTER];
        hy_vf r2[HY_CLUSTER];
        hy_vf scale[HY_CLUSTER];

        s->details += shape.general ? W : 0;
        FOR_ATOMS(i, 0, shape.lj_atoms) {
            lj[i][0] = hy_vsplat(s->lj_common[i].x);
            lj[i][1] = hy_vsplat(s->lj_common[i].y);
            if (shape.general)
                hy_vlookup2(&s->lj_row[i]->x, s->types, details & (HY_DETAIL_EXCLUDED - 1), lj[i]);
        }
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            FOR_ATOMS(i, first, end) {
                d[c][i] = s->next[c] - s->atom[i][c];
                r2[i] = (c ? r2[i] : hy_vsplat(HY_TINY_R2)) + d[c][i] * d[c][i];
            }
        }
        hy_vscatter_add3(s->f, s->list - W, s->pending);
        interact(s, v, shape, r2, charge, details, lj, scale);
        if (v.grid_terms > 0)
            undo_grid(s, v, shape, r2, details, scale);
        hy_vgather4(s->x, s->list + W, s->next);
        FOR_ATOMS(i, first, end) {
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++) {
                const hy_vf f = hy_vunfused(scale[i] * d[c][i]);

                s->pending[c] = i == first ? f : s->pending[c] + f;
                s->reaction[i][c] += f;
            }
        }
    }
}

/* A sweep with Lennard-Jones terms, for as few atoms as there is a version for. */
HY_SIMD_INLINE void sweep_lj(loop_state *s, variant v, sweep_shape shape, int vectors)
{
    if (v.specialised && shape.lj_atoms <= 1)
        sweep(s, v, (sweep_shape){1, shape.first_charged, shape.general}, vectors);
    else if (v.specialised && shape.lj_atoms == 2)
        sweep(s, v, (sweep_shape){2, shape.first_charged, shape.general}, vectors);
    else
        sweep(s, v, (sweep_shape){HY_CLUSTER, shape.first_charged, shape.general}, vectors);
}

HY_SIMD_INLINE void sweep_list(loop_state *s, variant v, const hy_cluster *cluster)
{
    const int lj_atoms = cluster->lj_atoms;

    sweep_lj(s, v, (sweep_shape){lj_atoms, HY_CLUSTER, true}, cluster->outer_general);
    sweep_lj(s, v, (sweep_shape){lj_atoms, HY_CLUSTER, false}, cluster->outer_common);

    if (v.specialised && lj_atoms == 0)
        sweep(s, v, (sweep_shape){0, 0, false}, cluster->common);
    else
        sweep_lj(s, v, (sweep_shape){lj_atoms, 0, false}, cluster->common);

    sweep_lj(s, v, (sweep_shape){lj_atoms, 0, true}, cluster->general);

    if (v.specialised && cluster->uncharged >= 2)
        sweep(s, v, (sweep_shape){0, 2, false}, cluster->plain);
    else if (v.specialised && cluster->uncharged == 1)
        sweep(s, v, (sweep_shape){0, 1, false}, cluster->plain);
    else
        sweep(s, v, (sweep_shape){0, 0, false}, cluster->plain);
}

HY_SIMD_INLINE void run(const hy_host_pairs *pairs, hy_pair_part *part, size_t end, variant v)
{
    loop_state s = {.potential = pairs->model->potential,
                    .x = part->x.at,
                    .f = part->f.at,
                    .types = pairs->model->types};
    size_t c = part->next.cluster;
    double lj_energy = 0;
    double coulomb_energy = 0;

    s.list = part->lists.at + W + part->next.list;
    s.details = part->details.at + part->next.detail;
    hy_vgather4(s.x, s.list, s.next);
    for (; c < part->clusters.count && s.list < part->lists.at + end; c++) {
        const hy_cluster *cluster = &part->clusters.at[c];

#pragma GCC unroll 4
        for (int i = 0; i < HY_CLUSTER; i++) {
            const hy_float4 *atom = &s.x[cluster->atom[i]];

            s.atom[i][0] = hy_vsplat(atom->x);
            s.atom[i][1] = hy_vsplat(atom->y);
            s.atom[i][2] = hy_vsplat(atom->z);
            s.atom[i][3] = hy_vsplat(atom->w * s.potential.coulomb_factor);
            s.lj_row[i] = pairs->lj + (size_t)part->type.at[cluster->atom[i]] * pairs->lj_stride;
            s.lj_common[i] = s.lj_row[i][pairs->common_type];
            if (v.grid_terms > 0) {
                s.grid_row[i] = pairs->lj_grid + (s.lj_row[i] - pairs->lj);
                s.grid_common[i] = s.grid_row[i][pairs->common_type].x;
            }
            s.reaction[i][0] = s.reaction[i][1] = s.reaction[i][2] = hy_vsplat(0);
        }
        s.lj_energy = s.coulomb_energy = hy_vsplat(0);
        sweep_list(&s, v, cluster);
#pragma GCC unroll 4
        for (int i = 0; i < HY_CLUSTER; i++) {
            const hy_vf *r = s.reaction[i];

            *(hy_quad *)&s.f[cluster->atom[i]] -= hy_vsum4(r[0], r[1], r[2], r[2]);
        }
        if (v.energies) {
            lj_energy += hy_vsum(s.lj_energy);
            coulomb_energy += hy_vsum(s.coulomb_energy);
        }
    }
    hy_vscatter_add3(s.f, s.list - W, s.pending);
    part->next.cluster = c;
    part->next.list = s.list - W - part->lists.at;
    part->next.detail = s.details - part->details.at;
    part->lj_energy += lj_energy;
    part->coulomb_energy += coulomb_energy;
}

/* A prolate splitting takes FEW_TERMS at the usual accuracy. Ewald's takes USUAL_TERMS at GROMACS's
 * default tolerance, and MANY_TERMS at a hundredth of it. */
enum { FEW_TERMS = 7, USUAL_TERMS = 12, MANY_TERMS = 16 };

#define DEFINE_LOOP(name, ...)                                                                     \
    static __attribute__((noinline)) void name(const hy_host_pairs *pairs, hy_pair_part *part,     \
                                               size_t end)                                         \
    {                                                                                              \
        run(pairs, part, end, (variant){__VA_ARGS__});                                             \
    }
#define ANY_MODIFIER pairs->model->potential.lj_modifier

/* The plain level is not worth the time that it takes to compile these. */
#ifndef HY_SIMD_FOR_PLAIN
DEFINE_LOOP(prolate_shift, FEW_TERMS, HY_LJ_SHIFT, .specialised = true)
DEFINE_LOOP(prolate_force_switch, FEW_TERMS, HY_LJ_FORCE_SWITCH, .specialised = true)
DEFINE_LOOP(ewald_shift, USUAL_TERMS, HY_LJ_SHIFT, .specialised = true)
DEFINE_LOOP(ewald_force_switch, USUAL_TERMS, HY_LJ_FORCE_SWITCH, .specialised = true)
#endif
DEFINE_LOOP(reaction_field, 1, ANY_MODIFIER, .energies = false)
DEFINE_LOOP(few_terms_energies, FEW_TERMS + 1, ANY_MODIFIER, .energies = true)
DEFINE_LOOP(many_terms, MANY_TERMS, ANY_MODIFIER, .energies = false)
DEFINE_LOOP(many_terms_energies, MANY_TERMS, ANY_MODIFIER, .energies = true)
DEFINE_LOOP(all_terms_energies, HY_SCREEN_TERMS, ANY_MODIFIER, .energies = true)
DEFINE_LOOP(lj_pme, MANY_TERMS, HY_LJ_SHIFT, .grid_terms = MANY_TERMS)
DEFINE_LOOP(lj_pme_energies, HY_SCREEN_TERMS, HY_LJ_SHIFT, .energies = true,
            .grid_terms = HY_SCREEN_TERMS)

void HY_SIMD_NAME(hy_pair_loop)(const hy_host_pairs *pairs, hy_pair_part *part, size_t end,
                                bool energies)
{
    const hy_pair_potential *p = &pairs->model->potential;

    if (pairs->lj_grid && (energies || hy_imax(p->force_terms, p->grid_force_terms) > MANY_TERMS))
        lj_pme_energies(pairs, part, end);
    else if (pairs->lj_grid)
        lj_pme(pairs, part, end);
    else if (p->force_terms > MANY_TERMS || (energies && p->energy_terms > MANY_TERMS))
        all_terms_energies(pairs, part, end);
    else if (energies && hy_imax(p->force_terms, p->energy_terms) <= FEW_TERMS + 1)
        few_terms_energies(pairs, part, end);
    else if (energies)
        many_terms_energies(pairs, part, end);
    else if (p->force_terms == 1)
        reaction_field(pairs, part, end);
#ifndef HY_SIMD_FOR_PLAIN
    else if (p->force_terms <= FEW_TERMS && p->lj_modifier == HY_LJ_SHIFT)
        prolate_shift(pairs, part, end);
    else if (p->force_terms <= FEW_TERMS && p->lj_modifier == HY_LJ_FORCE_SWITCH)
        prolate_force_switch(pairs, part, end);
    else if (p->force_terms <= USUAL_TERMS && p->lj_modifier == HY_LJ_SHIFT)
        ewald_shift(pairs, part, end);
    else if (p->force_terms <= USUAL_TERMS && p->lj_modifier == HY_LJ_FORCE_SWITCH)
        ewald_force_switch(pairs, part, end);
#endif
    else
        many_terms(pairs, part, end);
}
