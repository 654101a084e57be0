#include "md/motion/vsites/vsites.h"

#include "base/alloc.h"
#include "md/motion/vsites/site.h"

#include <limits.h>

HY_SOURCE(vsites);

/* A site's level is one above the highest among the sites that it is built from. */
enum { MAX_LEVELS = 64, GROUP_SIZE = 64 };

struct hy_vsites {
    hy_atoms *atoms;
    int levels;
    int level_start[MAX_LEVELS + 1];
    HY_BUFFER(hy_site) sites; /* By level. */
    HY_BUFFER(hy_site_member) members;
    hy_kernel *place, *hand_over;
    hy_site *host_sites; /* The same two tables. */
    hy_site_member *host_members;
    bool keeps_positions;
};

/* Host memory of the set-up. */
typedef struct {
    int count, member_count;
    hy_site *sites, *by_level;
    hy_site_member *members;
    uint8_t *level; /* [atoms] From 1; 0 for an atom that is no site. */
    int *user;      /* [atoms] 1 + the latest site of by_level built from it. */
} draft;

bool hy_vsites_handles(int interaction_type)
{
    return hy_is_virtual_site(interaction_type);
}

static hy_site describe_site(hy_interaction type, const int *atom, const double *p)
{
    const int atoms = hy_interactions[type].atoms;
    hy_site s = {.atom = atom[0],
                 .i = atom[1],
                 .j = atom[atoms > 2 ? 2 : 1],
                 .k = atom[atoms > 3 ? 3 : 1],
                 .l = atom[atoms > 4 ? 4 : 1],
                 .a = (float)p[0],
                 .b = (float)p[1],
                 .c = (float)p[2],
                 .kind = HY_SITE_LINEAR};

    switch (type) {
    case HY_F_VSITE2FD:
        s.kind = HY_SITE_FIXED_DISTANCE;
        s.c = s.a;
        s.a = 0;
        break;
    case HY_F_VSITE3FD:
        s.kind = HY_SITE_FIXED_DISTANCE;
        s.c = s.b;
        s.b = 0;
        break;
    case HY_F_VSITE4FD:
        s.kind = HY_SITE_FIXED_DISTANCE;
        break;
    case HY_F_VSITE3FAD:
        s.kind = HY_SITE_FIXED_ANGLE;
        break;
    case HY_F_VSITE4FDN:
        s.kind = HY_SITE_NORMAL;
        break;
    default:
        break;
    }
    return s;
}

static void append_sites(draft *d, hy_interaction type, const hy_interaction_list *list,
                         const hy_parameters *parameters)
{
    hy_site *centre = NULL;

    for (int n = 0; n < list->count; n++) {
        const int *entry = list->entries + (size_t)n * (1 + hy_interactions[type].atoms);
        const double *p = parameters[entry[0]].p;

        if (type != HY_F_VSITEN) {
            d->sites[d->count++] = describe_site(type, entry + 1, p);
        } else if (centre && centre->atom == entry[1]) {
            d->members[d->member_count++] = (hy_site_member){entry[2], (float)p[1]};
            centre->k = d->member_count;
        } else {
            centre = &d->sites[d->count++];
            *centre = (hy_site){.atom = entry[1],
                                .i = entry[2],
                                .j = d->member_count,
                                .k = d->member_count,
                                .kind = HY_SITE_CENTRE};
        }
    }
}

static int builder_count(const hy_site *s)
{
    return s->kind == HY_SITE_CENTRE ? 1 + s->k - s->j : 4;
}

static int builder(const draft *d, const hy_site *s, int n)
{
    if (n > 0 && s->kind == HY_SITE_CENTRE)
        return d->members[s->j + n - 1].atom;
    return (const int[]){s->i, s->j, s->k, s->l}[n];
}

