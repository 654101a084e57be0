#include "md/forces/images/long_links.h"

#include "base/alloc.h"

#include <limits.h>
#include <math.h>

enum { MOST_STEPS = 4 }; /* Bonds between the atoms of a 1-4 pair, one of them a virtual site. */

static const double stretch_energy = 100; /* kJ/mol; no spring that behaves gets as much. */
static const double stretch_factor = 1.5; /* Over the starting length, for any other tether. */

/* A bond, a spring, a constraint or a site's tie to its first atom, as seen from one end. */
typedef struct {
    int to;
    int next;     /* Of the same atom, or -1. */
    float reach;  /* The longest that it gets, nm. */
    bool is_bond; /* Whether it makes the two atoms part of one piece. */
} tether;

/* One molecule type, in its first copy. Indices count within the molecule. */
typedef struct {
    const hy_interaction_list *lists;
    const hy_parameters *parameters;
    hy_box box;
    float (*x)[3];
    double safe_length;
    int size, tether_count;
    int *first_tether; /* Of each atom, or -1. */
    tether *tethers;
    int *piece;          /* Of each atom: the root of its tree. NULL between molecules. */
    hy_branch *branches; /* [size] */
} molecule;

static int entry_width(hy_interaction kind)
{
    return 1 + hy_interactions[kind].atoms;
}

static bool is_constraint(hy_interaction kind)
{
    return kind == HY_F_CONSTRAINTS || kind == HY_F_CONSTRAINTS_NC;
}

static bool is_spring(hy_interaction kind)
{
    return kind == HY_F_BONDS || kind == HY_F_HARMONIC;
}

static double rest_length(hy_interaction kind, const double *p)
{
    if (is_spring(kind))
        return fmax(p[0], p[2]);
    if (kind == HY_F_G96_BONDS)
        return sqrt(fmax(p[0], p[2]));
    if (kind == HY_F_MORSE || kind == HY_F_CUBIC_BONDS || kind == HY_F_RESTRAINT_BONDS)
        return p[0];
    return is_constraint(kind) ? fmax(p[0], p[1]) : 0;
}

static void add_tether(molecule *m, hy_interaction kind, const double *p, int a, int b)
{
    const hy_vec3 d = hy_separation(m->box, hy_v3(m->x[a][0], m->x[a][1], m->x[a][2]),
                                    hy_v3(m->x[b][0], m->x[b][1], m->x[b][2]));
    const double stiffness = fmin(p[1], p[3]); /* Of a spring. */
    double reach = stretch_factor * fmax(sqrtf(hy_norm2(d)), rest_length(kind, p));

    if (is_spring(kind) && !(stiffness > 0))
        return;
    if (is_spring(kind))
        reach = fmax(reach, rest_length(kind, p) + sqrt(2 * stretch_energy / stiffness));
    for (int end = 0; end < 2; end++) {
        int *first = &m->first_tether[end ? b : a];

        m->tethers[m->tether_count] =
            (tether){end ? a : b, *first, (float)reach, kind != HY_F_HARMONIC};
        *first = m->tether_count++;
    }
}

/* Of each entry: from its first atom to that many of the others. A Morse bond may break. */
static int tethers_of(hy_interaction kind)
{
    if (kind == HY_F_SETTLE)
        return 2;
    return kind != HY_F_MORSE && (hy_interactions[kind].chemical_bond || is_spring(kind) ||
                                  is_constraint(kind) || hy_is_virtual_site(kind));
}

static hy_status tie_atoms(molecule *m, hy_error *err)
{
    size_t count = 0;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        count += (size_t)2 * tethers_of(kind) * m->lists[kind].count;
    HY_TRY(HY_NEW(&m->tethers, count, err));
    HY_TRY(HY_NEW(&m->first_tether, m->size, err));
    for (int atom = 0; atom < m->size; atom++)
        m->first_tether[atom] = -1;
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const int *entry = m->lists[kind].entries;

        for (int i = 0; i < m->lists[kind].count; i++, entry += entry_width(kind)) {
            const bool goes_on = kind == HY_F_VSITEN && i > 0 && entry[1] == entry[-2];

            for (int t = 0; t < tethers_of(kind) && !goes_on; t++)
                add_tether(m, kind, m->parameters[entry[0]].p, entry[1], entry[2 + t]);
        }
    }
    return HY_OK;
}

static hy_status span_pieces(molecule *m, hy_error *err)
{
    int found = 0;

    HY_TRY(HY_NEW(&m->piece, m->size, err));
    HY_TRY(HY_NEW(&m->branches, m->size, err));
    for (int atom = 0; atom < m->size; atom++)
        m->piece[atom] = -1;
    for (int root = 0, visited = 0; root < m->size; root++) {
        if (m->piece[root] < 0) {
            m->piece[root] = root;
            m->branches[found++] = (hy_branch){root, root};
        }
        for (; visited < found; visited++) {
            const int atom = m->branches[visited].atom;

            for (int t = m->first_tether[atom]; t >= 0; t = m->tethers[t].next) {
                if (m->tethers[t].is_bond && m->piece[m->tethers[t].to] < 0) {
                    m->piece[m->tethers[t].to] = root;
                    m->branches[found++] = (hy_branch){m->tethers[t].to, atom};
                }
            }
        }
    }
    return HY_OK;
}

