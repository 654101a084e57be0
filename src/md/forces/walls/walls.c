#include "md/forces/walls/walls.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/domain/lambda_source.h"
#include "md/domain/tables.h"
#include "md/forces/walls/settings.h"

HY_SOURCE(walls);

enum { GROUP_SIZE = 256 };

typedef struct {
    hy_atoms *atoms;
    hy_wall_settings settings;
    hy_lambda_source lambdas; /* Empty unless types change. */
    hy_float4_buffer strengths;
    hy_float2_buffer wall_energies;
    hy_int_buffer group_of; /* These three are empty without tables. */
    HY_BUFFER(hy_spline_table) tables;
    hy_float4_buffer cubics;
    hy_kernel *forces;
} hy_walls;

/* The factors of c12 and c6. The first two kinds are integrals over a solid and over a plane. */
static const struct {
    int repulsion_power, attraction_power;
    double repulsion, attraction;
    bool by_density;
} wall_kinds[] = {
    [HY_WALL_9_3] = {9, 3, HY_PI / 45, HY_PI / 6, true},
    [HY_WALL_10_4] = {10, 4, HY_PI / 5, HY_PI / 2, true},
    [HY_WALL_12_6] = {12, 6, 1, 1, false},
    [HY_WALL_TABLE] = {0, 0, 1, 1, false},
};

static const char *unsupported(const hy_system *system)
{
    const double vacuum = (hy_box_stretch(system) - 1) * system->start.box[2][2];

    if (system->hamiltonian.walls.count == 0 && system->hamiltonian.pbc != HY_PBC_XY)
        return NULL;
    if (system->hamiltonian.walls.count != 2 || system->hamiltonian.pbc != HY_PBC_XY)
        return "pbc = xy with nwall other than 2";
    if (system->protocol.barostat.type != HY_PCOUPL_NO &&
        system->protocol.barostat.compressibility[2][2] != 0 &&
        hy_topology_restrains_positions(&system->topology))
        return "position restraints between walls that pcoupl moves";
    if (system->start.box[2][0] != 0 || system->start.box[2][1] != 0)
        return "walls in a box whose third vector is not along z";
    if (!(vacuum >= 2 * hy_cutoff(system) && hy_box_stretch(system) <= 1000))
        return "wall-ewald-zfac above 1000, or walls that leave less vacuum than twice the cut-off";
    return NULL;
}

static hy_float2 wall_strength(const hy_system *system, int wall, int type)
{
    const double *lj = hy_pair_parameters(&system->topology.force_field,
                                          system->hamiltonian.walls.atom_type[wall], type)
                           ->p;
    const double density = wall_kinds[system->hamiltonian.walls.type].by_density
                               ? system->hamiltonian.walls.density[wall]
                               : 1;

    return hy_make_float2(
        (float)(density * wall_kinds[system->hamiltonian.walls.type].repulsion * lj[1]),
        (float)(density * wall_kinds[system->hamiltonian.walls.type].attraction * lj[0]));
}

static hy_status build_walls(hy_walls *walls, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    const int count = (walls->lambdas.table.mem ? 2 : 1) * top->atom_count;
    hy_float4 *strengths = NULL;

    walls->settings.repulsion_power = wall_kinds[system->hamiltonian.walls.type].repulsion_power;
    walls->settings.attraction_power = wall_kinds[system->hamiltonian.walls.type].attraction_power;
    HY_TRY(HY_ALLOC(walls->atoms->dev, &walls->wall_energies, top->atom_count, err));
    HY_TRY(HY_NEW(&strengths, count, err));
    for (int i = 0; i < count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i % top->atom_count).atom;
        const int type = i < top->atom_count ? atom->type : atom->type_b;
        const hy_float2 lower = wall_strength(system, 0, type);
        const hy_float2 upper = wall_strength(system, 1, type);

        strengths[i] = hy_make_float4(lower.x, lower.y, upper.x, upper.y);
    }
    const hy_status status =
        HY_ALLOC_FROM(walls->atoms->dev, &walls->strengths, strengths, count, err);
    free(strengths);
    return status;
}

