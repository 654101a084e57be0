/* The pair loop: a cluster's four atoms against a vector of listed atoms at a time; see lists.h. */
#include "base/simd.h"

#define HY_PAIR_REAL hy_vf
#define HY_PAIR_POSITIVE_PART(x) hy_vmax(x, (hy_vf){0})
#include "md/pairs/host/lists.h"

enum { W = HY_SIMD_WIDTH };

/* Added to r^2, in nm^2, so that atoms which coincide but do not interact give no infinity. It is
 * below the rounding of any real distance. r^-12 needs the larger floor. */
#define TINY_R2 1e-12f
#define ENERGY_R2_FLOOR 4e-7f

/* What the whole loop is compiled for. */
typedef struct {
    int terms; /* Of the screening force. */
    int modifier;
    bool energies;
    bool specialised; /* Whether it has a sweep for each make-up of a cluster. */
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

    /* The current cluster. */
    hy_float4 atom[HY_CLUSTER]; /* The charge includes the Coulomb factor. */
    const hy_float2 *lj_row[HY_CLUSTER];
    hy_float2 lj_common[HY_CLUSTER];
    hy_vf reaction[HY_CLUSTER][3]; /* The forces that it exerts. */
    hy_vf lj_energy, coulomb_energy;
} loop_state;

/* The force over the distance between atom i of the cluster and a vector of atoms. */
HY_SIMD_INLINE hy_vf interact(loop_state *s, variant v, sweep_shape shape, int i, hy_vf r2,
                              hy_vf charge, hy_vi details, const hy_vf lj_parameters[2])
{
    const hy_pair_potential *p = &s->potential;
    hy_vmask within = hy_vless(r2, hy_vsplat(p->coulomb_cutoff2));
    hy_vf inv_r = hy_vrsqrt(v.energies ? hy_vmax(r2, hy_vsplat(ENERGY_R2_FLOOR)) : r2);
    const hy_vmask included = hy_vno_bit(details, HY_DETAIL_EXCLUDED << i);
    hy_vf force = {0};

    if (shape.general) {
        within &= hy_vno_bit(details, HY_DETAIL_SKIPPED << i);
        inv_r = hy_vkeep(included, inv_r);
    }
    if (i >= shape.first_charged) {
        const hy_vf qq = s->atom[i].w * charge;

        force = hy_vkeep(within, qq * hy_coulomb_force(p, v.terms, r2, inv_r));
        if (v.energies)
            s->coulomb_energy +=
                hy_vkeep(within, qq * hy_coulomb_energy(p, v.terms, r2, inv_r,
                                                        hy_vkeep(included, hy_vsplat(1))));
    }
    if (i < shape.lj_atoms) {
        const hy_vmask near = hy_vless(r2, hy_vsplat(p->lj_cutoff2));
        const hy_lj_result lj =
            hy_lennard_jones(p, v.modifier, lj_parameters[0], lj_parameters[1], r2, inv_r);

        force =
            i >= shape.first_charged ? force + hy_vkeep(near, lj.force) : hy_vkeep(near, lj.force);
        if (v.energies)
            s->lj_energy += hy_vkeep(near & included, lj.energy);
    }
    return force;
}

HY_SIMD_INLINE void sweep(loop_state *s, variant v, sweep_shape shape, const int32_t *list,
                          const int32_t *details, int vectors)
{
    for (size_t at = 0; at < (size_t)vectors * W; at += W) {
        const hy_vi detail = shape.general ? hy_vload_int(details + at) : (hy_vi){0};
        hy_vf lj[HY_CLUSTER][2];
        hy_vf other[4];
        /* Negative zero, which the compiler may drop from a sum. */
        hy_vf force[3] = {hy_vsplat(-0.0f), hy_vsplat(-0.0f), hy_vsplat(-0.0f)};

#pragma GCC unroll 4
        for (int i = 0; i < shape.lj_atoms; i++) {
            lj[i][0] = hy_vsplat(s->lj_common[i].x);
            lj[i][1] = hy_vsplat(s->lj_common[i].y);
            if (shape.general)
                hy_vlookup2(&s->lj_row[i]->x, s->types, detail & (HY_DETAIL_EXCLUDED - 1), lj[i]);
        }
        hy_vgather4(s->x, list + at, other);
#pragma GCC unroll 4
        for (int i = 0; i < HY_CLUSTER; i++) {
            if (i >= shape.lj_atoms && i < shape.first_charged)
                continue;
            const hy_vf d[3] = {other[0] - s->atom[i].x, other[1] - s->atom[i].y,
                                other[2] - s->atom[i].z};
            const hy_vf r2 = TINY_R2 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
            const hy_vf scale = interact(s, v, shape, i, r2, other[3], detail, lj[i]);

#pragma GCC unroll 3
            for (int c = 0; c < 3; c++) {
                force[c] += scale * d[c];
                s->reaction[i][c] += scale * d[c];
            }
        }
        hy_vscatter_add3(s->f, list + at, force);
    }
}

/* A sweep with Lennard-Jones terms, for as few atoms as there is a version for. */
HY_SIMD_INLINE void sweep_lj(loop_state *s, variant v, sweep_shape shape, const int32_t *list,
                             const int32_t *details, int vectors)
{
    if (v.specialised && shape.lj_atoms <= 1)
        sweep(s, v, (sweep_shape){1, shape.first_charged, shape.general}, list, details, vectors);
    else if (v.specialised && shape.lj_atoms == 2)
        sweep(s, v, (sweep_shape){2, shape.first_charged, shape.general}, list, details, vectors);
    else
        sweep(s, v, (sweep_shape){HY_CLUSTER, shape.first_charged, shape.general}, list, details,
              vectors);
}

