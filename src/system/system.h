/* All that defines a simulation, as plain data.
 *
 * A reader (import/) or a program builds a system, and hy_system_validate checks it, whoever built
 * it. digest.h compares two. Zeros mean that a method is not used, so a builder sets only what it
 * needs. A new member also needs a line in fields/; a test fails without one.
 */
#ifndef HY_SYSTEM_SYSTEM_H
#define HY_SYSTEM_SYSTEM_H

#include "system/hamiltonian.h"
#include "system/protocol.h"
#include "system/topology.h"

/* The state at the first step. */
typedef struct {
    double box[3][3];          /* The rows are its edges; the upper triangle is zero. */
    double box_relative[3][3]; /* The shape that pressure coupling preserves. */
    double box_velocity[3][3];
    float (*x)[3];
    float (*v)[3];
} hy_start;

/* Where a system came from. None of it changes a result. */
typedef struct {
    const char *program;    /* "VERSION 2026.3" */
    int tpr_version;        /* So that checkpoints suit that program; 0 if it is no GROMACS. */
    const char *parameters; /* Its settings as lines for the log, or NULL. */
} hy_origin;

typedef struct hy_system {
    hy_topology topology;
    hy_hamiltonian hamiltonian;
    hy_protocol protocol;
    hy_start start;
    hy_origin origin;
    struct hy_arena *arena; /* Owns whatever the members point to, unless the builder does. */
} hy_system;

/* Whether every index is in range, every number is finite, and every setting makes sense. It does
 * not ask what is implemented; hy_md_check does. */
hy_status hy_system_validate(const hy_system *system, hy_error *err);

/* For a system that was allocated with HY_NEW. Accepts NULL. */
void hy_system_free(hy_system *system);

/* Whether Coulomb forces are split into a short-ranged part and a sum in reciprocal space. */
static inline bool hy_uses_pme(const hy_system *system)
{
    const hy_coulomb_type type = system->hamiltonian.coulomb.type;

    return type == HY_COULOMB_PME || type == HY_COULOMB_P3M_AD;
}

static inline bool hy_uses_ewald(const hy_system *system)
{
    return hy_uses_pme(system) || system->hamiltonian.coulomb.type == HY_COULOMB_EWALD;
}

static inline bool hy_is_minimiser(const hy_system *system)
{
    return hy_integrator_minimises(system->protocol.integrator);
}

static inline bool hy_is_verlet(const hy_system *system)
{
    return hy_integrator_is_verlet(system->protocol.integrator);
}

static inline bool hy_is_tabulated(hy_interaction kind)
{
    return kind == HY_F_TAB_BONDS || kind == HY_F_TAB_BONDS_NC || kind == HY_F_TAB_ANGLES ||
           kind == HY_F_TAB_DIHEDRALS;
}

static inline hy_table_use hy_table_use_of(hy_interaction tabulated)
{
    return (hy_table_use)(HY_TABLE_OF_BONDS + hy_interactions[tabulated].atoms - 2);
}

static inline bool hy_inserts(const hy_system *system)
{
    const hy_integrator integrator = system->protocol.integrator;

    return integrator == HY_INTEGRATOR_TPI || integrator == HY_INTEGRATOR_TPIC;
}

/* Whether an element of the box in that column, which is along x, y or z, has a rate of change. */
static inline bool hy_deforms_along(const hy_system *system, int column)
{
    const double(*rate)[3] = system->protocol.flow.box_rate;

    return rate[0][column] != 0 || rate[1][column] != 0 || rate[2][column] != 0;
}

static inline bool hy_deforms(const hy_system *system)
{
    return hy_deforms_along(system, 0) || hy_deforms_along(system, 1) ||
           hy_deforms_along(system, 2);
}

/* Whether one of those elements is off the diagonal. */
static inline bool hy_box_tilts(const hy_system *system)
{
    const double(*rate)[3] = system->protocol.flow.box_rate;

    return rate[1][0] != 0 || rate[2][0] != 0 || rate[2][1] != 0;
}

static inline double hy_time_of_step(const hy_system *system, int64_t step)
{
    return system->protocol.start_time + (double)step * system->protocol.dt;
}

/* The longer of the two, in nm. */
double hy_cutoff(const hy_system *system);

/* The engine knows only periodic boxes. Between walls its box is this many times as tall as the
 * system's, with vacuum above the upper wall. Without walls that is 1. */
float hy_box_stretch(const hy_system *system);

/* The engine's box at the first step. */
typedef struct {
    double edge[3][3];
} hy_edges;

hy_edges hy_first_edges(const hy_system *system);

/* Restraints that can act on averages over time. */
typedef enum hy_history_kind { HY_OF_DISTANCES, HY_OF_ORIENTATIONS, HY_HISTORIES } hy_history_kind;

/* How many such averages a run keeps: r^-3 for each pair of a distance restraint, except in a
 * minimisation, and five components for each orientation restraint. */
int hy_averaged_values(const hy_system *system, hy_history_kind kind);

#endif
