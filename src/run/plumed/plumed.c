#include "run/plumed/plumed.h"

#include "base/alloc.h"
#include "base/units.h"
#include "run/plumed/input.h"
#include "run/plumed/kernel.h"
#include "run/plumed/ledger.h"
#include "system/perturbation.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct hy_plumed {
    hy_run *run;
    hy_plumed_kernel kernel;
    hy_plumed_input input;
    hy_ledger ledger;
    int directory; /* A descriptor, with -multidir; otherwise -1. */

    /* PLUMED has every atom's place in these, and touches only those that a step needs. */
    double (*x)[3], (*f)[3];
    double *mass, *charge;
    double virial[3][3];
    int count;
    int32_t *atoms;
    int needs_potential;
    bool is_prepared; /* For this step, which it has not yet computed: */
    int64_t prepared_step;

    double bias;
    int stop_flag; /* PLUMED sets it. */
    bool has_started;
    int64_t checkpoint_step;
};

/* PLUMED opens files in the working directory, which all threads share. So a simulation of an
 * ensemble makes that its own, under a lock, for the commands that may open one. */
static hy_status enter_directory(const hy_plumed *p, hy_error *err)
{
    if (p->directory < 0)
        return HY_OK;
    pthread_mutex_lock(p->run->member.directory_lock);
    if (fchdir(p->directory) == 0)
        return HY_OK;
    pthread_mutex_unlock(p->run->member.directory_lock);
    return hy_fail_io(err, hy_run_directory(p->run), "enter");
}

/* There is no need to go back, as all other paths of such an ensemble are absolute. */
static void leave_directory(const hy_plumed *p)
{
    if (p->directory >= 0)
        pthread_mutex_unlock(p->run->member.directory_lock);
}

static hy_status command_with_files(hy_plumed *p, const char *name, hy_error *err)
{
    HY_TRY(enter_directory(p, err));
    hy_plumed_command(&p->kernel, name, NULL);
    leave_directory(p);
    return hy_plumed_kernel_status(&p->kernel, err);
}

static hy_status describe_atoms(hy_plumed *p, const hy_system *system, hy_error *err)
{
    const int atoms = system->topology.atom_count;

    HY_TRY(HY_NEW(&p->x, atoms, err));
    HY_TRY(HY_NEW(&p->f, atoms, err));
    HY_TRY(HY_NEW(&p->mass, atoms, err));
    HY_TRY(HY_NEW(&p->charge, atoms, err));
    HY_TRY(HY_NEW(&p->atoms, atoms, err));
    for (int i = 0; i < atoms; i++) {
        const hy_atom *atom = hy_topology_atom(&system->topology, i).atom;

        p->mass[i] = hy_first_mass(system, atom);
        p->charge[i] = atom->charge;
    }
    return HY_OK;
}

hy_status hy_plumed_create(hy_run *run, hy_error *err)
{
    const hy_run_options *options = run->options;
    const hy_plumed_place place = {hy_run_directory(run), run->member.index,
                                   options->directory_count, options->exchange_interval};

    if (!hy_run_is_rerun(run) && hy_is_minimiser(run->system))
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: -plumed with a minimiser");
    HY_TRY(HY_NEW(&run->plumed, 1, err));
    hy_plumed *p = run->plumed;

    *p = (hy_plumed){.run = run, .directory = -1, .checkpoint_step = INT64_MIN};
    if (place.directory) {
        p->directory = open(place.directory, O_PATH | O_CLOEXEC);
        if (p->directory < 0)
            return hy_fail_io(err, place.directory, "open");
    }
    HY_TRY(hy_plumed_kernel_open(&p->kernel, err));
    HY_TRY(hy_plumed_read_input(options->file[HY_FILE_PLUMED], &place, &p->input, err));
    return describe_atoms(p, run->system, err);
}

static hy_status close_kernel(hy_plumed *p, hy_error *err)
{
    HY_TRY(enter_directory(p, err));
    hy_plumed_kernel_close(&p->kernel);
    leave_directory(p);
    return HY_OK;
}

void hy_plumed_destroy(hy_plumed *p)
{
    if (!p)
        return;
    if (!p->has_started || close_kernel(p, NULL) != HY_OK)
        hy_plumed_kernel_close(&p->kernel);
    if (p->directory >= 0)
        close(p->directory);
    hy_ledger_release(&p->ledger);
    free(p->input.text.data);
    free(p->x);
    free(p->f);
    free(p->mass);
    free(p->charge);
    free(p->atoms);
    free(p);
}

