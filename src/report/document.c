#include "report/document.h"

const hy_problem_info hy_problem_kinds[HY_PROBLEM_KINDS] = {
    [HY_PROBLEM_FAILED] = {"A run failed", "Its frames up to the failure are counted."},
    [HY_PROBLEM_UNREADABLE] = {"A file is missing or cannot be read",
                               "What it should hold is not in this report."},
    [HY_PROBLEM_NEVER_RAN] = {"An input has no run",
                              "No energy file was found that belongs to it."},
    [HY_PROBLEM_STOPPED_EARLY] =
        {"A run has not reached its end",
         "Unless it is still going, the same command with -cpi continues it."},
    [HY_PROBLEM_BAD_VALUES] = {"Some values are not finite",
                               "They are left out, but the run may have blown up."},
    [HY_PROBLEM_MISSING_STATES] =
        {"Lambda states have no run",
         "The free energy is that from the first state that has one to the last."},
    [HY_PROBLEM_GAP] = {"Neighbouring windows barely overlap",
                        "The free energy across such a gap is not reliable, whatever its error "
                        "says. Add a window between them."},
    [HY_PROBLEM_NO_EXCHANGE] =
        {"Neighbouring replicas never exchanged",
         "No configuration crosses between them. Bring them closer together."},
    [HY_PROBLEM_NOT_CONVERGED] = {"A free energy has not converged",
                                  "Run longer, or leave out more of the start with -b."},
    [HY_PROBLEM_TEMPERATURE] = {"A temperature misses its target",
                                "Look at the coupling groups, the time step and the constraints."},
    [HY_PROBLEM_LEFT_OUT] = {"Runs are left out of a free energy", NULL},
    [HY_PROBLEM_NOT_EQUILIBRATED] = {"A run is not equilibrated",
                                     "Its means depend on when it was stopped."},
    [HY_PROBLEM_EARLY_FRAMES] = {"A free energy includes frames from before equilibration", NULL},
    [HY_PROBLEM_SLOW_EXCHANGE] =
        {"Replicas mix slowly",
         "Run longer, exchange more often, or bring the replicas closer together."},
    [HY_PROBLEM_DRIFT] = {"The conserved energy drifts",
                          "A shorter time step or tighter constraints usually help."},
    [HY_PROBLEM_CONSTRAINTS] = {"Constraints gave warnings", "The log names the atoms."},
    [HY_PROBLEM_NOT_MINIMISED] =
        {"A minimisation did not reach its tolerance",
         "That is often harmless before dynamics, unless the force is very large."},
    [HY_PROBLEM_TIME_GOES_BACK] =
        {"Time goes back in an energy file",
         "That happens when runs are joined. Every frame counts, and drifts mean little."},
    [HY_PROBLEM_NO_SETTINGS] =
        {"A run's input was not found",
         "Without its .tpr, a run has no targets, pull coordinates or free energies here."},
};

/* Defines a function that appends a copy of `item` at or after *end, and returns the copy or NULL.
 */
#define APPENDER(function, type)                                                                   \
    static type *function(hy_section *section, type **end, type item)                              \
    {                                                                                              \
        while (*end)                                                                               \
            end = &(*end)->next;                                                                   \
        if (HY_TAKE(&section->pool, end, 1))                                                       \
            **end = item;                                                                          \
        return *end;                                                                               \
    }

APPENDER(append_problem, hy_problem)
APPENDER(append_fact, hy_fact)
APPENDER(append_row, hy_row)
APPENDER(append_figure, hy_figure)
APPENDER(append_curve, hy_curve)
APPENDER(append_span, hy_span)

void hy_add_problem(hy_section *section, hy_problem_kind kind, const char *text)
{
    hy_problem **from = section->last_problem ? &section->last_problem->next : &section->problems;

    section->last_problem = append_problem(section, from, (hy_problem){kind, text, NULL});
}

void hy_add_fact(hy_section *section, hy_fact fact)
{
    append_fact(section, &section->facts, fact);
}

void hy_add_row(hy_section *section, hy_row row)
{
    hy_row **from = section->last_row ? &section->last_row->next : &section->rows;

    section->last_row = append_row(section, from, row);
}

hy_figure *hy_add_figure(hy_section *section, hy_figure figure)
{
    return append_figure(section, &section->figures, figure);
}

void hy_add_curve(hy_section *section, hy_figure *figure, hy_curve curve)
{
    if (figure)
        append_curve(section, &figure->curves, curve);
}

void hy_add_span(hy_section *section, hy_figure *figure, hy_span span)
{
    if (figure)
        append_span(section, &figure->spans, span);
}

void hy_add_guide(hy_section *section, hy_figure *figure, int colour, const double x[2],
                  const double y[2])
{
    double *ends;

    if (!HY_TAKE(&section->pool, &ends, 4))
        return;
    for (int i = 0; i < 2; i++) {
        ends[i] = x[i];
        ends[2 + i] = y[i];
    }
    hy_add_curve(
        section, figure,
        (hy_curve){
            .style = HY_CURVE_GUIDE, .colour = colour, .count = 2, .x = ends, .y = ends + 2});
}

bool hy_has_serious_problem(const hy_section *section)
{
    for (const hy_problem *problem = section->problems; problem; problem = problem->next)
        if (problem->kind < HY_FIRST_CAUTION)
            return true;
    return false;
}
