/* Widom's test-particle insertion (integrator = tpi and tpic): the system's last molecule is put
 * into the others, at random, and feels their non-bonded interactions.
 *
 * To the rest of the engine that molecule has neither charges nor Lennard-Jones types.
 */
#ifndef HY_MD_INSERTION_H
#define HY_MD_INSERTION_H

#include "md/domain/module.h"
#include "md/forces/pairs/model.h"
#include "md/forces/pme/pme.h"
#include "md/motion/insertion/results.h"

extern const hy_module hy_insertion_module;

/* Does nothing unless the system inserts. */
void hy_hide_test_molecule(hy_pair_model *model, const hy_system *system);

typedef struct {
    int32_t number; /* With the seed, it decides the random numbers. */
    hy_box box;
    hy_vec3 cavity; /* For tpic. */
    hy_pme *pme;    /* If the system has one. */
} hy_insertion_frame;

/* Makes the system's number of insertions into the sorted atoms, waits for them, and adds to the
 * results. `self` is the module. */
hy_status hy_insert(void *self, hy_stream *stream, hy_insertion_frame frame, hy_error *err);

#endif
