/* Measures how far the tuned splittings and each input's own PME are from a converged Ewald sum,
 * over a few frames of the input's dynamics. Fails if a tuned one is the worse.
 *
 *   halyard-splitting-errors [--strained | --shrunk] DEVICE TPR...
 *
 * With --strained, an input with pressure coupling is also taken to the largest and the smallest
 * box that its splitting serves, and to one that the fit has not tried. --shrunk takes only the
 * smallest. Inputs that are refused, or that keep their own splitting, are passed over.
 */
#include "base/alloc.h"
#include "md/forces/pairs/dielectric.h"
#include "md/forces/pairs/screening.h"
#include "md/forces/prolate/tuning.h"
#include "run/checkpoint/state.h"
#include "system/perturbation.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FRAMES = 3, STRAINED_FRAMES = 20, STEPS_APART = 5 };
enum { FORCE, ENERGY, PRESSURE, SLOPE, KINDS };
typedef enum { AS_GIVEN, STRAINED, SHRUNK } box_choice;
enum { EXACT, OWN, FOR_CPU, FOR_GPU, SUMS };

/* One way of summing the electrostatics. */
typedef struct {
    hy_system system;
    hy_md *md;
    /* In the latest frame. */
    float (*f)[3];
    hy_md_energies energies;
    double coulomb, slope; /* Both Coulomb terms; and dH/dlambda. */

    double error2[KINDS]; /* Mean squares, in kJ/mol, nm and bar. */
} ewald_sum;

static bool is_tuned(const ewald_sum *s)
{
    return hy_md_describe(s->md)->prolate->splitting.terms > 0;
}

/* What a net charge's background adds to the virial's diagonal, less what GROMACS's PME adds. */
static double background_virial_gap(const hy_system *system, double volume)
{
    const hy_hamiltonian *h = &system->hamiltonian;
    const double lambda = hy_lambda_at(system, HY_LAMBDA_COULOMB, system->protocol.first_step);
    const double beta = hy_ewald_beta(h->coulomb.cutoff, h->ewald.tolerance);
    double a = 0, b = 0;

    for (int i = 0; i < system->topology.atom_count; i++) {
        a += hy_topology_atom(&system->topology, i).atom->charge;
        b += hy_topology_atom(&system->topology, i).atom->charge_b;
    }
    const double energy = -HY_PI * hy_coulomb_factor(system) *
                          ((1 - lambda) * a * a + lambda * b * b) / (2 * beta * beta * volume);

    return energy / volume - energy / 2;
}

/* Its errors are those of single precision. */
static hy_system converged(hy_system system)
{
    hy_ewald_options *ewald = &system.hamiltonian.ewald;
    const double spacing = system.hamiltonian.coulomb.cutoff / 12;
    const hy_edges first = hy_first_edges(&system);

    ewald->tolerance = fmin(ewald->tolerance, 1e-8);
    ewald->order = 10;
    for (int d = 0; d < 3; d++) {
        const double *edge = first.edge[d];

        ewald->grid[d] = 8 * (int)ceil(hypot(hypot(edge[0], edge[1]), edge[2]) / spacing / 8);
    }
    return system;
}

static hy_status evaluate(ewald_sum *s, const hy_md_state *frame, hy_error *err)
{
    static const char *const slopes[] = {"dVremain/dl", "dVcoul/dl"};
    hy_md_energies *e = &s->energies;

    HY_TRY(hy_md_restore(s->md, frame, err));
    HY_TRY(hy_md_evaluate(s->md, e, err));
    s->coulomb = e->term[HY_TERM_COULOMB] + e->term[HY_TERM_COULOMB_RECIPROCAL];
    s->slope = 0;
    for (size_t i = 0; i < HY_COUNT(slopes); i++) {
        const double slope = hy_term_value(hy_md_describe(s->md)->registry, slopes[i], e);

        s->slope += isnan(slope) ? 0 : slope;
    }
    const double volume = hy_volume_of(e) * hy_box_stretch(&s->system);
    const double gap = is_tuned(s) ? 0 : background_virial_gap(&s->system, volume);

    for (int d = 0; d < 3; d++)
        e->virial[d][d] += gap;
    return hy_md_forces(s->md, s->f, err);
}

