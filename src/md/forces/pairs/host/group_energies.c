/* The energies of a part's lists (lists.h), by pair of energy groups. */
#include "base/simd.h"

#define HY_PAIR_REAL hy_vf
#define HY_PAIR_POSITIVE_PART(x) hy_vmax(x, (hy_vf){0})
#include "md/forces/pairs/group_energies.h"
#include "md/forces/pairs/host/lists.h"

enum { W = HY_SIMD_WIDTH };

/* The forces have been exported, so their unused w can hold each local atom's group. */
static void note_groups(const hy_host_pairs *pairs, hy_pair_part *part, const int32_t *group_of)
{
    const int32_t *atom_of = HY_HOST(&pairs->atoms->atom_of);

    for (int local = 0; local < HY_FIRST_LOCAL; local++)
        part->f.at[local].w = 0;
    for (const hy_strip *s = part->strips.at; s < part->strips.at + part->strips.count; s++) {
        for (int i = 0; i < s->count; i++) {
            const int atom = atom_of[s->first_slot + i];

            part->f.at[s->first_local + i].w = atom < 0 ? 0.0f : (float)group_of[atom];
        }
    }
}

/* Between atom i of a cluster and a vector of atoms. */
HY_SIMD_INLINE void pair_energies(const hy_host_pairs *pairs, const hy_pair_part *part, int local,
                                  int i, const hy_vf other[4], hy_vi details, hy_vf *coulomb,
                                  hy_vf *lj)
{
    const hy_pair_potential *p = &pairs->model->potential;
    const hy_float4 own = part->x.at[local];
    const size_t row = (size_t)part->type.at[local] * pairs->lj_stride;
    const hy_vi types = details & (HY_DETAIL_EXCLUDED - 1);
    const hy_vf d[3] = {other[0] - own.x, other[1] - own.y, other[2] - own.z};
    const hy_vf r2 = HY_TINY_R2 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const hy_vmask counted = hy_vno_bit(details, HY_DETAIL_SKIPPED << i);
    const hy_vf included = hy_vkeep(hy_vno_bit(details, HY_DETAIL_EXCLUDED << i), hy_vsplat(1));
    const hy_vf inv_r = included * hy_vrsqrt(hy_vmax(r2, hy_vsplat(HY_SMALLEST_R2)));
    hy_vf f[2];

    *coulomb = hy_vkeep(counted & hy_vless(r2, hy_vsplat(p->coulomb_cutoff2)),
                        own.w * p->coulomb_factor * other[3] *
                            hy_coulomb_energy(p, p->energy_terms, r2, inv_r, included));
    hy_vlookup2(&pairs->lj[row].x, pairs->model->types, types, f);
    *lj = included * hy_lennard_jones(p, p->lj_modifier, f[0], f[1], r2, inv_r).energy;
    if (pairs->lj_grid) {
        hy_vlookup2(&pairs->lj_grid[row].x, pairs->model->types, types, f);
        *lj += f[0] * hy_grid_energy(p, p->grid_energy_terms, r2, included);
    }
    *lj = hy_vkeep(counted & hy_vless(r2, hy_vsplat(p->lj_cutoff2)), *lj);
}

HY_SIMD_INLINE hy_quad sum_each(hy_vmask lanes, const hy_vf v[HY_CLUSTER])
{
    return hy_vsum4(hy_vkeep(lanes, v[0]), hy_vkeep(lanes, v[1]), hy_vkeep(lanes, v[2]),
                    hy_vkeep(lanes, v[3]));
}

static void share_vector(const hy_host_pairs *pairs, const hy_pair_part *part,
                         const hy_cluster *cluster, const int32_t *list, bool outer, hy_vi details,
                         double *group_energies)
{
    hy_vf other[4];
    hy_vf coulomb[HY_CLUSTER];
    hy_vf lj[HY_CLUSTER];
    uint64_t seen = 0;

    hy_vgather4(part->x.at, list, other);
    if (outer)
        other[3] = hy_vsplat(0);
    for (int i = 0; i < HY_CLUSTER; i++)
        pair_energies(pairs, part, cluster->atom[i], i, other, details, &coulomb[i], &lj[i]);
    hy_vgather4(part->f.at, list, other);

    const hy_vi groups = hy_vtruncate(other[3]);

    _Static_assert(HY_MAX_ENERGY_GROUPS <= 64, "`seen` has a bit for each group");
    for (int lane = 0; lane < W; lane++) {
        const int group = groups[lane];

        if (seen >> group & 1)
            continue;
        seen |= UINT64_C(1) << group;

        const hy_vmask lanes = hy_vno_bit(groups ^ group, INT32_MAX);
        const hy_quad coulomb_sums = sum_each(lanes, coulomb);
        const hy_quad lj_sums = sum_each(lanes, lj);

        for (int i = 0; i < HY_CLUSTER; i++) {
            double *to = group_energies +
                         hy_group_energy_index((int)part->f.at[cluster->atom[i]].w, group, 0);

            to[HY_GROUP_COULOMB] += coulomb_sums[i];
            to[HY_GROUP_LJ] += lj_sums[i];
        }
    }
}

void HY_SIMD_NAME(hy_group_energies_of_part)(const hy_host_pairs *pairs, hy_pair_part *part,
                                             const int32_t *group_of, double *group_energies)
{
    const int32_t *list = part->lists.at + W;
    const int32_t *details = part->details.at;

    note_groups(pairs, part, group_of);
    for (size_t c = 0; c < part->clusters.count; c++) {
        const hy_cluster *cluster = &part->clusters.at[c];

        for (int n = 0; n < cluster->outer_general; n++, list += W, details += W)
            share_vector(pairs, part, cluster, list, true, hy_vload_int(details), group_energies);
        for (int n = 0; n < cluster->outer_common + cluster->common; n++, list += W)
            share_vector(pairs, part, cluster, list, n < cluster->outer_common,
                         hy_vsplat_int(pairs->common_type), group_energies);
        for (int n = 0; n < cluster->general; n++, list += W, details += W)
            share_vector(pairs, part, cluster, list, false, hy_vload_int(details), group_energies);
        for (int n = 0; n < cluster->plain; n++, list += W)
            share_vector(pairs, part, cluster, list, false, hy_vsplat_int(0), group_energies);
    }
}
