#include "md/bias/essential/series.h"

#include "md/bias/essential/plan.h"

#include <math.h>

static const char *const use_names[] = {"MON",    "LINFIX", "LINACC", "RADFIX",
                                        "RADACC", "RADCON", "FLOOD"};

/* One group's part of a row. */
typedef struct {
    const hy_essential_group *group;
    char letter;         /* Which tells groups apart. */
    const float *sample; /* Or NULL. */
    hy_columns *columns;
} part;

static double head(part p, int item)
{
    return p.sample ? p.sample[item] : 0;
}

static double of_vector(part p, int k, int item)
{
    return head(p, HY_SAMPLE_HEAD + HY_SAMPLE_OF_VECTOR * k + item);
}

static void add_projection(part p, int k)
{
    const hy_eigenvector *e = &p.group->vectors[k];

    hy_add_column(p.columns, of_vector(p, k, HY_SAMPLE_PROJECTION), "%c EV%dprj%s (nm)", p.letter,
                  e->number, use_names[e->use]);
}

static void list_flooding(part p)
{
    const int first = hy_count_vectors(p.group, HY_ESSENTIAL_MONITOR, HY_ESSENTIAL_RADCON);
    const bool adapts = p.group->flooding.tau != 0;

    if (first < p.group->vector_count)
        hy_add_column(p.columns, head(p, HY_SAMPLE_FLOODING_RMSD), "%c RMSD to ref (nm)", p.letter);
    for (int k = first; k < p.group->vector_count; k++) {
        const int n = p.group->vectors[k].number;

        add_projection(p, k);
        if (p.group->vectors[k].centre_step != 0)
            hy_add_column(p.columns, of_vector(p, k, HY_SAMPLE_CENTRE), "%c EV%d ref.prj. (nm)",
                          p.letter, n);
        if (adapts)
            hy_add_column(p.columns, head(p, HY_SAMPLE_STRENGTH), "%c EV%d-Efl (kJ/mol)", p.letter,
                          n);
        hy_add_column(p.columns, head(p, HY_SAMPLE_POTENTIAL), "%c EV%d-Vfl (kJ/mol)", p.letter, n);
        if (adapts)
            hy_add_column(p.columns, head(p, HY_SAMPLE_DEPTH), "%c EV%d-deltaF (kJ/mol)", p.letter,
                          n);
        hy_add_column(p.columns, of_vector(p, k, HY_SAMPLE_FORCE), "%c EV%d-FLforces (kJ/mol/nm)",
                      p.letter, n);
    }
}

static void list_sampling(part p)
{
    const int end = hy_count_vectors(p.group, HY_ESSENTIAL_MONITOR, HY_ESSENTIAL_RADCON);
    double radius = 0;

    if (end > 0)
        hy_add_column(p.columns, head(p, HY_SAMPLE_RMSD), "%c RMSD to ref (nm)", p.letter);
    for (int k = 0; k < end; k++) {
        const hy_essential_use use = p.group->vectors[k].use;

        add_projection(p, k);
        radius = hypot(radius,
                       of_vector(p, k, HY_SAMPLE_PROJECTION) - of_vector(p, k, HY_SAMPLE_CENTRE));
        if (k + 1 < end && p.group->vectors[k + 1].use == use)
            continue;
        if (use >= HY_ESSENTIAL_RADFIX)
            hy_add_column(p.columns, radius, "%c %s radius (nm)", p.letter, use_names[use]);
        radius = 0;
    }
}

static void list_columns(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *columns)
{
    const hy_essential_options *options = &system->hamiltonian.essential;

    for (int pass = 0; pass < 2; pass++) {
        const float *sample = row ? hy_essential_sample(module, row) : NULL;

        for (int g = 0; g < options->group_count; g++) {
            const part p = {&options->groups[g],
                            (char)(options->group_count > 1 ? 'A' + g % 26 : ' '), sample, columns};

            (pass == 0 ? list_flooding : list_sampling)(p);
            if (sample)
                sample += HY_SAMPLE_HEAD + HY_SAMPLE_OF_VECTOR * p.group->vector_count;
        }
    }
}

static int interval(const hy_system *system)
{
    const hy_essential_options *options = &system->hamiltonian.essential;

    return options->group_count > 0 ? options->interval : 0;
}

static bool write_heading(const hy_system *system, FILE *to)
{
    (void)system;
    hy_write_labels(to, "Essential dynamics / flooding output",
                    "RMSDs (nm), projections on EVs (nm), ...");
    return true;
}

const hy_series hy_essential_series = {
    .name = "edsam",
    .flag = "eo",
    .contents = "essential dynamics",
    .format = " %14.6e",
    .depends_on = "the atoms or eigenvectors of -ei",
    .fields = {.with = {"the atoms or eigenvectors of -ei"}},
    .interval = interval,
    .write_heading = write_heading,
    .list_columns = list_columns,
};
