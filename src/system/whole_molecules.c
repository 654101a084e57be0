/* Makes molecules whole: finds a tree of links that spans each molecule type, then walks it in
 * every copy, and puts each atom in the periodic image nearest to its parent. */
#include "system/topology.h"

#include "base/alloc.h"

#include <math.h>

/* Each link of the tree is in the lists of both of its atoms. */
typedef struct half_link {
    int to;
    int next; /* In the same atom's list, or -1. */
} half_link;

typedef struct node {
    int piece;      /* Leads to the atom that stands for its connected piece. */
    int first_link; /* Or -1. */
    int parent;     /* Itself for a root; -1 until the walk reaches it. */
} node;

typedef struct tree {
    node *nodes;
    half_link *links;
    int link_count;
    int *order; /* Every atom comes after its parent. */
} tree;

static int piece_of(node *nodes, int atom)
{
    while (nodes[atom].piece != atom) {
        nodes[atom].piece = nodes[nodes[atom].piece].piece;
        atom = nodes[atom].piece;
    }
    return atom;
}

static void add_half_link(tree *t, int from, int to)
{
    t->links[t->link_count] = (half_link){to, t->nodes[from].first_link};
    t->nodes[from].first_link = t->link_count++;
}

static void join(tree *t, int a, int b)
{
    const int piece_a = piece_of(t->nodes, a);
    const int piece_b = piece_of(t->nodes, b);

    if (piece_a == piece_b)
        return;
    t->nodes[HY_MAX(piece_a, piece_b)].piece = HY_MIN(piece_a, piece_b);
    add_half_link(t, a, b);
    add_half_link(t, b, a);
}

/* The kinds most surely short go first: a restraint may span half the box. */
enum { RANKS = 3 };

static int rank_of(hy_interaction kind)
{
    if (hy_interactions[kind].chemical_bond)
        return 0;
    return hy_is_virtual_site(kind) || kind == HY_F_CONSTRAINTS_NC ? 1 : 2;
}

static void join_list(tree *t, const hy_interaction_list *list, int atoms)
{
    const int *entry = list->entries;

    for (int i = 0; i < list->count; i++, entry += 1 + atoms)
        for (int a = 1; a < atoms; a++)
            join(t, entry[a], entry[a + 1]);
}

static void order_breadth_first(tree *t, int atom_count)
{
    int found = 0;

    for (int root = 0; root < atom_count; root++) {
        if (t->nodes[root].parent >= 0)
            continue;
        int visited = found;

        t->nodes[root].parent = root;
        t->order[found++] = root;
        while (visited < found) {
            const int atom = t->order[visited++];

            for (int l = t->nodes[atom].first_link; l >= 0; l = t->links[l].next) {
                if (t->nodes[t->links[l].to].parent < 0) {
                    t->nodes[t->links[l].to].parent = atom;
                    t->order[found++] = t->links[l].to;
                }
            }
        }
    }
}

static hy_status build_tree(const hy_molecule_type *mol, tree *t, hy_error *err)
{
    const size_t count = (size_t)mol->atom_count;

    HY_TRY(HY_NEW(&t->nodes, count, err));
    HY_TRY(HY_NEW(&t->links, 2 * count, err));
    HY_TRY(HY_NEW(&t->order, count, err));
    for (int i = 0; i < mol->atom_count; i++)
        t->nodes[i] = (node){.piece = i, .first_link = -1, .parent = -1};
    for (int rank = 0; rank < RANKS; rank++)
        for (int kind = 0; kind < HY_F_COUNT; kind++)
            if (rank_of(kind) == rank)
                join_list(t, &mol->lists[kind], hy_interactions[kind].atoms);
    order_breadth_first(t, mol->atom_count);
    return HY_OK;
}

static void release_tree(tree *t)
{
    free(t->nodes);
    free(t->links);
    free(t->order);
}

hy_status hy_molecule_tree(const hy_molecule_type *mol, int *order, int *parent, hy_error *err)
{
    tree t = {0};
    const hy_status status = build_tree(mol, &t, err);

    for (int i = 0; i < mol->atom_count && status == HY_OK; i++) {
        order[i] = t.order[i];
        parent[i] = t.nodes[i].parent;
    }
    release_tree(&t);
    return status;
}

/* Takes whole edges from d, from edge `last` down, and returns the square of its length. */
static double reduce(double d[3], const double box[3][3], int last)
{
    for (int edge = HY_MIN(last, 2); edge >= 0; edge--) {
        const double images = rint(d[edge] / box[edge][edge]);

        for (int e = 0; e <= edge; e++)
            d[e] -= images * box[edge][e];
    }
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

void hy_move_near(float x[3], const float anchor[3], const double box[3][3], int dimensions)
{
    const double given[3] = {(double)x[0] - anchor[0], (double)x[1] - anchor[1],
                             (double)x[2] - anchor[2]};
    double first[3] = {given[0], given[1], given[2]};
    double best2 = reduce(first, box, dimensions - 1);
    double best[3] = {first[0], first[1], first[2]};
    const double half = 0.5 * fmin(box[1][1], box[2][2]);

    /* In a skewed box, a long link may be shorter in a neighbouring row or layer. */
    for (int n = 0; dimensions > 0 && n < 9 && best2 > half * half; n++) {
        const int rows = n % 3 - 1;
        const int layers = dimensions == 3 ? n / 3 - 1 : 0;
        double d[3];

        for (int e = 0; e < 3; e++)
            d[e] = first[e] + rows * box[1][e] + layers * box[2][e];

        const double length2 = reduce(d, box, 0);

        for (int e = 0; e < 3 && length2 < best2; e++)
            best[e] = d[e];
        best2 = fmin(best2, length2);
    }
    for (int d = 0; d < HY_MIN(dimensions, 3); d++)
        x[d] = (float)(x[d] + (best[d] - given[d]));
}

hy_status hy_make_molecules_whole(const hy_topology *top, const double (*box)[3],
                                  int periodic_dimensions, float (*x)[3], hy_error *err)
{
    hy_status status = HY_OK;

    for (int b = 0; b < top->block_count && status == HY_OK; b++) {
        const hy_molecule_block *block = &top->blocks[b];
        const hy_molecule_type *mol = &top->molecule_types[block->type];
        tree t = {0};

        if (block->molecule_count == 0)
            continue;
        status = build_tree(mol, &t, err);
        for (int m = 0; m < block->molecule_count && status == HY_OK; m++) {
            float(*atoms)[3] = x + block->first_atom + (ptrdiff_t)m * mol->atom_count;

            for (int i = 0; i < mol->atom_count; i++)
                hy_move_near(atoms[t.order[i]], atoms[t.nodes[t.order[i]].parent], box,
                             periodic_dimensions);
        }
        release_tree(&t);
    }
    return status;
}
