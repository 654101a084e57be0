/* GROMACS takes each atom's image nearest to its turned reference. That tears a group apart that
 * has drifted or lags far behind, as it may in a rerun. So two more ways are tried, and the one
 * that best keeps the reference's shape wins. */
#include "md/bias/rotation/gather.h"

#include "base/alloc.h"
#include "md/bias/whole/image.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef struct {
    int count;
    const hy_rotor_member *members;
    hy_vec3 axis, reference_centre; /* That centre is as the members have it, */
    hy_vec3 centre;                 /* and this is where it lies in the box. */
    hy_turn turn;
    hy_box box;
} reference;

static hy_vec3 arm_of(const reference *r, int i)
{
    return hy_sub(r->members[i].reference, r->reference_centre);
}

static hy_vec3 target_of(const reference *r, int i)
{
    return hy_add(r->centre, hy_turned(r->axis, r->turn, arm_of(r, i)));
}

static hy_vec3 centre_of(const reference *r, const hy_vec3 *x)
{
    hy_vec3 centre = {0, 0, 0};

    for (int i = 0; i < r->count; i++)
        centre = hy_add_scaled(centre, r->members[i].share, x[i]);
    return centre;
}

/* Compares the atoms' distances from the centre, which no turn or drift changes. */
static double distortion(const reference *r, const hy_vec3 *x)
{
    const hy_vec3 centre = centre_of(r, x);
    double sum = 0;

    for (int i = 0; i < r->count; i++)
        sum += pow(sqrtf(hy_norm2(hy_sub(x[i], centre))) - sqrtf(hy_norm2(arm_of(r, i))), 2);
    return sum;
}

/* A mean of angles finds it, whichever images the atoms are in. */
static hy_vec3 drift_of(const reference *r, const hy_vec3 *x)
{
    double complex phase[3] = {0};

    for (int i = 0; i < r->count; i++) {
        const hy_vec3 s = hy_fractions(r->box, hy_sub(x[i], target_of(r, i)));

        phase[0] += cexp(2 * HY_PI * I * s.x);
        phase[1] += cexp(2 * HY_PI * I * s.y);
        phase[2] += cexp(2 * HY_PI * I * s.z);
    }
    return hy_scale((float)(0.5 / HY_PI),
                    hy_lattice_vector(r->box, (float)carg(phase[0]), (float)carg(phase[1]),
                                      (float)carg(phase[2])));
}

enum { AT_REFERENCE, AT_DRIFTED_REFERENCE, AS_MOLECULES, WAYS };

static void gather(const reference *r, int way, const hy_vec3 *x, hy_vec3 *to)
{
    const hy_vec3 centre = centre_of(r, x);
    const hy_vec3 shift = hy_sub(hy_image_near(r->box, centre, r->centre), centre);
    const hy_vec3 drift = way == AT_DRIFTED_REFERENCE ? drift_of(r, x) : hy_v3(0, 0, 0);

    for (int i = 0; i < r->count; i++)
        to[i] = hy_image_near(r->box, x[i],
                              way == AS_MOLECULES ? hy_add(x[i], shift)
                                                  : hy_add(target_of(r, i), drift));
}

hy_status hy_rotation_gather(const hy_system *system, const hy_rotation_plan *plan, int group,
                             hy_box box, double time, hy_vec3 *x, hy_error *err)
{
    const double clearly = 0.9; /* Ways that give the same shape differ only by rounding. */
    const hy_rotor *rotor = &plan->rotors[group];
    const reference r = {
        .count = rotor->end - rotor->first,
        .members = plan->members + rotor->first,
        .axis = rotor->axis,
        .reference_centre = plan->slabs[rotor->whole].reference_centre,
        .centre = hy_rotation_centre(system, &system->hamiltonian.rotation.groups[group]),
        .turn = hy_turn_by(rotor->rate * time),
        .box = box};
    double least = INFINITY;
    int best = AT_REFERENCE;
    hy_vec3 *tried;

    HY_TRY(HY_NEW(&tried, r.count, err));
    x += rotor->first;
    for (int way = 0; way < WAYS; way++) {
        gather(&r, way, x, tried);

        const double found = distortion(&r, tried);

        if (found < clearly * least) {
            least = found;
            best = way;
        }
    }
    gather(&r, best, x, tried);
    memcpy(x, tried, (size_t)r.count * sizeof *x);
    free(tried);
    return HY_OK;
}
