#include "report/sets/windows.h"

#include "base/alloc.h"
#include "base/units.h"
#include "report/sets/mbar.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SAMPLES = 2 * HY_BLOCKS };

static const char digits[] = "0123456789";

/* The digits of a name, or all but its digits. */
static const char *sift(hy_pool *pool, const char *name, bool keep_digits)
{
    char *kept;
    size_t count = 0;

    if (!HY_TAKE(pool, &kept, strlen(name) + 1))
        return "";
    for (; *name; name++)
        if ((strchr(digits, *name) != NULL) == keep_digits)
            kept[count++] = *name;
    return kept;
}

/* Way 0 is the name without its digits, which tells npt3 from md3. The others are the folders and
 * the file in its path, of which one tells rep1 from rep2. NULL past the last. */
static const char *label_of(hy_pool *pool, const char *name, int way)
{
    if (way == 0)
        return sift(pool, name, false);
    for (; way > 1 && name; way--)
        name = strchr(name, '/') ? strchr(name, '/') + 1 : NULL;
    return name ? hy_print(pool, "%.*s", (int)strcspn(name, "/"), name) : NULL;
}

/* A run with the text by which it is sorted into a group. */
typedef struct {
    hy_report_run *run;
    const char *label, *number;
} member;

static int by_label(const void *a, const void *b)
{
    const member *first = a, *second = b;
    const int order = strverscmp(first->label, second->label);

    return order ? order : first->run->section.number - second->run->section.number;
}

/* Of the group that starts the sorted list. */
static int group_size(const member *members, int count)
{
    int size = 1;

    while (size < count && strcmp(members[size].label, members[0].label) == 0)
        size++;
    return size;
}

static bool has_two_states(const hy_window_kind *kind, const member *members, int count)
{
    for (int i = 1; i < count; i++)
        if (kind->distance(members[0].run, members[i].run) != 0)
            return true;
    return false;
}

/* Whether most runs have a twin in another group, and are in a group that is a set by itself. With
 * pull-coord-start, a window's stages have centres that differ a little, but share its number. */
static bool groups_are_parallel(const hy_window_kind *kind, const member *members, int count)
{
    int twins = 0;

    for (int first = 0, size; first < count; first += size) {
        size = group_size(members + first, count - first);
        if (!has_two_states(kind, members + first, size))
            continue;
        for (const member *a = members + first; a < members + first + size; a++) {
            const member *b = members;

            for (; b < members + count; b++) {
                const bool elsewhere = b < members + first || b >= members + first + size;
                const double distance = elsewhere ? kind->distance(a->run, b->run) : INFINITY;

                if (distance == 0 ||
                    (distance <= 1 && *a->number && strcmp(a->number, b->number) == 0))
                    break;
            }
            twins += b < members + count;
        }
    }
    return 2 * twins > count;
}

static void divide(hy_report *report, const hy_window_kind *kind, member *members, int count,
                   int first_way)
{
    hy_pool *pool = &report->whole.pool;
    hy_report_run **runs;

    if (!has_two_states(kind, members, count)) {
        for (int i = 0; i < count && first_way > 0; i++)
            hy_add_problem(&members[i].run->section, HY_PROBLEM_LEFT_OUT,
                           "It could belong to more than one set. To count it in one, name only "
                           "that set's runs.");
        return;
    }
    if (!HY_TAKE(pool, &runs, count))
        return;
    for (int i = 0; i < count; i++)
        runs[i] = members[i].run;
    for (int way = first_way, labelled = 1; labelled > 0; way++) {
        labelled = 0;
        for (int i = 0; i < count; i++) {
            const char *label = label_of(pool, members[i].run->section.name, way);

            labelled += label != NULL;
            members[i].label = label ? label : "";
        }
        qsort(members, (size_t)count, sizeof *members, by_label);
        if (!groups_are_parallel(kind, members, count))
            continue;
        for (int first = 0, size; first < count; first += size) {
            size = group_size(members + first, count - first);
            divide(report, kind, members + first, size, way + 1);
        }
        return;
    }
    hy_add_set(report, runs, count, kind->analyse);
}

void hy_find_window_sets(hy_report *report, const hy_window_kind *kind)
{
    hy_pool *pool = &report->whole.pool;
    member *members;
    int count = 0;

    if (!HY_TAKE(pool, &members, report->run_count))
        return;
    for (hy_report_run *run = report->runs; run < report->runs + report->run_count; run++) {
        const char *family =
            run->input && !isnan(run->input->temperature) ? kind->family(pool, run) : NULL;

        if (family)
            members[count++] = (member){run, family, sift(pool, run->section.name, true)};
    }
    qsort(members, (size_t)count, sizeof *members, by_label);
    for (int first = 0, size; first < count; first += size) {
        size = group_size(members + first, count - first);
        divide(report, kind, members + first, size, 0);
    }
}