/* Whether up to `steps` tethers lead from one atom to the other within `length`. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_STEPS deep.
static bool is_held(const molecule *m, int from, int to, int steps, double length)
{
    if (from == to || steps == 0 || length < 0)
        return from == to && length >= 0;
    for (int t = m->first_tether[from]; t >= 0; t = m->tethers[t].next)
        if (is_held(m, m->tethers[t].to, to, steps - 1, length - m->tethers[t].reach))
            return true;
    return false;
}

/* Appends the link if it is long; with found->links NULL, only counts it. */
static void consider(const molecule *m, hy_interaction kind, const double *p, int from, int to,
                     int first_atom, hy_long_links *found)
{
    const bool in_one_piece = m->piece && m->piece[from] == m->piece[to];
    const bool has_own_image = in_one_piece || (m->piece && hy_is_virtual_site(kind));
    const double rest = rest_length(kind, p);

    if (!has_own_image && rest < m->safe_length)
        return;
    for (int steps = 1; has_own_image && steps <= MOST_STEPS; steps++)
        if (rest < m->safe_length && is_held(m, from, to, steps, m->safe_length))
            return;
    if (found->links) {
        found->links[found->count] =
            (hy_long_link){first_atom + from, first_atom + to, (float)rest, has_own_image};
        found->kinds[found->count] = kind;
        found->in_one_piece[found->count] = in_one_piece;
    }
    found->count++;
}

/* An interaction links each atom to the next; a virtual site, its first atom to the others. */
static void list_links(const molecule *m, int first_atom, hy_long_links *found)
{
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const int atoms = hy_interactions[kind].atoms;
        const int *entry = m->lists[kind].entries;
        int origin = 0;

        for (int i = 0; i < m->lists[kind].count; i++, entry += entry_width(kind)) {
            const double *p = m->parameters[entry[0]].p;

            if (hy_is_virtual_site(kind)) {
                origin = kind == HY_F_VSITEN && i > 0 && entry[1] == entry[-2] ? origin : entry[2];
                for (int a = 2; a <= atoms; a++)
                    consider(m, kind, p, origin, entry[a], first_atom, found);
            } else if (kind != HY_F_CONNECTIONS) {
                for (int a = 1; a < atoms; a += kind == HY_F_ANGLE_RESTRAINTS ? 2 : 1)
                    consider(m, kind, p, entry[a], entry[a + 1], first_atom, found);
            }
        }
    }
}

static hy_status list_block(molecule *m, const hy_molecule_block *block, hy_long_links *found,
                            hy_error *err)
{
    const int first = found->count;

    HY_TRY(tie_atoms(m, err));
    HY_TRY(span_pieces(m, err));
    list_links(m, block->first_atom, found);

    const int each = found->count - first;

    if ((double)each * block->molecule_count + first > INT_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d long links within molecules", INT_MAX);
    if (each == 0)
        return HY_OK;
    for (int n = each; found->links && n < each * block->molecule_count; n++) {
        found->links[first + n] = found->links[first + n - each];
        found->links[first + n].from += m->size;
        found->links[first + n].to += m->size;
        found->kinds[first + n] = found->kinds[first + n - each];
        found->in_one_piece[first + n] = found->in_one_piece[first + n - each];
    }
    for (int n = 0; found->links && n < m->size * block->molecule_count; n++) {
        const int base = block->first_atom + n - n % m->size;
        const hy_branch b = m->branches[n % m->size];

        found->branches[found->branch_count + n] = (hy_branch){base + b.atom, base + b.parent};
    }
    found->count = first + each * block->molecule_count;
    found->branch_count += m->size * block->molecule_count;
    return HY_OK;
}

static hy_status list_system(const hy_topology *top, molecule between, hy_long_links *found,
                             hy_error *err)
{
    found->count = found->branch_count = 0;
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        molecule m = between;

        m.lists = top->molecule_types[b->type].lists;
        m.size = top->molecule_types[b->type].atom_count;
        m.x += b->first_atom;

        const hy_status status = b->molecule_count > 0 ? list_block(&m, b, found, err) : HY_OK;

        free(m.first_tether);
        free(m.tethers);
        free(m.piece);
        free(m.branches);
        HY_TRY(status);
    }
    list_links(&between, 0, found);
    return HY_OK;
}

hy_status hy_find_long_links(const hy_topology *top, hy_box box, float (*x)[3], double safe_length,
                             hy_long_links *found, hy_error *err)
{
    const molecule between = {.lists = top->intermolecular,
                              .parameters = top->force_field.parameters,
                              .box = box,
                              .x = x,
                              .safe_length = safe_length};

    *found = (hy_long_links){0};
    HY_TRY(list_system(top, between, found, err));
    if (found->count == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&found->kinds, found->count, err));
    HY_TRY(HY_NEW(&found->in_one_piece, found->count, err));
    HY_TRY(HY_NEW(&found->branches, found->branch_count, err));
    HY_TRY(HY_NEW(&found->links, found->count, err));
    return list_system(top, between, found, err);
}

void hy_long_links_release(hy_long_links *found)
{
    free(found->links);
    free(found->kinds);
    free(found->in_one_piece);
    free(found->branches);
}