static hy_status assign_levels(draft *d, hy_error *err)
{
    for (int n = 0; n < d->count; n++) {
        if (d->level[d->sites[n].atom])
            return hy_fail(err, HY_INVALID, "atom %d is constructed as a virtual site twice",
                           d->sites[n].atom + 1);
        d->level[d->sites[n].atom] = 1;
    }
    for (bool raised = true; raised;) {
        raised = false;
        for (const hy_site *s = d->sites; s < d->sites + d->count; s++) {
            for (int n = 0; n < builder_count(s); n++) {
                const int below = d->level[builder(d, s, n)];

                if (below < d->level[s->atom])
                    continue;
                if (below == MAX_LEVELS)
                    return hy_fail(err, HY_UNSUPPORTED,
                                   "virtual site %d is built from itself, or from a chain of more "
                                   "than %d sites",
                                   s->atom + 1, MAX_LEVELS);
                d->level[s->atom] = (uint8_t)(below + 1);
                raised = true;
            }
        }
    }
    return HY_OK;
}

static void order_by_level(draft *d, hy_vsites *vsites)
{
    for (int placed = 0; placed < d->count; vsites->level_start[++vsites->levels] = placed) {
        const int start = placed;

        for (int source = 0; source < d->count; source++) {
            if (d->level[d->sites[source].atom] != vsites->levels + 1)
                continue;
            hy_site *s = &d->by_level[placed++];
            *s = d->sites[source];
            s->alone = true;
            for (int n = 0; n < builder_count(s); n++) {
                int *user = &d->user[builder(d, s, n)];

                if (*user > start && *user != placed)
                    s->alone = d->by_level[*user - 1].alone = false;
                *user = placed;
            }
        }
    }
}

