/* The Ewald sum in reciprocal space. With S(m) the transform of the mesh's charges, B(m) the
 * correction for the window, and T(|m|) the transform of the splitting,
 *     G(m)      = f B(m) T / (pi V m^2),
 *     potential = the backward transform of G S,
 *     energy    = the sum of E(m) = G |S|^2 / 2,
 *     virial    = the sum of E(m) (-(dG/d|m|) / (2 |m| G) m (x) m - 1/2), at a fixed B.
 * For dispersion, f / r^6, G(m) = f B(m) (pi^(3/2) beta^3 / 3 V) T, at m = 0 too. T comes from a
 * table (plan.c), so one code serves every splitting.
 */
#ifndef HY_MD_PME_INFLUENCE_H
#define HY_MD_PME_INFLUENCE_H

#include "md/domain/box.h"
#include "md/domain/sums.h"
#include "md/forces/pme/butterfly.h"

/* T is a cubic in each of so many intervals, and zero in a further one that has no end. */
enum { HY_SPLITTING_INTERVALS = 512 };

/* What the uniform background of a net charge, of energy E, adds to the virial's diagonal. */
enum {
    HY_BACKGROUND_AS_PLAIN_EWALD, /* Nothing, as in GROMACS. */
    HY_BACKGROUND_AS_PME,         /* -E / V, as in GROMACS. */
    HY_BACKGROUND_EXACT           /* -E / 2 */
};

typedef struct {
    float intervals_per_m; /* Of the table of T, nm. */
    float strength;        /* The constant factors of G. */
    float background;      /* The net charge's energy times the volume. */
    int32_t background_virial;
} hy_ewald;

/* What the waves of one line along x share. */
typedef struct {
    hy_real y, z;   /* Their frequencies. */
    hy_real factor; /* B's factors for y and z; doubled if a wave stands for its conjugate too. */
    hy_real nyquist_sign; /* See hy_wave_x. */
} hy_wave_line;

/* What the waves at one position along x share. The Nyquist frequency has either sign, which
 * matters in a skewed box; it is `nyquist` times the line's sign, and then `x` is zero. */
typedef struct {
    float x, nyquist, factor, unused;
} HY_ALIGNED(16) hy_wave_x;

typedef struct {
    hy_real energy, xx, yy, zz, xy, xz, yz; /* The sums of 2 E, and of its part in m (x) m. */
} hy_wave_sums;

HY_INLINE hy_wave_sums hy_no_wave_sums(void)
{
    const hy_real zero = hy_real_of(0);
    const hy_wave_sums sums = {zero, zero, zero, zero, zero, zero, zero};
    return sums;
}

/* Returns G S, and adds to the sums if `summing`. `dispersion` must be a constant. */
HY_INLINE hy_complex hy_solve_wave(bool dispersion, hy_ewald ewald,
                                   HY_GLOBAL const hy_float4 *splitting, hy_box box,
                                   hy_wave_line line, hy_wave_x wave, hy_complex s, bool summing,
                                   hy_wave_sums *sums)
{
    const hy_real x = wave.x + wave.nyquist * line.nyquist_sign;
    const hy_real mx = x * box.inv_ax;
    const hy_real my = x * box.inv_bx + line.y * box.inv_by;
    const hy_real mz = x * box.inv_cx + (line.y * box.inv_cy + line.z * box.inv_cz);
    const hy_real m2 = mx * mx + my * my + mz * mz;
    const hy_real inv_m = hy_real_rsqrt_or_zero(m2);
    const hy_real rough = m2 * inv_m; /* T is steep, so a step of Newton's method follows. */
    const hy_real place = (rough + 0.5f * inv_m * (m2 - rough * rough)) * ewald.intervals_per_m;
    const float strength = ewald.strength * box.inv_ax * box.inv_by * box.inv_cz;
    const hy_real scale = strength * line.factor * wave.factor;
    const hy_real weight = dispersion ? scale : scale * (inv_m * inv_m);
    hy_real cubic[4];
    const hy_real u = hy_real_look_up(splitting, HY_SPLITTING_INTERVALS, place, cubic);
    const hy_real g = weight * (((cubic[3] * u + cubic[2]) * u + cubic[1]) * u + cubic[0]);

    if (summing) {
        const hy_real power = s.re * s.re + s.im * s.im;
        const hy_real energy = g * power;
        const hy_real slope = (3.0f * cubic[3] * u + 2.0f * cubic[2]) * u + cubic[1];
        const hy_real of_slope = -0.5f * ewald.intervals_per_m * slope * inv_m * weight * power;
        const hy_real stress = dispersion ? of_slope : of_slope + energy * (inv_m * inv_m);

        sums->energy += energy;
        sums->xx += stress * mx * mx;
        sums->yy += stress * my * my;
        sums->zz += stress * mz * mz;
        sums->xy += stress * mx * my;
        sums->xz += stress * mx * mz;
        sums->yz += stress * my * mz;
    }
    return hy_make_complex(g * s.re, g * s.im);
}

