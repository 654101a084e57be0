#include "md/forces/pairs/search_plan.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/pairs/buffer.h"
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/host_pairs.h"
#include "md/forces/pairs/sort.h"
#include "md/forces/pairs/travel.h"

#include <math.h>

/* Temperatures, in K. Without a thermostat, a start at rest gives half its heat to the potential,
 * so the interval is chosen for half of room temperature at least. */
static const double coldest_table = 10, room_temperature = 300, coldest_unheld_plan = 150;
enum { SETTLING_STEPS = 500 }; /* The strain of a start turns to heat within some 50. */
enum { HOTTEST_ROW = 3 };      /* Of the table, at 11 times the planned temperature. */

static const double densest_matter = 200;   /* Atoms in 1 nm^3; diamond has 176. */
static const double greatest_tension = 1e3; /* bar; liquids tear near it. */

/* A GPU's list has the atoms of half a sphere around each cluster. The cluster's own extent widens
 * that sphere by this many edges of a cube of HY_CLUSTER atoms; fitted to lists of water. */
static const double cluster_extent = 0.45;
/* Columns a little wider than their clusters are high make searches cheaper. */
static const double gpu_cube_atoms = 11;
/* The time of an outer entry, and of each of its pairs, in units of that of an inner entry. */
static const double outer_entry_cost = 0.15, outer_cost_an_atom = 0.09;
/* The time of a search on an H100, in units of that of one entry in a force evaluation: so much for
 * each entry, and so much for the launches. Fitted to the best intervals of solvated proteins. */
static const double search_cost_an_entry = 3.5, search_launch_cost = 4e6;
/* Of the box's shortest height. It leaves room for a list to grow, and the box to shrink. */
static const double widest_planned_radius = 0.75;
/* A list must still fit in the box when the system is this many times as warm as planned. */
static const double room_to_warm = 4;

typedef struct {
    const hy_system *system;
    hy_buffer *buffer;
    double density; /* Around the average atom at the start, 1/nm^3. */
    double lj_fraction;
    double temperature; /* The thermostat's, or else that of the start. */
} conditions;

/* Of all clusters. */
static double atoms_within(const conditions *c, double radius)
{
    const double reach = radius + cluster_extent * cbrt(HY_CLUSTER / c->density);
    const double half_sphere = 2 * HY_PI / 3 * pow(reach, 3);

    return (double)c->system->topology.atom_count / HY_CLUSTER * half_sphere * c->density;
}

/* An outer entry counts by its share of the work of an inner one. */
static double gpu_list_entries(const conditions *c, hy_list_radii radii)
{
    const double inner = atoms_within(c, radii.coulomb);
    const double outer = c->lj_fraction * fmax(atoms_within(c, radii.lj) - inner, 0);

    return inner + outer * (outer_entry_cost + outer_cost_an_atom * c->lj_fraction * HY_CLUSTER);
}

static double gpu_step_cost(const conditions *c, int interval, hy_list_radii radii)
{
    const double searched = atoms_within(c, radii.perturbed);

    return gpu_list_entries(c, radii) +
           (search_cost_an_entry * searched + search_launch_cost) / interval;
}

/* The most by which deform can shorten a distance in so many steps, as a fraction of it. */
static double deformation(const hy_system *system, int steps)
{
    double rate = 0;

    for (int i = 0; i < 9; i++)
        rate += fabs(system->protocol.flow.box_rate[i / 3][i % 3]) / (2 * hy_cutoff(system));
    return rate * steps * system->protocol.dt;
}

/* Takes the cheapest interval on a GPU, and the one `wanted` on a CPU, unless the list would then
 * reach across the box. */
static int choose_interval(const conditions *c, int wanted)
{
    static const int intervals[] = {1, 5, 10, 20, 25, 50, 100};
    const hy_edges edges = hy_first_edges(c->system);
    const double(*box)[3] = edges.edge;
    const double widest = widest_planned_radius * fmin(box[0][0], fmin(box[1][1], box[2][2]));
    const float reach = hy_images_reach(hy_first_box(c->system));
    const bool held = hy_thermostat_temperature(c->system) > 0;
    const double temperature = fmax(c->temperature, held ? 0 : coldest_unheld_plan);
    double lowest = INFINITY;
    int best = 1;

    for (size_t i = 0; i < HY_COUNT(intervals) && (!wanted || intervals[i] <= wanted); i++) {
        const float growth = 1 + (float)deformation(c->system, intervals[i]);
        const hy_list_radii still =
            hy_buffer_radii(c->buffer, intervals[i], temperature, c->density);
        const hy_list_radii radii = {growth * still.coulomb, growth * still.lj,
                                     growth * still.perturbed};
        const hy_list_radii warm =
            hy_buffer_radii(c->buffer, intervals[i], room_to_warm * temperature, c->density);
        const double cost = gpu_step_cost(c, intervals[i], radii);

        if (i > 0 && (radii.perturbed > widest || (!wanted && cost > lowest)))
            break;
        if (i > 0 && growth * warm.perturbed > reach)
            break;
        lowest = cost;
        best = intervals[i];
    }
    return best;
}

