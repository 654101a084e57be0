#include "md/motion/constraints/lincs_plan.h"

#include "base/alloc.h"

enum {
    MAX_ON_ATOM = 64, /* Constraints; an atom's couplings grow as the square of it. */
    MOST_OWNED = 128, /* Unless they are one network. */
    LEAST_OWNED = 64  /* Below it, copies cost more than further launches. */
};

/* An "end" is twice a constraint's index, plus 0 or 1 for one of its atoms. */
typedef struct {
    const hy_lincs_settings *settings;
    hy_lincs_plan *plan;
    int room;               /* For constraints in a piece. */
    int *atom_start, *ends; /* The ends on each atom. */
    int *order;             /* Constraints, network by network, and within one as in the input. */
    int *network;           /* Of each constraint. */

    /* The piece being made: its own constraints, then copies by distance. */
    int members[HY_PIECE_BONDS];
    int count, couplings;
    int with_rows; /* The outermost copies are only read, and need no couplings. */
    int *place;    /* Of each constraint: 1 + its index in `members`, or 0. */
} planner;

#define FOR_EACH_END_ON(p, atom, n)                                                                \
    for (int n = (p)->atom_start[atom]; n < (p)->atom_start[(atom) + 1]; n++)

static int atom_at(const planner *p, int end)
{
    return p->settings->constraints[end >> 1].atom[end & 1];
}

static hy_status index_atoms(planner *p, int atom_count, hy_error *err)
{
    const int end_count = 2 * p->settings->count;

    HY_TRY(HY_NEW(&p->atom_start, (size_t)atom_count + 2, err));
    HY_TRY(HY_NEW(&p->ends, end_count, err));
    for (int end = 0; end < end_count; end++) {
        const int atom = atom_at(p, end);

        if (p->atom_start[atom + 2]++ == MAX_ON_ATOM)
            return hy_fail(err, HY_UNSUPPORTED, "atom %d has more than %d constraints", atom + 1,
                           MAX_ON_ATOM);
        if (atom == atom_at(p, end ^ 1))
            return hy_fail(err, HY_INVALID, "atom %d is constrained to itself", atom + 1);
    }
    for (int atom = 0; atom < atom_count; atom++)
        p->atom_start[atom + 2] += p->atom_start[atom + 1];
    for (int end = 0; end < end_count; end++)
        p->ends[p->atom_start[atom_at(p, end) + 1]++] = end;
    return HY_OK;
}

/* Names each network by 1 + where it starts in `order`, which meanwhile serves as the queue. */
static void find_networks(planner *p)
{
    const int count = p->settings->count;

    for (int seed = 0, found = 0; seed < count; seed++) {
        if (p->network[seed])
            continue;
        p->network[seed] = found + 1;
        p->order[found++] = seed;
        for (int next = 2 * (found - 1); next < 2 * found; next++) {
            FOR_EACH_END_ON(p, atom_at(p, 2 * p->order[next >> 1] + (next & 1)), n) {
                const int other = p->ends[n] >> 1;

                if (!p->network[other]) {
                    p->network[other] = p->network[seed];
                    p->order[found++] = other;
                }
            }
        }
    }
    /* The input's order follows a chain, which keeps pieces compact. `place` counts meanwhile. */
    for (int c = 0; c < count; c++)
        p->order[p->network[c] - 1 + p->place[p->network[c] - 1]++] = c;
    for (int c = 0; c < count; c++)
        p->place[c] = 0;
}

/* Whether the constraints at two ends on one atom are sides of a triangle. */
static bool in_triangle(const planner *p, int end, int other)
{
    FOR_EACH_END_ON(p, atom_at(p, end ^ 1), n)
        if (atom_at(p, p->ends[n] ^ 1) == atom_at(p, other ^ 1))
            return true;
    return false;
}

static bool has_triangles(const planner *p)
{
    for (int end = 0; end < 2 * p->settings->count; end += 2)
        FOR_EACH_END_ON(p, atom_at(p, end), n)
            if (p->ends[n] != end && in_triangle(p, end, p->ends[n]))
                return true;
    return false;
}

static bool admit(planner *p, int constraint)
{
    if (p->place[constraint])
        return true;
    if (p->count == p->room)
        return false;
    p->members[p->count++] = constraint;
    p->place[constraint] = p->count;
    return true;
}

/* Makes the piece that owns order[first .. first + owned), if that fits. */
static bool try_piece(planner *p, int first, int owned, int depth)
{
    while (p->count > 0)
        p->place[p->members[--p->count]] = 0;
    p->couplings = p->with_rows = 0;
    for (int n = 0; n < owned; n++)
        if (!admit(p, p->order[first + n]))
            return false;
    for (int shell = 0; shell < depth && p->with_rows < p->count; shell++) {
        for (const int shell_end = p->count; p->with_rows < shell_end; p->with_rows++) {
            int row = -2;

            for (int side = 0; side < 2; side++) {
                FOR_EACH_END_ON(p, atom_at(p, 2 * p->members[p->with_rows] + side), n) {
                    if (!admit(p, p->ends[n] >> 1))
                        return false;
                    row++;
                }
            }
            p->couplings += HY_ROUND_UP(row, HY_ROW_MULTIPLE);
        }
    }
    return p->couplings <= HY_PIECE_COUPLINGS(p->room);
}

/* How many constraints from order[first] on reach to the end of a network: the furthest within
 * MOST_OWNED, or else the nearest; or some number that no piece holds. */
