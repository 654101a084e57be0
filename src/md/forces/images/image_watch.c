#include "md/forces/images/image_watch.h"

#include "base/alloc.h"
#include "md/forces/images/long_links.h"

#include <math.h>

HY_SOURCE(image_watch);

enum { GROUP_SIZE = 128 };

typedef struct {
    const hy_system *system;
    const int32_t *id_of; /* As in hy_setup. */
    hy_atoms *atoms;
    int index; /* Of the module. */
    hy_long_links found;
    HY_BUFFER(hy_long_link) links;
    hy_kernel *kernel;
} hy_image_watch;

/* A link this short has one nearest image in any box with room for the cut-off, and in the first
 * box until that has shrunk by a third. */
static double safe_length(const hy_system *system, hy_box box)
{
    return fmax(0.7 * hy_cutoff(system), hy_box_width(box) / 3);
}

/* Only a walk through the topology tells whether there is anything to watch. */
static bool is_used(const hy_system *system)
{
    (void)system;
    return true;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_box box = hy_first_box(system);
    hy_device *dev = setup->atoms->dev;
    hy_image_watch *w = self;

    *w = (hy_image_watch){
        .system = system, .id_of = setup->id_of, .atoms = setup->atoms, .index = setup->index};
    HY_TRY(hy_find_long_links(&system->topology, box, system->start.x, safe_length(system, box),
                              &w->found, err));
    if (w->found.count == 0)
        return HY_OK;
    for (const hy_long_link *link = w->found.links; link < w->found.links + w->found.count; link++)
        hy_register_atoms(setup->registry, (int[]){link->from, link->to}, 2);
    HY_TRY(HY_ALLOC_FROM(dev, &w->links, w->found.links, w->found.count, err));
    return hy_kernel_get(dev, &hy_source_image_watch, "hy_watch_images", NULL, &w->kernel, err);
}

static void release(void *self)
{
    hy_image_watch *w = self;

    hy_long_links_release(&w->found);
    HY_FREE(&w->links);
}

static hy_status explain_failure(const void *self, int n, int age, hy_error *err)
{
    const hy_image_watch *w = self;
    const hy_long_link link = w->found.links[n];
    const hy_atom_info a = hy_topology_atom(&w->system->topology, link.from);
    const hy_atom_info b = hy_topology_atom(&w->system->topology, link.to);

    (void)age;
    return hy_fail(
        err, HY_UNSTABLE,
        "atoms %d (%s in residue %s %d) and %d (%s in residue %s %d) of %s span half the "
        "box or more, so the topology's %s would join the wrong periodic images. Use a "
        "larger box%s",
        hy_atom_number(w->id_of, link.from), a.atom->name, a.residue_name, a.residue_number,
        hy_atom_number(w->id_of, link.to), b.atom->name, b.residue_name, b.residue_number,
        a.molecule_type->name, hy_interactions[w->found.kinds[n]].name,
        w->found.kinds[n] == HY_F_LJC_PAIRS_NB ? ", or couple-intramol = yes" : "");
}

static hy_vec3 nearest(hy_box box, float (*x)[3], int from, int to)
{
    return hy_separation(box, hy_v3(x[to][0], x[to][1], x[to][2]),
                         hy_v3(x[from][0], x[from][1], x[from][2]));
}

/* Fails if a link's nearest image is not the one in the whole molecule. */
static hy_status check(const void *self, hy_box box, float (*x)[3], hy_error *err)
{
    const hy_image_watch *w = self;
    hy_vec3 *whole = NULL;
    int wrong = -1;

    /* A periodic molecule cannot be made whole. */
    if (w->found.count == 0 || w->system->hamiltonian.periodic_molecules)
        return HY_OK;
    HY_TRY(HY_NEW(&whole, w->system->topology.atom_count, err));
    for (int i = 0; i < w->found.branch_count; i++) {
        const hy_branch b = w->found.branches[i];

        whole[b.atom] = hy_add(whole[b.parent], nearest(box, x, b.parent, b.atom));
    }
    for (int n = 0; n < w->found.count && wrong < 0; n++) {
        const hy_long_link link = w->found.links[n];
        const hy_vec3 d = nearest(box, x, link.from, link.to);
        const hy_vec3 shift = hy_sub(hy_sub(whole[link.to], whole[link.from]), d);

        if ((w->found.in_one_piece[n] && hy_norm2(shift) > hy_surely_shortest2(box)) ||
            !hy_image_is_safe(box, link, d))
            wrong = n;
    }
    free(whole);
    return wrong < 0 ? HY_OK : explain_failure(w, wrong, 0, err);
}

/* Stops the run before the nearest image of a link can change. */
static void watch(void *self, const hy_step *step)
{
    const hy_image_watch *w = self;
    const hy_atoms *a = w->atoms;

    if (w->found.count > 0)
        HY_LAUNCH(step->stream, w->kernel, hy_grid_for(a->dev, w->found.count, GROUP_SIZE),
                  HY_INT(w->found.count), HY_INT(step->offset), HY_INT(w->index), HY_BUF(w->links),
                  HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->progress));
}

const hy_module hy_image_watch_module = {
    .name = "image watch",
    .suits_insertion = true,
    .size = sizeof(hy_image_watch),
    .follows_ids = true,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = watch,
    .explain_failure = explain_failure,
    .check = check,
};
