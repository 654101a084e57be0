/* A mesh sums over pairs whose strength is the product of two weights, as with charges.
 *
 * The geometric rule is one such product, of sqrt(c6). The Lorentz-Berthelot rule is
 *     c6(i, j) = the sum over k = 0..6 of binomial(6, k) / 64 a(i, k) a(j, 6 - k),
 *     a(i, k)  = sqrt(c6(i, i)) (sigma(i) / s)^(k - 3), for any length s.
 * With u = a(k) and v = a(6 - k), u(i) v(j) + v(i) u(j) is half the product of the sums u + v, less
 * half that of the differences. That makes four meshes that attract and three that repel.
 */
#include "md/forces/lj_pme/lj_pme.h"

#include "base/alloc.h"
#include "system/perturbation.h"

#include <math.h>

HY_SOURCE(lj_pme);

enum { MESHES = HY_LJ_MESHES, ATTRACTIVE_MESHES = 4, GROUP_SIZE = 256 };

typedef struct {
    hy_atoms *atoms;
    hy_atoms weighted; /* Shares every buffer with `atoms` but sorted_x. */
    int types;
    double self_energy;
    hy_float_buffer weights; /* [MESHES][types] */
    bool used[MESHES];
    hy_pme *pme[2]; /* For the meshes that attract, and for the others. */
    hy_kernel *weigh;
} hy_lj_pme;

static bool combines(const hy_system *system, int type)
{
    const double *own = hy_pair_parameters(&system->topology.force_field, type, type)->p;

    return own[0] == 0 ||
           (own[0] > 0 && (system->hamiltonian.ewald.lj_rule == HY_LJ_PME_GEOMETRIC || own[1] > 0));
}

static const char *unsupported(const hy_system *system)
{
    const hy_topology *top = &system->topology;

    if (system->hamiltonian.vdw.type != HY_VDW_PME)
        return NULL;
    if (system->hamiltonian.vdw.modifier != HY_MODIFIER_NONE &&
        system->hamiltonian.vdw.modifier != HY_MODIFIER_POTENTIAL_SHIFT)
        return "vdwtype = PME with a switch";
    if (system->hamiltonian.walls.count > 0 && system->hamiltonian.coulomb.type == HY_COULOMB_EWALD)
        return "vdwtype = PME between walls with coulombtype = Ewald";
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        for (int a = 0; a < top->molecule_types[b->type].atom_count; a++)
            if (!combines(system, top->molecule_types[b->type].atoms[a].type) ||
                !combines(system, top->molecule_types[b->type].atoms[a].type_b))
                return "lj-pme-comb-rule for an atom type with a negative c6, or with no sigma";
    return NULL;
}

/* With s near the common sigmas, the differences are small and little cancels between meshes. */
double hy_lj_pme_length(const hy_pair_model *model, const hy_system *system)
{
    double weight = 0;
    double sum = 0;

    for (int i = 0; i < model->atoms; i++) {
        const hy_lj_grid_type own = hy_lj_grid_type_of(model, system, model->type[i]);

        weight += own.root_c6;
        sum += own.root_c6 * own.sigma;
    }
    return weight > 0 ? sum / weight : 1;
}

static double weight_on(int mesh, hy_lj_grid_type own, double length)
{
    static const double binomial[] = {20, 15, 6, 1}; /* By |k - 3|. */
    const bool attracts = mesh < ATTRACTIVE_MESHES;
    const int power = attracts ? mesh : mesh - ATTRACTIVE_MESHES + 1;
    const double u = pow(own.sigma / length, power);

    if (power == 0)
        return own.root_c6 * sqrt(binomial[0] / 64);
    return own.root_c6 * sqrt(binomial[power] / 128) * (attracts ? u + 1 / u : u - 1 / u);
}

float hy_lj_pme_weight(const hy_pair_model *model, const hy_system *system, int mesh, double length,
                       int type)
{
    const hy_lj_grid_type own = hy_lj_grid_type_of(model, system, type);

    if (system->hamiltonian.ewald.lj_rule == HY_LJ_PME_GEOMETRIC)
        return mesh == 0 ? (float)own.root_c6 : 0;
    return (float)weight_on(mesh, own, length);
}

hy_pme_settings hy_lj_pme_settings(const hy_pair_model *model, const hy_system *system, int mesh)
{
    return (hy_pme_settings){
        .grid = {system->hamiltonian.ewald.grid[0], system->hamiltonian.ewald.grid[1],
                 system->hamiltonian.ewald.grid[2]},
        .order = system->hamiltonian.ewald.order,
        .beta = model->lj_beta,
        .coulomb_factor = mesh >= ATTRACTIVE_MESHES ? 1 : -1,
        .dispersion = true,
    };
}