static hy_status set_up(hy_vsites *vsites, const hy_topology *top, draft *d, hy_error *err)
{
    hy_device *dev = vsites->atoms->dev;
    size_t entries = 0;

    for (hy_interaction type = HY_F_VSITE1; type <= HY_F_VSITEN; type++)
        entries += hy_topology_count(top, type);
    if (entries == 0)
        return HY_OK;
    if (entries > INT_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d virtual-site entries", INT_MAX);
    HY_TRY(HY_NEW(&d->sites, entries, err));
    HY_TRY(HY_NEW(&d->members, hy_topology_count(top, HY_F_VSITEN), err));
    HY_TRY(HY_NEW(&d->level, top->atom_count, err));
    HY_TRY(HY_NEW(&d->user, top->atom_count, err));
    for (hy_interaction type = HY_F_VSITE1; type <= HY_F_VSITEN; type++) {
        hy_interaction_list list;

        HY_TRY(hy_topology_flatten(top, type, &list, err));
        append_sites(d, type, &list, top->force_field.parameters);
        free(list.entries);
    }
    HY_TRY(assign_levels(d, err));
    HY_TRY(HY_NEW(&d->by_level, d->count, err));
    order_by_level(d, vsites);
    HY_TRY(HY_ALLOC_FROM(dev, &vsites->sites, d->by_level, d->count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &vsites->members, d->members, d->member_count, err));

    bool flat = true;
    for (int n = 0; n < d->count; n++)
        flat = flat && d->sites[n].kind == HY_SITE_LINEAR && d->sites[n].c == 0;
    const char *defines = flat ? "FLAT=1" : "FLAT=0";
    HY_TRY(hy_kernel_get(dev, &hy_source_vsites, "hy_vsites_place", defines, &vsites->place, err));
    return hy_kernel_get(dev, &hy_source_vsites, "hy_vsites_hand_over", defines, &vsites->hand_over,
                         err);
}

hy_status hy_vsites_create(const hy_system *system, hy_atoms *atoms, hy_vsites **out, hy_error *err)
{
    draft d = {0};

    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;

    const hy_status status = set_up(*out, &system->topology, &d, err);
    free(d.sites);
    (*out)->host_sites = d.by_level;
    (*out)->host_members = d.members;
    free(d.level);
    free(d.user);
    if (status != HY_OK) {
        hy_vsites_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_vsites_destroy(hy_vsites *vsites)
{
    if (!vsites)
        return;
    HY_FREE(&vsites->sites);
    HY_FREE(&vsites->members);
    free(vsites->host_sites);
    free(vsites->host_members);
    free(vsites);
}

void hy_vsites_keep_positions(hy_vsites *vsites, bool keep)
{
    vsites->keeps_positions = keep;
}

void hy_vsites_construct(hy_vsites *vsites, hy_stream *stream)
{
    const hy_atoms *atoms = vsites->atoms;

    for (int level = 0; level < vsites->levels && !vsites->keeps_positions; level++) {
        const int first = vsites->level_start[level];
        const int count = vsites->level_start[level + 1] - first;

        HY_LAUNCH(stream, vsites->place, hy_grid_for(atoms->dev, count, GROUP_SIZE), HY_INT(first),
                  HY_INT(count), HY_BUF(vsites->sites), HY_BUF(vsites->members), HY_BUF(atoms->box),
                  HY_BUF(atoms->slot_of), HY_BUF(atoms->x), HY_BUF(atoms->sorted_x));
    }
}

void hy_vsites_spread(hy_vsites *vsites, hy_stream *stream, hy_quantities quantities)
{
    const hy_atoms *atoms = vsites->atoms;

    for (int level = vsites->levels - 1; level >= 0; level--) {
        const int first = vsites->level_start[level];
        const int count = vsites->level_start[level + 1] - first;

        HY_LAUNCH(stream, vsites->hand_over, hy_grid_for(atoms->dev, count, GROUP_SIZE),
                  HY_INT(first), HY_INT(count), HY_INT(quantities != HY_COMPUTE_FORCES),
                  HY_VAL(atoms->layout), HY_BUF(vsites->sites), HY_BUF(vsites->members),
                  HY_BUF(atoms->box), HY_BUF(atoms->slot_of), HY_BUF(atoms->x),
                  HY_BUF(atoms->narrow_force), HY_BUF(atoms->wide_force), HY_BUF(atoms->sums));
    }
}

static hy_vec3 row(float (*vectors)[3], int atom)
{
    return hy_v3(vectors[atom][0], vectors[atom][1], vectors[atom][2]);
}

/* The rate of a site's offset along `axis` is the power of a unit force along it. */
static float offset_rate(hy_site s, hy_arms arms, float (*v)[3], hy_vec3 axis)
{
    const hy_arms on = hy_site_forces(s, arms, axis);
    const hy_vec3 base = row(v, s.i);

    return hy_dot(on.j, hy_sub(row(v, s.j), base)) + hy_dot(on.k, hy_sub(row(v, s.k), base)) +
           hy_dot(on.l, hy_sub(row(v, s.l), base));
}

void hy_vsites_fill_velocities(const hy_vsites *vsites, hy_box box, float (*x)[3], float (*v)[3])
{
    for (int n = 0; n < vsites->level_start[vsites->levels]; n++) {
        const hy_site s = vsites->host_sites[n];
        const hy_vec3 base = row(v, s.i);
        hy_vec3 rate = hy_v3(0, 0, 0);

        if (s.kind == HY_SITE_CENTRE) {
            for (int m = s.j; m < s.k; m++)
                rate = hy_add_scaled(rate, vsites->host_members[m].weight,
                                     hy_sub(row(v, vsites->host_members[m].atom), base));
        } else {
            const hy_arms arms = {hy_near_separation(box, row(x, s.j), row(x, s.i)),
                                  hy_near_separation(box, row(x, s.k), row(x, s.i)),
                                  hy_near_separation(box, row(x, s.l), row(x, s.i))};

            rate = hy_v3(offset_rate(s, arms, v, hy_v3(1, 0, 0)),
                         offset_rate(s, arms, v, hy_v3(0, 1, 0)),
                         offset_rate(s, arms, v, hy_v3(0, 0, 1)));
        }
        v[s.atom][0] = base.x + rate.x;
        v[s.atom][1] = base.y + rate.y;
        v[s.atom][2] = base.z + rate.z;
    }
}
