/* The Ewald sum in reciprocal space. With S(m) the transform of the mesh's charges, and B(m) the
 * correction for the splines,
 *     G(m)      = f B(m) exp(-pi^2 m^2 / beta^2) / (pi V m^2),
 *     potential = the backward transform of G S,
 *     energy    = the sum of E(m) = G |S|^2 / 2,
 *     virial    = the sum of E(m) ((pi^2 / beta^2 + 1 / m^2) m (x) m - 1/2).
 * For dispersion, f / r^6, with b = pi m / beta and D(b) = 1 - sqrt(pi) b exp(b^2) erfc(b),
 *     G(m)      = f B(m) (pi^(3/2) beta^3 / 3 V) exp(-b^2) (1 - 2 b^2 D), at m = 0 too,
 *     virial    = the sum of E(m) ((pi^2 / beta^2) 3 D / (1 - 2 b^2 D) m (x) m - 1/2).
 */
#ifndef HY_MD_PME_INFLUENCE_H
#define HY_MD_PME_INFLUENCE_H

#include "md/domain/box.h"
#include "md/domain/sums.h"
#include "md/forces/pme/butterfly.h"

/* Waves damped by more than this exponent weigh nothing; the floor keeps denormals away. */
#define HY_SMALLEST_EXPONENT (-50.0f)

typedef struct {
    float damping;    /* pi^2 / beta^2, nm^2 */
    float strength;   /* The constant factors of G. */
    float background; /* The net charge's energy times the volume. */
    int32_t background_has_virial;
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

/* D(b), to 2e-7 of itself up to the smallest exponent: a Chebyshev fit of D / t^2 in 2 t - 1, where
 * t = 2 / (2 + b). */
HY_INLINE hy_real hy_dispersion_deficit(hy_real b2)
{
    const hy_real b = b2 * hy_real_rsqrt(hy_real_max(b2, hy_real_of(1e-30f)));
    const hy_real t = 2.0f / (2.0f + b);
    const hy_real u = 2.0f * t - 1.0f;
    hy_real sum = 0.000330535491f * u - 0.00123930688f;

    sum = sum * u + 0.000199908449f;
    sum = sum * u + 0.00606970675f;
    sum = sum * u - 0.00447413698f;
    sum = sum * u - 0.0310071111f;
    sum = sum * u + 0.0132297231f;
    sum = sum * u + 0.209978998f;
    sum = sum * u + 0.428328067f;
    sum = sum * u + 0.37858361f;
    return sum * t * t;
}

/* Returns G S, and adds to the sums if `summing`. `dispersion` must be a constant. */
HY_INLINE hy_complex hy_solve_wave(bool dispersion, hy_ewald ewald, hy_box box, hy_wave_line line,
                                   hy_wave_x wave, hy_complex s, bool summing, hy_wave_sums *sums)
{
    const hy_real x = wave.x + wave.nyquist * line.nyquist_sign;
    const hy_real mx = x * box.inv_ax;
    const hy_real my = x * box.inv_bx + line.y * box.inv_by;
    const hy_real mz = x * box.inv_cx + (line.y * box.inv_cy + line.z * box.inv_cz);
    const hy_real m2 = mx * mx + my * my + mz * mz;
    const hy_real inv_m2 = hy_real_recip_or_zero(m2);
    const hy_real exponent = hy_real_max(-ewald.damping * m2, hy_real_of(HY_SMALLEST_EXPONENT));
    const float strength = ewald.strength * box.inv_ax * box.inv_by * box.inv_cz;
    const hy_real damped = strength * line.factor * wave.factor * hy_real_exp(exponent);
    const hy_real deficit = dispersion ? hy_dispersion_deficit(-exponent) : hy_real_of(0);
    const hy_real g = damped * (dispersion ? 1.0f + 2.0f * exponent * deficit : inv_m2);

    if (summing) {
        const hy_real power = s.re * s.re + s.im * s.im;
        const hy_real energy = g * power;
        const hy_real stress = dispersion ? 3.0f * ewald.damping * damped * deficit * power
                                          : energy * (ewald.damping + inv_m2);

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
HY_INLINE hy_complex hy_solve_twin_waves(bool dispersion, hy_ewald ewald, hy_box box,
                                         hy_wave_line line, hy_real twin, hy_wave_x wave,
                                         hy_complex s, bool summing, hy_wave_sums *sums)
{
    hy_wave_line other = line;

    other.z = -line.z;
    other.nyquist_sign = -line.nyquist_sign;
    other.factor = 0.5f * twin * line.factor;
    line.factor -= other.factor;

    const hy_complex a = hy_solve_wave(dispersion, ewald, box, line, wave, s, summing, sums);
    const hy_complex b = hy_solve_wave(dispersion, ewald, box, other, wave, s, summing, sums);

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

/* The uniform background that neutralises a net charge. Its virial is GROMACS's: -E / V with
 * PME, and none with the plain sum. */
HY_INLINE void hy_add_background(hy_ewald ewald, hy_box box, HY_GLOBAL int64_t *sums)
{
    const double inv_volume = (double)box.inv_ax * box.inv_by * box.inv_cz;
    const double energy = ewald.background * inv_volume;

    hy_sum_add(sums, HY_TERM_COULOMB_RECIPROCAL, energy);
    for (int d = 0; d < 3 && ewald.background_has_virial; d++)
        hy_sum_add(sums, HY_SUM_VIRIAL + 4 * d, -energy * inv_volume);
}

#endif
