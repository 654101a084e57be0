#include "run/outputs/energy_terms.h"

#include "base/units.h"
#include "md/motion/integrate/methods.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ENERGY "kJ/mol"

static const char axes[] = "XYZ";

static bool has_off_diagonal(const double (*matrix)[3])
{
    return matrix[1][0] != 0 || matrix[2][0] != 0 || matrix[2][1] != 0;
}

static bool has_conserved_energy(const hy_system *system)
{
    const bool newtonian = system->protocol.integrator == HY_INTEGRATOR_MD || hy_is_verlet(system);
    const bool coupled = system->protocol.thermostat.type != HY_TCOUPL_NO ||
                         system->protocol.barostat.type != HY_PCOUPL_NO;
    const bool sheared = system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN &&
                         has_off_diagonal(system->protocol.barostat.pressure);

    return newtonian && coupled && !sheared && !hy_has_collisions(system);
}

HY_PRINTF(4)
static void add(hy_energy_terms *terms, const double *source, const char *unit, const char *format,
                ...)
{
    const int i = terms->count++;
    va_list args;

    assert(i < HY_MAX_ENERGY_TERMS);
    va_start(args, format);
    vsnprintf(terms->name[i], sizeof terms->name[i], format, args);
    va_end(args);
    terms->term[i] = (hy_edr_term){.name = terms->name[i], .unit = unit};
    terms->source[i] = source;
}

static void add_registered(hy_energy_terms *terms, const hy_term *term)
{
    terms->registered[terms->count] = (int)(term - terms->info->registry->terms);
    add(terms, term->value ? NULL : &terms->measured.term[term->sum], term->unit, "%s", term->name);
}

/* Those of one place, in the order of their registration. */
static void add_place(hy_energy_terms *terms, hy_term_place place)
{
    const hy_registry *registry = terms->info->registry;

    for (const hy_term *t = registry->terms; t < registry->terms + registry->term_count; t++)
        if (t->place == place)
            add_registered(terms, t);
}

static void add_potential(hy_energy_terms *terms)
{
    const hy_registry *registry = terms->info->registry;

    for (int order = 0; order < HY_F_POTENTIAL; order++)
        for (const hy_term *t = registry->terms; t < registry->terms + registry->term_count; t++)
            if ((t->place == HY_IN_POTENTIAL || t->place == HY_BESIDE_POTENTIAL) &&
                t->order == order)
                add_registered(terms, t);
    add(terms, &terms->measured.potential, ENERGY, "Potential");
}

static void add_totals(hy_energy_terms *terms, const hy_system *system)
{
    const hy_md_energies *measured = &terms->measured;

    if (!hy_is_minimiser(system)) {
        add(terms, &measured->kinetic, ENERGY, "Kinetic En.");
        add(terms, &terms->total, ENERGY, "Total Energy");
        if (has_conserved_energy(system))
            add(terms, &measured->conserved, ENERGY, "Conserved En.");
        add(terms, &measured->temperature, "K", "Temperature");
    }
    if (system->hamiltonian.vdw.correction != HY_DISPCORR_NO)
        add(terms, &measured->dispersion_pressure, "bar", "Pres. DC");
    add(terms, &terms->pressure, "bar", "Pressure");
    add_place(terms, HY_AFTER_PRESSURE);
    if (system->protocol.constraints.algorithm == HY_CONSTRAINT_LINCS &&
        hy_topology_count(&system->topology, HY_F_CONSTRAINTS) > 0)
        add(terms, &measured->constraint_rmsd, "", "Constr. rmsd");
}

/* The diagonal, then for a box that can shear the rest of the lower triangle. */
static void add_triangle(hy_energy_terms *terms, double matrix[3][3], bool shears, const char *unit,
                         const char *prefix)
{
    static const int order[6][2] = {{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 0}, {2, 1}};

    for (int i = 0; i < (shears ? 6 : 3); i++) {
        const int row = order[i][0], column = order[i][1];

        add(terms, &matrix[row][column], unit, "%s%c%c", prefix, axes[row], axes[column]);
    }
}

static void add_box(hy_energy_terms *terms, const hy_system *system, bool rerun)
{
    if (has_off_diagonal(system->protocol.barostat.compressibility) || hy_box_tilts(system))
        add_triangle(terms, terms->measured.box, true, "nm", "Box-");
    else
        for (int i = 0; i < 3; i++)
            add(terms, &terms->measured.box[i][i], "nm", "Box-%c", axes[i]);
    add(terms, &terms->volume, "nm^3", "Volume");
    add(terms, &terms->density, "kg/m^3", "Density");
    if (!rerun && !has_off_diagonal(system->protocol.barostat.pressure)) {
        add(terms, &terms->pv, ENERGY, "pV");
        add(terms, &terms->enthalpy, ENERGY, "Enthalpy");
    }
}

