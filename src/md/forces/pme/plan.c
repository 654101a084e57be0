#include "md/forces/pme/plan.h"

#include "base/alloc.h"
#include "base/units.h"

#include <math.h>

/* A byte offset must fit in an int. */
enum { MAX_POINTS = 1 << 28 };

/* Roughly, instructions for each point that passes through a stage. */
static double stage_cost(int radix)
{
    static const double arithmetic[HY_MAX_FAST_RADIX + 1] = {0,  0, 2,  5, 4,  7,  7,  9, 7,
                                                             11, 9, 13, 9, 15, 11, 12, 10};
    const double traffic = 10;

    return radix > HY_MAX_FAST_RADIX ? 12.0 * radix : traffic + arithmetic[radix];
}

/* The cheapest stages. Radices of like size keep as many work-items busy in one as in the next. */
static hy_axis choose_axis(int n, bool real)
{
    const double imbalance_cost = 0.25;
    hy_axis best = hy_make_axis(n, n, 1, real);
    double best_cost = INFINITY;

    for (int first = n; first >= 1; first--) {
        for (int last = 1; n % first == 0 && last <= n / first; last++) {
            if (n / first % last != 0)
                continue;
            const hy_axis axis = hy_make_axis(n, first, last, real);
            const double other_axes = 4 * stage_cost(8);
            const double later = stage_cost(last) + (axis.middle > 1 ? stage_cost(axis.middle) : 0);
            const double cost = (stage_cost(first) + later + other_axes) * axis.kept / n +
                                imbalance_cost * HY_MAX(first, HY_MAX(axis.middle, last));
            if (cost < best_cost) {
                best = axis;
                best_cost = cost;
            }
        }
    }
    return best;
}

/* 1 / modulus^2. A B-spline of odd order has a zero at the Nyquist frequency, where the mean of its
 * neighbours stands in, as in GROMACS. */
static void fill_factors(int n, const hy_window *window, double *factors)
{
    for (int k = 0; 2 * k <= n; k++)
        factors[k] = factors[(n - k) % n] = pow(hy_window_modulus(window, 2 * HY_PI * k / n), -2);
    if (window->terms == 0 && window->order % 2 == 1 && n % 2 == 0)
        factors[n / 2] = factors[n / 2 - 1];
}

/* The factors that make P3M's error least: a B-spline's squared transform, over the square of its
 * sum over aliases (Ballenegger et al., J. Chem. Theory Comput. 8, 936). */
static void fill_p3m_factors(int n, int order, double *factors)
{
    const int aliases = 30;
    /* The sum is a polynomial in sin(z). At these orders GROMACS reverses its last term. */
    const double reversal = order == 4 ? 8.0 / 315 : order == 6 ? 8.0 / 155925 : 0;

    factors[0] = 1;
    for (int k = 1; 2 * k <= n; k++) {
        const double z = HY_PI * k / n;
        double sum = reversal * pow(sin(z), 2 * order - 2);

        for (int m = -aliases; m <= aliases; m++)
            sum += pow(sin(z) / (z + HY_PI * m), 2 * order);
        factors[k] = factors[n - k] = pow(sin(z) / z, 2 * order) / (sum * sum);
    }
}

static void fill_window(const hy_window *window, hy_window_table *table)
{
    double powers[HY_PME_MAX_ORDER * HY_PME_MAX_ORDER];

    hy_window_polynomials(window, powers);
    for (int i = 0; 2 * i < window->order; i++)
        for (int n = 0; n < window->order; n++)
            table->powers[i][n] = (float)powers[i * window->order + n];
}

/* T of influence.h, at m > 0. */
static hy_transform splitting_at(const hy_pme_settings *s, double m)
{
    const double b = HY_PI * m / s->beta;
    const double gaussian = exp(-b * b);
    const double deficit = gaussian - sqrt(HY_PI) * b * erfc(b);

    if (s->prolate)
        return hy_splitting_transform(&s->prolate->splitting, 2 * HY_PI * m);
    if (s->dispersion)
        return (hy_transform){gaussian - 2 * b * b * deficit, -6 * b * b * deficit};
    return (hy_transform){gaussian, -2 * b * b * gaussian};
}

/* Hermite's cubics, which match T and its slope at both ends. Returns the intervals in 1/nm. */
static float fill_splitting(const hy_pme_settings *s, hy_float4 *table)
{
    /* The table ends where the Gaussian is 1e-17, or at twice the phase, k times the cut-off, that
     * the corners of a mesh's band reach. */
    const double last_b = 6.25, last_phase = 80;
    const double end = s->prolate ? last_phase / (2 * HY_PI * s->prolate->splitting.cutoff)
                                  : last_b * s->beta / HY_PI;
    const float intervals_per_m = (float)(HY_SPLITTING_INTERVALS / end);
    double value = 1, slope = 0;

    for (int i = 1; i <= HY_SPLITTING_INTERVALS; i++) {
        const hy_transform next = splitting_at(s, i / (double)intervals_per_m);
        const double rise = next.value - value, next_slope = next.slope / i;

        table[i - 1] =
            hy_make_float4((float)value, (float)slope, (float)(3 * rise - 2 * slope - next_slope),
                           (float)(slope + next_slope - 2 * rise));
        value = next.value;
        slope = next_slope;
    }
    return intervals_per_m;
}

/* From 0 to n - 1. */
static int frequency_at(hy_axis axis, int position)
{
    const int k0 = position / (axis.middle * axis.last);
    const int k1 = position / axis.last % axis.middle;

    return k0 + axis.first * (k1 + axis.middle * (position % axis.last));
}

