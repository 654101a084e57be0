/* The host's Fourier transforms, on a vector of lines at a time. See axis.h and host_work.h. */
#include "md/forces/pme/host_real.h"

#include "base/prefetch.h"
#include "device/dialect.h"

/* A butterfly stays in registers only if its loops are gone. */
#undef HY_UNROLL
#define HY_UNROLL _Pragma("GCC unroll 16")

#include "md/forces/pme/host_work.h"

enum { WIDTH = HY_SIMD_WIDTH, QUAD = 4 };

/* The real or the imaginary parts of a line's points. */
typedef struct {
    hy_vf *start;
    size_t stride;
} parts;

typedef struct {
    parts re, im;
} line;

typedef struct {
    hy_axis axis;
    const hy_float2 *roots;
    hy_complex *spare; /* Room for two lines. */
} transform;

static line complex_line(hy_complex *points, size_t stride)
{
    return (line){{&points->re, 2 * stride}, {&points->im, 2 * stride}};
}

/* `fast` means that the radix is a constant. The butterflies always run forwards. */
HY_SIMD_INLINE void run_radix(int radix, bool fast, bool rotate_first, const transform *t, int span,
                              line from, line to)
{
    const int root_step = t->axis.n / (radix * span);
    const hy_float2 *roots = t->roots;
    const size_t length = t->axis.kept;
    hy_complex registers[HY_MAX_FAST_RADIX];
    hy_complex *v = fast ? registers : t->spare;

    for (size_t block = 0; block < length; block += (size_t)radix * span) {
        for (int j = 0; j < span; j++) {
            const hy_vf *re_in = from.re.start + (block + j) * from.re.stride;
            const hy_vf *im_in = from.im.start + (block + j) * from.im.stride;
            hy_vf *re_out = to.re.start + (block + j) * to.re.stride;
            hy_vf *im_out = to.im.start + (block + j) * to.im.stride;

            HY_UNROLL
            for (int k = 0; k < radix; k++)
                v[k] = hy_make_complex(re_in[from.re.stride * span * k],
                                       im_in[from.im.stride * span * k]);
            if (j > 0 && rotate_first)
                hy_rotate_waves(radix, HY_FORWARD, roots, j * root_step, v);
            if (fast)
                hy_fast_butterfly(radix, HY_FORWARD, v);
            else
                hy_slow_butterfly(radix, HY_FORWARD, t->axis.n, roots, v, v + radix);
            if (j > 0 && !rotate_first)
                hy_rotate_waves(radix, HY_FORWARD, roots, j * root_step, v);
            HY_UNROLL
            for (int k = 0; k < radix; k++) {
                re_out[to.re.stride * span * k] = v[k].re;
                im_out[to.im.stride * span * k] = v[k].im;
            }
        }
    }
}

#define CASE(radix)                                                                                \
    case radix:                                                                                    \
        run_radix(radix, true, rotate_first, t, stage.span, from, to);                             \
        break

static __attribute__((noinline)) void run_stage(bool rotate_first, const transform *t,
                                                hy_stage stage, line from, line to)
{
    switch (stage.radix) {
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
        CASE(8);
        CASE(9);
        CASE(10);
        CASE(11);
        CASE(12);
        CASE(13);
        CASE(14);
        CASE(15);
        CASE(16);
    default:
        run_radix(stage.radix, false, rotate_first, t, stage.span, from, to);
    }
}

static void forward_stage(const transform *t, hy_stage stage, line from, line to)
{
    run_stage(false, t, stage, from, to);
}

/* Exchanging the real and the imaginary parts reverses a transform's direction. */
static void backward_stage(const transform *t, hy_stage stage, line from, line to)
{
    run_stage(true, t, stage, (line){from.im, from.re}, (line){to.im, to.re});
}

static void after_first_stage(const transform *t, line points)
{
    if (t->axis.middle > 1)
        forward_stage(t, hy_middle_stage(t->axis), points, points);
    if (t->axis.last > 1)
        forward_stage(t, hy_last_stage(t->axis), points, points);
}

static void back_to_first_stage(const transform *t, line points)
{
    if (t->axis.last > 1)
        backward_stage(t, hy_last_stage(t->axis), points, points);
    if (t->axis.middle > 1)
        backward_stage(t, hy_middle_stage(t->axis), points, points);
}

static transform transform_along(const hy_host_mesh *mesh, const hy_host_part *part, int d)
{
    return (transform){mesh->plan->axis[d], mesh->plan->roots[d],
                       (hy_complex *)part->line + mesh->line_room};
}

static hy_complex *spectrum_line(const hy_host_mesh *mesh, int x, int y_vector)
{
    return (hy_complex *)mesh->spectrum + x * mesh->spectrum_pitch +
           (size_t)y_vector * mesh->z_room;
}

static hy_complex *line_in_plane(const hy_host_mesh *mesh, const hy_host_part *part, int x,
                                 int y_vector)
{
    return mesh->share ? (hy_complex *)part->waves + (size_t)y_vector * mesh->z_room
                       : spectrum_line(mesh, x, y_vector);
}

