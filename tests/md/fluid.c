#include "fluid.h"

#include "testing.h"

static void build_molecule(fluid *f, int size)
{
    for (int a = 0; a < size; a++) {
        f->atoms[a] = (hy_atom){.mass = 10, .name = "A"};
        f->exclusion_start[a + 1] = (a + 1) * size;
        for (int b = 0; b < size; b++)
            f->exclusions[a * size + b] = b;
    }
    f->residue = (hy_residue){.name = "MOL", .number = 1};
    f->molecule = (hy_molecule_type){.name = "Fluid",
                                     .atom_count = size,
                                     .residue_count = 1,
                                     .atoms = f->atoms,
                                     .residues = &f->residue,
                                     .exclusion_start = f->exclusion_start,
                                     .exclusions = f->exclusions};
}

fluid *fluid_new(int molecules, int size, double edge)
{
    fluid *f = NULL;

    assert_true(size <= FLUID_MAX_SIZE && molecules * size <= FLUID_MAX_ATOMS);
    HY_EXPECT_OK(HY_NEW(&f, 1, &err));
    build_molecule(f, size);
    for (int i = 0; i < 3; i++) {
        f->parameters[i].kind = HY_F_LJ;
        f->system.start.box[i][i] = edge;
        f->system.start.box_relative[i][i] = i > 0;
    }
    f->parameters[3] = (hy_parameters){HY_F_LJ, {FLUID_C6, FLUID_C12}};
    f->block.molecule_count = molecules;
    f->bath = (hy_temperature_group){.degrees_of_freedom = 3.0 * molecules * size, .ref_t = 300};
    f->system.start.x = f->x;
    f->system.start.v = f->v;
    f->system.topology = (hy_topology){.atom_count = molecules * size,
                                       .force_field = {.type_count = 2,
                                                       .parameter_count = 4,
                                                       .parameters = f->parameters,
                                                       .repulsion_power = 12},
                                       .molecule_type_count = 1,
                                       .block_count = 1,
                                       .molecule_types = &f->molecule,
                                       .blocks = &f->block,
                                       .groups = {[HY_GROUPS_TEMPERATURE] = {.count = 1}}};
    f->system.hamiltonian =
        (hy_hamiltonian){.coulomb = {HY_COULOMB_REACTION_FIELD, HY_MODIFIER_POTENTIAL_SHIFT,
                                     .cutoff = 0.9, .epsilon_r = 1},
                         .vdw = {.modifier = HY_MODIFIER_POTENTIAL_SHIFT, .cutoff = 0.9}};
    f->system.protocol = (hy_protocol){
        .dt = 0.002,
        .seed = 7,
        .continuation = true,
        .com_removal.mode = HY_COMM_NONE,
        .output.sample_interval = 1,
        .search = {.interval = 10, .radius = 1, .drift_tolerance = 0.005},
        .thermostat = {.interval = 1, .chain_length = 1, .group_count = 1, .groups = &f->bath},
        .barostat.interval = 1};
    return f;
}

void fluid_list(fluid *f, hy_parameters parameters, const int *atoms)
{
    hy_force_field *ff = &f->system.topology.force_field;
    hy_interaction_list *list = &f->molecule.lists[parameters.kind];
    const size_t size = hy_interactions[parameters.kind].atoms;
    int *entry = f->entries[parameters.kind] + (1 + size) * list->count++;

    assert_true(ff->parameter_count < (int)HY_COUNT(f->parameters));
    list->entries = f->entries[parameters.kind];
    entry[0] = ff->parameter_count;
    memcpy(entry + 1, atoms, size * sizeof *atoms);
    f->parameters[ff->parameter_count++] = parameters;
}

void fluid_scatter(fluid *f, uint64_t seed, double speed)
{
    for (int i = 0; i < f->system.topology.atom_count; i++) {
        for (int d = 0; d < 3; d++) {
            f->x[i][d] = (float)hy_test_uniform(&seed, 0, f->system.start.box[d][d]);
            f->v[i][d] = (float)hy_test_uniform(&seed, -speed, speed);
        }
    }
}
