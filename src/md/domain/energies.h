/* What was measured at one step, in kJ/mol, K, bar, nm and ps. Kernels write it. */
#ifndef HY_MD_ENERGIES_H
#define HY_MD_ENERGIES_H

#include "base/units.h"
#include "device/dialect.h"
#include "md/domain/terms.h"

/* For temperature coupling, and for centre-of-mass removal: all that a run input can number. */
enum { HY_MD_MAX_GROUPS = 256 };

typedef struct {
    double temperature;
    double scaling; /* Of the velocities, by the thermostat in this step. */
    /* With velocity Verlet, these go through the links of one group's chain after another's. */
    double nose_hoover_xi, nose_hoover_velocity;
} hy_group_record;

typedef struct {
    int64_t step;
    double term[HY_MAX_TERMS];
    double potential;
    double kinetic;
    double conserved; /* The total energy, less the work of thermostat and barostat. */
    double temperature;
    double dispersion_pressure;
    double constraint_rmsd; /* Relative, after the step; without SETTLE's. */
    double virial[3][3];
    double pressure[3][3];
    double box[3][3]; /* That of this step's forces. */
    double box_velocity[3][3];
    double largest_force; /* In a minimisation: kJ/mol/nm, the RMS force, and the atom. */
    double rms_force;
    int32_t largest_force_atom;
    int32_t unused;
    hy_group_record group[HY_MD_MAX_GROUPS];
} hy_md_energies;

/* On the device, a record ends after the groups that are in use. */
HY_INLINE size_t hy_record_bytes(int groups)
{
    return sizeof(hy_md_energies) - (HY_MD_MAX_GROUPS - groups) * sizeof(hy_group_record);
}

HY_INLINE HY_GLOBAL hy_md_energies *hy_record_at(HY_GLOBAL char *records, int groups, int index)
{
    return (HY_GLOBAL hy_md_energies *)(records + index * hy_record_bytes(groups));
}

HY_INLINE double hy_volume_of(HY_GLOBAL const hy_md_energies *e)
{
    return e->box[0][0] * e->box[1][1] * e->box[2][2];
}

/* The work of that volume against the barostat's pressure tensor, kJ/mol. */
HY_INLINE double hy_pv_of(HY_GLOBAL const hy_md_energies *e, const double pressure[3][3])
{
    return hy_volume_of(e) * ((pressure[0][0] + pressure[1][1] + pressure[2][2]) / 3) / HY_BAR;
}

#endif
