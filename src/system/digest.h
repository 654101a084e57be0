/* Compares systems whole, and names the fields in which they differ.
 *
 * A system's digest has a hash for each named field. It is plain bytes, so ranks can pass it to
 * each other. The names are those of the .mdp options where there are any; fields/ lists them. */
#ifndef HY_SYSTEM_DIGEST_H
#define HY_SYSTEM_DIGEST_H

#include "system/system.h"

/* Each field belongs to one of these. */
typedef enum {
    HY_TOPIC_ATOMS = 1,       /* Which atoms there are, and in what order. */
    HY_TOPIC_FORCES = 2,      /* What gives the potential and the kinetic energy, but for: */
    HY_TOPIC_PULL = 4,        /* pull coordinates, */
    HY_TOPIC_FREE_ENERGY = 8, /* and lambdas. */
    HY_TOPIC_MOTION = 16,     /* The integrator, coupling, constraints and pair search. */
    HY_TOPIC_START = 32,      /* The first state, and the range of steps. */
    HY_TOPIC_OUTPUT = 64,     /* What is written; it leaves the trajectory as it is. */
    HY_TOPIC_LABEL = 128,     /* Titles, and how the file was made. */

    HY_TOPICS_HAMILTONIAN = HY_TOPIC_FORCES | HY_TOPIC_PULL | HY_TOPIC_FREE_ENERGY,
    HY_TOPICS_DYNAMICS = HY_TOPIC_ATOMS | HY_TOPICS_HAMILTONIAN | HY_TOPIC_MOTION
} hy_topic;

enum { HY_DIGEST_NAMES = 320, HY_SELECTION_NAMES = 12 };

/* The name of the PME grid's field, which grompp derives from the box. */
#define HY_FIELD_GRID "fourier-nx, -ny or -nz"

typedef struct {
    uint64_t hash[HY_DIGEST_NAMES];
} hy_digest;

/* The fields of some topics, with a few more and a few less, by name. */
typedef struct {
    unsigned topics;
    const char *with[HY_SELECTION_NAMES], *without[HY_SELECTION_NAMES];
} hy_selection;

void hy_digest_input(const hy_system *system, hy_digest *digest);

/* One hash for all the selected fields. */
uint64_t hy_digest_hash(const hy_digest *digest, const hy_selection *selection);

/* Whether any selected field differs. `names` gets a list like "nwall, wall-density". */
bool hy_digests_differ(const hy_digest *a, const hy_digest *b, const hy_selection *selection,
                       char *names, size_t size);

#endif