/* Halyard's units are PLUMED's defaults. */
static void describe_run(hy_plumed *p)
{
    const hy_system *system = p->run->system;
    const hy_thermostat_options *thermostat = &system->protocol.thermostat;
    hy_plumed_kernel *kernel = &p->kernel;

    hy_plumed_command(kernel, "setRealPrecision", &(int){sizeof(double)});
    hy_plumed_command(kernel, "setMDEngine", "halyard");
    hy_plumed_command(kernel, "setLog", p->run->output[HY_FILE_LOG].stream);
    hy_plumed_command(kernel, "setNatoms", &system->topology.atom_count);
    hy_plumed_command(kernel, "setTimestep", &system->protocol.dt);
    hy_plumed_command(kernel, "setRestart", &(int){p->run->continued});
    if (thermostat->ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT)
        hy_plumed_command(kernel, "setKbT",
                          &(double){HY_BOLTZMANN * thermostat->ensemble_temperature});
}

/* Inside the simulation's directory. */
static hy_status interpret_input(hy_plumed *p, FILE *input, hy_error *err)
{
    hy_ledger others = {0};
    char name[32];
    hy_status status = hy_ledger_note_others(&others, err);

    snprintf(name, sizeof name, "/proc/self/fd/%d", fileno(input));
    if (status == HY_OK) {
        describe_run(p);
        hy_plumed_command(&p->kernel, "setPlumedDat", name);
        hy_plumed_command(&p->kernel, "init", NULL);
        hy_plumed_command(&p->kernel, "setStopFlag", &p->stop_flag);
        status = hy_plumed_kernel_status(&p->kernel, err);
        if (status != HY_OK)
            hy_error_prefix(err, "%s", p->run->path[HY_FILE_PLUMED].text);
    }
    if (status == HY_OK && p->ledger.directory)
        status = hy_ledger_find_files(&p->ledger, &others, err);
    hy_ledger_release(&others);
    return status;
}

hy_status hy_plumed_start(hy_run *run, hy_error *err)
{
    hy_plumed *p = run->plumed;
    const hy_team_report *all;

    if (!p)
        return HY_OK;
    p->ledger.shares_hills = p->input.walkers > HY_MAX(run->options->directory_count, 1);
    if (hy_run_is_dynamics(run))
        HY_TRY(hy_ledger_open(&p->ledger, run, err));
    if (run->member.team) /* No walker may read another's hills before those are cut back. */
        HY_TRY(hy_team_meet(run->member.team, run->member.index, &(hy_team_report){0}, &all, err));

    FILE *input = tmpfile();
    hy_status status = input && fputs((char *)p->input.text.data, input) >= 0 && fflush(input) == 0
                           ? enter_directory(p, err)
                           : hy_fail_io(err, "a temporary file for PLUMED's input", "write");

    if (status == HY_OK) {
        p->has_started = true;
        status = interpret_input(p, input, err);
        leave_directory(p);
    }
    if (input)
        (void)fclose(input);
    return status;
}

hy_status hy_plumed_finish(hy_run *run, hy_error *err)
{
    if (!run->plumed)
        return HY_OK;
    HY_TRY(command_with_files(run->plumed, "runFinalJobs", err));
    return close_kernel(run->plumed, err);
}

static hy_status prepare(hy_plumed *p, int64_t step, hy_error *err)
{
    hy_plumed_kernel *kernel = &p->kernel;
    const int *atoms = NULL;

    hy_plumed_command(kernel, "setStepLongLong", &(long long){step});
    hy_plumed_command(kernel, "prepareDependencies", NULL);
    hy_plumed_query(kernel, "isEnergyNeeded", &p->needs_potential);
    hy_plumed_query(kernel, "createFullList", &p->count);
    hy_plumed_query(kernel, "getFullList", (void *)&atoms);
    HY_TRY(hy_plumed_kernel_status(kernel, err));
    if (p->count > 0)
        memcpy(p->atoms, atoms, p->count * sizeof *atoms);
    hy_plumed_command(kernel, "clearFullList", NULL);
    /* PLUMED only notes these addresses, so the device need not wait for that. */
    hy_plumed_command(kernel, "setPositions", p->x);
    hy_plumed_command(kernel, "setMasses", p->mass);
    hy_plumed_command(kernel, "setCharges", p->charge);
    hy_plumed_command(kernel, "setForces", p->f);
    hy_plumed_command(kernel, "setVirial", p->virial);
    p->is_prepared = true;
    p->prepared_step = step;
    return HY_OK;
}

