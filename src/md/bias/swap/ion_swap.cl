/* Counts the ions in each compartment and through each channel, and swaps ions with solvent
 * molecules until no compartment lacks any.
 *
 * A swap leaves the pair lists wrong. So unless the next step searches, the kernel only asks for
 * one, by setting *request to its step; swap.c then has the step taken again.
 *
 * Layout: tables.h. `atom` and `share` list each molecule's atoms and their parts of its mass;
 *         `split` and `split_share` the same for the split groups, whole.
 * Launch: one summing group.
 */
#include "md/bias/swap/tables.h"
#include "md/domain/group_sums.h"
#include "md/domain/progress.h"

typedef struct {
    hy_swap_settings s;
    hy_box box;
    hy_vec3 centre_0, centre_1;
    int latest; /* The place of this step's count in a lambda sum. */
    HY_GLOBAL const hy_species *species;
    HY_GLOBAL const int32_t *atom;
    HY_GLOBAL const float *share;
    HY_GLOBAL const int32_t *slot_of;
    HY_GLOBAL hy_float4 *x, *sorted_x;
    HY_GLOBAL hy_whereabouts *whereabouts;
    HY_GLOBAL int32_t *counts, *paths;
} cell;

HY_INLINE hy_vec3 first_position(const cell *c, hy_species species, int m)
{
    return hy_xyz(c->x[c->atom[species.first_atom + m * species.size]]);
}

HY_INLINE int locate(const cell *c, hy_species species, int m)
{
    const hy_whereabouts found =
        hy_locate_molecule(c->s, c->box, c->centre_0, c->centre_1, first_position(c, species, m));

    c->whereabouts[species.first_molecule + m] = found;
    return found.compartment;
}

HY_INLINE bool is_in_channel(const cell *c, hy_swap_cylinder channel, hy_vec3 centre, hy_vec3 x)
{
    const hy_vec3 d = hy_separation(c->box, x, centre);
    const float along = hy_component(d, c->s.axis);

    return along <= channel.up && along >= -channel.down &&
           hy_norm2(d) - along * along <= channel.radius * channel.radius;
}

/* Brings an ion's path up to date, and returns what became of it. An ion has passed a channel once
 * it is out of it, on the other side. */
HY_INLINE int follow_ion(const cell *c, hy_species species, int m, int compartment)
{
    const hy_vec3 x = first_position(c, species, m);
    const bool in_0 = is_in_channel(c, c->s.channel[0], c->centre_0, x);
    const bool in_1 = is_in_channel(c, c->s.channel[1], c->centre_1, x);
    HY_GLOBAL int32_t *channel = c->paths + 2 * species.first_molecule + m;
    HY_GLOBAL int32_t *from = channel + species.molecules;
    const int last_channel = *channel, last_from = *from;

    if (in_0 && in_1) {
        *channel = *from = 0;
        return HY_ION_IN_BOTH_CHANNELS;
    }
    if (in_0 || in_1) {
        *channel = in_0 ? 1 : 2;
        return HY_ION_STAYED;
    }
    *from = 1 + compartment;
    if (last_from == 0 || last_from == 1 + compartment)
        return HY_ION_STAYED;
    *channel = 0;
    if (last_channel != 0)
        return last_channel == 1 ? HY_ION_PASSED_CHANNEL_0 : HY_ION_PASSED_CHANNEL_1;
    return compartment == 1 ? HY_ION_LEAKED_FROM_A : HY_ION_LEAKED_FROM_B;
}

/* In a rerun, `afresh` makes the mean that of this count alone. */
HY_INLINE void count_ions(HY_LOCAL hy_group_sums *room, const cell *c, int kind, bool afresh,
                          HY_GLOBAL float *events)
{
    const hy_species species = c->species[kind];
    hy_partial sums[4] = {0}; /* Ions in B, the two fluxes, and leaks. */

    HY_FOR_EACH_IN_GROUP(m, 0, species.molecules) {
        const int compartment = locate(c, species, m);
        const int event = follow_ion(c, species, m, compartment);
        const float sense = compartment == 1 ? 1.0f : -1.0f;

        events[species.first_molecule + m] = (float)event;
        sums[0] += (float)compartment;
        sums[1] += event == HY_ION_PASSED_CHANNEL_0 ? sense : 0.0f;
        sums[2] += event == HY_ION_PASSED_CHANNEL_1 ? sense : 0.0f;
        sums[3] += event == HY_ION_LEAKED_FROM_A || event == HY_ION_LEAKED_FROM_B ? 1.0f : 0.0f;
    }
    hy_sum_over_group(room, sums, 4);
    HY_FOR_EACH_IN_GROUP(i, afresh ? 0 : c->latest, afresh ? c->s.averaged : c->latest + 1) {
        c->counts[hy_tally_at(c->s, 0, kind) + HY_LAMBDA_SUM_PAST + i] =
            species.molecules - (int)sums[0];
        c->counts[hy_tally_at(c->s, 1, kind) + HY_LAMBDA_SUM_PAST + i] = (int)sums[0];
    }
    if (hy_local_id() == 0) {
        c->counts[hy_flux_at(c->s, 0, kind)] += (int)sums[1];
        c->counts[hy_flux_at(c->s, 1, kind)] += (int)sums[2];
        c->counts[hy_leaks_at(c->s)] += (int)sums[3];
    }
    hy_barrier();
}

