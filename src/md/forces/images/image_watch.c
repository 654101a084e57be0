#include "md/forces/images/image_watch.h"

#include "base/alloc.h"
#include "md/forces/images/long_links.h"

#include <math.h>

HY_SOURCE(image_watch);

enum { GROUP_SIZE = 128 };

struct hy_image_watch {
    const hy_system *system;
    hy_atoms *atoms;
    hy_mem *progress;
    hy_long_links found;
    HY_BUFFER(hy_long_link) links;
    hy_kernel *kernel;
};

/* A link this short has one nearest image in any box with room for the cut-off, and in the first
 * box until that has shrunk by a third. */
static double safe_length(const hy_system *system, hy_box box)
{
    return fmax(0.7 * hy_cutoff(system), hy_box_width(box) / 3);
}

static hy_status set_up(hy_image_watch *w, hy_error *err)
{
    const hy_box box = hy_first_box(w->system);
    hy_device *dev = w->atoms->dev;

    HY_TRY(hy_find_long_links(&w->system->topology, box, w->system->start.x,
                              safe_length(w->system, box), &w->found, err));
    if (w->found.count == 0)
        return HY_OK;
    HY_TRY(HY_ALLOC_FROM(dev, &w->links, w->found.links, w->found.count, err));
    return hy_kernel_get(dev, &hy_source_image_watch, "hy_watch_images", NULL, &w->kernel, err);
}

hy_status hy_image_watch_create(const hy_system *system, hy_atoms *atoms, hy_mem *progress,
                                hy_image_watch **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_image_watch){.system = system, .atoms = atoms, .progress = progress};

    const hy_status status = set_up(*out, err);

    if (status != HY_OK || (*out)->found.count == 0) {
        hy_image_watch_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_image_watch_destroy(hy_image_watch *w)
{
    if (!w)
        return;
    hy_long_links_release(&w->found);
    HY_FREE(&w->links);
    free(w);
}

static hy_vec3 nearest(hy_box box, float (*x)[3], int from, int to)
{
    return hy_separation(box, hy_v3(x[to][0], x[to][1], x[to][2]),
                         hy_v3(x[from][0], x[from][1], x[from][2]));
}

hy_status hy_image_watch_check(const hy_image_watch *w, hy_box box, float (*x)[3], hy_error *err)
{
    hy_vec3 *whole = NULL;
    int wrong = -1;

    /* A periodic molecule cannot be made whole. */
    if (!w || !x || w->system->hamiltonian.periodic_molecules)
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
    return wrong < 0 ? HY_OK : hy_image_watch_explain(w, wrong, err);
}

void hy_image_watch_queue(const hy_image_watch *w, hy_stream *stream, int offset)
{
    if (w)
        HY_LAUNCH(stream, w->kernel, hy_grid_for(w->atoms->dev, w->found.count, GROUP_SIZE),
                  HY_INT(w->found.count), HY_INT(offset), HY_BUF(w->links), HY_BUF(w->atoms->box),
                  HY_BUF(w->atoms->x), HY_MEM(w->progress));
}

hy_status hy_image_watch_explain(const hy_image_watch *w, int n, hy_error *err)
{
    const hy_long_link link = w->found.links[n];
    const hy_atom_info a = hy_topology_atom(&w->system->topology, link.from);
    const hy_atom_info b = hy_topology_atom(&w->system->topology, link.to);

    return hy_fail(
        err, HY_UNSTABLE,
        "atoms %d (%s in residue %s %d) and %d (%s in residue %s %d) of %s span half the "
        "box or more, so the topology's %s would join the wrong periodic images. Use a "
        "larger box%s",
        link.from + 1, a.atom->name, a.residue_name, a.residue_number, link.to + 1, b.atom->name,
        b.residue_name, b.residue_number, a.molecule_type->name,
        hy_interactions[w->found.kinds[n]].name,
        w->found.kinds[n] == HY_F_LJC_PAIRS_NB ? ", or couple-intramol = yes" : "");
}
