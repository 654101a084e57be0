#include "md/motion/constraints/shake.h"

#include "base/alloc.h"
#include "md/motion/constraints/shake_piece.h"

#include <math.h>

HY_SOURCE(shake);

enum { GROUP = 128, LARGE_GROUP = 512, MAX_COLOURS = 64 };

static const double finest_tolerance = 3e-7; /* That single precision can always reach. */

struct hy_shake {
    hy_atoms *atoms;
    hy_mem *progress;
    float tolerance;
    hy_grid grid;
    hy_kernel *solve;
    HY_BUFFER(hy_shake_piece) pieces;
    HY_BUFFER(hy_shake_bond) bonds;
    hy_float4_buffer work;
};

typedef struct {
    uint64_t colours; /* Of its constraints. */
    int parent;       /* Leads to the atom that names its network. */
} atom_ties;

static int network_of(atom_ties *ties, int atom)
{
    while (ties[atom].parent != atom)
        atom = ties[atom].parent = ties[ties[atom].parent].parent;
    return atom;
}

static int by_network(const void *a, const void *b)
{
    const hy_shake_bond *p = a, *q = b;

    return p->network != q->network ? p->network - q->network : p->index - q->index;
}

/* Gives each constraint the first colour that neither of its atoms has yet. */
static hy_status list_bonds(const hy_shake_settings *s, int atoms, atom_ties *ties,
                            hy_shake_bond *bonds, hy_error *err)
{
    for (int atom = 0; atom < atoms; atom++)
        ties[atom].parent = atom;
    for (int b = 0; b < s->count; b++) {
        const int i = s->constraints[b].atom[0];
        const int j = s->constraints[b].atom[1];
        const uint64_t vacant = ~(ties[i].colours | ties[j].colours);

        if (vacant == 0)
            return hy_fail(err, HY_UNSUPPORTED, "atoms %d and %d have more than %d constraints",
                           i + 1, j + 1, MAX_COLOURS);
        bonds[b] = (hy_shake_bond){.i = i,
                                   .j = j,
                                   .length = s->constraints[b].length,
                                   .growth = s->constraints[b].growth,
                                   .inv_mass_i = s->inv_mass[i],
                                   .inv_mass_j = s->inv_mass[j],
                                   .colour = __builtin_ctzll(vacant),
                                   .index = b};
        ties[i].colours |= UINT64_C(1) << bonds[b].colour;
        ties[j].colours |= UINT64_C(1) << bonds[b].colour;
        ties[network_of(ties, j)].parent = network_of(ties, i);
    }
    for (int b = 0; b < s->count; b++)
        bonds[b].network = network_of(ties, bonds[b].i);
    qsort(bonds, (size_t)s->count, sizeof *bonds, by_network);
    return HY_OK;
}

static hy_status upload(hy_shake *shake, const hy_shake_bond *bonds, int count, hy_error *err)
{
    hy_device *dev = shake->atoms->dev;
    hy_shake_piece *pieces = NULL;
    int piece_count = 0;
    int largest = 0;

    HY_TRY(HY_ALLOC_FROM(dev, &shake->bonds, bonds, count, err));
    HY_TRY(HY_ALLOC(dev, &shake->work, count, err));
    HY_TRY(HY_NEW(&pieces, count, err));
    for (int b = 0; b < count; piece_count++) {
        hy_shake_piece *p = &pieces[piece_count];

        p->first = b;
        do
            p->colours = HY_MAX(p->colours, bonds[b].colour + 1);
        while (++b < count &&
               (b - p->first < GROUP / 2 || bonds[b].network == bonds[b - 1].network));
        p->end = b;
        largest = HY_MAX(largest, b - p->first);
    }
    const hy_status status = HY_ALLOC_FROM(dev, &shake->pieces, pieces, piece_count, err);

    free(pieces);
    shake->grid = hy_grid_for(dev, 1, largest > GROUP ? LARGE_GROUP : GROUP);
    shake->grid.groups[0] = (size_t)piece_count;
    return status;
}

hy_status hy_shake_create(const hy_shake_settings *settings, hy_atoms *atoms, hy_shake **out,
                          hy_error *err)
{
    atom_ties *ties = NULL;
    hy_shake_bond *bonds = NULL;

    *out = NULL;
    if (!(settings->tolerance > 0))
        return hy_fail(err, HY_INVALID, "shake-tol is out of range");
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_shake){.atoms = atoms,
                       .progress = settings->progress,
                       .tolerance = (float)fmax(settings->tolerance, finest_tolerance)};

    hy_status status = HY_NEW(&ties, atoms->layout.atoms, err);

    if (status == HY_OK)
        status = HY_NEW(&bonds, settings->count, err);
    if (status == HY_OK)
        status = list_bonds(settings, atoms->layout.atoms, ties, bonds, err);
    if (status == HY_OK)
        status = upload(*out, bonds, settings->count, err);
    if (status == HY_OK)
        status = hy_kernel_get(atoms->dev, &hy_source_shake, "hy_shake_solve", NULL, &(*out)->solve,
                               err);
    free(ties);
    free(bonds);
    if (status != HY_OK) {
        hy_shake_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_shake_destroy(hy_shake *shake)
{
    if (!shake)
        return;
    HY_FREE(&shake->pieces);
    HY_FREE(&shake->bonds);
    HY_FREE(&shake->work);
    free(shake);
}

void hy_shake_correct(hy_shake *shake, hy_stream *stream, hy_float4_buffer move, hy_correction how,
                      int offset)
{
    const hy_atoms *a = shake->atoms;

    HY_LAUNCH(stream, shake->solve, shake->grid, HY_INT(how.linear), HY_FLOAT(how.inv_dt),
              HY_FLOAT(how.virial_factor), HY_FLOAT(shake->tolerance), HY_INT(offset),
              HY_BUF(shake->pieces), HY_BUF(shake->bonds), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(shake->work), HY_BUF(move), HY_BUF(a->v), HY_BUF(a->sums),
              HY_MEM(shake->progress));
}
