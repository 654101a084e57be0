#include "run/outputs/pull_tables.h"

#include "base/units.h"

/* One pass over a table's columns writes either their legends or a row. Without a stream, it
 * only counts them. */
typedef struct {
    FILE *stream;
    bool legends;
    int column;
} table;

static bool is_angular(const hy_pull_coord *coord)
{
    return coord->geometry == HY_PULL_ANGLE || coord->geometry == HY_PULL_DIHEDRAL ||
           coord->geometry == HY_PULL_ANGLE_AXIS;
}

static void put(table *t, int coordinate, const char *detail, double value)
{
    if (t->stream && t->legends)
        fprintf(t->stream, "@ s%d legend \"%d%s\"\n", t->column, coordinate + 1, detail);
    else if (t->stream)
        fprintf(t->stream, "\t%g", value);
    t->column++;
}

static void put_vector(table *t, int coordinate, const char *name, const bool dim[3], hy_vec3 v)
{
    const float components[3] = {v.x, v.y, v.z};

    for (int d = 0; d < 3; d++) {
        char detail[48];

        snprintf(detail, sizeof detail, "%s%c", name, "XYZ"[d]);
        if (dim[d])
            put(t, coordinate, detail, components[d]);
    }
}

static void put_positions(table *t, const hy_pull_options *options, int n, const hy_pull_sample *s)
{
    const hy_pull_coord *coord = &options->coords[n];
    const double unit = is_angular(coord) ? 180 / HY_PI : 1;
    char name[40] = " d";

    put(t, n, "", unit * s->value);
    if (options->print_ref_value)
        put(t, n, " ref", unit * s->reference);
    for (int g = 0; g < coord->group_count && options->print_components; g += 2) {
        if (coord->group_count > 2)
            snprintf(name, sizeof name, " g %d-%d d", g + 1, g + 2);
        put_vector(t, n, name, coord->dim, s->separation[g / 2]);
    }
    for (int g = 0; g < coord->group_count && options->print_com; g++) {
        snprintf(name, sizeof name, " g %d ", g + 1);
        put_vector(t, n, name, coord->dim, s->centre[g]);
    }
}

static void put_coordinate(table *t, hy_file_role role, const hy_pull_options *options, int n,
                           const hy_pull_sample *sample)
{
    if (role == HY_FILE_PULL_X)
        put_positions(t, options, n, sample);
    else
        put(t, n, "", sample->force);
}

int hy_pull_table_width(const hy_pull_options *options, hy_file_role role)
{
    table t = {0};

    for (int n = 0; n < options->coord_count; n++)
        put_coordinate(&t, role, options, n, &(hy_pull_sample){0});
    return t.column;
}

void hy_pull_table_begin(hy_run *run, hy_file_role role)
{
    const hy_pull_options *options = &run->system->hamiltonian.pull;
    const bool positions = role == HY_FILE_PULL_X;
    table t = {run->output[role].stream, true, 0};
    bool angular = false;

    if (run->options->bare_tables)
        return;
    for (int n = 0; n < options->coord_count; n++)
        angular = angular || is_angular(&options->coords[n]);
    fprintf(t.stream,
            "# Written by Halyard " HY_VERSION "\n@    title \"Pull %s\"\n"
            "@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"%s%s)\"\n@TYPE xy\n@ legend on\n",
            positions ? "COM" : "force", positions ? "Position (nm" : "Force (kJ/mol/nm",
            !angular    ? ""
            : positions ? ", deg"
                        : ", kJ/mol/rad");
    for (int n = 0; n < options->coord_count; n++)
        put_coordinate(&t, role, options, n, &(hy_pull_sample){0});
}

void hy_pull_tables_add(hy_run *run, int64_t step, double time, const hy_pull_sample *samples)
{
    const hy_pull_options *options = &run->system->hamiltonian.pull;

    for (hy_file_role role = HY_FILE_PULL_X; role <= HY_FILE_PULL_F; role++) {
        table t = {run->output[role].stream, false, 0};

        if (!t.stream ||
            !hy_is_multiple(step, role == HY_FILE_PULL_X ? options->nstxout : options->nstfout))
            continue;
        fprintf(t.stream, "%.4f", time);
        for (int n = 0; n < options->coord_count; n++)
            put_coordinate(&t, role, options, n, &samples[n]);
        fputc('\n', t.stream);
    }
}
