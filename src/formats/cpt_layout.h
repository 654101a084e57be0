/* What the .cpt encoder and decoder share.
 *
 * A checkpoint is a header; the state, kinetic state, energy sums and pull sums, each with a word
 * of flags in the header that says which of its items follow; the output files; two key-value
 * trees; and a last magic number. Most items are arrays, with their length and type before them. */
#ifndef HY_FORMATS_CPT_LAYOUT_H
#define HY_FORMATS_CPT_LAYOUT_H

#include "formats/cpt.h"
#include "formats/tree.h"

enum { HY_CPT_MAGIC = 171817, HY_CPT_END_MAGIC = 171819 };

/* The format versions at which something changed. */
enum {
    HY_CPT_OLDEST = 17, /* GROMACS 2018 */
    HY_CPT_WITH_PULL_FLAGS = 18,
    HY_CPT_OF_2019 = 20,
    HY_CPT_WITH_MODULE_TREE = 21,    /* 2020 */
    HY_CPT_WITH_SIMULATOR_TREE = 22, /* 2021 */
    HY_CPT_WITH_AWH_OWN_WEIGHTS = 23,
    HY_CPT_NEWEST = 23
};

enum {
    HY_CPT_KINETIC_COUNT,
    HY_CPT_KINETIC_HALF_STEP,
    HY_CPT_KINETIC_DLAMBDA,
    HY_CPT_KINETIC_COSINE,
    HY_CPT_KINETIC_FULL_STEP,
    HY_CPT_KINETIC_OLD_HALF_STEP,
    HY_CPT_KINETIC_FULL_STEP_SCALE,
    HY_CPT_KINETIC_HALF_STEP_SCALE,
    HY_CPT_KINETIC_VELOCITY_SCALE,
    HY_CPT_KINETIC_TOTAL,
    HY_CPT_KINETIC_ITEMS
};

/* The energy flags. GROMACS sets them in these four sets only. */
enum {
    HY_CPT_ENERGY_COUNTS = 0x0c1,      /* Terms first; steps and total steps last. */
    HY_CPT_ENERGY_SINCE_FRAME = 0x00e, /* Squared deviations, sums, samples. */
    HY_CPT_ENERGY_TOTALS = 0x030,      /* Sums, samples. */
    HY_CPT_ENERGY_LAMBDA_DIFFERENCES = 0xf00
};

enum { HY_CPT_PULL_FLAGS = 0xf };

typedef enum hy_cpt_type { HY_CPT_INTS, HY_CPT_FLOATS, HY_CPT_DOUBLES } hy_cpt_type;

/* Where an item lives in a hy_cpt. */
typedef struct hy_cpt_item {
    const char *name; /* NULL for an item that we do not know. */
    hy_cpt_type type;
    void *values; /* NULL for one that is read and dropped. */
    size_t count;
    bool tensors; /* The count of temperature groups comes before it. */
} hy_cpt_item;

hy_cpt_item hy_cpt_state_item(const hy_cpt *cpt, int entry);
hy_cpt_item hy_cpt_kinetic_item(const hy_cpt *cpt, int item);

static inline size_t hy_cpt_pull_sum_count(const hy_cpt *cpt)
{
    return HY_CPT_PULL_COORD_SUMS * (size_t)cpt->pull_coord_count +
           HY_CPT_PULL_GROUP_SUMS * (size_t)cpt->pull_group_count;
}

/* Allocates the arrays of the state and the kinetic state, once the counts are set. */
hy_status hy_cpt_allocate(hy_cpt *cpt, hy_error *err);

/* cpt_density.c: that many members of the tree of modules. */
enum { HY_CPT_DENSITY_MEMBERS = 3 };
void hy_cpt_put_density(hy_encoder *out, const hy_cpt *cpt);
void hy_cpt_get_density_number(hy_decoder *in, const hy_tree_leaf *leaf, hy_cpt *cpt);

/* cpt_collective.c. The header has the count of groups and the axis. */
hy_status hy_cpt_plan_collective(hy_cpt *cpt, const hy_system *system, hy_error *err);
hy_status hy_cpt_check_collective(const hy_cpt *cpt, const hy_system *system, hy_error *err);
void hy_cpt_put_essential(hy_encoder *out, const hy_cpt_essential *essential);
void hy_cpt_get_essential(hy_decoder *in, hy_cpt_essential *essential);
void hy_cpt_put_swap(hy_encoder *out, const hy_cpt_swap *swap);
void hy_cpt_get_swap(hy_decoder *in, hy_cpt *cpt);

/* cpt_sampling.c. Flags of zero stand for a method that is absent. */
unsigned hy_cpt_awh_flags(const hy_cpt *cpt);
void hy_cpt_put_awh(hy_encoder *out, const hy_cpt *cpt);
void hy_cpt_get_awh(hy_decoder *in, unsigned flags, hy_cpt *cpt);
unsigned hy_cpt_expanded_flags(const hy_cpt *cpt);
void hy_cpt_put_expanded(hy_encoder *out, const hy_cpt *cpt);
void hy_cpt_get_expanded(hy_decoder *in, unsigned flags, hy_cpt *cpt);
/* For a file from before the two were counted apart. */
void hy_cpt_copy_samples_to_visits(hy_cpt *cpt);
/* Makes cpt->expanded, of zeros, for that many states. */
bool hy_cpt_make_expanded(hy_decoder *in, double states, hy_cpt *cpt);

/* cpt_modular.c. What is read replaces the state that came before it. */
void hy_cpt_put_modular(hy_encoder *out, const hy_cpt *cpt);
void hy_cpt_get_modular(hy_decoder *in, hy_cpt *cpt);

/* cpt_own.c. The first writes one member of the modules' tree; the second takes each of its leaves.
 */
void hy_cpt_put_own_arrays(hy_encoder *out, const hy_cpt *cpt);
void hy_cpt_get_own_number(hy_decoder *in, const hy_tree_leaf *leaf, hy_cpt *cpt);

#endif
