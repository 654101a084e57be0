#include "md/constraints/lincs.h"

#include "base/alloc.h"
#include "md/constraints/lincs_network.h"

#include <limits.h>

HY_SOURCE(lincs);

enum {
    MAX_ON_ATOM = 64, /* Constraints; an atom's couplings grow as the square of it. */
    MAX_ORDER = 1000,
    MAX_ITERATIONS = 1000,
    PIECE_SIZE = 128, /* Small networks are gathered, and spanning ones cut, to this. */
    MAX_WHOLE = 4096, /* A larger network spans pieces. */
    MAX_GROUP_SIZE = 512
};

/* Pieces that are launched together. */
typedef struct {
    int first_piece, piece_count;
    int terms, group_size;
} family;

enum { WHOLE, SPANNING, FAMILIES };

struct hy_lincs {
    hy_atoms *atoms;
    int count, order, iterations;
    family families[FAMILIES];
    hy_kernel *solve;
    HY_BUFFER(hy_lincs_piece) pieces;
    HY_BUFFER(hy_lincs_bond) bonds;
    HY_BUFFER(hy_lincs_coupling) couplings;
    hy_float4_buffer direction, bond;
    hy_float_buffer matrix, series, lambdas;
};

/* Host memory of the set-up. An "end" is twice a constraint's index, plus 0 or 1 for its atom. */
typedef struct {
    const hy_lincs_settings *settings;
    int *atom_start, *ends; /* The ends on each atom. */
    int *found;             /* Constraints, network by network. */
    int *network_start;
    int network_count, piece_count, coupling_count;
    int *place; /* Of each constraint in `bonds`. */
    hy_lincs_piece *pieces;
    hy_lincs_bond *bonds;
    hy_lincs_coupling *couplings;
} draft;

static int atom_at(const draft *d, int end)
{
    return d->settings->constraints[end >> 1].atom[end & 1];
}

