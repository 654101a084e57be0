/* A program outside the project that calls both parts of the library. */
#include <halyard/blas.h>
#include <halyard/md.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    hy_simulation *simulation = NULL;
    hy_blas *blas = NULL;
    hy_error err;
    double temperature = 0;

    if (argc != 2 || hy_blas_create_opencl(NULL, &blas, NULL) == HY_OK)
        return 1;
    if (hy_simulation_open(argv[1], "cpu", 1, &simulation, &err) != HY_OK ||
        hy_simulation_advance(simulation, 2, &err) != HY_OK ||
        hy_simulation_energy(simulation, "Temperature", &temperature, &err) != HY_OK)
        fprintf(stderr, "%s\n", err.message);
    hy_simulation_close(simulation);

    /* The input is at 300 K, and its temperature has a standard deviation of about 7 K. */
    printf("%.1f K\n", temperature);
    return !(temperature > 270 && temperature < 330);
}