HY_SIMD_INLINE void sweep_list(loop_state *s, variant v, const hy_cluster *cluster,
                               const int32_t *common, bool common_is_charged)
{
    const int32_t *general = common + (size_t)cluster->common * W;
    const int32_t *plain = general + (size_t)cluster->general * W;
    const int32_t *details = plain + (size_t)cluster->plain * W;
    const int lj_atoms = cluster->lj_atoms;

    if (v.specialised && !common_is_charged)
        sweep_lj(s, v, (sweep_shape){lj_atoms, HY_CLUSTER, false}, common, NULL,
                 lj_atoms ? cluster->common : 0);
    else if (v.specialised && lj_atoms == 0)
        sweep(s, v, (sweep_shape){0, 0, false}, common, NULL, cluster->common);
    else
        sweep_lj(s, v, (sweep_shape){lj_atoms, 0, false}, common, NULL, cluster->common);

    sweep_lj(s, v, (sweep_shape){lj_atoms, 0, true}, general, details, cluster->general);

    if (v.specialised && cluster->uncharged >= 2)
        sweep(s, v, (sweep_shape){0, 2, false}, plain, NULL, cluster->plain);
    else if (v.specialised && cluster->uncharged == 1)
        sweep(s, v, (sweep_shape){0, 1, false}, plain, NULL, cluster->plain);
    else
        sweep(s, v, (sweep_shape){0, 0, false}, plain, NULL, cluster->plain);
}

HY_SIMD_INLINE void run(const hy_host_pairs *pairs, hy_pair_part *part, variant v)
{
    loop_state s = {.potential = pairs->model->potential,
                    .x = part->x.at,
                    .f = part->f.at,
                    .types = pairs->model->types};
    const int32_t *list = part->lists.at;
    double lj_energy = 0;
    double coulomb_energy = 0;

    for (size_t c = 0; c < part->clusters.count; c++) {
        const hy_cluster *cluster = &part->clusters.at[c];

#pragma GCC unroll 4
        for (int i = 0; i < HY_CLUSTER; i++) {
            s.atom[i] = s.x[cluster->atom[i]];
            s.atom[i].w *= s.potential.coulomb_factor;
            s.lj_row[i] = pairs->lj + (size_t)part->type.at[cluster->atom[i]] * pairs->lj_stride;
            s.lj_common[i] = s.lj_row[i][pairs->common_type];
            s.reaction[i][0] = s.reaction[i][1] = s.reaction[i][2] = hy_vsplat(0);
        }
        s.lj_energy = s.coulomb_energy = hy_vsplat(0);
        sweep_list(&s, v, cluster, list, pairs->common_is_charged);
        list += (size_t)(cluster->common + 2 * cluster->general + cluster->plain) * W;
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
    if (v.energies) {
        hy_sum_add(HY_HOST(&pairs->atoms->sums), HY_TERM_LJ, lj_energy);
        hy_sum_add(HY_HOST(&pairs->atoms->sums), HY_TERM_COULOMB, coulomb_energy);
    }
}

/* Ewald sums take USUAL_TERMS at GROMACS's default tolerance, and MANY_TERMS at a hundredth of it.
 */
enum { USUAL_TERMS = 12, MANY_TERMS = 16 };

#define DEFINE_LOOP(name, ...)                                                                     \
    static __attribute__((noinline)) void name(const hy_host_pairs *pairs, hy_pair_part *part)     \
    {                                                                                              \
        run(pairs, part, (variant){__VA_ARGS__});                                                  \
    }
#define ANY_MODIFIER pairs->model->potential.lj_modifier

DEFINE_LOOP(ewald_shift, USUAL_TERMS, HY_LJ_SHIFT, .energies = false, .specialised = true)
DEFINE_LOOP(ewald_force_switch, USUAL_TERMS, HY_LJ_FORCE_SWITCH, .energies = false,
            .specialised = true)
DEFINE_LOOP(reaction_field, 1, ANY_MODIFIER, .energies = false)
DEFINE_LOOP(many_terms, MANY_TERMS, ANY_MODIFIER, .energies = false)
DEFINE_LOOP(many_terms_energies, MANY_TERMS, ANY_MODIFIER, .energies = true)
DEFINE_LOOP(all_terms_energies, HY_SCREEN_TERMS, ANY_MODIFIER, .energies = true)
DEFINE_LOOP(all_terms, HY_SCREEN_TERMS, ANY_MODIFIER, .energies = false)

void HY_SIMD_NAME(hy_pair_loop)(const hy_host_pairs *pairs, hy_pair_part *part, bool energies)
{
    const hy_pair_potential *p = &pairs->model->potential;

    if (energies && p->force_terms <= MANY_TERMS && p->energy_terms <= MANY_TERMS)
        many_terms_energies(pairs, part);
    else if (energies)
        all_terms_energies(pairs, part);
    else if (p->force_terms == 1)
        reaction_field(pairs, part);
    else if (p->force_terms <= USUAL_TERMS && p->lj_modifier == HY_LJ_SHIFT)
        ewald_shift(pairs, part);
    else if (p->force_terms <= USUAL_TERMS && p->lj_modifier == HY_LJ_FORCE_SWITCH)
        ewald_force_switch(pairs, part);
    else if (p->force_terms <= MANY_TERMS)
        many_terms(pairs, part);
    else
        all_terms(pairs, part);
}