/* See hy_radius_table. A barostat acts in jumps, so a list may see a whole jump beyond its life. */
static double shrinkage(const hy_system *system, int interval)
{
    const bool inertial = system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN ||
                          system->protocol.barostat.type == HY_PCOUPL_MTTK;
    double strain = 0;

    if (system->protocol.barostat.type == HY_PCOUPL_NO)
        return 0;
    for (int d = 0; d < 3; d++) {
        const bool tension =
            system->protocol.barostat.geometry == HY_PCOUPLTYPE_SURFACE_TENSION && d < 2;
        const double pressure =
            fmax(system->protocol.barostat.pressure[tension ? 2 : d][tension ? 2 : d], 0);

        strain = fmax(strain, system->protocol.barostat.compressibility[d][d] *
                                  (pressure + greatest_tension) / 3);
    }
    const int steps = HY_ROUND_UP(interval, HY_MAX(system->protocol.barostat.interval, 1));
    const double time = steps * system->protocol.dt / system->protocol.barostat.tau;

    /* A compressibility far above a liquid's is a gas's, which bears no such tension. */
    return fmin(strain * (inertial ? 0.5 * pow(2 * HY_PI * time, 2) : time), 0.1);
}

static void tabulate(const conditions *c, int interval, hy_radius_table *t)
{
    const hy_system *system = c->system;
    const double cutoff = hy_cutoff(system);
    const double densest = fmax(densest_matter, 4 * c->density);

    *t = (hy_radius_table){
        .least_temperature = (float)c->temperature,
        .least_density = (float)c->density,
        .log_density_ratio = (float)(log(densest / c->density) / (HY_TABLE_DENSITIES - 1)),
        .settled_step =
            HY_MIN(system->protocol.first_step, INT64_MAX - SETTLING_STEPS) + SETTLING_STEPS,
        .early_temperature =
            system->protocol.integrator == HY_INTEGRATOR_BD ? 0 : (float)room_temperature,
        .freedom = system->protocol.integrator == HY_INTEGRATOR_BD
                       ? 0
                       : (float)hy_degrees_of_freedom(c->system),
        .life = (float)(interval * system->protocol.dt),
        .shrinkage = (float)(shrinkage(system, interval) + deformation(system, interval)),
    };
    for (int row = 0; row < HY_TABLE_SPEEDS; row++)
        for (int column = 0; column < HY_TABLE_DENSITIES; column++)
            t->radii[row][column] =
                hy_buffer_radii(c->buffer, interval, c->temperature * pow(HY_SPEED_RATIO, 2 * row),
                                c->density * exp((double)column * t->log_density_ratio));
    /* Only a system that blows up needs more, and its list would fill the memory. */
    t->longest_radius =
        (1 + (float)deformation(system, interval)) *
        fmaxf(2 * (float)cutoff, t->radii[HOTTEST_ROW][HY_TABLE_DENSITIES - 1].perturbed);
}

static void plan_lists(const conditions *c, int wanted_interval, hy_search_plan *plan)
{
    const hy_system *system = c->system;
    const bool by_hand = system->protocol.search.drift_tolerance <= 0;

    if (hy_is_minimiser(system) || hy_inserts(system))
        plan->interval = 1;
    else if (by_hand || system->protocol.search.interval == 1)
        plan->interval = HY_MIN(system->protocol.search.interval, HY_MAX_RECORDS);
    else
        plan->interval = choose_interval(c, wanted_interval);

    if (plan->interval > 1 && !by_hand) {
        tabulate(c, plan->interval, &plan->table);
        plan->radii = plan->table.radii[0][0];
    } else {
        plan->radii = hy_buffer_radii(c->buffer, 1, c->temperature, c->density);
    }
    if (plan->interval > 1 && by_hand) {
        const float given = fmaxf((float)system->protocol.search.radius, plan->radii.perturbed);

        plan->radii = (hy_list_radii){given, given, given};
    }
    plan->gpu_entries = gpu_list_entries(c, plan->radii);
}

hy_status hy_plan_search(const hy_device *dev, const hy_system *system, const hy_pair_model *model,
                         hy_search_plan *plan, hy_error *err)
{
    const bool on_host = hy_device_describe(dev)->backend == HY_BACKEND_HOST;
    const hy_pair_shape shape =
        on_host ? hy_host_pairs_shape() : (hy_pair_shape){HY_CLUSTER, gpu_cube_atoms, 0};
    const double thermostat = hy_thermostat_temperature(system);
    conditions c = {.system = system, .lj_fraction = hy_lj_fraction(model)};

    c.temperature =
        fmax(thermostat > 0 ? thermostat : hy_starting_temperature(system), coldest_table);
    HY_TRY(hy_local_density(system, &c.density, err));
    *plan = (hy_search_plan){.cells = hy_choose_cells(hy_first_box(system), model->atoms, c.density,
                                                      shape.cluster, shape.cube_atoms)};

    const hy_status status = hy_buffer_create(system, model, shape.cluster, &c.buffer, err);

    if (status == HY_OK)
        plan_lists(&c, shape.search_interval, plan);
    hy_buffer_destroy(c.buffer);
    return status;
}