/* In a skewed box, G differs between the two signs of z's Nyquist frequency, and GROMACS's real
 * transform takes their mean. `twin` is 1 for a line at that frequency, and else 0. */
HY_INLINE hy_complex hy_solve_twin_waves(bool dispersion, hy_ewald ewald,
                                         HY_GLOBAL const hy_float4 *splitting, hy_box box,
                                         hy_wave_line line, hy_real twin, hy_wave_x wave,
                                         hy_complex s, bool summing, hy_wave_sums *sums)
{
    hy_wave_line other = line;

    other.z = -line.z;
    other.nyquist_sign = -line.nyquist_sign;
    other.factor = 0.5f * twin * line.factor;
    line.factor -= other.factor;

    const hy_complex a =
        hy_solve_wave(dispersion, ewald, splitting, box, line, wave, s, summing, sums);
    const hy_complex b =
        hy_solve_wave(dispersion, ewald, splitting, box, other, wave, s, summing, sums);

    return hy_make_complex(a.re + b.re, a.im + b.im);
}

HY_INLINE hy_real hy_is_twin(hy_wave_line line, int nz)
{
    return hy_real_max(2.0f * line.z - (float)(nz - 1), hy_real_of(0));
}

/* The energy, then the virial's nine entries: see hy_wave_result_sum. */
enum { HY_WAVE_RESULTS = 10 };

HY_INLINE void hy_wave_results(hy_wave_sums s, hy_real *results)
{
    results[0] = 0.5f * s.energy;
    results[1] = 0.5f * s.xx - 0.25f * s.energy;
    results[5] = 0.5f * s.yy - 0.25f * s.energy;
    results[9] = 0.5f * s.zz - 0.25f * s.energy;
    results[2] = results[4] = 0.5f * s.xy;
    results[3] = results[7] = 0.5f * s.xz;
    results[6] = results[8] = 0.5f * s.yz;
}

HY_INLINE int hy_wave_result_sum(bool dispersion, int result)
{
    if (result > 0)
        return HY_SUM_VIRIAL + result - 1;
    return dispersion ? HY_TERM_LJ_RECIPROCAL : HY_TERM_COULOMB_RECIPROCAL;
}

/* The uniform background that neutralises a net charge. */
HY_INLINE void hy_add_background(hy_ewald ewald, hy_box box, HY_GLOBAL int64_t *sums)
{
    const double inv_volume = (double)box.inv_ax * box.inv_by * box.inv_cz;
    const double energy = ewald.background * inv_volume;

    hy_sum_add(sums, HY_TERM_COULOMB_RECIPROCAL, energy);
    for (int d = 0; d < 3 && ewald.background_virial != HY_BACKGROUND_AS_PLAIN_EWALD; d++)
        hy_sum_add(sums, HY_SUM_VIRIAL + 4 * d,
                   -energy * (ewald.background_virial == HY_BACKGROUND_EXACT ? 0.5 : inv_volume));
}

#endif