static void note_samples(hy_run_set *set, const hy_windows *w,
                         const hy_samples *(*samples)(const hy_report_run *))
{
    hy_pool *pool = &set->section.pool;
    double latest = -INFINITY;
    int early = 0;
    int64_t stride = 1;

    for (int i = 0; i < w->run_count; i++) {
        const hy_report_run *run = w->runs[i];

        stride = HY_MAX(stride, samples(run)->stride);
        if (isfinite(run->settled) && run->settled > run->earliest) {
            early++;
            latest = fmax(latest, run->settled);
        }
    }
    if (stride > 1)
        set->section.table_note =
            hy_print(pool, "The longest tables are thinned to one row in %lld.", (long long)stride);
    if (early == 0)
        return;
    const double round = pow(10, floor(log10(fmax(fabs(latest), 1))) - 1);

    latest = round * ceil(latest / round);
    hy_add_problem(&set->section, HY_PROBLEM_EARLY_FRAMES,
                   hy_print(pool,
                            "%d of %d runs %s not equilibrated at the start. -b %.10g leaves out "
                            "the frames before then.",
                            early, w->run_count, early == 1 ? "was" : "were", latest));
}

bool hy_arrange_windows(hy_run_set *set, const hy_samples *(*samples)(const hy_report_run *),
                        hy_state_order *compare, int argument, hy_windows *w)
{
    hy_pool *pool = &set->section.pool;

    *w = (hy_windows){.thermal_energy = HY_BOLTZMANN * set->runs[0]->input->temperature};
    if (!HY_TAKE(pool, &w->runs, set->count) || !HY_TAKE(pool, &w->state_of_run, set->count) ||
        !HY_TAKE(pool, &w->first_run, set->count))
        return false;
    for (int i = 0; i < set->count; i++) {
        hy_report_run *run = set->runs[i];
        int at = w->run_count;

        if (samples(run)->rows < FEWEST_SAMPLES) {
            hy_add_problem(&set->section, HY_PROBLEM_LEFT_OUT,
                           hy_print(pool, "%s has %s, and needs %d.", run->section.name,
                                    hy_print_count(pool, samples(run)->rows, "sample"),
                                    FEWEST_SAMPLES));
            continue;
        }
        for (; at > 0 && compare(w->runs[at - 1], run, argument) > 0; at--)
            w->runs[at] = w->runs[at - 1];
        w->runs[at] = run;
        w->run_count++;
    }
    for (int i = 0; i < w->run_count; i++) {
        if (i == 0 || compare(w->runs[i], w->runs[i - 1], argument) != 0)
            w->first_run[w->state_count++] = w->runs[i];
        w->state_of_run[i] = w->state_count - 1;
    }
    if (w->state_count < 2 || w->state_count > HY_MOST_WINDOWS) {
        set->section.summary =
            hy_print(pool, "No free energy is given: %s samples, and that takes 2 to %d.",
                     hy_print(pool, w->state_count == 1 ? "%d window has" : "%d windows have",
                              w->state_count),
                     HY_MOST_WINDOWS);
        return false;
    }
    note_samples(set, w, samples);
    return true;
}

void hy_plot_overlaps(hy_section *section, int pairs, const double *x, const double *percent,
                      const char *x_label, bool whole_x, const char *note)
{
    hy_figure *figure = hy_add_figure(section, (hy_figure){.title = "Overlap of neighbours",
                                                           .unit = "%",
                                                           .x_label = x_label,
                                                           .note = note,
                                                           .from_zero = true,
                                                           .whole_x = whole_x});
    const double margin = pairs > 1 ? (x[pairs - 1] - x[0]) / (pairs - 1) / 2 : 0.5;

    hy_add_curve(section, figure,
                 (hy_curve){.style = HY_CURVE_BARS, .count = pairs, .x = x, .y = percent});
    for (int k = 0; k < pairs; k++)
        if (percent[k] < 100 * HY_LEAST_OVERLAP)
            hy_add_span(
                section, figure,
                (hy_span){.from = x[k] - margin / 2, .to = x[k] + margin / 2, .is_problem = true});
    hy_add_guide(section, figure, 1, (double[]){x[0] - margin, x[pairs - 1] + margin},
                 (double[]){100 * HY_LEAST_OVERLAP, 100 * HY_LEAST_OVERLAP});
}