static void add_errors(ewald_sum *s, const ewald_sum *exact)
{
    const int atoms = s->system.topology.atom_count;
    const double to_bar = 2 * HY_BAR / hy_volume_of(&exact->energies);

    for (int d = 0; d < 3; d++) {
        for (int i = 0; i < atoms; i++)
            s->error2[FORCE] += pow(s->f[i][d] - exact->f[i][d], 2) / atoms;
        for (int i = 0; i < 3; i++)
            s->error2[PRESSURE] +=
                pow(to_bar * (s->energies.virial[i][d] - exact->energies.virial[i][d]), 2) / 3;
    }
    s->error2[ENERGY] += pow(s->coulomb - exact->coulomb, 2);
    s->error2[SLOPE] += pow(s->slope - exact->slope, 2);
}

static hy_status measure(ewald_sum sums[SUMS], int frames, hy_md_state *frame, hy_error *err)
{
    for (int s = 0; s < SUMS; s++)
        memset(sums[s].error2, 0, sizeof sums[s].error2);
    for (int i = 0; i < frames; i++) {
        HY_TRY(hy_md_advance(sums[OWN].md, i > 0 ? STEPS_APART : 0, 0, NULL, NULL, err));
        HY_TRY(hy_md_save(sums[OWN].md, frame, err));
        for (int s = 0; s < SUMS; s++) {
            HY_TRY(evaluate(&sums[s], frame, err));
            add_errors(&sums[s], &sums[EXACT]);
        }
        HY_TRY(hy_md_restore(sums[OWN].md, frame, err));
    }
    for (int s = 0; s < SUMS; s++)
        for (int kind = 0; kind < KINDS; kind++)
            sums[s].error2[kind] /= frames;
    return HY_OK;
}

/* Scales the box by stages, with steps between in which the liquid adapts, until its first edge has
 * this length. */
static hy_status strain(const ewald_sum *own, double edge, hy_md_state *frame, hy_error *err)
{
    enum { STAGES = 60 };

    HY_TRY(hy_md_save(own->md, frame, err));
    for (int left = STAGES; left > 0; left--) {
        const float factor = (float)pow(edge / frame->box[0][0], 1.0 / left);

        for (int d = 0; d < 3; d++) {
            for (int i = 0; i < own->system.topology.atom_count; i++)
                frame->x[i][d] *= factor;
            for (int i = 0; i < 3; i++)
                frame->box[i][d] *= factor;
        }
        HY_TRY(hy_md_restore(own->md, frame, err));
        HY_TRY(hy_md_advance(own->md, STEPS_APART, 0, NULL, NULL, err));
        HY_TRY(hy_md_save(own->md, frame, err));
    }
    return HY_OK;
}

/* The input's error in a total may be small by luck. So the limit is at least what its errors of
 * force make over the distance in which they vary, added at random. Rounding comes on top. */
static void set_limits(const ewald_sum *own, const ewald_sum *exact, double limit[KINDS])
{
    const double distance = 0.03, rounding = 1e-5; /* nm; relative */
    const int atoms = own->system.topology.atom_count;
    const double to_bar = 2 * HY_BAR / hy_volume_of(&exact->energies);
    const double scale = fabs(exact->coulomb) + fabs(exact->energies.term[HY_TERM_LJ]);
    const double each2 = own->error2[FORCE] * distance * distance;
    const int perturbed = hy_find_perturbations(&own->system).atoms;
    double force2 = 0;

    for (int i = 0; i < atoms; i++)
        for (int d = 0; d < 3; d++)
            force2 += pow(exact->f[i][d], 2) / atoms;
    limit[FORCE] = sqrt(own->error2[FORCE] + pow(rounding / 2, 2) * force2);
    limit[ENERGY] = sqrt(fmax(own->error2[ENERGY], each2 * atoms)) + rounding * scale;
    limit[PRESSURE] = sqrt(fmax(own->error2[PRESSURE], to_bar * to_bar * each2 * atoms)) +
                      to_bar * rounding * scale / 6;
    limit[SLOPE] =
        sqrt(fmax(own->error2[SLOPE], each2 * perturbed)) + rounding * fabs(exact->slope);
}

static bool report(const char *path, const char *box, const ewald_sum sums[SUMS], int which)
{
    static const char *const names[KINDS] = {"force", "energy", "pressure", "dH/dl"};
    const double *error2 = sums[which].error2;
    double limit[KINDS];
    bool passed = true;

    if (!is_tuned(&sums[which]))
        return true;
    set_limits(&sums[OWN], &sums[EXACT], limit);
    for (int kind = 0; kind < KINDS; kind++)
        passed &= sqrt(error2[kind]) <= limit[kind];
    printf("%s %s for a %s%s:", passed ? "pass" : "FAIL", path, which == FOR_CPU ? "CPU" : "GPU",
           box);
    for (int kind = 0; kind < KINDS; kind++)
        if (limit[kind] > 0)
            printf("  %s %.2f of %.2g", names[kind], sqrt(error2[kind]) / limit[kind], limit[kind]);
    putchar('\n');
    return passed;
}

