#include "md/bias/pull/series.h"

#include "md/bias/variables/plan.h"

static bool has_angles(const hy_pull_options *options)
{
    for (int n = 0; n < options->coord_count; n++)
        if (hy_pull_is_angle(options->coords[n].geometry))
            return true;
    return false;
}

static hy_pull_sample sample_of(const void *module, const hy_row *row, int coordinate)
{
    return row ? hy_pull_samples(module, row->age)[coordinate] : (hy_pull_sample){0};
}

static void add_vector(hy_columns *columns, int coordinate, const char *name, const bool dim[3],
                       hy_vec3 v)
{
    const float components[3] = {v.x, v.y, v.z};

    for (int d = 0; d < 3; d++)
        if (dim[d])
            hy_add_column(columns, components[d], "%d%s%c", coordinate + 1, name, "XYZ"[d]);
}

static void list_positions(const hy_system *system, const void *module, const hy_row *row,
                           hy_columns *columns)
{
    const hy_pull_options *options = &system->hamiltonian.pull;

    for (int n = 0; n < options->coord_count; n++) {
        const hy_pull_coord *coord = &options->coords[n];
        const hy_pull_sample s = sample_of(module, row, n);
        const double unit = 1 / hy_pull_unit(coord);
        char name[40] = " d";

        hy_add_column(columns, unit * s.value, "%d", n + 1);
        if (options->print_ref_value && coord->type != HY_PULL_EXTERNAL_POTENTIAL)
            hy_add_column(columns, unit * s.reference, "%d ref", n + 1);
        for (int g = 0; g < coord->group_count && options->print_components; g += 2) {
            if (coord->group_count > 2)
                snprintf(name, sizeof name, " g %d-%d d", g + 1, g + 2);
            add_vector(columns, n, name, coord->dim, s.separation[g / 2]);
        }
        for (int g = 0; g < coord->group_count && options->print_com; g++) {
            snprintf(name, sizeof name, " g %d ", g + 1);
            add_vector(columns, n, name, coord->dim, s.centre[g]);
        }
    }
}

static void list_forces(const hy_system *system, const void *module, const hy_row *row,
                        hy_columns *columns)
{
    for (int n = 0; n < system->hamiltonian.pull.coord_count; n++)
        hy_add_column(columns, sample_of(module, row, n).force, "%d", n + 1);
}

static int position_interval(const hy_system *system)
{
    return system->hamiltonian.pull.coord_count > 0 ? system->hamiltonian.pull.nstxout : 0;
}

static int force_interval(const hy_system *system)
{
    return system->hamiltonian.pull.coord_count > 0 ? system->hamiltonian.pull.nstfout : 0;
}

static bool write_position_heading(const hy_system *system, FILE *to)
{
    hy_write_labels(to, system->hamiltonian.pull.xout_average ? "Pull Average COM" : "Pull COM",
                    has_angles(&system->hamiltonian.pull) ? "Position (nm, deg)" : "Position (nm)");
    return true;
}

static bool write_force_heading(const hy_system *system, FILE *to)
{
    hy_write_labels(to, system->hamiltonian.pull.fout_average ? "Pull Average force" : "Pull force",
                    has_angles(&system->hamiltonian.pull) ? "Force (kJ/mol/nm, kJ/mol/rad)"
                                                          : "Force (kJ/mol/nm)");
    return true;
}

const hy_series hy_pull_position_series = {
    .name = "pullx",
    .flag = "px",
    .contents = "pull coordinates",
    .adds_name = true,
    .format = "\t%g",
    .depends_on = "the pull coordinates, or in what is printed of them",
    .fields = {HY_TOPIC_PULL, .with = {"pull-print-com", "pull-print-ref-value",
                                       "pull-print-components", "pull-xout-average"}},
    .interval = position_interval,
    .write_heading = write_position_heading,
    .list_columns = list_positions,
};

const hy_series hy_pull_force_series = {
    .name = "pullf",
    .flag = "pf",
    .contents = "pull forces",
    .adds_name = true,
    .format = "\t%g",
    .depends_on = "the pull coordinates, or in pull-fout-average",
    .fields = {HY_TOPIC_PULL, .with = {"pull-fout-average"}},
    .interval = force_interval,
    .write_heading = write_force_heading,
    .list_columns = list_forces,
};
