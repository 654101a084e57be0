/* A system large enough to be put in spatial order or split into domains, and runs of it. */
#ifndef HY_TESTS_GAS_H
#define HY_TESTS_GAS_H

#include "fluid.h"
#include "md/domain/order.h"

enum { SIDE = 17, MOLECULES = HY_FEWEST_ORDERED_ATOMS / 2, ATOMS = 2 * MOLECULES };
#define SPACING 0.7

typedef struct {
    fluid *f;
    float x[ATOMS][3], v[ATOMS][3];
    unsigned char group_of[ATOMS];
    hy_temperature_group baths[2];
    int pulled[2];
    hy_pull_group pull_groups[3];
    hy_pull_coord pull_coord;
} gas;

/* Polar dumbbells on a lattice in a triclinic box, in no spatial order. Every third is colder. */
gas *gas_new(void);
void gas_free(gas *g);

/* A spring between atoms of two molecules. */
void add_pull(gas *g, int first, int second);

/* A host force that pushes each atom along x, by as much as tells its id and its height. */
hy_status push(void *context, hy_host_frame *frame, hy_error *failure);

typedef struct {
    hy_md *md;
    hy_md_state state;
    float x[ATOMS][3], v[ATOMS][3], force[ATOMS][3];
} run;

/* `state` is that of each_device.h. `crew` is NULL for one domain. */
run *run_new(void **state, hy_crew *crew, const gas *g);
/* The forces are those of the first of these steps. */
void run_for(run *r, int steps);
void run_free(run *r);

void expect_alike(const run *a, const run *b);

/* For hy_md_warnings: copies to a char[256]. */
void keep_line(void *latest, const char *line);

#endif
