/* LINCS, in terms of the multipliers. With unit vectors B along the old bonds, reduced masses m and
 * couplings w (lincs_piece.h), atom i of a constraint moves by -lambda B / mass and atom j by the
 * opposite. A residual r gives lambda += (1 + A + A^2 + ...) m r, where A_bn = m_b w_bn B_b . B_n.
 * The first residual is B . p - length for the new bond p; later ones allow for its rotation:
 * length - sqrt(2 length^2 - p^2). The series has `order` terms; when `terms` is twice that, the
 * further ones run over triangles only, whose series converges slowly.
 *
 * Units:  nm, ps, u.
 * Layout: state holds each constraint's latest term and lambda between launches.
 * Option: PIECE_BONDS that a piece has room for.
 * Launch: a group for each piece, of a multiple of HY_LANES.
 */
#include "md/domain/box.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/motion/constraints/frozen.h"
#include "md/motion/constraints/lincs_piece.h"

enum { ROOM = HY_FIXED(PIECE_BONDS, HY_PIECE_BONDS) };

/* A piece. Its two arrays of terms, and of lambdas, are used in turn, so that no phase writes what
 * another work-item reads. */
typedef struct {
    hy_vec3 direction[ROOM];
    uint32_t row[ROOM]; /* first, and above it end */
    float term[2][ROOM];
    float lambda[2][ROOM];
    hy_lincs_coupling matrix[HY_PIECE_COUPLINGS(ROOM)]; /* With A in place of w. */
} workspace;

_Static_assert(sizeof(workspace) == HY_PIECE_BYTES(ROOM), "the host sizes pieces by this");

enum { KEPT = 2 * HY_ROW_MULTIPLE };

#define FOR_EACH_BOND(b, count) for (int b = hy_local_id(); b < (count); b += hy_local_size())

HY_INLINE hy_vec3 difference(HY_GLOBAL const hy_float4 *a, hy_lincs_bond c)
{
    return hy_sub(hy_xyz(a[c.i]), hy_xyz(a[c.j]));
}

HY_INLINE hy_vec3 old_bond(HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                           hy_lincs_bond c)
{
    return hy_separation(*box, hy_xyz(x[c.i]), hy_xyz(x[c.j]));
}

HY_INLINE void fill_row(HY_LOCAL workspace *w, HY_GLOBAL const hy_lincs_coupling *couplings, int b,
                        hy_lincs_bond c)
{
    w->row[b] = (uint32_t)(c.first | c.end << 16);
    for (int n = c.first; n < c.end; n += HY_ROW_MULTIPLE) {
        HY_UNROLL
        for (int i = 0; i < HY_ROW_MULTIPLE; i++) {
            const int k = n + i;
            hy_lincs_coupling entry = couplings[k];

            entry.weight *=
                c.reduced_mass * hy_dot(w->direction[b], w->direction[entry.other >> 1]);
            w->matrix[k] = entry;
        }
    }
}

HY_INLINE float product(HY_LOCAL const workspace *w, int last, hy_lincs_coupling entry,
                        bool triangles_only)
{
    return (triangles_only && !(entry.other & 1) ? 0 : entry.weight) *
           w->term[last][entry.other >> 1];
}

/* Entries first to end - 1 of A, times the last term. */
HY_INLINE float row_product(HY_LOCAL const workspace *w, int last, int first, int end,
                            bool triangles_only)
{
    float sum = 0;

    HY_NO_UNROLL
    for (int n = first; n < end; n += HY_ROW_MULTIPLE) {
        HY_UNROLL
        for (int k = 0; k < HY_ROW_MULTIPLE; k++)
            sum += product(w, last, w->matrix[n + k], triangles_only);
    }
    return sum;
}

/* A GPU's time goes in waiting for one load after another. So each work-item keeps the start of its
 * first row in registers. */
typedef struct {
    hy_lincs_coupling entry[KEPT];
    int rest, end;
} kept_row;

HY_INLINE kept_row keep_row(HY_LOCAL const workspace *w, uint32_t row)
{
    const hy_lincs_coupling none = {0, 0};
    const int first = (int)(row & 0xffff);
    kept_row kept;

    kept.rest = first + KEPT;
    kept.end = (int)(row >> 16);
    HY_UNROLL
    for (int k = 0; k < KEPT; k++)
        kept.entry[k] = first + k < kept.end ? w->matrix[first + k] : none;
    return kept;
}

