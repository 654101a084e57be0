#include "gas.h"

#include "each_device.h"

gas *gas_new(void)
{
    uint64_t seed = 3;
    gas *g = NULL;

    HY_EXPECT_OK(HY_NEW(&g, 1, &err));
    g->f = fluid_new(1, 2, SIDE * SPACING);

    hy_system *system = &g->f->system;

    fluid_list(g->f, (hy_parameters){HY_F_CONSTRAINTS, {0.1, 0.1}}, (int[]){0, 1});
    g->f->atoms[0] = (hy_atom){.mass = 16, .charge = -0.3, .type = 1, .name = "A"};
    g->f->atoms[1].charge = 0.3;
    g->f->block.molecule_count = MOLECULES;
    for (int atom = 0; atom < ATOMS; atom++) {
        const int site = atom / 2 * 1999 % (SIDE * SIDE * SIDE);
        const int cell[3] = {site % SIDE, site / SIDE % SIDE, site / SIDE / SIDE};

        for (int d = 0; d < 3; d++) {
            const double jitter = hy_test_uniform(&seed, 0, 0.01);

            g->x[atom][d] =
                (float)(SPACING * cell[d] + (atom % 2 && d == site % 3 ? 0.1 : 0) + jitter);
            g->v[atom][d] = (float)hy_test_uniform(&seed, -0.5, 0.5);
        }
        g->group_of[atom] = atom / 2 % 3 == 0;
    }
    g->baths[0] = (hy_temperature_group){5.0 * MOLECULES * 2 / 3, .ref_t = 300, .tau_t = 0.1};
    g->baths[1] = (hy_temperature_group){5.0 * MOLECULES / 3, .ref_t = 100, .tau_t = 0.1};
    system->topology.atom_count = ATOMS;
    system->topology.groups[HY_GROUPS_TEMPERATURE] = (hy_groups){2, .of_atom = g->group_of};
    system->start.x = g->x;
    system->start.v = g->v;
    system->start.box[2][0] = system->start.box[1][0] = 4 * SPACING;
    system->protocol.thermostat.group_count = 2;
    system->protocol.thermostat.groups = g->baths;
    system->protocol.constraints.lincs_order = 4;
    system->protocol.constraints.lincs_iterations = 1;
    system->protocol.output.sample_interval = 10;
    return g;
}

void gas_free(gas *g)
{
    free(g->f);
    free(g);
}

void add_pull(gas *g, int first, int second)
{
    g->pulled[0] = first;
    g->pulled[1] = second;
    for (int k = 0; k < 2; k++)
        g->pull_groups[1 + k] = (hy_pull_group){1, &g->pulled[k], .pbcatom = -1};
    g->pull_groups[0].pbcatom = -1;
    g->pull_coord = (hy_pull_coord){.potential_provider = "",
                                    .expression = "",
                                    .group_count = 2,
                                    .groups = {1, 2},
                                    .dim = {true, true, true},
                                    .k = 100};
    g->f->system.hamiltonian.pull = (hy_pull_options){
        .group_count = 3, .coord_count = 1, .groups = g->pull_groups, .coords = &g->pull_coord};
}

hy_status push(void *context, hy_host_frame *frame, hy_error *failure)
{
    (void)context, (void)failure;
    for (int atom = 0; atom < frame->count; atom++)
        frame->f[atom][0] = (float)(atom % 100) + frame->x[atom][2];
    return HY_OK;
}

run *run_new(void **state, hy_crew *crew, const gas *g)
{
    run *r = NULL;

    HY_EXPECT_OK(HY_NEW(&r, 1, &err));
    HY_EXPECT_OK(
        hy_md_create_split(((hy_test_device *)*state)->dev, crew, &g->f->system, &r->md, &err));
    r->state = (hy_md_state){.x = r->x, .v = r->v};
    return r;
}

void run_for(run *r, int steps)
{
    HY_EXPECT_OK(hy_md_advance(r->md, steps, HY_MD_WANT_FORCES, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(r->md, &r->state, &err));
    HY_EXPECT_OK(hy_md_forces(r->md, r->force, &err));
}

void run_free(run *r)
{
    hy_md_destroy(r->md);
    free(r);
}

void expect_alike(const run *a, const run *b)
{
    for (int atom = 0; atom < ATOMS; atom++) {
        for (int d = 0; d < 3; d++) {
            HY_EXPECT_NEAR("position", remainder(a->x[atom][d] - b->x[atom][d], SPACING), 0, 1e-5);
            HY_EXPECT_NEAR("velocity", a->v[atom][d], b->v[atom][d], 1e-3);
            HY_EXPECT_NEAR("force", a->force[atom][d], b->force[atom][d], 1e-2);
        }
    }
}

void keep_line(void *latest, const char *line)
{
    snprintf(latest, 256, "%s", line);
}
