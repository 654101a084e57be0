#include "md/bias/swap/series.h"

#include "md/bias/swap/plan.h"

#include <ctype.h>

typedef struct {
    char text[64];
} printable;

/* A group's name, without what would end a legend or a line. */
static printable name_of(const hy_swap_group *group)
{
    printable name;

    snprintf(name.text, sizeof name.text, "%s", group->name);
    for (char *c = name.text; *c; c++)
        if (*c == '"' || iscntrl((unsigned char)*c))
            *c = '_';
    return name;
}

/* Summed as GROMACS does, so that its tables can be appended to. */
static float charge_of(const hy_system *system, const hy_swap_group *group)
{
    float charge = 0;

    for (int i = 0; i < hy_swap_molecule_size(system, group) && i < group->atom_count; i++)
        charge += (float)hy_topology_atom(&system->topology, group->atoms[i]).atom->charge;
    return charge;
}

static void list_legends(const hy_system *system, hy_columns *columns)
{
    const hy_swap_settings s = hy_swap_settings_of(system);
    hy_swap_plan plan;
    const bool is_sound = hy_swap_plan_make(system, &plan, NULL) == HY_OK;

    for (int t = 0; t < 2 * s.kinds; t++) {
        const hy_swap_group *group = hy_swap_group_of(system, t % s.kinds);
        const char compartment = "AB"[t / s.kinds];
        const printable name = name_of(group);
        const double charge = charge_of(system, group);
        const int requested = is_sound
                                  ? plan.first_counts[hy_tally_at(s, t / s.kinds, t % s.kinds) +
                                                      HY_LAMBDA_SUM_REQUESTED]
                                  : 0;

        hy_add_column(columns, 0, "%c %s ions (charge %s%g)", compartment, name.text,
                      charge > 0 ? "+" : "", charge);
        hy_add_column(columns, 0, "%c av. mismatch to %d %s ions", compartment, requested,
                      name.text);
        hy_add_column(columns, 0, "%c net %s ion influx", compartment, name.text);
    }
    for (int c = 0; c < HY_SWAP_SPLIT_GROUPS; c++)
        hy_add_column(columns, 0, "%c-center of %s of split group %d", "XYZ"[s.axis],
                      system -> protocol.swap.mass_weighted[c] ? "mass" : "geometry", c);
    for (int t = 0; t < 2 * s.kinds; t++)
        hy_add_column(columns, 0, "A->ch%d->B %s permeations", t / s.kinds,
                      name_of(hy_swap_group_of(system, t % s.kinds)).text);
    hy_add_column(columns, 0, "leakage");
    hy_arena_free(plan.arena);
}

/* The values are the whole sample, of which write_row makes the columns that the legends name. */
static void list_columns(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *columns)
{
    const float *sample = row ? hy_swap_sample(module, row) : NULL;

    if (columns->legends) {
        list_legends(system, columns);
        return;
    }
    for (int i = hy_swap_sample_size(hy_swap_settings_of(system)); i > 0; i--)
        hy_add_column(columns, sample ? sample[columns->count] : 0, "%s", "");
}

static void write_event(FILE *to, int atom, int event)
{
    if (event == HY_ION_PASSED_CHANNEL_0 || event == HY_ION_PASSED_CHANNEL_1)
        fprintf(to, "# Atom nr. %d finished passing channel%d.\n", atom + 1,
                event == HY_ION_PASSED_CHANNEL_1);
    else if (event == HY_ION_IN_BOTH_CHANNELS)
        fprintf(to, "# Warning: atom %d is in both channels.\n", atom + 1);
    else if (event != HY_ION_STAYED)
        fprintf(to, "# Warning: atom %d went from %s through neither channel.\n", atom + 1,
                event == HY_ION_LEAKED_FROM_A ? "A to B" : "B to A");
}

static void write_line(FILE *to, double time, const double *columns, int count, const char *remark)
{
    fprintf(to, "%.4f", time);
    for (int i = 0; i < count; i++)
        fprintf(to, " %9.7g", columns[i]);
    fprintf(to, "%s\n", remark);
}

static void write_row(const hy_system *system, double time, const double *values, FILE *to)
{
    const int kinds = system->protocol.swap.group_count - HY_SWAP_FIRST_ION;
    const int width = hy_swap_columns(kinds);
    const double *before = values + HY_SWAP_HEAD, *after = before + width, *event = after + width;

    if (values[HY_SWAP_COUNTED] == 0)
        return;
    for (int kind = 0; kind < kinds; kind++) {
        const hy_swap_group *group = hy_swap_group_of(system, kind);
        const int size = hy_swap_molecule_size(system, group);

        for (int i = 0; i < group->atom_count; i += size)
            write_event(to, group->atoms[i], (int)*event++);
    }
    write_line(to, time, before, width, "");
    if (values[HY_SWAP_SWAPPED] == 0)
        return;
    fprintf(to, "# Solv. molecules in comp.A: %.0f   comp.B: %.0f\n", values[HY_SWAP_SOLVENT_IN_A],
            values[HY_SWAP_SOLVENT_IN_B]);
    write_line(to, time, after, width, "  # after swap");
}

static int interval(const hy_system *system)
{
    const bool swaps = system->protocol.swap.axis != HY_SWAP_NO && !hy_is_minimiser(system);

    return swaps ? system->protocol.swap.interval : 0;
}

static bool write_heading(const hy_system *system, FILE *to)
{
    (void)system;
    fputs("# A mismatch is the mean count less the requested one. Atoms count from 1.\n", to);
    hy_write_labels(to, "Molecule counts", "counts");
    return true;
}

const hy_series hy_swap_series = {
    .name = "swapions",
    .flag = "swap",
    .contents = "ion swapping",
    .in_every_frame = true,
    .depends_on = "the groups of swapcoords",
    .fields = {.with = {"the groups of swapcoords"}},
    .interval = interval,
    .write_heading = write_heading,
    .list_columns = list_columns,
    .write_row = write_row,
};
