#include "md/forces/orientation/frame.h"

#include "base/alloc.h"
#include "md/domain/atoms.h"
#include "system/perturbation.h"

/* The molecule that holds the group. Indices count from its first atom. */
typedef struct {
    const hy_system *system;
    int first, size;
    int *order, *parent;
    hy_vec3 *whole;
} molecule;

static double fitted_mass(const hy_system *system, int atom)
{
    const hy_topology *top = &system->topology;

    return hy_atom_group(top, HY_GROUPS_ORIENTATION_FIT, atom) == 0
               ? hy_first_mass(system, hy_topology_atom(top, atom).atom)
               : 0;
}

static hy_status refuse_group(hy_error *err)
{
    return hy_fail(
        err, HY_UNSUPPORTED,
        "not implemented: orire-tau or -multidir with an orire-fitgrp that is not within one "
        "connected molecule");
}

static hy_vec3 position(const molecule *m, int atom)
{
    float(*reference)[3] = m->system->hamiltonian.orientations.reference;
    const float *x = (reference ? reference : m->system->start.x)[m->first + atom];

    return hy_v3(x[0], x[1], x[2]);
}

/* Sets m->whole, and returns the group's centre of mass. */
static hy_vec3 make_whole(const molecule *m, double total_mass)
{
    const hy_box box = hy_first_box(m->system);
    hy_vec3 centre = hy_v3(0, 0, 0);

    for (int i = 0; i < m->size; i++) {
        const int atom = m->order[i];
        const int parent = m->parent[atom];
        const double share = fitted_mass(m->system, m->first + atom) / total_mass;

        m->whole[atom] =
            hy_add(m->whole[parent], hy_separation(box, position(m, atom), position(m, parent)));
        centre = hy_add_scaled(centre, (float)share, m->whole[atom]);
    }
    return centre;
}

static hy_status link_molecule(const molecule *m, double total_mass, hy_frame_link *links,
                               hy_error *err)
{
    const hy_vec3 centre = make_whole(m, total_mass);
    int root = -1;

    for (int i = m->size - 1; i >= 0; i--) {
        const int atom = m->order[i];
        const int parent = m->parent[atom];
        const float share = (float)(fitted_mass(m->system, m->first + atom) / total_mass);
        hy_frame_link *link = &links[atom];

        link->atom = m->first + atom;
        link->parent = m->first + parent;
        link->mass += share;
        link->moment = hy_add_scaled(link->moment, share, hy_sub(m->whole[atom], centre));
        if (parent != atom) {
            links[parent].mass += link->mass;
            links[parent].moment = hy_add(links[parent].moment, link->moment);
        } else if (link->mass > 0) {
            if (root >= 0)
                return refuse_group(err);
            root = atom;
        }
    }
    return HY_OK;
}

hy_status hy_frame_links(const hy_system *system, hy_frame_link **links, int *count, hy_error *err)
{
    const hy_topology *top = &system->topology;
    molecule m = {.system = system, .first = -1};
    double total_mass = 0;

    *links = NULL;
    for (int atom = 0; atom < top->atom_count; atom++) {
        const int first = hy_topology_atom(top, atom).molecule_first_atom;

        if (!(fitted_mass(system, atom) > 0))
            continue;
        if (m.first >= 0 && first != m.first)
            return refuse_group(err);
        m.first = first;
        total_mass += fitted_mass(system, atom);
    }
    if (m.first < 0)
        return hy_fail(err, HY_INVALID, "orire-fitgrp has no mass");

    const hy_molecule_type *type = hy_topology_atom(top, m.first).molecule_type;
    hy_status status = HY_NO_MEMORY;

    *count = m.size = type->atom_count;
    if (HY_NEW(&m.order, m.size, err) == HY_OK && HY_NEW(&m.parent, m.size, err) == HY_OK &&
        HY_NEW(&m.whole, m.size, err) == HY_OK && HY_NEW(links, m.size, err) == HY_OK)
        status = hy_molecule_tree(type, m.order, m.parent, err);
    if (status == HY_OK)
        status = link_molecule(&m, total_mass, *links, err);
    free(m.order);
    free(m.parent);
    free(m.whole);
    return status;
}