/* Where all sigmas are the same, the first mesh does the work of all. */
static bool one_sigma(const hy_pair_model *model, const hy_system *system, double length)
{
    for (int type = 0; type < model->types; type++) {
        const hy_lj_grid_type own = hy_lj_grid_type_of(model, system, type);

        if (own.root_c6 > 0 && fabs(own.sigma / length - 1) > 1e-6)
            return false;
    }
    return true;
}

static hy_status upload_weights(hy_lj_pme *lj, const hy_pair_model *model, const hy_system *system,
                                double *largest, hy_error *err)
{
    const double length = model->whole.lj_length;
    const int meshes = one_sigma(model, system, length) ? 1 : MESHES;
    float *weights = NULL;

    HY_TRY(HY_NEW(&weights, (size_t)meshes * lj->types, err));
    for (int mesh = 0; mesh < meshes; mesh++) {
        for (int type = 0; type < lj->types; type++) {
            const hy_lj_grid_type own = hy_lj_grid_type_of(model, system, type);
            const double weight = meshes == 1 ? own.root_c6 : weight_on(mesh, own, length);
            const int repels = mesh >= ATTRACTIVE_MESHES;

            weights[mesh * lj->types + type] = (float)weight;
            largest[repels] = fmax(largest[repels], fabs(weight));
            lj->used[mesh] |= weight != 0;
        }
    }
    const hy_status status =
        HY_ALLOC_FROM(lj->atoms->dev, &lj->weights, weights, (size_t)meshes * lj->types, err);

    free(weights);
    return status;
}

static hy_status set_up(hy_lj_pme *lj, const hy_pair_model *model, const hy_system *system,
                        hy_error *err)
{
    hy_device *dev = lj->atoms->dev;
    double largest[2] = {0, 0};

    for (int i = 0; i < model->atoms; i++)
        lj->self_energy += hy_lj_pme_self_energy(model, i);
    HY_TRY(upload_weights(lj, model, system, largest, err));
    HY_TRY(HY_ALLOC(dev, &lj->weighted.sorted_x, lj->atoms->layout.slots, err));
    for (int repels = 0; repels < 2 && largest[repels] > 0; repels++) {
        hy_pme_settings settings = hy_lj_pme_settings(model, system, repels * ATTRACTIVE_MESHES);

        settings.largest_charge = largest[repels];
        HY_TRY(hy_pme_create(&settings, &lj->weighted, &lj->pme[repels], err));
    }
    return hy_kernel_get(dev, &hy_source_lj_pme, "hy_weigh_atoms", NULL, &lj->weigh, err);
}

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.vdw.type == HY_VDW_PME && hy_find_perturbations(system).atoms == 0;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    hy_lj_pme *lj = self;

    *lj =
        (hy_lj_pme){.atoms = setup->atoms, .weighted = *setup->atoms, .types = setup->model->types};
    lj->weighted.sorted_x.mem = NULL;
    return setup->model->lj_grid ? set_up(lj, setup->model, setup->system, err) : HY_OK;
}

static void release(void *self)
{
    hy_lj_pme *lj = self;

    hy_pme_destroy(lj->pme[0]);
    hy_pme_destroy(lj->pme[1]);
    HY_FREE(&lj->weighted.sorted_x);
    HY_FREE(&lj->weights);
}

/* Adds to HY_TERM_LJ_RECIPROCAL and, for the self energy, to HY_TERM_LJ. */
static void add_forces(void *self, const hy_step *step)
{
    const hy_lj_pme *lj = self;
    const hy_quantities quantities = step->quantities;
    hy_stream *stream = step->stream;

    for (int mesh = 0; mesh < MESHES; mesh++) {
        const hy_atoms *a = lj->atoms;
        const double self_energy =
            mesh == 0 && quantities == HY_COMPUTE_ENERGIES ? lj->self_energy : 0;

        if (!lj->used[mesh])
            continue;
        HY_LAUNCH(stream, lj->weigh, hy_grid_for(a->dev, a->layout.slots, GROUP_SIZE),
                  HY_INT(a->layout.slots), HY_INT(mesh * lj->types), HY_VAL(self_energy),
                  HY_BUF(lj->weights), HY_BUF(a->sorted_x), HY_BUF(a->sorted_type),
                  HY_BUF(lj->weighted.sorted_x), HY_BUF(a->sums));
        hy_pme_compute(lj->pme[mesh >= ATTRACTIVE_MESHES], stream, quantities);
    }
}

const hy_module hy_lj_pme_module = {
    .name = "LJ-PME",
    .size = sizeof(hy_lj_pme),
    .follows_ids = true,
    .mts_group = HY_MTS_LONGRANGE_NONBONDED,
    .unsupported = unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
};