/* The sum of the latest counts, less what it should be. */
HY_INLINE int64_t summed_excess(const cell *c, int compartment, int kind)
{
    HY_GLOBAL const int32_t *lambda_sum = c->counts + hy_tally_at(c->s, compartment, kind);
    int64_t sum = 0;

    for (int i = 0; i < c->s.averaged; i++)
        sum += (int64_t)lambda_sum[HY_LAMBDA_SUM_PAST + i] - lambda_sum[HY_LAMBDA_SUM_REQUESTED];
    return sum;
}

HY_INLINE bool lacks(const cell *c, int compartment, int kind)
{
    return (float)-summed_excess(c, compartment, kind) >= c->s.threshold * (float)c->s.averaged;
}

HY_INLINE void write_columns(const cell *c, HY_GLOBAL float *columns)
{
    const int lambda_sums = 2 * c->s.kinds;

    HY_FOR_EACH_IN_GROUP(t, 0, lambda_sums) {
        const int compartment = t / c->s.kinds, kind = t % c->s.kinds;
        HY_GLOBAL const int32_t *lambda_sum = c->counts + hy_tally_at(c->s, compartment, kind);

        columns[3 * t] = (float)lambda_sum[HY_LAMBDA_SUM_PAST + c->latest];
        columns[3 * t + 1] = (float)summed_excess(c, compartment, kind) / (float)c->s.averaged;
        columns[3 * t + 2] = (float)lambda_sum[HY_LAMBDA_SUM_INFLOW];
        columns[3 * lambda_sums + 2 + t] = (float)c->counts[hy_flux_at(c->s, 0, 0) + t];
    }
    if (hy_local_id() == 0) {
        columns[3 * lambda_sums] = hy_component(c->centre_0, c->s.axis);
        columns[3 * lambda_sums + 1] = hy_component(c->centre_1, c->s.axis);
        columns[4 * lambda_sums + 2] = (float)c->counts[hy_leaks_at(c->s)];
    }
    hy_barrier();
}

/* The first of the compartment's molecules that are nearest to its bulk layer, or -1. */
HY_INLINE int choose(HY_LOCAL hy_group_sums *room, const cell *c, hy_species species,
                     int compartment)
{
    float nearest = INFINITY;
    int best = -1;

    HY_FOR_EACH_IN_GROUP(m, 0, species.molecules) {
        const hy_whereabouts w = c->whereabouts[species.first_molecule + m];

        if (w.compartment == compartment && w.from_bulk < nearest) {
            nearest = w.from_bulk;
            best = m;
        }
    }
    room->own[0][hy_local_id()] = nearest;
    room->own[1][hy_local_id()] = (float)best;
    hy_barrier();
    for (int i = 0; i < hy_local_size(); i++) {
        const float distance = (float)room->own[0][i];
        const int m = (int)room->own[1][i];

        if (distance < nearest || (distance == nearest && m < best)) {
            nearest = distance;
            best = m;
        }
    }
    hy_barrier();
    return best;
}

HY_INLINE hy_vec3 centre_of_mass(const cell *c, hy_species species, int m)
{
    const int first = species.first_atom + m * species.size;
    const hy_vec3 anchor = first_position(c, species, m);
    hy_vec3 sum = hy_v3(0, 0, 0);

    for (int i = first; i < first + species.size; i++)
        sum = hy_add_scaled(sum, c->share[i],
                            hy_separation(c->box, hy_xyz(c->x[c->atom[i]]), anchor));
    return hy_add(anchor, sum);
}

HY_INLINE void move_molecule(const cell *c, hy_species species, int m, hy_vec3 shift)
{
    const int first = species.first_atom + m * species.size;

    for (int i = first; i < first + species.size; i++) {
        const int atom = c->atom[i];

        c->x[atom] = hy_with_w(hy_add(hy_xyz(c->x[atom]), shift), c->x[atom].w);
        c->sorted_x[c->slot_of[atom]] = c->x[atom];
    }
    c->whereabouts[species.first_molecule + m].compartment = -1;
}

