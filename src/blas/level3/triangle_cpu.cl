/* A diagonal block of TRMM or TRSM on a CPU behind OpenCL. See triangle_args.h.
 *
 * A work-item packs T, and then takes its vectors a strip of 2 WIDTH at a time, one in each lane
 * of two registers. It goes through a strip ROWS rows at a time.
 *
 * Layout: T is in panels of ROWS rows, each [columns up to its diagonal][ROWS].
 * Launch: groups of one, which share the strips evenly.
 */
#include "blas/lanes.h"
#include "blas/level3/triangle_args.h"

#define STRIP (2 * WIDTH)
#define PANELS ((BLOCK + ROWS - 1) / ROWS)
#define PANEL_START(panel) (ROWS * ROWS * (panel) * ((panel) + 1) / 2)

/* One element of each vector of a strip. */
typedef struct {
    lanes at[PARTS][2];
} strip_row;

HY_INLINE void add_multiple(strip_row *sum, hy_number factor, const strip_row *row)
{
    HY_UNROLL
    for (int h = 0; h < 2; h++) {
        sum->at[0][h] += row->at[0][h] * num_re(factor);
#if HY_IS_COMPLEX
        sum->at[0][h] -= row->at[1][h] * num_im(factor);
        sum->at[1][h] += row->at[1][h] * num_re(factor);
        sum->at[1][h] += row->at[0][h] * num_im(factor);
#endif
    }
}

HY_INLINE hy_number get_lane(HY_LOCAL const strip_row *row, int vector)
{
    HY_LOCAL const hy_real *parts = (HY_LOCAL const hy_real *)row + vector;

    return num_make(parts[0], parts[(PARTS - 1) * STRIP]);
}

HY_INLINE void set_lane(HY_LOCAL strip_row *row, int vector, hy_number value)
{
    HY_LOCAL hy_real *parts = (HY_LOCAL hy_real *)row + vector;

    parts[(PARTS - 1) * STRIP] = num_im(value);
    parts[0] = num_re(value);
}

/* Past `size`, T goes on as the identity. */
HY_INLINE void pack_triangle(const hy_triangle_args *args, HY_GLOBAL const hy_element *triangle,
                             HY_LOCAL hy_number *HY_RESTRICT t)
{
    for (int first = 0; first < args->size; first += ROWS) {
        HY_GLOBAL const hy_element *from = triangle + first * args->t_row_step;
        int j = 0;

        /* The commonest case, in a loop that the compiler can vectorise. */
        for (; args->t_row_step == 1 && first + ROWS <= args->size && j < first; j++, t += ROWS) {
            hy_number column[ROWS];

            HY_UNROLL
            for (int r = 0; r < ROWS; r++)
                column[r] = num_conj_if(args->conjugate, num_load(from + j * args->t_col_step + r));
            HY_UNROLL
            for (int r = 0; r < ROWS; r++)
                t[r] = column[r];
        }
        for (; j < first + ROWS; j++, t += ROWS) {
            for (int r = 0; r < ROWS; r++) {
                const bool stored = first + r < args->size && j <= first + r - args->unit;

                t[r] = stored ? num_conj_if(args->conjugate, num_load(from + j * args->t_col_step +
                                                                      r * args->t_row_step))
                              : num_make(first + r == j, 0);
            }
        }
    }
}

/* Each round parts the even lanes from the odd, which moves one bit of the lane's index to the
 * register's. */
HY_INLINE void transpose(lanes square[WIDTH])
{
    HY_UNROLL
    for (int bit = 1; bit < WIDTH; bit *= 2) {
        lanes old[WIDTH];

        HY_UNROLL
        for (int i = 0; i < WIDTH; i++)
            old[i] = square[i];
        HY_UNROLL
        for (int i = 0; i < WIDTH / 2; i++) {
            square[i] = (lanes)(old[2 * i].even, old[2 * i + 1].even);
            square[WIDTH / 2 + i] = (lanes)(old[2 * i].odd, old[2 * i + 1].odd);
        }
    }
}

/* Moves as many of a whole strip's rows as fill squares of WIDTH, and returns how many. That is
 * none unless the vectors are contiguous and hold real numbers. */