static hy_status set_up(hy_device *dev, hy_system system, ewald_sum sums[SUMS], hy_md_state *frame,
                        hy_error *err)
{
    if (system.hamiltonian.vdw.type == HY_VDW_PME) /* Its mesh would change with the grid. */
        system.hamiltonian.vdw.type = HY_VDW_CUTOFF;
    for (int s = 0; s < SUMS; s++) {
        sums[s].system = s == EXACT ? converged(system) : system;
        if (s == OWN) /* A strained box would spring back, and beyond. */
            sums[s].system.protocol.barostat.type = HY_PCOUPL_NO;
        if (s >= FOR_CPU)
            HY_TRY(hy_md_set_tuning(&sums[s].system,
                                    s == FOR_CPU ? HY_TUNED_FOR_CPU : HY_TUNED_FOR_GPU, err));
        HY_TRY(hy_md_create(dev, &sums[s].system, &sums[s].md, err));
        HY_TRY(HY_NEW(&sums[s].f, system.topology.atom_count, err));
    }
    HY_TRY(HY_NEW(&frame->x, system.topology.atom_count, err));
    return HY_NEW(&frame->v, system.topology.atom_count, err);
}

static hy_status compare(hy_device *dev, const char *path, const hy_system *system,
                         box_choice choice, bool *passed, hy_error *err)
{
    static const struct {
        double scale;
        const char *name;
    } boxes[] = {{1, ""}, {1.056, ", swollen"}, {0.97, ", half shrunk"}, {0.944, ", shrunk"}};
    const size_t end = choice == AS_GIVEN ? 1 : HY_COUNT(boxes);
    const hy_box first = hy_first_box(system);
    ewald_sum sums[SUMS] = {0};
    hy_md_state frame = {0};
    hy_status status = set_up(dev, *system, sums, &frame, err);

    for (size_t b = choice == SHRUNK ? end - 1 : 0; b < end && status == HY_OK; b++) {
        if (b > 0 && boxes[b].scale * hy_box_width(first) < 2 * hy_cutoff(system))
            break;
        if (b > 0)
            status = strain(&sums[OWN], boxes[b].scale * first.ax, &frame, err);
        if (status == HY_OK)
            status = measure(sums, choice == AS_GIVEN ? FRAMES : STRAINED_FRAMES, &frame, err);
        for (int s = FOR_CPU; s < SUMS && status == HY_OK; s++)
            *passed &= report(path, boxes[b].name, sums, s);
    }
    for (int s = 0; s < SUMS; s++) {
        hy_md_destroy(sums[s].md);
        free(sums[s].f);
    }
    free(frame.x);
    free(frame.v);
    return status;
}

static hy_status check_input(hy_device *dev, const char *path, box_choice choice, bool *passed,
                             hy_error *err)
{
    hy_system *system = NULL;
    char directory[PATH_MAX];

    snprintf(directory, sizeof directory, "%s", path);

    const hy_input_files files = {.directory = dirname(directory), .finds_bonded_tables = true};
    hy_status status = hy_read_run_input(path, &files, &system, err);

    if (status == HY_UNSUPPORTED)
        status = HY_OK;
    else if (status == HY_OK && system->hamiltonian.coulomb.type == HY_COULOMB_PME &&
             !hy_reason_not_to_tune(system))
        status = compare(dev, path, system,
                         system->protocol.barostat.type == HY_PCOUPL_NO ? AS_GIVEN : choice, passed,
                         err);
    hy_system_free(system);
    return status;
}

int main(int argc, char **argv)
{
    hy_error err = {HY_OK, ""};
    hy_device *dev = NULL;
    const char *flag = argc > 1 ? argv[1] : "";
    const box_choice choice = strcmp(flag, "--strained") == 0 ? STRAINED
                              : strcmp(flag, "--shrunk") == 0 ? SHRUNK
                                                              : AS_GIVEN;
    const int device = choice == AS_GIVEN ? 1 : 2;
    bool passed = true;

    if (argc < device + 2) {
        fputs("usage: halyard-splitting-errors [--strained | --shrunk] DEVICE TPR...\n", stderr);
        return 1;
    }
    hy_status status = hy_device_open(argv[device], 1, &dev, &err);

    for (int i = device + 1; i < argc && status == HY_OK; i++)
        status = check_input(dev, argv[i], choice, &passed, &err);
    if (status != HY_OK)
        fprintf(stderr, "%s\n", err.message);
    hy_device_close(dev);
    return status != HY_OK || !passed;
}