static void add_tensor(hy_energy_terms *terms, double tensor[3][3], const char *unit,
                       const char *prefix)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            add(terms, &tensor[i][j], unit, "%s%c%c", prefix, axes[i], axes[j]);
}

/* Velocity Verlet's. With MTTK, GROMACS has leap-frog's names for the first of these values. */
static void add_chains(hy_energy_terms *terms, const hy_system *system, const hy_groups *groups)
{
    const int length = system->protocol.thermostat.chain_length;

    for (int i = 0; i < groups->count * length; i++) {
        const char *name = groups->names[i / length];

        add(terms, &terms->measured.group[i].nose_hoover_xi, "1/ps", "Xi-%d-%s", i % length, name);
        add(terms, &terms->measured.group[i].nose_hoover_velocity, "1/ps", "vXi-%d-%s", i % length,
            name);
    }
}

static void add_temperature_groups(hy_energy_terms *terms, const hy_system *system)
{
    const hy_groups *groups = &system->topology.groups[HY_GROUPS_TEMPERATURE];
    const hy_md_energies *measured = &terms->measured;
    const hy_tcoupl thermostat = system->protocol.thermostat.type;

    for (int g = 0; g < groups->count; g++)
        add(terms, &measured->group[g].temperature, "K", "T-%s", groups->names[g]);
    if (thermostat == HY_TCOUPL_NOSE_HOOVER && hy_is_verlet(system) &&
        system->protocol.barostat.type != HY_PCOUPL_MTTK) {
        if (system->protocol.output.chain_variables)
            add_chains(terms, system, groups);
        return;
    }
    for (int g = 0; g < groups->count; g++) {
        if (thermostat == HY_TCOUPL_NOSE_HOOVER && system->protocol.output.chain_variables) {
            add(terms, &measured->group[g].nose_hoover_xi, "1/ps", "Xi-%s", groups->names[g]);
            add(terms, &measured->group[g].nose_hoover_velocity, "1/ps", "vXi-%s",
                groups->names[g]);
        }
        if (thermostat == HY_TCOUPL_BERENDSEN || thermostat == HY_TCOUPL_YES ||
            thermostat == HY_TCOUPL_V_RESCALE)
            add(terms, &measured->group[g].scaling, "", "Lamb-%s", groups->names[g]);
    }
}

void hy_energy_terms_choose(hy_energy_terms *terms, const hy_system *system, const hy_md_info *info,
                            bool rerun)
{
    hy_md_energies *measured = &terms->measured;

    terms->count = 0;
    terms->system = system;
    terms->info = info;
    add_potential(terms);
    if (rerun)
        add_place(terms, HY_AFTER_PRESSURE);
    else
        add_totals(terms, system);
    terms->main_count = terms->count;
    if (system->protocol.barostat.type != HY_PCOUPL_NO || hy_deforms(system))
        add_box(terms, system, rerun);
    if (rerun) {
        add_place(terms, HY_AFTER_TENSORS);
        return;
    }
    add_tensor(terms, measured->virial, ENERGY, "Vir-");
    add_tensor(terms, measured->pressure, "bar", "Pres-");
    add(terms, &terms->surface_tension, "bar nm", "#Surf*SurfTen");
    if (system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN ||
        system->protocol.barostat.type == HY_PCOUPL_MTTK)
        add_triangle(terms, measured->box_velocity,
                     has_off_diagonal(system->protocol.barostat.compressibility) ||
                         hy_box_tilts(system),
                     "nm/ps", "Box-Vel-");
    add_place(terms, HY_AFTER_TENSORS);
    add_temperature_groups(terms, system);
}

void hy_energy_terms_set(hy_energy_terms *terms, const hy_md_energies *energies)
{
    const double(*p)[3] = energies->pressure, (*box)[3] = energies->box;
    const double mass = terms->info->total_mass + terms->info->registry->added_mass;

    terms->measured = *energies;
    terms->total = energies->potential + energies->kinetic;
    terms->pressure = (p[0][0] + p[1][1] + p[2][2]) / 3;
    terms->surface_tension = (p[2][2] - (p[0][0] + p[1][1]) / 2) * box[2][2];
    terms->volume = hy_volume_of(energies);
    terms->density = terms->volume > 0 ? mass / terms->volume * HY_KG_PER_M3 : 0;
    terms->pv = hy_pv_of(energies, terms->system->protocol.barostat.pressure);
    terms->enthalpy = terms->total + terms->pv;
    for (int i = 0; i < terms->count; i++)
        terms->value[i] = terms->source[i]
                              ? *terms->source[i]
                              : *terms->info->registry->terms[terms->registered[i]].value;
}