HY_INLINE void expand(HY_LOCAL workspace *w, const kept_row *kept, int count, int last,
                      int lambdas_at, bool triangles_only)
{
    int b = hy_local_id();

    if (!HY_ON_HOST && b < count) {
        const float lambda = w->lambda[lambdas_at][b];
        float term = row_product(w, last, kept->rest, kept->end, triangles_only);

        HY_UNROLL
        for (int k = 0; k < KEPT; k++)
            term += product(w, last, kept->entry[k], triangles_only);
        w->term[!last][b] = term;
        w->lambda[lambdas_at][b] = lambda + term;
        b += hy_local_size();
    }
    HY_NO_UNROLL
    for (; b < count; b += hy_local_size()) {
        w->term[!last][b] =
            row_product(w, last, (int)(w->row[b] & 0xffff), (int)(w->row[b] >> 16), triangles_only);
        w->lambda[lambdas_at][b] += w->term[!last][b];
    }
}

/* The sum of w lambda B over some couplings. */
HY_INLINE hy_vec3 coupled_move(HY_LOCAL const workspace *w, int last,
                               HY_GLOBAL const hy_lincs_coupling *couplings, int first, int end)
{
    hy_vec3 sum = hy_v3(0, 0, 0);

    HY_NO_UNROLL
    for (int n = first - first % HY_ROW_MULTIPLE; n < end; n += HY_ROW_MULTIPLE) {
        HY_UNROLL
        for (int i = 0; i < HY_ROW_MULTIPLE; i++) {
            const int k = n + i;
            const hy_lincs_coupling entry = couplings[k];
            const float weight = k >= first && k < end ? entry.weight : 0;

            sum = hy_add_scaled(sum, weight * w->lambda[last][entry.other >> 1],
                                w->direction[entry.other >> 1]);
        }
    }
    return sum;
}

/* `unconstrained` is the new bond before any correction. */
HY_INLINE float rotation_residual(HY_LOCAL const workspace *w, int last,
                                  HY_GLOBAL const hy_lincs_coupling *couplings, int b,
                                  hy_lincs_bond c, hy_vec3 unconstrained)
{
    const hy_vec3 own =
        hy_scale(-(c.inv_mass_i + c.inv_mass_j) * w->lambda[last][b], w->direction[b]);
    const hy_vec3 p =
        hy_add(unconstrained, hy_add(own, coupled_move(w, last, couplings, c.first, c.end)));

    return c.length - hy_sqrt(hy_max(2 * c.length * c.length - hy_norm2(p), 0.0f));
}

HY_INLINE void correct_atom(int atom, hy_vec3 correction, float inv_dt, HY_GLOBAL hy_float4 *move,
                            HY_GLOBAL hy_float4 *v)
{
    const hy_float4 old_move = move[atom];
    const hy_float4 old_v = v[atom];

    move[atom] = hy_with_w(hy_add(hy_xyz(old_move), correction), old_move.w);
    if (inv_dt != 0)
        v[atom] = hy_with_w(hy_add_scaled(hy_xyz(old_v), inv_dt, correction), old_v.w);
}

