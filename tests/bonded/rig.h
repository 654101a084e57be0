/* What the tests of bonded terms, virtual sites and LINCS share: a few atoms in a skewed box on a
 * device, a topology built by hand, and vectors in double precision. */
#ifndef HY_TESTS_BONDED_RIG_H
#define HY_TESTS_BONDED_RIG_H

#include "each_device.h"
#include "md/domain/atoms.h"
#include "narrow_rows.h"
#include "system/system.h"

typedef struct {
    double x, y, z;
} vec;

vec plus(vec a, vec b);
vec minus(vec a, vec b);
vec times(double s, vec a);
vec cross(vec a, vec b);
vec unit(vec a);
double dot(vec a, vec b);
double length(vec a);
double *component(vec *a, int d);

/* Seeded; uniform in [-1, 1). */
double random_real(uint64_t *seed);
vec random_vec(uint64_t *seed);

extern const vec rig_box[3];

typedef struct {
    hy_device *dev;
    hy_stream *stream;
    hy_atoms atoms;
} rig;

void expect_near(const char *what, const char *name, double got, double expected, double tolerance);
void expect_vec_near(const char *what, const char *name, vec got, vec expected, double tolerance);

/* Makes a state, which the caller releases, with each atom put in the box, which breaks molecules.
 * Moves x by the rounding error of that. Atom n has slot n. */
rig rig_place(const hy_test_device *t, vec *x, int count);
void rig_read_vectors(rig *r, hy_float4_buffer buffer, vec *out);
void rig_read_forces(rig *r, vec *f);
double rig_sum(rig *r, int sum);

enum { SKETCH_ATOMS = 16, SKETCH_ENTRIES = 24 };

/* A run input with one block of equal molecules. It points into itself. */
typedef struct {
    hy_system system;
    hy_molecule_type molecule;
    hy_residue residue;
    hy_molecule_block block;
    hy_atom atoms[SKETCH_ATOMS];
    hy_parameters parameters[SKETCH_ENTRIES];
    int entries[2][HY_F_COUNT][SKETCH_ENTRIES * (1 + HY_MAX_INTERACTION_ATOMS)];
} sketch;

void sketch_init(sketch *s, int atoms, int molecules);
void sketch_add(sketch *s, hy_parameters parameters, const int *atoms, bool intermolecular);

#endif
