/* Runs a GROMACS input through halyard/md.h, and prints a few energies on the way.
 *
 *     cc md.c $(pkg-config --cflags --libs halyard) -o md
 *     ./md topol.tpr [DEVICE]
 */
#include <halyard/md.h>

#include <inttypes.h>
#include <stdio.h>

static hy_status print_energies(hy_simulation *simulation, hy_error *err)
{
    double potential, temperature;

    if (hy_simulation_energy(simulation, "Potential", &potential, err) != HY_OK ||
        hy_simulation_energy(simulation, "Temperature", &temperature, err) != HY_OK)
        return err->status;
    printf("step %6" PRId64 "  potential %12.3f kJ/mol  temperature %7.2f K\n",
           hy_simulation_step(simulation), potential, temperature);
    return HY_OK;
}

int main(int argc, char **argv)
{
    hy_simulation *simulation;
    hy_error err;

    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s TPR [DEVICE]\n", argv[0]);
        return 1;
    }
    hy_status status = hy_simulation_open(argv[1], argc > 2 ? argv[2] : NULL, 0, &simulation, &err);

    for (int report = 0; report < 4 && status == HY_OK; report++) {
        status = hy_simulation_advance(simulation, report > 0 ? 50 : 0, &err);
        if (status == HY_OK)
            status = print_energies(simulation, &err);
    }
    if (status != HY_OK)
        fprintf(stderr, "%s\n", err.message);
    hy_simulation_close(simulation);
    return status == HY_OK ? 0 : 1;
}