/* Makes the first `count` of the vectors that are the lanes of WIDTH others. */
static void transpose(const hy_complex *from, int count, hy_complex *to)
{
    int32_t rows[WIDTH];

    hy_vstore_int(rows, hy_vlanes() * (int)sizeof *from);
    for (int first = 0; first < WIDTH && first < count; first += QUAD) {
        hy_vf re[QUAD];
        hy_vf im[QUAD];

        hy_vgather4((const float *)&from->re + first, rows, re);
        hy_vgather4((const float *)&from->im + first, rows, im);
        HY_UNROLL
        for (int i = 0; i < QUAD; i++)
            to[first + i] = hy_make_complex(re[i], im[i]);
    }
}

static void forward(const hy_host_mesh *mesh, hy_host_part *part, int x, float *plane)
{
    const transform along_y = transform_along(mesh, part, 1);
    const transform along_z = transform_along(mesh, part, 2);
    hy_complex *work = (hy_complex *)part->line;

    for (int z = 0; z < along_z.axis.n; z += WIDTH) {
        hy_vf zero = hy_vsplat(0);
        const line charges = {{(hy_vf *)(plane + z), mesh->pitch / WIDTH}, {&zero, 0}};

        forward_stage(&along_y, hy_first_stage(along_y.axis), charges, complex_line(work, 1));
        after_first_stage(&along_y, complex_line(work, 1));
        for (int y = 0; y < along_y.axis.kept; y += WIDTH)
            transpose(work + y, along_z.axis.n - z, line_in_plane(mesh, part, x, y / WIDTH) + z);
    }
    for (int y = 0; y < mesh->y_vectors; y++) {
        const line waves = complex_line(line_in_plane(mesh, part, x, y), 1);

        forward_stage(&along_z, hy_first_stage(along_z.axis), waves, waves);
        after_first_stage(&along_z, waves);
    }
}

static void backward(const hy_host_mesh *mesh, hy_host_part *part, int x, float *plane)
{
    const transform along_y = transform_along(mesh, part, 1);
    const transform along_z = transform_along(mesh, part, 2);
    hy_complex *work = (hy_complex *)part->line;

    /* Its rows are written in strides, after other threads have gathered from them. */
    hy_prefetch_to_write(plane, (size_t)along_y.axis.n * mesh->pitch * sizeof *plane);
    for (int y = 0; y < mesh->y_vectors; y++) {
        const line waves = complex_line(line_in_plane(mesh, part, x, y), 1);

        back_to_first_stage(&along_z, waves);
        backward_stage(&along_z, hy_first_stage(along_z.axis), waves, waves);
    }
    for (int z = 0; z < along_z.axis.n; z += WIDTH) {
        hy_vf unwanted;
        const line potential = {{(hy_vf *)(plane + z), mesh->pitch / WIDTH}, {&unwanted, 0}};

        for (int y = 0; y < along_y.axis.kept; y += WIDTH)
            transpose(line_in_plane(mesh, part, x, y / WIDTH) + z, along_y.axis.kept - y, work + y);
        back_to_first_stage(&along_y, complex_line(work, 1));
        memset(work + along_y.axis.kept, 0, (along_y.axis.n - along_y.axis.kept) * sizeof *work);
        backward_stage(&along_y, hy_first_stage(along_y.axis), complex_line(work, 1), potential);
    }
}

static void solve(const hy_host_mesh *mesh, hy_host_part *part, int column, bool summing)
{
    const transform along_x = transform_along(mesh, part, 0);
    const int nz = mesh->plan->axis[2].n;
    const line waves =
        complex_line(spectrum_line(mesh, 0, column / nz) + column % nz, mesh->spectrum_pitch);
    const hy_wave_line shared = ((const hy_wave_line *)mesh->wave_lines)[column];
    const hy_wave_x *waves_x = mesh->plan->waves_x;
    const hy_ewald ewald = mesh->plan->ewald;
    const hy_float4 *splitting = mesh->plan->splitting;
    const hy_box box = mesh->box;
    hy_complex *work = (hy_complex *)part->line;
    hy_wave_sums sums = hy_no_wave_sums();

    forward_stage(&along_x, hy_first_stage(along_x.axis), waves, complex_line(work, 1));
    after_first_stage(&along_x, complex_line(work, 1));
    if (mesh->plan->twins) {
        for (int x = 0; x < along_x.axis.n; x++)
            work[x] =
                hy_solve_twin_waves(mesh->plan->settings.dispersion, ewald, splitting, box, shared,
                                    hy_is_twin(shared, nz), waves_x[x], work[x], summing, &sums);
    } else if (mesh->plan->settings.dispersion) {
        for (int x = 0; x < along_x.axis.n; x++)
            work[x] = hy_solve_wave(true, ewald, splitting, box, shared, waves_x[x], work[x],
                                    summing, &sums);
    } else {
        for (int x = 0; x < along_x.axis.n; x++)
            work[x] = hy_solve_wave(false, ewald, splitting, box, shared, waves_x[x], work[x],
                                    summing, &sums);
    }
    back_to_first_stage(&along_x, complex_line(work, 1));
    backward_stage(&along_x, hy_first_stage(along_x.axis), complex_line(work, 1), waves);
    if (summing) {
        hy_vf results[HY_WAVE_RESULTS];

        hy_wave_results(sums, results);
        for (int i = 0; i < HY_WAVE_RESULTS; i++)
            part->results[i] += hy_vsum(results[i]);
    }
}

const hy_host_wave_loops HY_SIMD_NAME(hy_host_wave_loops) = {forward, solve, backward};
