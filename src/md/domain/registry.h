/* What the methods of a simulation own, so that the engine and the run handle each kind once.
 *
 *     A method registers    and gets
 *     state                 snapshots, checkpoints, and swaps between replicas
 *     a term                its place in the .edr file and the log, and in the potential
 *     a set of atoms        local indices that stay equal to their ids (order.h)
 *     vectors, one an atom  moved with the atoms when those are sorted
 *     a buffer or a part    found by the methods that are made after it
 *
 * Series of samples are part of hy_module, as files must be planned before there is a simulation.
 * Registering cannot fail on the spot: the registry keeps its first error for the engine.
 */
#ifndef HY_MD_REGISTRY_H
#define HY_MD_REGISTRY_H

#include "base/array.h"
#include "device/device.h"
#include "md/domain/energies.h"
#include "system/interactions.h"

/* Terms */

/* Where a term stands in the .edr file, which is where GROMACS has it. */
typedef enum {
    HY_IN_POTENTIAL,     /* An energy that is part of the potential. */
    HY_BESIDE_POTENTIAL, /* Among those, but not added to them. */
    HY_AFTER_PRESSURE,
    HY_AFTER_TENSORS,
    HY_UNLISTED /* For other methods to read. */
} hy_term_place;

typedef struct {
    char name[128];
    const char *unit;
    hy_term_place place;
    int order;           /* Around the potential: an hy_interaction, by which terms are sorted. */
    int sum;             /* Its index in hy_md_energies.term, unless it has a value. */
    const double *value; /* Which its method sets on the host, in hy_module.select. */
} hy_term;

/* State */

enum {
    HY_STATE_OF_POSITIONS = 1, /* It is forgotten when the positions are replaced. */
    HY_STATE_OF_ENSEMBLE = 2,  /* It stays behind when replicas swap their configurations. */
    HY_STATE_DISPENSABLE = 4   /* One of another size is dropped, and is no error. */
};

typedef struct {
    unsigned traits;
    bool known;  /* Whether the latest restore had it. If not, its values are zeros. */
    hy_mem *mem; /* NULL if it lives on the host. */
} hy_state_info;

enum { HY_MAX_STATES = 64, HY_MAX_SHARED_BUFFERS = 8, HY_MAX_VECTORS = 8 };

/* It starts from zeros but for `dev` and `atom_count`. */
typedef struct {
    hy_device *dev;
    int atom_count;
    hy_error err;
    bool has_host_forces; /* They see each step once, so it cannot be taken in another way. */

    int term_count, term_room;
    hy_term *terms;
    int sum_count; /* Beyond HY_CORE_TERMS. */

    int state_count;
    hy_array state[HY_MAX_STATES]; /* On the host. */
    hy_state_info state_info[HY_MAX_STATES];
    int snapshot_count;
    struct {
        hy_mem *mem, *copy;
    } snapshot[HY_MAX_STATES];

    bool *singled_out; /* [atom_count] whether a set has that atom; NULL without any */
    int vectors_count;
    hy_mem *vectors[HY_MAX_VECTORS];

    int buffer_count;
    struct {
        const char *name;
        hy_mem *mem;
    } buffer[HY_MAX_SHARED_BUFFERS];
    int part_count;
    struct {
        const char *name;
        void *self;
    } part[HY_MAX_SHARED_BUFFERS];

    /* Of the latest selected record. */
    const double *lambda_energies; /* In each lambda state, less that here; NULL without any. */
    double added_mass;             /* Since the first step, u. */
} hy_registry;

void hy_registry_release(hy_registry *registry);

/* An energy of the potential under GROMACS's name for it. Returns the sum that kernels add it to
 * (sums.h), which is the same whenever that kind is registered. */
int hy_register_energy(hy_registry *registry, hy_interaction kind);
/* Any other term. Unless it has a value, it gets a sum of its own, which this returns. */
int hy_register_term(hy_registry *registry, hy_term term);
/* The sum of the term of that name, or -1. */
int hy_find_term(const hy_registry *registry, const char *name);

/* Of the term of that name, in the energies that were last observed or returned; NaN if there is
 * none. */
double hy_term_value(const hy_registry *registry, const char *name, const hy_md_energies *energies);

/* State that steps change, and that a run needs to go on. `array` has its name, from
 * formats/cpt_arrays.h, its type and its count. It lives at the start of `mem`; or, if that is
 * NULL, in array.values, which hy_module.save brings up to date. */
const hy_state_info *hy_register_state(hy_registry *registry, hy_array array, hy_mem *mem,
                                       unsigned traits);
/* Device memory that goes back with the state when steps are undone, and is not saved as it is. */
void hy_register_snapshot(hy_registry *registry, hy_mem *mem);

/* Atoms that the method names in its tables. */
void hy_register_atoms(hy_registry *registry, const int *ids, int count);
/* An hy_float4 for each atom, which is read after the step that wrote it. */
void hy_register_vectors(hy_registry *registry, hy_mem *mem);

void hy_register_buffer(hy_registry *registry, const char *name, hy_mem *mem);
/* NULL if no method has registered it. */
hy_mem *hy_find_buffer(const hy_registry *registry, const char *name);
/* The same for an object on the host. The header that has its name says what it is. */
void hy_register_part(hy_registry *registry, const char *name, void *self);
void *hy_find_part(const hy_registry *registry, const char *name);

/* For the engine. The device must be idle for the last two. */

void hy_registry_snapshot(hy_registry *registry, hy_stream *stream, bool back);
hy_status hy_registry_download(hy_registry *registry, hy_stream *stream, hy_error *err);
/* Takes each state from the array of its name. Those with a trait in `forgotten` take none. */
hy_status hy_registry_restore(hy_registry *registry, hy_stream *stream, const hy_array *arrays,
                              int count, unsigned forgotten, hy_error *err);

#endif