/* The last three parameters are working memory. */
static hy_status upload_tables(hy_walls *walls, const hy_system *system, int count, int *group_of,
                               hy_spline_table *tables, hy_float4 *cubics, hy_error *err)
{
    const hy_topology *top = &system->topology;
    hy_device *dev = walls->atoms->dev;

    for (int atom = 0; atom < top->atom_count; atom++) {
        group_of[atom] = hy_atom_group(top, HY_GROUPS_ENERGY, atom);
        if (HY_TABLES_A_GROUP * group_of[atom] >= count)
            return hy_fail(err, HY_INVALID, "atom %d is in the energy group of a wall", atom + 1);
    }
    for (int i = 0; i < count; i++)
        HY_TRY(hy_find_spline_table(system, HY_TABLE_OF_WALL_DISPERSION + i % 2, i / 2, &tables[i],
                                    err));
    hy_fill_cubics(system, cubics);
    HY_TRY(HY_ALLOC_FROM(dev, &walls->group_of, group_of, top->atom_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &walls->tables, tables, count, err));
    return HY_ALLOC_FROM(dev, &walls->cubics, cubics, hy_count_cubics(system), err);
}

static hy_status build_tables(hy_walls *walls, const hy_system *system, hy_error *err)
{
    const int groups = system->topology.groups[HY_GROUPS_ENERGY].count - 2;
    const int count = HY_TABLES_A_GROUP * HY_MAX(groups, 0);
    int *group_of = hy_allocate(system->topology.atom_count, sizeof *group_of, err);
    hy_spline_table *tables = hy_allocate(count, sizeof *tables, err);
    hy_float4 *cubics = hy_allocate(hy_count_cubics(system), sizeof *cubics, err);
    const hy_status status =
        group_of && tables && cubics
            ? upload_tables(walls, system, count, group_of, tables, cubics, err)
            : HY_NO_MEMORY;

    free(group_of);
    free(tables);
    free(cubics);
    return status;
}

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.walls.count > 0;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_registry *registry = setup->registry;
    hy_walls *walls = self;

    walls->atoms = setup->atoms;
    walls->lambdas = hy_find_lambdas(setup, hy_find_perturbations(system).types);
    walls->settings = (hy_wall_settings){
        .stretch = hy_box_stretch(system),
        .linear_below = (float)system->hamiltonian.walls.linear_below,
        .tabulated = system->hamiltonian.walls.type == HY_WALL_TABLE,
        .lower_term =
            hy_register_term(registry, (hy_term){HY_LOWER_WALL_TERM, .place = HY_UNLISTED}),
        .upper_term =
            hy_register_term(registry, (hy_term){HY_UPPER_WALL_TERM, .place = HY_UNLISTED})};
    HY_TRY(build_walls(walls, system, err));
    if (walls->settings.tabulated)
        HY_TRY(build_tables(walls, system, err));
    hy_register_buffer(registry, HY_WALL_ENERGIES, walls->wall_energies.mem);
    return hy_kernel_get(walls->atoms->dev, &hy_source_walls, "hy_wall_forces", NULL,
                         &walls->forces, err);
}

static void release(void *self)
{
    hy_walls *walls = self;

    HY_FREE(&walls->strengths);
    HY_FREE(&walls->wall_energies);
    HY_FREE(&walls->group_of);
    HY_FREE(&walls->tables);
    HY_FREE(&walls->cubics);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_walls *walls = self;
    const hy_atoms *a = walls->atoms;

    HY_LAUNCH(step->stream, walls->forces, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
              HY_VAL(walls->settings), HY_VAL(a->layout),
              HY_INT(step->quantities != HY_COMPUTE_FORCES),
              HY_INT(step->quantities == HY_COMPUTE_ENERGIES), HY_INT(step->offset),
              HY_BUF(a->progress), HY_VAL(walls->lambdas.path), HY_BUF(walls->lambdas.table),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(walls->strengths), HY_BUF(walls->group_of),
              HY_BUF(walls->tables), HY_BUF(walls->cubics), HY_BUF(walls->wall_energies),
              HY_BUF(a->wide_force), HY_BUF(a->sums));
}

const hy_module hy_walls_module = {
    .name = "walls",
    .size = sizeof(hy_walls),
    .follows_ids = true,
    .unsupported = unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
};