/* PLUMED does not tell whether it acts at a step: with no atoms, it may still need the box. Domains
 * ask again after a new division, and PLUMED's neighbour lists would then give another answer. */
static hy_status request(void *context, int64_t step, hy_host_request *request, hy_error *err)
{
    hy_plumed *p = context;

    if (!p->is_prepared || p->prepared_step != step)
        HY_TRY(prepare(p, step, err));
    *request = (hy_host_request){true, p->count, p->atoms, p->needs_potential};
    return HY_OK;
}

/* An atom that the step does not need, or -1. PLUMED lists the others in order. */
static int spare_atom(const hy_plumed *p)
{
    int atom = 0;

    while (atom < p->count && p->atoms[atom] == atom)
        atom++;
    return atom < p->run->system->topology.atom_count ? atom : -1;
}

/* Gives PLUMED's forces and virial to the frame, and returns what has become of `probe`, if any. */
static double evaluate(hy_plumed *p, hy_host_frame *frame, double *probe)
{
    const double size = 0x1p80; /* It swamps whatever PLUMED adds. */
    double scale = 1;

    memset(p->virial, 0, sizeof p->virial);
    if (probe)
        *probe = size;
    hy_plumed_command(&p->kernel, "shareData", NULL);
    hy_plumed_command(&p->kernel, "performCalcNoUpdate", NULL);
    if (probe) {
        scale = *probe / size;
        *probe = 0;
    }
    for (int i = 0; i < p->count; i++) {
        for (int d = 0; d < 3; d++) {
            frame->f[i][d] = (float)p->f[p->atoms[i]][d];
            p->f[p->atoms[i]][d] = 0;
        }
    }
    for (int i = 0; i < 9; i++) /* PLUMED's lacks the factor of one half. */
        frame->virial[i / 3][i % 3] = 0.5 * p->virial[i / 3][i % 3];
    return scale;
}

/* A bias on the energy scales the forces and the virial that PLUMED is given, by a factor that it
 * does not tell. The force on a spare atom shows it. Without one, that takes a pass of its own. */
static hy_status calculate(hy_plumed *p, hy_host_frame *frame, hy_error *err)
{
    hy_plumed_kernel *kernel = &p->kernel;
    const int spare = p->needs_potential ? spare_atom(p) : -1;

    for (int i = 0; i < p->count; i++)
        for (int d = 0; d < 3; d++)
            p->x[p->atoms[i]][d] = frame->x[i][d];
    hy_plumed_command(kernel, "setBox", frame->box);
    if (p->needs_potential) {
        hy_plumed_command(kernel, "setEnergy", &frame->potential);
        frame->scale = evaluate(p, frame, spare >= 0 ? p->f[spare] : p->virial[0]);
    }
    if (spare < 0)
        evaluate(p, frame, NULL);
    if (!frame->is_step)
        hy_plumed_query(kernel, "getBias", &p->bias);
    return hy_plumed_kernel_status(kernel, err);
}

/* Adds hills, and writes rows. */
static hy_status update(hy_plumed *p, int64_t step, hy_error *err)
{
    if (step != p->checkpoint_step)
        return command_with_files(p, "update", err);
    hy_plumed_command(&p->kernel, "doCheckPoint", &(int){1});
    HY_TRY(command_with_files(p, "update", err));
    hy_plumed_command(&p->kernel, "doCheckPoint", &(int){0});
    return hy_ledger_record(&p->ledger, step, err);
}

static hy_status compute(void *context, hy_host_frame *frame, hy_error *err)
{
    hy_plumed *p = context;

    p->is_prepared = false;
    HY_TRY(calculate(p, frame, err));
    if (frame->is_step || hy_run_is_rerun(p->run))
        HY_TRY(update(p, frame->step, err));
    frame->stop = p->stop_flag && !p->run->plumed_stops;
    p->run->plumed_stops |= frame->stop;
    return HY_OK;
}

hy_status hy_plumed_attach(hy_run *run, hy_error *err)
{
    if (!run->plumed)
        return HY_OK;
    const hy_host_force force = {.is_detached = !run->plumed->input.is_attached,
                                 .context = run->plumed,
                                 .request = request,
                                 .compute = compute};

    return hy_md_add_host_force(run->md, &force, err);
}

void hy_plumed_note_checkpoint(hy_plumed *plumed, int64_t step)
{
    if (plumed)
        plumed->checkpoint_step = step;
}

double hy_plumed_bias(const hy_plumed *plumed)
{
    return plumed ? plumed->bias : 0;
}