/* The Nyquist frequency comes out positive. */
static float centred(int frequency, int n)
{
    return (float)(2 * frequency > n ? frequency - n : frequency);
}

/* The sign of the Nyquist frequencies of x and y, which matters in a skewed box. GROMACS keeps the
 * waves with z >= 0, and takes them as negative. A prolate splitting has so much weight there that
 * either sign would bias the pressure, and so they take turns. */
static float nyquist_sign_at(const hy_pme_plan *plan, int mz)
{
    const bool turned = plan->settings.prolate && mz % 2 != 0;

    return (mz < 0) != turned ? 1 : -1;
}

hy_float4 hy_pme_wave_line(const hy_pme_plan *plan, int y, int z)
{
    const hy_axis along_y = plan->axis[1];
    const int ky = frequency_at(along_y, y);
    const int kz = frequency_at(plan->axis[2], z);
    const float mz = centred(kz, plan->axis[2].n);
    const float nyquist_sign = nyquist_sign_at(plan, (int)mz);
    const float my = centred(ky, along_y.n) * (2 * ky == along_y.n ? nyquist_sign : 1);
    const bool conjugate_is_kept = 2 * ky % along_y.first == 0;
    const double factor = (conjugate_is_kept ? 1 : 2) * plan->factors[1][ky] * plan->factors[2][kz];

    return hy_make_float4(my, mz, (float)factor, nyquist_sign);
}

static hy_status check_settings(const hy_pme_settings *s, hy_error *err)
{
    const int *n = s->grid;

    if (s->order < HY_PME_MIN_ORDER || s->order > HY_PME_MAX_ORDER)
        return hy_fail(err, HY_UNSUPPORTED, "pme-order is %d; it must be from %d to %d", s->order,
                       HY_PME_MIN_ORDER, HY_PME_MAX_ORDER);
    if (n[0] < 1 || n[1] < 1 || n[2] < 1)
        return hy_fail(err, HY_INVALID, "the PME grid, %d x %d x %d, is empty", n[0], n[1], n[2]);
    if (HY_MAX(n[0], HY_MAX(n[1], n[2])) > HY_PME_MAX_SIDE || n[0] * n[1] * n[2] > MAX_POINTS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "the PME grid is %d x %d x %d; the limits are %d a side and %d in all", n[0],
                       n[1], n[2], HY_PME_MAX_SIDE, MAX_POINTS);
    if (!(s->beta > 0 && isfinite(s->beta)))
        return hy_fail(err, HY_INVALID, "the Ewald coefficient, %g/nm, is not a positive number",
                       s->beta);
    if (!isfinite(s->coulomb_factor + s->net_charge + s->largest_charge))
        return hy_fail(err, HY_INVALID, "a charge or the dielectric constant is not finite");
    return HY_OK;
}

hy_status hy_pme_plan_init(hy_pme_plan *plan, const hy_pme_settings *settings, hy_error *err)
{
    *plan = (hy_pme_plan){.settings = *settings};
    HY_TRY(check_settings(settings, err));

    const hy_window window =
        settings->prolate ? settings->prolate->window : (hy_window){.order = settings->order};
    const double beta2 = settings->beta * settings->beta;
    const double charge2 = settings->net_charge * settings->net_charge;
    const double strength = settings->dispersion ? pow(HY_PI * beta2, 1.5) / 3 : 1 / HY_PI;
    plan->ewald = (hy_ewald){
        .intervals_per_m = fill_splitting(settings, plan->splitting),
        .strength = (float)(settings->coulomb_factor * strength),
        .background = (float)(-HY_PI * settings->coulomb_factor * charge2 / (2 * beta2)),
        .background_virial = settings->prolate ? HY_BACKGROUND_EXACT
                             : settings->plain ? HY_BACKGROUND_AS_PLAIN_EWALD
                                               : HY_BACKGROUND_AS_PME,
    };
    fill_window(&window, &plan->window);
    for (int d = 0; d < 3; d++) {
        const int n = settings->grid[d];

        plan->axis[d] = choose_axis(n, d == 1);
        HY_TRY(HY_NEW(&plan->roots[d], n, err));
        HY_TRY(HY_NEW(&plan->factors[d], n, err));
        for (int k = 0; k < n; k++)
            plan->roots[d][k] =
                hy_make_float2((float)cos(2 * HY_PI * k / n), (float)sin(2 * HY_PI * k / n));
        if (settings->p3m && !settings->prolate)
            fill_p3m_factors(n, settings->order, plan->factors[d]);
        else
            fill_factors(n, &window, plan->factors[d]);
        for (int k = 0; k < n && settings->plain; k++)
            if (HY_MIN(k, n - k) > settings->highest_wave[d])
                plan->factors[d][k] = 0;
    }

    const int nx = settings->grid[0];
    HY_TRY(HY_NEW(&plan->waves_x, nx, err));
    for (int x = 0; x < nx; x++) {
        const int k = frequency_at(plan->axis[0], x);
        hy_wave_x *wave = &plan->waves_x[x];

        *(2 * k == nx ? &wave->nyquist : &wave->x) = centred(k, nx);
        wave->factor = (float)plan->factors[0][k];
    }
    return HY_OK;
}

void hy_pme_plan_release(hy_pme_plan *plan)
{
    for (int d = 0; d < 3; d++) {
        free(plan->roots[d]);
        free(plan->factors[d]);
    }
    free(plan->waves_x);
}
