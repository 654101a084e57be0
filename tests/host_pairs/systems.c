#include "systems.h"
#include "testing.h"

#include "md/forces/pairs/screening.h"

enum { MOST_SITES = 4, CHAIN_REACH = 7 /* Atoms of a chain exclude this many on each side. */ };

static float next_random(uint64_t *seed)
{
    return 0.999f * (float)hy_test_uniform(seed, 0, 1);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = hy_allocate(count, size, NULL);

    if (!memory)
        abort();
    return memory;
}

static void set_potential(const recipe *r, test_system *s)
{
    hy_pair_potential *p = &s->model.potential;

    /* The constants of the switches need not make a smooth function here. */
    *p = (hy_pair_potential){.coulomb_cutoff2 = (float)(r->cutoff * r->cutoff),
                             .lj_cutoff2 = (float)(r->lj_cutoff * r->lj_cutoff),
                             .coulomb_factor = 138.9f,
                             .lj_modifier = r->lj_modifier,
                             .lj_switch = (float)r->lj_cutoff - 0.2f,
                             .inv_switch_width = 5,
                             .shift6 = -1.5f,
                             .shift12 = -2.5f,
                             .a6 = -90,
                             .b6 = 300,
                             .a12 = -200,
                             .b12 = 700};
    if (r->ewald_rtol > 0) {
        s->model.ewald_beta = hy_ewald_beta(r->cutoff, r->ewald_rtol);
        p->coulomb_shift = 0.01f;
        if (hy_screen_ewald(p, s->model.ewald_beta, NULL) != HY_OK)
            abort();
    } else {
        s->k_rf = 0.1;
        s->c_rf = 1.3;
        hy_screen_reaction_field(p, s->k_rf, s->c_rf);
    }
}

/* Every pair of types has its own parameters, by no combination rule. */
static void set_types(hy_pair_model *model, int types, uint64_t *seed)
{
    model->types = types;
    model->lj = allocate((size_t)types * types, sizeof *model->lj);
    for (int i = 1; i < types; i++)
        for (int j = 1; j <= i; j++)
            model->lj[i * types + j] = model->lj[j * types + i] =
                hy_make_float2(0.01f + 0.02f * next_random(seed), 1e-6f * (1 + next_random(seed)));
}

/* Site 0 lies at `centre`. Returns how many sites it added. */
static int add_molecule(const recipe *r, test_system *s, hy_vec3 centre, bool solute,
                        uint64_t *seed)
{
    static const struct {
        int sites;
        int type;
        float charge[MOST_SITES];
    } solvents[] = {[THREE_SITES] = {3, 1, {-0.8f, 0.4f, 0.4f}},
                    [FOUR_SITES] = {4, 1, {0, 0.7f, 0.7f, -1.4f}},
                    [NOBLE_GAS] = {1, 1, {0}},
                    [POINT_CHARGES] = {2, 0, {-0.5f, 0.5f}}};
    const int sites = solute ? 2 : solvents[r->solvent].sites;

    for (int site = 0; site < sites; site++) {
        const int atom = s->model.atoms++;
        const hy_vec3 arm =
            hy_v3(next_random(seed) - 0.5f, next_random(seed) - 0.5f, next_random(seed) - 0.5f);
        float charge = solvents[r->solvent].charge[site];
        int type = site == 0 ? solvents[r->solvent].type : 0;

        if (solute) {
            charge = next_random(seed) < 0.2f ? 0 : next_random(seed) - 0.5f;
            type = (int)(next_random(seed) * (float)s->model.types);
        }
        s->x[atom] = hy_with_w(hy_add_scaled(centre, site % 3 ? 0.08f : 0, arm), charge);
        s->model.charge[atom] = charge;
        s->model.type[atom] = type;
    }
    return sites;
}

/* molecule[atom] is -1 in the chain. */
static void set_exclusions(hy_pair_model *model, const int *molecule)
{
    int count = 0;

    model->first_excluded = allocate(model->atoms + 1, sizeof(int32_t));
    model->excluded = allocate((size_t)2 * CHAIN_REACH * model->atoms, sizeof(int32_t));
    for (int i = 0; i < model->atoms; i++) {
        for (int j = HY_MAX(i - CHAIN_REACH, 0); j <= i + CHAIN_REACH && j < model->atoms; j++)
            if (j != i && molecule[j] == molecule[i])
                model->excluded[count++] = j;
        model->first_excluded[i + 1] = count;
    }
}

void make_system(const recipe *r, test_system *s)
{
    const float edge[3] = {r->box[0], r->box[2], r->box[5]};
    uint64_t seed = 1;
    int n[3];

    *s = (test_system){
        .box = hy_make_box(r->box[0], r->box[1], r->box[2], r->box[3], r->box[4], r->box[5])};
    for (int d = 0; d < 3; d++)
        n[d] = HY_MAX((int)(r->fill * edge[d] / r->spacing), 1);
    const int molecules = n[0] * n[1] * n[2];
    const size_t room = (size_t)MOST_SITES * molecules;
    int *molecule = allocate(room, sizeof *molecule);

    s->x = allocate(room, sizeof *s->x);
    s->model.charge = allocate(room, sizeof *s->model.charge);
    s->model.type = allocate(room, sizeof *s->model.type);
    set_potential(r, s);
    set_types(&s->model, (r->solvent == POINT_CHARGES ? 1 : 2) + r->solute_types, &seed);
    for (int m = 0; m < molecules; m++) {
        const int index[3] = {m % n[0], m / n[0] % n[1], m / n[0] / n[1]};
        const bool solute = r->solute_types > 0 && m < molecules / 3;
        float f[3];

        for (int d = 0; d < 3; d++)
            f[d] = r->fill * (((float)index[d] + 0.3f * next_random(&seed)) / (float)n[d] - 0.5f);
        const int sites =
            add_molecule(r, s, hy_lattice_vector(s->box, f[0], f[1], f[2]), solute, &seed);

        for (int site = 1; site <= sites; site++)
            molecule[s->model.atoms - site] = solute ? -1 : m;
    }
    set_exclusions(&s->model, molecule);
    free(molecule);
}

void free_system(test_system *s)
{
    hy_pair_model_release(&s->model);
    free(s->x);
}
