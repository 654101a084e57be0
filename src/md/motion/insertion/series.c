/* The tables of -tpi and -tpid, with GROMACS's columns. */
#include "md/motion/insertion/results.h"

#include <math.h>

#define WEIGHT "e\\S-\\xb\\f{}U\\N"

const hy_molecule_type *hy_test_molecule(const hy_system *system)
{
    return hy_topology_atom(&system->topology, system->topology.atom_count - 1).molecule_type;
}

bool hy_test_molecule_is_charged(const hy_system *system)
{
    const hy_molecule_type *molecule = hy_test_molecule(system);

    for (int i = 0; i < molecule->atom_count; i++)
        if (molecule->atoms[i].charge != 0)
            return true;
    return false;
}

double hy_chemical_potential(const hy_insertion_results *r)
{
    return -r->kt * log(r->weighted_volume / r->total_volume);
}

static int interval(const hy_system *system)
{
    return hy_inserts(system);
}

static bool write_heading(const hy_system *system, FILE *to)
{
    (void)system;
    hy_write_labels(to, "TPI energies", "(kJ mol\\S-1\\N) / (nm\\S3\\N)");
    fputs("@ subtitle \"f. are averages over one frame\"\n", to);
    return true;
}

static void list_columns(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *columns)
{
    static const hy_insertion_results none;
    const hy_insertion_results *r = module ? module : &none;
    const hy_groups *groups = &system->topology.groups[HY_GROUPS_ENERGY];
    const hy_coulomb_type coulomb = system->hamiltonian.coulomb.type;
    const hy_insertion_means *m = &r->means;

    (void)row;
    hy_add_column(columns, hy_chemical_potential(r), "-kT log(<V" WEIGHT ">/<V>)");
    hy_add_column(columns, -r->kt * log(m->weight), "f. -kT log<" WEIGHT ">");
    hy_add_column(columns, m->weight, "f. <" WEIGHT ">");
    hy_add_column(columns, r->volume, "f. V");
    hy_add_column(columns, m->energy, "f. <U" WEIGHT ">");
    for (int g = 0; g < groups->count; g++)
        hy_add_column(columns, m->lj[g], "f. <U\\sVdW %s\\N" WEIGHT ">", groups->names[g]);
    if (system->hamiltonian.vdw.correction != HY_DISPCORR_NO)
        hy_add_column(columns, m->dispersion, "f. <U\\sdisp c\\N" WEIGHT ">");
    if (!hy_test_molecule_is_charged(system))
        return;
    for (int g = 0; g < groups->count; g++)
        hy_add_column(columns, m->coulomb[g], "f. <U\\sCoul %s\\N" WEIGHT ">", groups->names[g]);
    if (hy_uses_ewald(system))
        hy_add_column(columns, m->mesh, "f. <U\\sCoul recip\\N" WEIGHT ">");
    else if (coulomb != HY_COULOMB_CUTOFF)
        hy_add_column(columns, m->exclusions, "f. <U\\sRF excl\\N" WEIGHT ">");
}

const hy_series hy_insertion_series = {
    .name = "tpi",
    .flag = "tpi",
    .contents = "test-particle insertions",
    .format = " %12.5e",
    .depends_on = "the integrator",
    .fields = {.with = {"integrator"}},
    .interval = interval,
    .write_heading = write_heading,
    .list_columns = list_columns,
};

static bool write_histogram_heading(const hy_system *system, FILE *to)
{
    (void)system;
    fputs("@    title \"TPI energy distribution\"\n"
          "@    xaxis  label \"\\xb\\f{}U - log(V/<V>)\"\n"
          "@    yaxis  label \"count\"\n"
          "@TYPE xy\n",
          to);
    return true;
}

static void list_histogram_columns(const hy_system *system, const void *module, const hy_row *row,
                                   hy_columns *columns)
{
    (void)system, (void)module, (void)row;
    hy_add_column(columns, 0, "direct");
    hy_add_column(columns, 0, "reweighted");
}

void hy_write_insertion_histogram(const hy_insertion_results *r, bool with_heading, FILE *to)
{
    const double shift = log(r->total_volume / (double)r->frames / r->first_volume);
    int bin = HY_INSERTION_BINS - 1;

    if (with_heading)
        fprintf(to, "@ subtitle \"number \\xb\\f{}U > %d: %9.3e\"\n", HY_INSERTION_CEILING,
                (double)r->above_ceiling);
    while (bin > 0 && r->histogram[bin] == 0)
        bin--;
    for (; bin > 0; bin--) {
        const double energy = HY_HISTOGRAM_TOP - (double)bin / HY_BINS_A_KT + shift;

        fprintf(to, "%6.2f %10lld %12.5e\n", energy, (long long)r->histogram[bin],
                (double)r->histogram[bin] * exp(-energy) * r->total_volume / r->weighted_volume);
    }
}

const hy_series hy_insertion_histogram_series = {
    .name = "tpidist",
    .flag = "tpid",
    .contents = "the energies of test-particle insertions",
    .adds_name = true,
    .depends_on = "the integrator",
    .fields = {.with = {"integrator"}},
    .interval = interval,
    .write_heading = write_histogram_heading,
    .list_columns = list_histogram_columns,
};
