/* Two right devices can differ much on a few atoms, as when a pair lies at a plain cut-off and
 * rounds to either side of it. That is a coincidence of one configuration, whereas a fault
 * persists. So a difference counts only if it is still there when the atoms have been moved a
 * little, twice. */
#include "run/verify/compare.h"

#include "base/alloc.h"
#include "base/cores.h"
#include "base/hash.h"
#include "md/engine/parts.h"

#include <sched.h>
#include <stdio.h>

enum {
    TOTAL = HY_PARTS, /* Follows the parts in the tables here. */
    KINDS = HY_PARTS + 1,
    TRIALS = 3,
    ATOMS_A_THREAD = 10000,
    FEW_ATOMS = 8, /* With a fiftieth of all, more than coincidence accounts for. */
};

/* Relative errors. On the conformance cases, right devices stay ten times below the first for all
 * but a few atoms; a 12-bit square root takes most atoms past it. */
static const double slight = 1e-4, gross = 1e-2, of_energy = 1e-3;
static const double force_floor = 0.002; /* kJ/mol/nm: covers the steps of the fixed-point sums. */
static const double energy_floor = 0.01; /* kJ/mol */
static const double small_box = 5;       /* nm. In a larger one, positions round more coarsely. */
static const double nudge = 0.005;       /* nm */
static const double shove = 0.03; /* nm: off a lattice, by about a tenth of an atom's width. */

typedef struct {
    hy_md *md;
    hy_md_energies energies;
    float (*f)[3]; /* [KINDS][atoms] */
} reading;

typedef struct {
    size_t atoms;
    hy_device *host;
    reading device, cpu;
    hy_md_state state;
    float *scale, *scratch;                /* [atoms] */
    const char *energy_name[HY_MAX_TERMS]; /* Of each sum that is part of the potential. */
    double coarseness;                     /* 1 in a small box. */

    /* What has differed in every trial so far. */
    bool widespread[KINDS], term[HY_MAX_TERMS];
    uint8_t *gross_kinds; /* For each atom, a bit for each kind. */
    /* Of the latest trial. */
    size_t differing[KINDS], worst_atom[KINDS];
} comparison;

static hy_status read_forces(reading *r, size_t atoms, hy_error *err)
{
    HY_TRY(hy_md_evaluate(r->md, &r->energies, err));
    HY_TRY(hy_md_forces(r->md, r->f + TOTAL * atoms, err));
    for (hy_force_part part = 0; part < HY_PARTS; part++)
        HY_TRY(hy_md_part_forces(r->md, part, r->f + part * atoms, err));
    return HY_OK;
}