static int whole_networks(const planner *p, int first)
{
    const int left = p->settings->count - first;
    int best = 0;

    for (int n = 1; n <= HY_MIN(left, best ? MOST_OWNED : p->room); n++)
        if (n == left || p->network[p->order[first + n]] != p->network[p->order[first + n - 1]])
            best = n;
    return best ? best : p->room + 1;
}

static int append_couplings(const planner *p, int end, hy_lincs_coupling *row, int used)
{
    const float inv_mass = p->settings->inv_mass[atom_at(p, end)];

    FOR_EACH_END_ON(p, atom_at(p, end), n) {
        const int other = p->ends[n];

        if (other != end)
            row[used++] =
                (hy_lincs_coupling){2 * (p->place[other >> 1] - 1) + in_triangle(p, end, other),
                                    (other ^ end) & 1 ? inv_mass : -inv_mass};
    }
    return used;
}

static void write_piece(const planner *p, int owned)
{
    const hy_lincs_plan *plan = p->plan;
    hy_lincs_coupling *couplings = plan->couplings + plan->coupling_count;
    int used = 0;

    plan->pieces[plan->piece_count] =
        (hy_lincs_piece){(int)plan->bond_count, (int)plan->coupling_count, owned, p->count};
    for (int b = 0; b < p->count; b++) {
        const int index = p->members[b];
        const hy_constraint c = p->settings->constraints[index];
        const float *inv_mass = p->settings->inv_mass;
        const float mobility = inv_mass[c.atom[0]] + inv_mass[c.atom[1]];
        hy_lincs_bond bond = {.i = c.atom[0],
                              .j = c.atom[1],
                              .length = c.length,
                              .growth = c.growth,
                              .reduced_mass = mobility > 0 ? 1 / mobility : 0,
                              .index = index,
                              .inv_mass_i = inv_mass[c.atom[0]],
                              .inv_mass_j = inv_mass[c.atom[1]]};

        if (b < p->with_rows) {
            bond.first = used;
            bond.middle = append_couplings(p, 2 * index, couplings, used);
            used = append_couplings(p, 2 * index + 1, couplings, bond.middle);
            while (used % HY_ROW_MULTIPLE != 0)
                couplings[used++] = (hy_lincs_coupling){2 * b, 0};
            bond.end = used;
        }
        bond.moves = (p->ends[p->atom_start[bond.i]] == 2 * index ? HY_LINCS_MOVES_I : 0) |
                     (p->ends[p->atom_start[bond.j]] == 2 * index + 1 ? HY_LINCS_MOVES_J : 0);
        plan->bonds[plan->bond_count + b] = bond;
    }
}

/* Counts the pieces, and writes them if the plan has room. Returns false if copies to this depth
 * leave a piece too few constraints of its own; at a depth of 1 any number will do. */
static bool cut(planner *p, int depth)
{
    hy_lincs_plan *plan = p->plan;

    plan->piece_count = plan->bond_count = plan->coupling_count = 0;
    plan->depth = plan->largest = 0;
    for (int first = 0, owned = 0; first < p->settings->count; first += owned) {
        owned = whole_networks(p, first);
        while (!try_piece(p, first, owned, depth)) {
            if (owned <= LEAST_OWNED && depth > 1)
                return false;
            owned = HY_MIN(owned / 2, MOST_OWNED);
        }
        if (plan->pieces)
            write_piece(p, owned);
        plan->piece_count++;
        plan->bond_count += p->count;
        plan->coupling_count += p->couplings;
        plan->largest = HY_MAX(plan->largest, p->count);
        plan->depth = p->count > owned ? depth : plan->depth;
    }
    return true;
}

static hy_status make(planner *p, int atom_count, hy_error *err)
{
    const hy_lincs_settings *settings = p->settings;
    hy_lincs_plan *plan = p->plan;

    if (settings->count > INT_MAX / 2)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d constraints", INT_MAX / 2);
    HY_TRY(index_atoms(p, atom_count, err));
    HY_TRY(HY_NEW(&p->order, settings->count, err));
    HY_TRY(HY_NEW(&p->network, settings->count, err));
    HY_TRY(HY_NEW(&p->place, settings->count, err));
    find_networks(p);
    plan->terms = has_triangles(p) ? 2 * settings->order : settings->order;

    int depth = hy_lincs_last_phase(plan->terms, settings->iterations);
    while (!cut(p, depth))
        depth = HY_CEIL_DIV(depth, 2);
    if (plan->bond_count > INT_MAX || plan->coupling_count > INT_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d couplings between constraints", INT_MAX);
    HY_TRY(HY_NEW(&plan->pieces, plan->piece_count, err));
    HY_TRY(HY_NEW(&plan->bonds, plan->bond_count, err));
    HY_TRY(HY_NEW(&plan->couplings, plan->coupling_count, err));
    cut(p, depth);
    return HY_OK;
}

hy_status hy_lincs_plan_make(const hy_lincs_settings *settings, int atom_count, int room,
                             hy_lincs_plan *plan, hy_error *err)
{
    planner p = {.settings = settings, .plan = plan, .room = room};

    *plan = (hy_lincs_plan){0};
    const hy_status status = make(&p, atom_count, err);
    free(p.atom_start);
    free(p.ends);
    free(p.order);
    free(p.network);
    free(p.place);
    return status;
}

void hy_lincs_plan_release(hy_lincs_plan *plan)
{
    free(plan->pieces);
    free(plan->bonds);
    free(plan->couplings);
}
