#include "run/outputs/appending.h"

#include "base/alloc.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"
#include "run/outputs/files.h"
#include "run/outputs/fingerprints.h"
#include "run/outputs/series.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* The tables share an extension, and are told apart by their order. */
static bool can_be(const hy_run *run, const char *name, hy_file_role role)
{
    return (role < HY_FILE_SERIES || hy_files_writes(run, role)) &&
           strcasecmp(hy_path_extension(name), hy_path_extension(run->name[role].text)) == 0;
}

/* Files are matched by kind and known by their checksums, so a run may be moved or renamed. */
static hy_status find_files(hy_run *run, const hy_cpt_file **recorded, hy_error *err)
{
    const hy_cpt *restart = run->restart;

    for (const hy_cpt_file *file = restart->files; file < restart->files + restart->file_count;
         file++) {
        hy_file_role role = 0;

        while (role < HY_GROWING_FILES && (recorded[role] || !can_be(run, file->name, role)))
            role++;
        if (role == HY_GROWING_FILES)
            return hy_fail(err, HY_UNSUPPORTED,
                           "its run also wrote %s, which this one cannot extend", file->name);
        if (!hy_disk_exists(run->path[role].text))
            return hy_fail(err, HY_INVALID, "its run wrote %s, and there is no %s", file->name,
                           run->path[role].text);
        recorded[role] = file;
        if (!run->output[role].stream)
            HY_TRY(hy_files_open_output(run, role, false, err));
        HY_TRY(hy_output_verify(&run->output[role], file, err));
    }
    return HY_OK;
}

/* Time and lambda follow from the step, so with other options they would jump. */
static hy_status check_continuity(const hy_run *run, hy_error *err)
{
    const hy_system *system = run->system;
    const hy_cpt *restart = run->restart;
    const double time = hy_time_of_step(system, restart->step);
    const double lambda_slack = 1e-5 + fabs(system->hamiltonian.fep.delta_lambda);

    if (fabs(time - restart->time) > 1e-3 * system->protocol.dt + 1e-12 * fabs(time))
        return hy_fail(err, HY_INVALID,
                       "its run had another dt or tinit, so the time would jump from %.10g to "
                       "%.10g ps",
                       restart->time, time);
    for (hy_lambda_kind kind = 0; kind <= HY_LAMBDA_RESTRAINT && hy_has_free_energy(system);
         kind++) {
        const double lambda = hy_lambda_in(system, kind, restart->step, restart->lambda_state);

        if (fabs(lambda - fmin(restart->lambda[kind], hy_lambda_bound(system, kind))) >
            lambda_slack)
            return hy_fail(err, HY_INVALID, "lambda would jump from %g to %g",
                           restart->lambda[kind], lambda);
    }
    return HY_OK;
}

static hy_status check_energy_terms(const hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_EDR].text;
    hy_status status = HY_OK;
    hy_edr *edr;
    int count;

    HY_TRY(hy_edr_open(path, &edr, err));
    const hy_edr_term *terms = hy_edr_terms(edr, &count);

    if (count != run->terms.count)
        status = hy_fail(err, HY_INVALID, "%s has %d energy terms, and this input %d", path, count,
                         run->terms.count);
    for (int i = 0; i < count && status == HY_OK; i++)
        if (strcmp(terms[i].name, run->terms.term[i].name) != 0)
            status = hy_fail(err, HY_INVALID, "%s has the term '%s' where this input has '%s'",
                             path, terms[i].name, run->terms.term[i].name);
    hy_edr_close(edr);
    return status;
}

static hy_status check_compressed_atoms(const hy_run *run, hy_error *err)
{
    const hy_topology *top = &run->system->topology;
    const char *path = run->path[HY_FILE_XTC].text;
    hy_trajectory *trajectory;
    const hy_frame *frame;
    int atoms = 0;

    for (int atom = 0; atom < top->atom_count; atom++)
        atoms += hy_atom_group(top, HY_GROUPS_COMPRESSED, atom) == 0;
    HY_TRY(hy_trajectory_open(path, &trajectory, err));
    hy_status status = hy_trajectory_next(trajectory, &frame, err);

    if (status == HY_OK && frame && frame->atom_count != atoms)
        status = hy_fail(err, HY_INVALID,
                         "%s has frames of %d atoms, and this input's compressed-x-grps has %d",
                         path, frame->atom_count, atoms);
    hy_trajectory_close(trajectory);
    return status;
}

/* What the file itself shows, whichever program wrote it. */
static hy_status check_contents(const hy_run *run, hy_file_role role, int64_t size, hy_error *err)
{
    switch (role) {
    case HY_FILE_EDR:
        return check_energy_terms(run, err);
    case HY_FILE_XTC:
        return check_compressed_atoms(run, err);
    default:
        return hy_series_of_file(role) ? hy_series_check_columns(run, role, size, err) : HY_OK;
    }
}

hy_status hy_appending_check(hy_run *run, const hy_cpt_file *recorded[HY_GROWING_FILES],
                             hy_error *err)
{
    const hy_energy_sums *sums = &run->restart->energy;
    unsigned extended = 0;

    HY_TRY(find_files(run, recorded, err));
    HY_TRY(check_continuity(run, err));
    for (hy_file_role role = 0; role < HY_GROWING_FILES; role++) {
        if (!recorded[role] || recorded[role]->size == 0 || !hy_files_writes(run, role))
            continue;
        extended |= 1U << role;
        HY_TRY(check_contents(run, role, recorded[role]->size, err));
    }
    if (recorded[HY_FILE_LOG])
        HY_TRY(hy_fingerprints_check(run, recorded[HY_FILE_LOG]->size, extended, err));
    if (!hy_energy_sums_restore(&run->sums, sums))
        return hy_fail(err, HY_INVALID, "its run has %d energy terms, and this one %d",
                       sums->term_count, run->terms.count);
    return hy_series_restore(run, sums, err);
}

bool hy_appending_goes_back(const hy_run *run, int64_t log_size)
{
    FILE *log = run->output[HY_FILE_LOG].stream;
    char *line = NULL;
    size_t room = 0;
    bool found = false;

    if (fseeko(log, log_size, SEEK_SET) != 0)
        return false;
    while (!found && getline(&line, &room, log) > 0)
        found = strstr(line, "Writing checkpoint, step") != NULL;
    free(line);
    return found;
}