HY_INLINE int move_squares(const hy_triangle_args *args, bool to_strip, hy_number alpha,
                           HY_GLOBAL hy_result *vectors, HY_LOCAL strip_row *x)
{
    const bool backwards = args->x_step == -1;
    const int rows =
        !HY_IS_COMPLEX && (backwards || args->x_step == 1) ? args->size / WIDTH * WIDTH : 0;

    for (int h = 0; h < 2; h++) {
        for (int first = 0; first < rows; first += WIDTH) {
            const int lowest = backwards ? first + WIDTH - 1 : first, way = backwards ? -1 : 1;
            HY_GLOBAL hy_real *corner =
                (HY_GLOBAL hy_real *)vectors + way * lowest + h * WIDTH * args->x_vector_step;
            lanes square[WIDTH];

            HY_UNROLL
            for (int i = 0; i < WIDTH; i++)
                square[i] = to_strip ? JOIN(vload, WIDTH)(0, corner + i * args->x_vector_step)
                                     : x[lowest + way * i].at[0][h];
            transpose(square);
            HY_UNROLL
            for (int i = 0; i < WIDTH; i++) {
                if (to_strip)
                    x[lowest + way * i].at[0][h] = square[i] * num_re(alpha);
                else
                    JOIN(vstore, WIDTH)(square[i], 0, corner + i * args->x_vector_step);
            }
        }
    }
    return rows;
}

/* Zeros follow the strip's `width` vectors, and their elements up to the end of the last panel. */
HY_INLINE void read_strip(const hy_triangle_args *args, int width, hy_number alpha,
                          HY_GLOBAL hy_result *vectors, HY_LOCAL strip_row *x)
{
    const int moved = width == STRIP ? move_squares(args, true, alpha, vectors, x) : 0;
    const strip_row zeros = {0};

    for (int i = moved; i < (args->size + ROWS - 1) / ROWS * ROWS; i++) {
        x[i] = zeros;
        for (int v = 0; v < width && i < args->size; v++)
            set_lane(x + i, v,
                     num_mul(alpha,
                             num_from_result(vectors[i * args->x_step + v * args->x_vector_step])));
    }
}

HY_INLINE void write_strip(const hy_triangle_args *args, int width, HY_GLOBAL hy_result *vectors,
                           HY_LOCAL strip_row *x)
{
    const int moved = width == STRIP ? move_squares(args, false, num_zero(), vectors, x) : 0;

    for (int i = moved; i < args->size; i++) {
        for (int v = 0; v < width; v++)
            vectors[i * args->x_step + v * args->x_vector_step] = num_to_result(get_lane(x + i, v));
    }
}

/* *row = (*row - *sum) / divisor */
HY_INLINE void solve_row(HY_LOCAL strip_row *row, const strip_row *sum, bool unit,
                         hy_number divisor)
{
    HY_UNROLL
    for (int e = 0; e < 2 * PARTS; e++)
        row->at[e / 2][e % 2] -= sum->at[e / 2][e % 2];
    if (unit)
        return;
#if HY_IS_COMPLEX
    for (int v = 0; v < STRIP; v++)
        set_lane(row, v, num_div(get_lane(row, v), divisor));
#else
    row->at[0][0] /= divisor;
    row->at[0][1] /= divisor;
#endif
}

HY_INLINE void apply_panel(HY_LOCAL const hy_number *t, int first, bool unit, HY_LOCAL strip_row *x)
{
    strip_row sums[ROWS] = {0};

    for (int j = 0; j < first; j++, t += ROWS) {
        const strip_row row = x[j];

        HY_UNROLL
        for (int r = 0; r < ROWS; r++)
            add_multiple(&sums[r], t[r], &row);
    }
    HY_UNROLL
    for (int j = 0; j < ROWS; j++) {
        if (SOLVE)
            solve_row(x + first + j, &sums[j], unit, t[j * ROWS + j]);

        const strip_row row = x[first + j];

        HY_UNROLL
        for (int r = j + SOLVE; r < ROWS; r++)
            add_multiple(&sums[r], t[j * ROWS + r], &row);
        if (!SOLVE)
            x[first + j] = sums[j];
    }
}

WHOLE_REGISTERS HY_KERNEL HY_GROUP_SIZE(1, 1, 1) void triangle_cpu(TRIANGLE_PARAMETERS)
{
    HY_SHARED strip_row x[PANELS * ROWS];
    HY_SHARED hy_number t[PANEL_START(PANELS)];
    const int panels = (args.size + ROWS - 1) / ROWS, strips = (args.count + STRIP - 1) / STRIP;
    const int share = (strips + hy_group_count() - 1) / hy_group_count();

    pack_triangle(&args, triangle + args.t_offset, t);
    for (int strip = hy_group_id() * share; strip < hy_imin(strips, (hy_group_id() + 1) * share);
         strip++) {
        HY_GLOBAL hy_result *own = vectors + args.x_offset + strip * STRIP * args.x_vector_step;
        const int width = hy_imin(STRIP, args.count - strip * STRIP);

        read_strip(&args, width, alpha, own, x);
        /* A product goes upwards, to use each row before it is overwritten. */
        HY_NO_UNROLL
        for (int turn = 0; turn < panels; turn++) {
            const int panel = SOLVE ? turn : panels - 1 - turn;

            apply_panel(t + PANEL_START(panel), panel * ROWS, args.unit, x);
        }
        write_strip(&args, width, own, x);
    }
}