static double distance(const float a[3], const float b[3])
{
    const double x = (double)a[0] - b[0], y = (double)a[1] - b[1], z = (double)a[2] - b[2];

    return sqrt(x * x + y * y + z * z);
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Sorts the values. */
static float median(float *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

/* Rounding errors go with the forces that are added, not with their sum. Where even those cancel,
 * the other atoms tell how large they are. Returns false if most are too weak to show a fault. */
static bool measure_scales(comparison *c)
{
    for (size_t i = 0; i < c->atoms; i++) {
        double sum = 0;

        for (int kind = 0; kind < KINDS; kind++)
            sum += distance(c->cpu.f[kind * c->atoms + i], (const float[3]){0});
        c->scale[i] = c->scratch[i] = (float)(sum / 2);
    }
    const float usual = median(c->scratch, c->atoms), weakest = (float)(force_floor / slight);

    for (size_t i = 0; i < c->atoms; i++)
        c->scale[i] += usual + weakest;
    return usual > weakest;
}

static double error_of(const comparison *c, int kind, size_t atom)
{
    const size_t at = kind * c->atoms + atom;
    const double error = distance(c->device.f[at], c->cpu.f[at]) / c->scale[atom];

    return isnan(error) ? INFINITY : error;
}

/* In units of the tolerance. A term may be a small difference of sums as large as the others. */
static double error_of_term(const comparison *c, int term)
{
    const double *right = c->cpu.energies.term;
    double all = 0;

    for (int other = 0; other < HY_MAX_TERMS; other++)
        all += c->energy_name[other] ? fabs(right[other]) : 0;
    const double tolerance =
        c->coarseness * (of_energy * (fabs(right[term]) + all / 100) + energy_floor);
    const double error = fabs(c->device.energies.term[term] - right[term]) / tolerance;

    return !c->energy_name[term] ? 0 : isnan(error) ? INFINITY : error;
}

/* Returns whether the kind is still suspect. */
static bool judge_forces(comparison *c, int kind)
{
    bool any_gross = false;
    double worst = 0;

    c->differing[kind] = 0;
    for (size_t i = 0; i < c->atoms; i++) {
        const double error = error_of(c, kind, i) / c->coarseness;

        c->differing[kind] += error > slight;
        if (error <= gross)
            c->gross_kinds[i] &= (uint8_t) ~(1U << kind);
        any_gross |= c->gross_kinds[i] >> kind & 1;
        if (error > worst) {
            worst = error;
            c->worst_atom[kind] = i;
        }
    }
    c->widespread[kind] &= c->differing[kind] > FEW_ATOMS + c->atoms / 50;
    return c->widespread[kind] || any_gross;
}

/* Returns the first kind of force that is still suspect; KINDS if only an energy is; or else -1. */
static int judge(comparison *c)
{
    int suspect = -1;

    for (int kind = KINDS - 1; kind >= 0; kind--)
        suspect = judge_forces(c, kind) ? kind : suspect;
    for (int term = 0; term < HY_MAX_TERMS; term++) {
        /* A pair at the cut-off shows in the energy too. */
        c->term[term] &= error_of_term(c, term) > 1 && c->differing[TOTAL] == 0;
        if (c->term[term] && suspect < 0)
            suspect = KINDS;
    }
    return suspect;
}

static hy_status refuse(const comparison *c, int kind, hy_error *err)
{
    static const char *const kinds[KINDS] = {"short-range pair", "PME mesh", "bonded", "total"};
    char forces[160] = "", energy[160] = "";
    int worst = 0;

    for (int term = 0; term < HY_MAX_TERMS; term++)
        worst = error_of_term(c, term) > error_of_term(c, worst) ? term : worst;
    if (kind < KINDS)
        snprintf(forces, sizeof forces,
                 "the %s forces differ from the CPU's on %zu of %zu atoms, by %.2g%% on atom %zu",
                 kinds[kind], c->differing[kind], c->atoms,
                 100 * error_of(c, kind, c->worst_atom[kind]), c->worst_atom[kind] + 1);
    if (error_of_term(c, worst) > 1)
        snprintf(energy, sizeof energy, "the term '%s' is %.7g kJ/mol, and on the CPU %.7g",
                 c->energy_name[worst], c->device.energies.term[worst],
                 c->cpu.energies.term[worst]);
    return hy_fail(err, HY_DEVICE, "%s%s%s", forces, *forces && *energy ? "; " : "", energy);
}

static hy_status move_atoms(comparison *c, double most, int trial, hy_error *err)
{
    for (size_t i = 0; i < 3 * c->atoms; i++) {
        const double uniform = 0x1p-64 * (double)hy_hash_word(i, (uint64_t)trial << 32);

        c->state.x[i / 3][i % 3] += (float)(most * (2 * uniform - 1));
    }
    return hy_md_restore(c->device.md, &c->state, err);
}

static bool read_cpu(comparison *c)
{
    return hy_md_restore(c->cpu.md, &c->state, NULL) == HY_OK &&
           read_forces(&c->cpu, c->atoms, NULL) == HY_OK && isfinite(c->cpu.energies.potential) &&
           isfinite(c->cpu.energies.largest_force);
}

static hy_agreement summarise(comparison *c)
{
    for (size_t i = 0; i < c->atoms; i++)
        c->scratch[i] = (float)error_of(c, TOTAL, i);
    const double middle = median(c->scratch, c->atoms);

    return (hy_agreement){true, middle, c->scratch[c->atoms - 1]};
}

/* What is wrong with the input itself is left for the run to report. */
static hy_status run_trials(comparison *c, hy_agreement *agreement, hy_error *err)
{
    int suspect = KINDS;

    HY_TRY(hy_md_save(c->device.md, &c->state, err));
    for (int trial = 0; trial < TRIALS && suspect >= 0; trial++) {
        if ((trial > 0 && move_atoms(c, nudge, trial, NULL) != HY_OK) || !read_cpu(c))
            return HY_OK;
        /* On a lattice, wrong forces cancel as well as right ones do. */
        if (!measure_scales(c) && trial == 0) {
            if (move_atoms(c, shove, trial, NULL) != HY_OK || !read_cpu(c))
                return HY_OK;
            measure_scales(c);
        }
        HY_TRY(read_forces(&c->device, c->atoms, err));
        suspect = judge(c);
    }
    *agreement = summarise(c);
    return suspect < 0 ? HY_OK : refuse(c, suspect, err);
}

/* The calling thread may be pinned to fewer cores than the process has. */
static int threads_for(size_t atoms)
{
    cpu_set_t cores;
    const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    const int useful = HY_MIN(allowed, 1 + (int)(atoms / ATOMS_A_THREAD));
    const int asked = hy_default_threads(useful, 1);

    return HY_MIN(useful, asked);
}

static hy_status allocate(comparison *c, hy_error *err)
{
    HY_TRY(HY_NEW(&c->device.f, KINDS * c->atoms, err));
    HY_TRY(HY_NEW(&c->cpu.f, KINDS * c->atoms, err));
    HY_TRY(HY_NEW(&c->state.x, c->atoms, err));
    HY_TRY(HY_NEW(&c->state.v, c->atoms, err));
    HY_TRY(HY_NEW(&c->scale, c->atoms, err));
    HY_TRY(HY_NEW(&c->scratch, c->atoms, err));
    HY_TRY(HY_NEW(&c->gross_kinds, c->atoms, err));
    memset(c->gross_kinds, UINT8_MAX, c->atoms);
    memset(c->widespread, true, sizeof c->widespread);
    memset(c->term, true, sizeof c->term);
    return hy_device_open("cpu", threads_for(c->atoms), &c->host, err);
}

hy_status hy_compare_with_cpu(hy_md *md, const hy_system *system, hy_agreement *agreement,
                              hy_error *err)
{
    const hy_registry *registry = hy_md_describe(md)->registry;
    const double longest =
        fmax(system->start.box[0][0], fmax(system->start.box[1][1], system->start.box[2][2]));
    comparison c = {.atoms = (size_t)system->topology.atom_count,
                    .device.md = md,
                    .coarseness = fmax(longest / small_box, 1)};
    hy_status status = allocate(&c, err);

    for (const hy_term *t = registry->terms; t < registry->terms + registry->term_count; t++)
        if (t->place == HY_IN_POTENTIAL)
            c.energy_name[t->sum] = t->name;
    *agreement = (hy_agreement){0};
    if (status == HY_OK && hy_md_create(c.host, system, &c.cpu.md, NULL) == HY_OK)
        status = run_trials(&c, agreement, err);
    hy_md_destroy(c.cpu.md);
    hy_device_close(c.host);
    free(c.device.f);
    free(c.cpu.f);
    free(c.state.x);
    free(c.state.v);
    free(c.scale);
    free(c.scratch);
    free(c.gross_kinds);
    return status;
}
