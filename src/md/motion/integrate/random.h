/* Counter-based random numbers: Philox-4x32-10 (Salmon et al., SC11). A draw depends only on the
 * seed, the step, its purpose and an index, so neither order nor restarts matter. */
#ifndef HY_MD_RANDOM_H
#define HY_MD_RANDOM_H

#include "md/domain/vec3.h"

enum { HY_FOR_LANGEVIN, HY_FOR_THERMOSTAT, HY_FOR_BAROSTAT, HY_PURPOSES };

typedef struct {
    uint32_t word[4];
} hy_random_bits;

HY_INLINE hy_random_bits hy_philox(uint64_t key, hy_random_bits counter)
{
    uint32_t k0 = (uint32_t)key;
    uint32_t k1 = (uint32_t)(key >> 32);

    HY_UNROLL
    for (int i = 0; i < 10; i++) {
        const uint32_t *w = counter.word;
        const hy_random_bits next = {{hy_mul_hi(0xCD9E8D57U, w[2]) ^ w[1] ^ k0, 0xCD9E8D57U * w[2],
                                      hy_mul_hi(0xD2511F53U, w[0]) ^ w[3] ^ k1,
                                      0xD2511F53U * w[0]}};

        counter = next;
        k0 += 0x9E3779B9U;
        k1 += 0xBB67AE85U;
    }
    return counter;
}

HY_INLINE hy_random_bits hy_draw(int64_t seed, int64_t step, int purpose, int index, int draw)
{
    const hy_random_bits counter = {{(uint32_t)step, (uint32_t)((uint64_t)step >> 32),
                                     (uint32_t)index, (uint32_t)(draw * HY_PURPOSES + purpose)}};

    return hy_philox((uint64_t)seed, counter);
}

/* In [0, 1), for a choice among states. No atom or bath has these draws, whatever the seeds. */
HY_INLINE double hy_choice_draw(int64_t seed, int64_t step, int index, int draw)
{
    const hy_random_bits bits = hy_draw(seed, step, HY_FOR_THERMOSTAT, -1 - index, draw);

    return (double)((uint64_t)bits.word[0] << 21 | bits.word[1] >> 11) / 9007199254740992.0;
}

/* In (0, 1]. */
HY_INLINE float hy_uniform(uint32_t bits)
{
    return ((float)bits + 0.5f) * 2.3283064365386963e-10f;
}

/* The cosine and sine of a uniform angle. The bits choose a quadrant and an angle within 45 degrees
 * of its middle, where short Taylor series are exact in single precision. */
HY_INLINE hy_float2 hy_random_direction(uint32_t bits)
{
    const float a = (hy_uniform(bits << 2) - 0.5f) * 1.57079633f;
    const float a2 = a * a;
    const float s =
        a + a * a2 * (-1.0f / 6 + a2 * (1.0f / 120 + a2 * (-1.0f / 5040 + a2 * (1.0f / 362880))));
    const float c =
        1.0f + a2 * (-0.5f + a2 * (1.0f / 24 + a2 * (-1.0f / 720 + a2 * (1.0f / 40320))));
    const float sign = bits >> 31 ? -1.0f : 1.0f;

    return bits >> 30 & 1 ? hy_make_float2(-sign * s, sign * c)
                          : hy_make_float2(sign * c, sign * s);
}

/* The distance from the origin of a pair of normal deviates. */
HY_INLINE float hy_random_radius(uint32_t bits)
{
    return hy_sqrt(-2.0f * hy_log(hy_uniform(bits)));
}

/* Three independent normal deviates, by the Box-Muller transform. */
HY_INLINE hy_vec3 hy_normals_at(float r0, uint32_t angle0, float r1, uint32_t angle1)
{
    const hy_float2 d0 = hy_random_direction(angle0);

    return hy_v3(r0 * d0.x, r0 * d0.y, r1 * hy_random_direction(angle1).x);
}

HY_INLINE hy_vec3 hy_normals(hy_random_bits bits)
{
    return hy_normals_at(hy_random_radius(bits.word[0]), bits.word[1],
                         hy_random_radius(bits.word[2]), bits.word[3]);
}

/* An atom's velocity after friction and noise; see hy_coupling_factors. */
HY_INLINE hy_vec3 hy_agitated(hy_vec3 v, float keep, float gain, float inv_mass, hy_vec3 normals)
{
    return hy_add_scaled(hy_scale(keep, v), gain * hy_sqrt(inv_mass), normals);
}

HY_INLINE hy_vec3 hy_langevin_normals(int64_t seed, int64_t step, int atom)
{
    return hy_normals(hy_draw(seed, step, HY_FOR_LANGEVIN, atom, 0));
}

HY_INLINE hy_vec3 hy_langevin_velocity(hy_vec3 v, float keep, float gain, float inv_mass,
                                       int64_t seed, int64_t step, int atom)
{
    return hy_agitated(v, keep, gain, inv_mass, hy_langevin_normals(seed, step, atom));
}

/* A sum of the squares of n normal deviates, for any real n: twice a gamma deviate (Marsaglia and
 * Tsang, ACM Trans. Math. Softw. 26, 363). It uses the draws from 1 on. */
HY_INLINE double hy_chi_squared(double n, int64_t seed, int64_t step, int purpose, int index)
{
    const double shape = 0.5 * n;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;

    if (!(n > 0))
        return 0;
    for (int draw = 1;; draw++) {
        const hy_random_bits bits = hy_draw(seed, step, purpose, index, draw);
        const double z = hy_normals(bits).x;
        const double root = 1 + z / sqrt(9 * d);
        const double v = root * root * root;

        if (v > 0 && !(log((double)hy_uniform(bits.word[2])) >= 0.5 * z * z + d * (1 - v + log(v))))
            return 2 * d * v * (shape < 1 ? exp(log((double)hy_uniform(bits.word[3])) / shape) : 1);
    }
}

#endif