/* The earlier counts change too, as if the ion had always been there. */
HY_INLINE void swap_pair(const cell *c, int kind, int ion, int solvent, int into)
{
    const hy_species ions = c->species[kind], solvents = c->species[c->s.kinds];
    const hy_vec3 shift =
        hy_sub(centre_of_mass(c, solvents, solvent), centre_of_mass(c, ions, ion));

    move_molecule(c, ions, ion, shift);
    move_molecule(c, solvents, solvent, hy_scale(-1, shift));
    c->paths[2 * ions.first_molecule + ion] = 0;
    c->paths[2 * ions.first_molecule + ions.molecules + ion] = 0;
    for (int i = HY_LAMBDA_SUM_INFLOW; i < HY_LAMBDA_SUM_PAST + c->s.averaged; i++) {
        c->counts[hy_tally_at(c->s, into, kind) + i]++;
        c->counts[hy_tally_at(c->s, 1 - into, kind) + i]--;
    }
}

/* The first lambda sum that lacks ions from `lambda_sum` on, in the order [kind][compartment], or
 * -1. */
HY_INLINE int next_lack(const cell *c, int lambda_sum)
{
    while (lambda_sum < 2 * c->s.kinds && !lacks(c, lambda_sum % 2, lambda_sum / 2))
        lambda_sum++;
    return lambda_sum < 2 * c->s.kinds ? lambda_sum : -1;
}

HY_KERNEL void hy_swap_ions(hy_swap_settings s, int offset, int may_swap, int is_frame,
                            HY_GLOBAL const hy_species *species, HY_GLOBAL const int32_t *atom,
                            HY_GLOBAL const float *share, HY_GLOBAL const hy_vec3 *split,
                            HY_GLOBAL const float *split_share, HY_GLOBAL const hy_box *box,
                            HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                            HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL hy_whereabouts *whereabouts,
                            HY_GLOBAL int32_t *counts, HY_GLOBAL int32_t *paths,
                            HY_GLOBAL float *samples, HY_GLOBAL int64_t *request,
                            HY_GLOBAL hy_progress *progress)
{
    hy_await_previous();

    HY_SHARED hy_group_sums room;
    const int64_t step = hy_step_at(progress, offset);
    HY_GLOBAL float *sample =
        samples + (progress->elapsed + offset) / s.interval * hy_swap_sample_size(s);
    HY_GLOBAL float *columns = sample + HY_SWAP_HEAD;
    hy_partial centres[6] = {0}, solvent_in_b = 0;

    HY_FOR_EACH_IN_GROUP(i, 0, s.split_end[1]) {
        hy_accumulate(centres, i < s.split_end[0] ? split_share[i] : 0.0f, split[i]);
        hy_accumulate(centres + 3, i < s.split_end[0] ? 0.0f : split_share[i], split[i]);
    }
    hy_sum_over_group(&room, centres, 6);

    const int latest = is_frame ? 0 : (int)(step / s.interval % s.averaged);
    /* clang-format off */
    const cell c = {s, *box, hy_accumulated(centres, 1), hy_accumulated(centres + 3, 1), latest,
                    species, atom, share, slot_of, x, sorted_x, whereabouts, counts, paths};
    /* clang-format on */

    for (int kind = 0; kind < s.kinds; kind++)
        count_ions(&room, &c, kind, is_frame, columns + 2 * hy_swap_columns(s.kinds));
    write_columns(&c, columns);

    const bool is_lacking = !is_frame && next_lack(&c, 0) >= 0;
    const bool swaps = is_lacking && may_swap;
    int lambda_sum = swaps ? next_lack(&c, 0) : -1;

    HY_FOR_EACH_IN_GROUP(m, 0, swaps ? species[s.kinds].molecules : 0)
        solvent_in_b += (float)locate(&c, species[s.kinds], m);
    hy_sum_over_group(&room, &solvent_in_b, 1);
    while (lambda_sum >= 0) {
        const int kind = lambda_sum / 2, into = lambda_sum % 2;
        const int solvent = choose(&room, &c, species[s.kinds], into);
        const int ion = choose(&room, &c, species[kind], 1 - into);

        if (hy_local_id() == 0) {
            if (solvent >= 0 && ion >= 0)
                swap_pair(&c, kind, ion, solvent, into);
            else
                hy_report_failure(progress, offset, s.module,
                                  solvent < 0 ? 2 * s.kinds + into : 2 * kind + 1 - into);
        }
        hy_barrier();
        lambda_sum = solvent >= 0 && ion >= 0 ? next_lack(&c, lambda_sum) : -1;
        hy_barrier();
    }
    write_columns(&c, columns + hy_swap_columns(s.kinds));
    if (hy_local_id() == 0) {
        sample[HY_SWAP_COUNTED] = 1;
        sample[HY_SWAP_SWAPPED] = swaps ? 1.0f : 0.0f;
        sample[HY_SWAP_SOLVENT_IN_A] = (float)species[s.kinds].molecules - (float)solvent_in_b;
        sample[HY_SWAP_SOLVENT_IN_B] = (float)solvent_in_b;
        if (is_lacking && !may_swap && *request == 0)
            *request = step;
    }
}