HY_KERNEL void hy_lincs_solve(hy_lincs_job job, HY_GLOBAL const hy_lincs_piece *pieces,
                              HY_GLOBAL const hy_lincs_bond *HY_RESTRICT bonds,
                              HY_GLOBAL const hy_lincs_coupling *HY_RESTRICT couplings,
                              HY_GLOBAL const hy_box *HY_RESTRICT box,
                              HY_GLOBAL const hy_float4 *HY_RESTRICT x, HY_GLOBAL hy_float2 *state,
                              HY_GLOBAL hy_float4 *move, HY_GLOBAL hy_float4 *v,
                              HY_GLOBAL int64_t *sums, HY_GLOBAL hy_progress *progress)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    HY_SHARED workspace w;
    const hy_lincs_piece piece = pieces[hy_group_id()];
    const int last_phase = hy_lincs_last_phase(job.terms, job.iterations);
    const int start = hy_imax(job.first_phase, 1);
    int power = (start - 1) % (1 + job.terms); /* Of the phase before. */
    int terms_at = 0;
    int lambdas_at = 0;
    hy_tensor r_f = {{0}};

    bonds += piece.first_bond;
    couplings += piece.first_coupling;
    FOR_EACH_BOND(b, piece.count) {
        const hy_lincs_bond c = bonds[b];
        const hy_vec3 old = old_bond(box, x, c);
        const hy_vec3 unit = hy_unit(old);

        w.direction[b] = unit;
        if (job.first_phase == 0) {
            const float error = job.linear ? 0 : hy_sqrt(hy_norm2(old)) - c.length;

            w.lambda[0][b] = w.term[0][b] =
                c.reduced_mass * (hy_dot(unit, difference(move, c)) + error);
        } else {
            w.term[0][b] = state[job.read_state + c.index].x;
            w.lambda[0][b] = state[job.read_state + c.index].y;
        }
    }
    hy_barrier();
    FOR_EACH_BOND(b, start < last_phase ? piece.count : 0)
        fill_row(&w, couplings, b, bonds[b]);
    const kept_row kept =
        keep_row(&w, start < last_phase && hy_local_id() < piece.count ? w.row[hy_local_id()] : 0);

    for (int phase = start; phase < hy_imin(job.end_phase, last_phase); phase++) {
        power = power == job.terms ? 0 : power + 1;
        if (power > 0) {
            expand(&w, &kept, piece.count, terms_at, lambdas_at, power > job.order);
        } else {
            FOR_EACH_BOND(b, piece.count) {
                const hy_lincs_bond c = bonds[b];
                const hy_vec3 unconstrained = hy_add(old_bond(box, x, c), difference(move, c));
                const float residual =
                    rotation_residual(&w, lambdas_at, couplings, b, c, unconstrained);
                const float term = c.reduced_mass * residual;

                /* The first residual is the length times one less the cosine of the turn. */
                if (c.length - residual < job.warning_cosine * c.length && phase == 1 + job.terms &&
                    b < piece.owned)
                    hy_report_turn(progress, job.offset, c.i, c.j, 1 - residual / c.length);
                w.term[!terms_at][b] = term;
                w.lambda[!lambdas_at][b] = w.lambda[lambdas_at][b] + term;
            }
            lambdas_at = !lambdas_at;
        }
        terms_at = !terms_at;
        hy_barrier();
    }

    FOR_EACH_BOND(b, piece.owned) {
        const hy_lincs_bond c = bonds[b];
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): b < owned <= count, so it is set.
        const hy_vec3 pull = hy_scale(w.lambda[lambdas_at][b], w.direction[b]);

        if (job.end_phase <= last_phase) {
            state[job.write_state + c.index] =
                hy_make_float2(w.term[terms_at][b], w.lambda[lambdas_at][b]);
            continue;
        }
        if (c.moves & HY_LINCS_MOVES_I)
            correct_atom(c.i,
                         hy_add_scaled(coupled_move(&w, lambdas_at, couplings, c.first, c.middle),
                                       -c.inv_mass_i, pull),
                         job.inv_dt, move, v);
        if (c.moves & HY_LINCS_MOVES_J)
            correct_atom(c.j,
                         hy_sub(hy_scale(c.inv_mass_j, pull),
                                coupled_move(&w, lambdas_at, couplings, c.middle, c.end)),
                         job.inv_dt, move, v);
        if (job.virial_factor != 0 && c.growth != 0)
            hy_sum_add(sums, HY_SUM_CONSTRAINT_SLOPE,
                       -job.virial_factor * w.lambda[lambdas_at][b] * c.growth);
        if (job.virial_factor != 0 && hy_can_move(c.inv_mass_i + c.inv_mass_j))
            hy_tensor_add_outer(&r_f, hy_scale(c.length, w.direction[b]),
                                hy_scale(-job.virial_factor, pull));
    }
    /* PoCL miscompiles a reduction under a condition; adding zeros is harmless. */
    if (job.virial_factor != 0 || !HY_NATIVE_SUBGROUPS)
        hy_virial_add_lanes(sg, sums, &r_f);
}
