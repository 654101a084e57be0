/* What the host and the kernel of a survey (survey.h) share. */
#ifndef HY_MD_PAIR_SURVEY_SUMS_H
#define HY_MD_PAIR_SURVEY_SUMS_H

#include "device/dialect.h"

/* Words of 64 bits, which are zero between surveys. Energies are those of single atoms' motion, in
 * units of k T at the table's least temperature. */
enum {
    HY_SURVEY_ENERGY,
    HY_SURVEY_ENERGY_SQUARED,
    HY_SURVEY_NEIGHBOURS,
    HY_SURVEY_GROUPS_DONE,
    HY_SURVEY_WORDS
};

enum {
    HY_SURVEY_GROUP = 256,
    HY_SURVEY_SHARES = 4 /* Work-items that count one slot's neighbours. */
};

typedef struct {
    int32_t adapts; /* Whether the radius follows the table. */
    int32_t stride; /* One slot in so many has its neighbours counted. */
    float reach;    /* nm; how far along each axis they lie. */
    int32_t box_velocity_word;
    int32_t atoms;    /* Of all domains. */
    float halo_reach; /* nm; zero without domains. */
} hy_survey_settings;

#endif
