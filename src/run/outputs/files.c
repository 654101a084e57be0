#include "run/outputs/files.h"

#include "run/outputs/series.h"

hy_status hy_files_locate(const hy_run *run, const char *name, hy_path *path, hy_error *err)
{
    return hy_path_join(path, hy_run_directory(run), name, err);
}

hy_status hy_files_name_one(hy_run *run, hy_file_role role, const char *suffix, hy_error *err)
{
    HY_TRY(hy_path_with_suffix(&run->name[role], run->options->file[role], suffix, err));
    return hy_files_locate(run, run->name[role].text, &run->path[role], err);
}

hy_status hy_files_name(hy_run *run, hy_error *err)
{
    for (hy_file_role role = 0; role < HY_FILES; role++)
        if (run->options->file[role])
            HY_TRY(hy_files_name_one(run, role, "", err));
    return HY_OK;
}

bool hy_files_writes(const hy_run *run, hy_file_role role)
{
    const hy_system *system = run->system;
    const bool minimising = !hy_run_is_rerun(run) && hy_is_minimiser(system);

    if (role >= HY_FILE_SERIES && role < HY_GROWING_FILES)
        return !minimising && hy_series_of_file(role) &&
               hy_series_of_file(role)->interval(system) > 0;
    if (hy_inserts(system))
        return role == HY_FILE_LOG || role == HY_FILE_CHECKPOINT;
    switch (role) {
    case HY_FILE_TRR:
        return minimising || system->protocol.output.x_interval > 0 ||
               system->protocol.output.v_interval > 0 || system->protocol.output.f_interval > 0;
    case HY_FILE_XTC:
        return hy_run_is_dynamics(run) && system->protocol.output.xtc_interval > 0;
    case HY_FILE_FINAL:
        return !hy_run_is_rerun(run) && run->options->write_final;
    case HY_FILE_CHECKPOINT:
        return hy_run_is_dynamics(run);
    default:
        return true;
    }
}

hy_status hy_files_open_output(hy_run *run, hy_file_role role, bool create, hy_error *err)
{
    hy_output *output = &run->output[role];

    HY_TRY(hy_output_open(output, run->path[role].text, create, err));
    return hy_lock_file(fileno(output->stream), output->path, &run->leases, err);
}
