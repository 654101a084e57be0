#include "bonded/rig.h"

const vec rig_box[3] = {{3, 0, 0}, {0.75, 2.5, 0}, {-1, 1.25, 2.25}};

vec plus(vec a, vec b)
{
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

vec minus(vec a, vec b)
{
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

vec times(double s, vec a)
{
    return (vec){s * a.x, s * a.y, s * a.z};
}

vec cross(vec a, vec b)
{
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

vec unit(vec a)
{
    return times(1 / length(a), a);
}

double dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

double length(vec a)
{
    return sqrt(dot(a, a));
}

double *component(vec *a, int d)
{
    return (double *[]){&a->x, &a->y, &a->z}[d];
}

double random_real(uint64_t *seed)
{
    return hy_test_uniform(seed, -1, 1);
}

vec random_vec(uint64_t *seed)
{
    vec v;

    for (int d = 0; d < 3; d++)
        *component(&v, d) = random_real(seed);
    return v;
}

void expect_near(const char *what, const char *name, double got, double expected, double tolerance)
{
    if (!(fabs(got - expected) <= tolerance))
        HY_TEST_FAIL("%s of %s: %.9g, but expected %.9g +- %.2g", what, name, got, expected,
                     tolerance);
}

void expect_vec_near(const char *what, const char *name, vec got, vec expected, double tolerance)
{
    for (int d = 0; d < 3; d++)
        expect_near(what, name, *component(&got, d), *component(&expected, d), tolerance);
}

rig rig_place(const hy_test_device *t, vec *x, int count)
{
    rig made = {.dev = t->dev, .stream = t->stream};
    rig *r = &made;
    const vec *b = rig_box;
    hy_float4 *wrapped = NULL;
    int32_t *slots = NULL;

    HY_EXPECT_OK(
        hy_atoms_init(&r->atoms, r->dev, NULL, count, (hy_cells){1, 1, 1, 8, 0, 1}, 1024, &err));
    HY_EXPECT_OK(hy_atoms_set_box(&r->atoms,
                                  hy_make_box((float)b[0].x, (float)b[1].x, (float)b[1].y,
                                              (float)b[2].x, (float)b[2].y, (float)b[2].z),
                                  &err));
    HY_EXPECT_OK(HY_NEW(&wrapped, count, &err));
    HY_EXPECT_OK(HY_NEW(&slots, count, &err));
    for (int n = 0; n < count; n++) {
        /* On this grid, differences and shifts by box vectors are exact in single precision. */
        for (int d = 0; d < 3; d++)
            *component(&x[n], d) = rint(*component(&x[n], d) * 0x1p20) * 0x1p-20;
        vec y = minus(x[n], times(floor(x[n].z / b[2].z), b[2]));
        y = minus(y, times(floor(y.y / b[1].y), b[1]));
        y = minus(y, times(floor(y.x / b[0].x), b[0]));
        wrapped[n] = hy_make_float4((float)y.x, (float)y.y, (float)y.z, (float)n);
        slots[n] = n;
    }
    HY_EXPECT_OK(HY_UPLOAD(&r->atoms.x, wrapped, count, &err));
    HY_EXPECT_OK(HY_UPLOAD(&r->atoms.slot_of, slots, count, &err));
    free(wrapped);
    free(slots);
    return made;
}

void rig_read_vectors(rig *r, hy_float4_buffer buffer, vec *out)
{
    const int count = r->atoms.layout.atoms;
    hy_float4 *values = NULL;

    HY_EXPECT_OK(hy_stream_wait(r->stream, &err));
    HY_EXPECT_OK(HY_NEW(&values, count, &err));
    HY_EXPECT_OK(HY_DOWNLOAD(&buffer, values, count, &err));
    for (int n = 0; n < count; n++)
        out[n] = (vec){values[n].x, values[n].y, values[n].z};
    free(values);
}

void rig_read_forces(rig *r, vec *f)
{
    const hy_layout layout = r->atoms.layout;
    int64_t *wide = NULL;
    int32_t *narrow = NULL;

    HY_EXPECT_OK(hy_stream_wait(r->stream, &err));
    HY_EXPECT_OK(HY_NEW(&wide, HY_LENGTH(&r->atoms.wide_force), &err));
    HY_EXPECT_OK(HY_NEW(&narrow, HY_LENGTH(&r->atoms.narrow_force), &err));
    HY_EXPECT_OK(HY_DOWNLOAD(&r->atoms.wide_force, wide, HY_LENGTH(&r->atoms.wide_force), &err));
    HY_EXPECT_OK(
        HY_DOWNLOAD(&r->atoms.narrow_force, narrow, HY_LENGTH(&r->atoms.narrow_force), &err));
    convert_narrow(&r->atoms, narrow, true);
    for (int n = 0; n < layout.atoms; n++) {
        const hy_vec3 total = hy_total_force(layout, narrow, wide, n, n);

        f[n] = (vec){total.x, total.y, total.z};
    }
    free(wide);
    free(narrow);
}

double rig_sum(rig *r, int sum)
{
    int64_t words[HY_SUMS * HY_SUM_WORDS];

    HY_EXPECT_OK(hy_stream_wait(r->stream, &err));
    HY_EXPECT_OK(HY_DOWNLOAD(&r->atoms.sums, words, HY_COUNT(words), &err));
    return hy_sum_take(words, sum);
}

void sketch_init(sketch *s, int atoms, int molecules)
{
    memset(s, 0, sizeof *s);
    s->molecule = (hy_molecule_type){
        .atom_count = atoms, .atoms = s->atoms, .residue_count = 1, .residues = &s->residue};
    s->block.molecule_count = molecules;
    s->system.hamiltonian.coulomb.epsilon_r = 1;
    s->system.topology =
        (hy_topology){.atom_count = atoms * molecules,
                      .force_field = {.parameters = s->parameters, .fudge_qq = 0.5},
                      .molecule_type_count = 1,
                      .molecule_types = &s->molecule,
                      .block_count = 1,
                      .blocks = &s->block};
}

void sketch_add(sketch *s, hy_parameters parameters, const int *atoms, bool intermolecular)
{
    const hy_interaction type = parameters.kind;
    const int size = hy_interactions[type].atoms;
    const int index = s->system.topology.force_field.parameter_count++;
    hy_interaction_list *list =
        intermolecular ? &s->system.topology.intermolecular[type] : &s->molecule.lists[type];

    assert_true(index < SKETCH_ENTRIES);
    s->parameters[index] = parameters;
    list->entries = s->entries[intermolecular][type];
    int *entry = list->entries + (size_t)list->count++ * (1 + size);
    entry[0] = index;
    memcpy(entry + 1, atoms, size * sizeof *atoms);
}