static hy_status index_atoms(draft *d, int atom_count, hy_error *err)
{
    const int end_count = 2 * d->settings->count;
    size_t couplings = 0;

    HY_TRY(HY_NEW(&d->atom_start, (size_t)atom_count + 2, err));
    HY_TRY(HY_NEW(&d->ends, end_count, err));
    for (int end = 0; end < end_count; end++) {
        const int earlier = d->atom_start[atom_at(d, end) + 2]++;

        if (earlier == MAX_ON_ATOM)
            return hy_fail(err, HY_UNSUPPORTED, "atom %d has more than %d constraints",
                           atom_at(d, end) + 1, MAX_ON_ATOM);
        if (atom_at(d, end) == atom_at(d, end ^ 1))
            return hy_fail(err, HY_INVALID, "atom %d is constrained to itself",
                           atom_at(d, end) + 1);
        couplings += (size_t)2 * earlier;
    }
    if (couplings > INT_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d couplings between constraints", INT_MAX);
    for (int atom = 0; atom < atom_count; atom++)
        d->atom_start[atom + 2] += d->atom_start[atom + 1];
    for (int end = 0; end < end_count; end++)
        d->ends[d->atom_start[atom_at(d, end) + 1]++] = end;
    return HY_NEW(&d->couplings, couplings, err);
}

/* A breadth-first search, which marks `place`. */
static void find_networks(draft *d)
{
    int found = 0;

    for (int seed = 0; seed < d->settings->count; seed++) {
        if (d->place[seed])
            continue;
        d->place[seed] = 1;
        d->found[found++] = seed;
        for (int next = found - 1; next < found; next++) {
            for (int side = 0; side < 2; side++) {
                const int atom = atom_at(d, 2 * d->found[next] + side);

                for (int n = d->atom_start[atom]; n < d->atom_start[atom + 1]; n++) {
                    const int other = d->ends[n] >> 1;

                    if (!d->place[other]) {
                        d->place[other] = 1;
                        d->found[found++] = other;
                    }
                }
            }
        }
        d->network_start[++d->network_count] = found;
    }
}

static void cut_pieces(draft *d, int kind, family *f)
{
    int placed = d->piece_count > 0 ? d->pieces[d->piece_count - 1].end : 0;
    hy_lincs_piece *piece = NULL;

    f->first_piece = d->piece_count;
    for (int network = 0; network < d->network_count; network++) {
        const int size = d->network_start[network + 1] - d->network_start[network];

        if ((size > MAX_WHOLE ? SPANNING : WHOLE) != kind)
            continue;
        for (int n = 0; n < size; n++) {
            const int room_needed = kind == SPANNING ? 1 : size;

            if (!piece || ((kind == SPANNING || n == 0) &&
                           placed - piece->first + room_needed > PIECE_SIZE)) {
                piece = &d->pieces[d->piece_count++];
                piece->first = placed;
            }
            d->place[d->found[d->network_start[network] + n]] = placed;
            piece->end = ++placed;
            f->group_size = HY_MAX(f->group_size, placed - piece->first);
        }
    }
    f->piece_count = d->piece_count - f->first_piece;
}

static bool are_constrained(const draft *d, int a, int b)
{
    for (int n = d->atom_start[a]; n < d->atom_start[a + 1]; n++)
        if (atom_at(d, d->ends[n] ^ 1) == b)
            return true;
    return false;
}

/* Appends the couplings through one end. Returns whether there is a triangle among them. */
static bool couple(draft *d, int end)
{
    const int atom = atom_at(d, end);
    const float inv_mass = d->settings->inv_mass[atom];
    bool any_triangle = false;

    for (int n = d->atom_start[atom]; n < d->atom_start[atom + 1]; n++) {
        const int other = d->ends[n];

        if (other == end)
            continue;
        const bool triangle = are_constrained(d, atom_at(d, end ^ 1), atom_at(d, other ^ 1));
        d->couplings[d->coupling_count++] = (hy_lincs_coupling){
            2 * d->place[other >> 1] + triangle, (other ^ end) & 1 ? inv_mass : -inv_mass};
        any_triangle = any_triangle || triangle;
    }
    return any_triangle;
}

static void describe_bonds(draft *d, hy_lincs *lincs)
{
    const family *whole = &lincs->families[WHOLE];
    const int whole_end = whole->piece_count > 0 ? d->pieces[whole->piece_count - 1].end : 0;

    for (int n = 0; n < lincs->count; n++) {
        const int index = d->found[n];
        const hy_constraint *c = &d->settings->constraints[index];
        hy_lincs_bond *bond = &d->bonds[d->place[index]];

        *bond = (hy_lincs_bond){.i = c->atom[0],
                                .j = c->atom[1],
                                .inv_mass_i = d->settings->inv_mass[c->atom[0]],
                                .inv_mass_j = d->settings->inv_mass[c->atom[1]],
                                .first = d->coupling_count,
                                .length = c->length};
        const float mobility = bond->inv_mass_i + bond->inv_mass_j;
        bond->reduced_mass = mobility > 0 ? 1 / mobility : 0;
        if (couple(d, 2 * index))
            lincs->families[d->place[index] < whole_end ? WHOLE : SPANNING].terms =
                2 * lincs->order;
        bond->middle = d->coupling_count;
        couple(d, 2 * index + 1);
        bond->end = d->coupling_count;
        if (d->ends[d->atom_start[bond->i]] == 2 * index)
            bond->moves |= HY_LINCS_MOVES_I;
        if (d->ends[d->atom_start[bond->j]] == 2 * index + 1)
            bond->moves |= HY_LINCS_MOVES_J;
    }
}

static hy_status upload(hy_lincs *lincs, const draft *d, hy_error *err)
{
    hy_device *dev = lincs->atoms->dev;
    const size_t count = lincs->count;

    HY_TRY(HY_ALLOC_FROM(dev, &lincs->pieces, d->pieces, d->piece_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &lincs->bonds, d->bonds, count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &lincs->couplings, d->couplings, d->coupling_count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->matrix, d->coupling_count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->direction, count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->bond, count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->series, 2 * count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->lambdas, 2 * count, err));
    return hy_kernel_get(dev, &hy_source_lincs, "hy_lincs_solve", NULL, &lincs->solve, err);
}

static hy_status set_up(hy_lincs *lincs, draft *d, hy_error *err)
{
    const int count = lincs->count;
    const int largest_group =
        HY_MIN(MAX_GROUP_SIZE, hy_device_describe(lincs->atoms->dev)->max_group_size);

    if (lincs->order < 0 || lincs->order > MAX_ORDER || lincs->iterations < 0 ||
        lincs->iterations > MAX_ITERATIONS)
        return hy_fail(err, HY_UNSUPPORTED, "lincs-order must be 0 to %d, and lincs-iter 0 to %d",
                       MAX_ORDER, MAX_ITERATIONS);
    if (count > INT_MAX / 2)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d constraints", INT_MAX / 2);
    HY_TRY(index_atoms(d, lincs->atoms->layout.atoms, err));
    HY_TRY(HY_NEW(&d->found, count, err));
    HY_TRY(HY_NEW(&d->network_start, count + 1, err));
    HY_TRY(HY_NEW(&d->place, count, err));
    HY_TRY(HY_NEW(&d->pieces, count, err));
    HY_TRY(HY_NEW(&d->bonds, count, err));
    find_networks(d);
    for (int kind = 0; kind < FAMILIES; kind++) {
        family *f = &lincs->families[kind];

        cut_pieces(d, kind, f);
        f->terms = lincs->order;
        f->group_size = HY_MIN(HY_ROUND_UP(f->group_size, 32), largest_group);
    }
    describe_bonds(d, lincs);
    return upload(lincs, d, err);
}

hy_status hy_lincs_create(const hy_lincs_settings *settings, hy_atoms *atoms, hy_lincs **out,
                          hy_error *err)
{
    draft d = {.settings = settings};

    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_lincs){.atoms = atoms,
                       .count = settings->count,
                       .order = settings->order,
                       .iterations = settings->iterations};

    const hy_status status = settings->count > 0 ? set_up(*out, &d, err) : HY_OK;
    free(d.atom_start);
    free(d.ends);
    free(d.found);
    free(d.network_start);
    free(d.place);
    free(d.pieces);
    free(d.bonds);
    free(d.couplings);
    if (status != HY_OK) {
        hy_lincs_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_lincs_destroy(hy_lincs *lincs)
{
    if (!lincs)
        return;
    HY_FREE(&lincs->pieces);
    HY_FREE(&lincs->bonds);
    HY_FREE(&lincs->couplings);
    HY_FREE(&lincs->direction);
    HY_FREE(&lincs->bond);
    HY_FREE(&lincs->matrix);
    HY_FREE(&lincs->series);
    HY_FREE(&lincs->lambdas);
    free(lincs);
}

static void solve(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, hy_lincs_job job,
                  float virial_factor)
{
    const hy_atoms *atoms = lincs->atoms;

    job.count = lincs->count;
    job.order = lincs->order;
    for (int kind = 0; kind < FAMILIES; kind++) {
        const family *f = &lincs->families[kind];
        const int phases = f->piece_count > 0 ? hy_lincs_phases(f->terms, job.iterations) : 0;
        const hy_grid grid = {.groups = {f->piece_count}, .group_size = {f->group_size}};

        job.first_piece = f->first_piece;
        job.terms = f->terms;
        for (job.first_phase = 0; job.first_phase < phases; job.first_phase = job.end_phase) {
            job.end_phase = kind == SPANNING ? job.first_phase + 1 : phases;
            job.virial_factor = job.end_phase == phases ? virial_factor : 0;
            HY_LAUNCH(stream, lincs->solve, grid, HY_VAL(job), HY_BUF(lincs->pieces),
                      HY_BUF(lincs->bonds), HY_BUF(lincs->couplings), HY_BUF(atoms->box),
                      HY_BUF(atoms->x), HY_BUF(lincs->direction), HY_BUF(lincs->bond),
                      HY_BUF(lincs->matrix), HY_BUF(lincs->series), HY_BUF(lincs->lambdas),
                      HY_BUF(move), HY_BUF(atoms->v), HY_BUF(atoms->sums));
        }
    }
}

void hy_lincs_apply(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, float inv_dt,
                    bool virial)
{
    const hy_lincs_job job = {.iterations = lincs->iterations, .inv_dt = inv_dt};

    solve(lincs, stream, move, job, virial ? inv_dt * inv_dt : 0);
}

void hy_lincs_project(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, bool virial)
{
    solve(lincs, stream, move, (hy_lincs_job){.linear = true}, virial ? 1 : 0);
}
