/* The peptide in water that the program carries, on the device and on the CPU. */
#include "cli/device_test/checks.h"
#include "run/verify/compare.h"
#include "run/verify/sample.h"

#include <stdio.h>

/* Enough for a second search, and for the thermostat and the barostat to act; too few for rounding
 * to grow. */
enum { STEPS = 25 };

static hy_status check_sample(hy_stream *stream, bool wide_mesh, hy_finding *finding, hy_error *err)
{
    hy_agreement agreement;

    HY_TRY(hy_compare_sample_with_cpu(hy_stream_device(stream), wide_mesh, &agreement, err));
    if (!agreement.compared)
        return hy_fail(err, HY_DEVICE, "the CPU has no forces to compare with");
    snprintf(finding->text, sizeof finding->text,
             "relative error against the CPU: median %.1e, largest %.1e", agreement.median_error,
             agreement.largest_error);
    return HY_OK;
}

hy_status hy_check_forces(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    return check_sample(stream, false, finding, err);
}

hy_status hy_check_wide_mesh(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    return check_sample(stream, true, finding, err);
}

static hy_status keep(void *last, const hy_md_energies *energies, hy_error *err)
{
    (void)err;
    *(hy_md_energies *)last = *energies;
    return HY_OK;
}

static hy_status simulate(hy_device *dev, const hy_system *system, hy_md_energies *last,
                          hy_error *err)
{
    hy_md *md = NULL;
    hy_status status = hy_md_create(dev, system, &md, err);

    if (status == HY_OK)
        status = hy_md_advance(md, STEPS, 0, NULL, NULL, err);
    if (status == HY_OK)
        status = hy_md_advance(md, 1, HY_MD_WANT_ENERGIES, keep, last, err);
    hy_md_destroy(md);
    return status;
}

static double pressure_of(const hy_md_energies *e)
{
    return (e->pressure[0][0] + e->pressure[1][1] + e->pressure[2][2]) / 3;
}

static hy_status compare_runs(hy_device *dev, hy_device *host, const hy_system *system,
                              hy_finding *finding, hy_error *err)
{
    /* A hundred times what right devices differ by, and far below the thermal fluctuations. */
    const double energy_tolerance = 5, pressure_tolerance = 10; /* kJ/mol, bar */
    hy_md_energies first = {0}, second = {0}, cpu = {0};

    HY_TRY(simulate(dev, system, &first, err));
    HY_TRY(simulate(dev, system, &second, err));
    HY_TRY(simulate(host, system, &cpu, err));
    const double energy = fabs(first.potential - cpu.potential) + fabs(first.kinetic - cpu.kinetic);
    const double pressure = fabs(pressure_of(&first) - pressure_of(&cpu));

    snprintf(finding->text, sizeof finding->text,
             "after %d steps, %.2g kJ/mol and %.2g bar from the CPU; a second run is %s", STEPS,
             energy, pressure,
             first.potential == second.potential && first.kinetic == second.kinetic ? "the same"
                                                                                    : "different");
    if (first.potential != second.potential || first.kinetic != second.kinetic ||
        !(energy < energy_tolerance && pressure < pressure_tolerance))
        return hy_fail(err, HY_DEVICE, "%s", finding->text);
    return HY_OK;
}

hy_status hy_check_steps(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    hy_system *system = NULL;
    hy_device *host = NULL;
    hy_status status = hy_sample_input(false, &system, err);

    if (status == HY_OK)
        status = hy_device_open("cpu", 1, &host, err);
    if (status == HY_OK)
        status = compare_runs(hy_stream_device(stream), host, system, finding, err);
    hy_device_close(host);
    hy_system_free(system);
    return status;
}
