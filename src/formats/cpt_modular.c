/* The last tree of a checkpoint, in which GROMACS's modular simulator keeps the state of md-vv.
 *
 * That simulator ignores the arrays of the state, and leaves stale numbers in them. We write both.
 * One list of the tree's nodes serves for reading and for writing. */
#include "base/alloc.h"
#include "formats/cpt_layout.h"
#include "formats/tree.h"
#include "system/sampling_state.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FIXED_NODES = 96, NODES_PER_STATE = 6, NODES_PER_CHAIN = 4, ROOT = -1 };

static const char c_rescale_key[] = "FirstOrderPressureCoupling-C-rescale";
static const char pull_key[] = "PullElement";
static const char expanded_key[] = "ExpandedEnsembleElement";

typedef enum { OBJECT, SCALAR, ARRAY, VECTORS } node_shape;

typedef struct {
    int parent;
    char key[48];
    node_shape shape;
    char tag;         /* The type of its numbers in the file. */
    hy_cpt_item item; /* Where they are in the hy_cpt. */
    int constant;     /* Written if they are not there, and never read. */
    size_t numbers_read;
    bool optional;
    bool is_state; /* Other integers only repeat the header's. */
} node;

typedef struct {
    node *nodes; /* Each one's descendants follow it. */
    int count;
    int latest; /* That was read. */
} tree;

static node *add(tree *t, int parent, const char *key, node_shape shape, char tag, hy_cpt_item item)
{
    node *n = &t->nodes[t->count++];

    *n = (node){.parent = parent, .shape = shape, .tag = tag, .item = item};
    snprintf(n->key, sizeof n->key, "%s", key);
    return n;
}

static hy_cpt_item numbers(hy_cpt_type type, const void *values, size_t count)
{
    return (hy_cpt_item){.type = type, .values = (void *)values, .count = count};
}

static void add_constant(tree *t, int parent, const char *key, char tag, int value)
{
    add(t, parent, key, SCALAR, tag, numbers(HY_CPT_INTS, NULL, 1))->constant = value;
}

static void add_zero(tree *t, int parent, const char *key, char tag)
{
    add_constant(t, parent, key, tag, 0);
}

/* Most objects start with the version of their layout. We write the first. */
static int add_object(tree *t, int parent, const char *key, const char *version_key)
{
    const int index = t->count;

    add(t, parent, key, OBJECT, 'O', (hy_cpt_item){0});
    if (version_key)
        add_zero(t, index, version_key, 'i');
    return index;
}

static void add_atoms(tree *t, const hy_cpt *c)
{
    const int atoms = add_object(t, ROOT, "StatePropagatorData", "StatePropagatorData version");

    add(t, atoms, "numAtoms", SCALAR, 'i', numbers(HY_CPT_INTS, &c->atom_count, 1));
    add(t, atoms, "positions", VECTORS, 'f', hy_cpt_state_item(c, HY_CPT_X));
    add(t, atoms, "velocities", VECTORS, 'f', hy_cpt_state_item(c, HY_CPT_V));
    add(t, atoms, "box", ARRAY, 'f', hy_cpt_state_item(c, HY_CPT_BOX));
    add_zero(t, atoms, "ddpCount", 'i');
    add_zero(t, atoms, "ddpCountCgGl", 'i');
    add(t, atoms, "cgGl", ARRAY, 'i', (hy_cpt_item){0});

    const int energy = add_object(t, ROOT, "EnergyElement", "EnergyData version");

    add_zero(t, add_object(t, energy, "energy history", "energyhistory_t version"), "useCheckpoint",
             'b');
    add_zero(t, add_object(t, energy, "ekinstate", "ekinstate_t version"), "bUpToDate", 'b');
}

static void add_chains(tree *t, const hy_cpt *c, const char *name, int count, const double *xi,
                       const double *velocity)
{
    const int chains = add_object(t, ROOT, name, "NoseHooverChainsData version");
    const size_t length = (size_t)c->nh_chain_length;

    for (int g = 0; g < count; g++) {
        char key[32];

        snprintf(key, sizeof key, "T-group #%d", g);
        const int chain = add_object(t, chains, key, NULL);

        add(t, chain, "xi", ARRAY, 'f', numbers(HY_CPT_DOUBLES, xi + g * length, length));
        add(t, chain, "xi velocities", ARRAY, 'f',
            numbers(HY_CPT_DOUBLES, velocity + g * length, length));
        add(t, chain, "Coordinate time", SCALAR, 'f', numbers(HY_CPT_DOUBLES, &c->chain_time, 1));
    }
}

static void add_thermostat(tree *t, const hy_cpt *c)
{
    if (hy_cpt_has(c, HY_CPT_NOSE_HOOVER_XI))
        add_chains(t, c, "NoseHooverChainsData-System", c->tc_group_count, c->nose_hoover_xi,
                   c->nose_hoover_v);
    if (hy_cpt_has(c, HY_CPT_THERMOSTAT_INTEGRAL)) {
        const int bath =
            add_object(t, ROOT, "VelocityScalingTemperatureCoupling", "VRescaleThermostat version");

        add(t, bath, "thermostat integral", ARRAY, 'd',
            hy_cpt_state_item(c, HY_CPT_THERMOSTAT_INTEGRAL));
        add_object(t, bath, "thermostat impl", NULL);
    }
}

static void add_piston(tree *t, const hy_cpt *c)
{
    const hy_cpt_item time = numbers(HY_CPT_DOUBLES, &c->chain_time, 1);
    const int piston = add_object(t, ROOT, "MttkData", "MttkData version");

    add(t, piston, "veta", SCALAR, 'f', hy_cpt_state_item(c, HY_CPT_MTTK_VETA));
    add(t, piston, "mass", SCALAR, 'f', numbers(HY_CPT_FLOATS, &c->mttk_inv_mass, 1));
    add(t, piston, "time", SCALAR, 'd', time);
    add(t, piston, "integral", SCALAR, 'd', numbers(HY_CPT_DOUBLES, &c->mttk_energy, 1));
    add(t, piston, "integralTime", SCALAR, 'd', time);
    add_chains(t, c, "NoseHooverChainsData-Barostat", c->mttk_chain_count, c->mttk_xi, c->mttk_v);
}

static void add_barostat(tree *t, const hy_cpt *c)
{
    const hy_cpt_item shape = hy_cpt_state_item(c, HY_CPT_BOX_REL);

    if (hy_cpt_has(c, HY_CPT_BAROSTAT_INTEGRAL)) {
        const int bath = add_object(
            t, ROOT, c->c_rescale ? c_rescale_key : "FirstOrderPressureCoupling-Berendsen",
            "FirstOrderPressureCoupling version");

        add(t, bath, "conserved energy contribution", SCALAR, 'd',
            hy_cpt_state_item(c, HY_CPT_BAROSTAT_INTEGRAL));
        add(t, bath, "conserved energy step", SCALAR, 'l', numbers(HY_CPT_INTS, NULL, 1));
        add(t, bath, "relative box vector", ARRAY, 'f', shape);
    }
    if (hy_cpt_has(c, HY_CPT_MTTK_VETA)) {
        add_piston(t, c);
    } else if (hy_cpt_has(c, HY_CPT_BOX_V)) {
        const int bath =
            add_object(t, ROOT, "ParrinelloRahmanBarostat", "ParrinelloRahmanBarostat version");

        /* With Nose-Hoover chains, GROMACS has this barostat do nothing, and stores nothing. */
        t->nodes[bath].optional = hy_cpt_has(c, HY_CPT_NOSE_HOOVER_XI);
        add(t, bath, "box velocity", ARRAY, 'f', hy_cpt_state_item(c, HY_CPT_BOX_V));
        add(t, bath, "relative box vector", ARRAY, 'f', shape);
    }
}

static void add_lambdas(tree *t, const hy_cpt *c)
{
    const int lambdas = add_object(t, ROOT, "FreeEnergyPerturbationData", NULL);
    const bool moves = c->expanded.values != NULL;

    add_constant(t, lambdas, "FreeEnergyPerturbationData version", 'i', moves);
    add(t, lambdas, "current FEP state", SCALAR, 'i', hy_cpt_state_item(c, HY_CPT_LAMBDA_STATE))
        ->is_state = true;
    add(t, lambdas, "lambda vector", ARRAY, 'f', hy_cpt_state_item(c, HY_CPT_LAMBDA));
    if (moves) { /* With no move pending. */
        add_constant(t, lambdas, "External lambda setting", 'b', 1);
        add_constant(t, lambdas, "Requested new FEP state", 'i', -1);
        add_constant(t, lambdas, "Step at which new FEP state is applied", 'l', -1);
    }
}

static void add_methods(tree *t, const hy_cpt *c)
{
    if (c->pull_group_count > 0)
        add(t, add_object(t, ROOT, pull_key, "PullElement version"), "Previous step COM positions",
            ARRAY, 'd',
            hy_cpt_has(c, HY_CPT_PULL_PREVIOUS_COM) ? hy_cpt_state_item(c, HY_CPT_PULL_PREVIOUS_COM)
                                                    : (hy_cpt_item){0});
    if (hy_cpt_has(c, HY_CPT_LAMBDA))
        add_lambdas(t, c);
}

/* Older versions have one array of counts, and one for each row of a matrix. Each version passes
 * over the other's, and has only the parts that its lmc-stats needs. */
static void add_expanded(tree *t, const hy_cpt *c)
{
    static const char *const keys[HY_EXPANDED_PARTS] = {"bEquil",
                                                        "numSamplesAtLambdaForStatistics",
                                                        "numSamplesAtLambdaForEquilibration",
                                                        "wl_histo",
                                                        "wl_delta",
                                                        "sum_weights",
                                                        "sum_dg",
                                                        "sum_minvar",
                                                        "sum_variance",
                                                        "accum_p",
                                                        "accum_m",
                                                        "accum_p2",
                                                        "accum_m2",
                                                        "Tij",
                                                        "Tij_empirical"};
    const int states = c->expanded_states;
    const int element = add_object(t, ROOT, expanded_key, "ExpandedEnsembleElement version");
    const int history = add_object(t, element, "dfhist", "df_history_t version");

    t->nodes[history].optional = true;
    add(t, history, "nlambda", SCALAR, 'i', numbers(HY_CPT_INTS, &c->expanded_states, 1));
    for (int part = 0; part < HY_EXPANDED_PARTS; part++) {
        const int start = hy_expanded_start(part, states);
        const double *values = (const double *)c->expanded.values + start;
        const bool scalar = part == HY_EQUILIBRATED || part == HY_WL_DELTA;
        const char *tag = part == HY_EQUILIBRATED ? "b" : part <= HY_VISITS ? "i" : "f";
        char key[32];

        add(t, history, keys[part], scalar ? SCALAR : ARRAY, *tag,
            numbers(HY_CPT_DOUBLES, values, (size_t)(hy_expanded_start(part + 1, states) - start)));
        if (part == HY_SAMPLES)
            add(t, history, "n_at_lam", ARRAY, 'i', numbers(HY_CPT_DOUBLES, values, states));
        for (int row = 0; row < states && part >= HY_UP_SUMS; row++) {
            snprintf(key, sizeof key, "%s[%d]", keys[part], row);
            add(t, history, key, ARRAY, 'f',
                numbers(HY_CPT_DOUBLES, values + (size_t)row * states, states));
        }
    }
}

static hy_status list_nodes(const hy_cpt *cpt, tree *t, hy_error *err)
{
    *t = (tree){0};
    HY_TRY(HY_NEW(&t->nodes,
                  FIXED_NODES + NODES_PER_CHAIN * cpt->tc_group_count +
                      NODES_PER_STATE * (cpt->expanded.values ? cpt->expanded_states : 0),
                  err));
    add_atoms(t, cpt);
    add_thermostat(t, cpt);
    add_barostat(t, cpt);
    add_methods(t, cpt);
    if (cpt->expanded.values)
        add_expanded(t, cpt);
    return HY_OK;
}

static void put_member_count(hy_encoder *out, const tree *t, int parent)
{
    int members = 0;

    for (int i = 0; i < t->count; i++)
        members += t->nodes[i].parent == parent;
    hy_put_int(out, members);
}

static void put_number(hy_encoder *out, const node *n, size_t i)
{
    const void *values = n->item.values;
    const double value = !values                          ? n->constant
                         : n->item.type == HY_CPT_DOUBLES ? ((const double *)values)[i]
                         : n->item.type == HY_CPT_FLOATS  ? (double)((const float *)values)[i]
                                                          : ((const int *)values)[i];

    hy_put_int(out, n->tag);
    if (n->tag == 'f')
        hy_put_float(out, value);
    else if (n->tag == 'd')
        hy_put_double(out, value);
    else if (n->tag == 'l')
        hy_put_int64(out, (int64_t)value);
    else
        hy_put_int(out, (int)value);
}

static void put_array(hy_encoder *out, const node *n, size_t first, size_t count)
{
    hy_put_int(out, 'A');
    hy_put_int(out, (int64_t)count);
    for (size_t i = first; i < first + count; i++)
        put_number(out, n, i);
}

static void put_vectors(hy_encoder *out, const node *n)
{
    hy_put_int(out, 'A');
    hy_put_int(out, (int64_t)n->item.count / 3);
    for (size_t i = 0; i < n->item.count; i += 3) {
        hy_put_int(out, 'O');
        hy_put_int(out, 1);
        hy_put_tree_key(out, "RVec");
        put_array(out, n, i, 3);
    }
}

void hy_cpt_put_modular(hy_encoder *out, const hy_cpt *cpt)
{
    tree t;

    if (out->status != HY_OK || (out->status = list_nodes(cpt, &t, out->err)) != HY_OK)
        return;
    put_member_count(out, &t, ROOT);
    for (int i = 0; i < t.count; i++) {
        const node *n = &t.nodes[i];

        hy_put_tree_key(out, n->key);
        if (n->shape == OBJECT) {
            hy_put_int(out, n->tag);
            put_member_count(out, &t, i);
        } else if (n->shape == SCALAR) {
            put_number(out, n, 0);
        } else if (n->shape == ARRAY) {
            put_array(out, n, 0, n->item.count);
        } else {
            put_vectors(out, n);
        }
    }
    free(t.nodes);
}

static bool holds(const tree *t, int index, const hy_tree_leaf *leaf)
{
    int depth = 0;

    if (!t->nodes[index].item.values)
        return false;
    while (depth < leaf->depth && leaf->path[depth][0])
        depth++;
    for (; index != ROOT && depth > 0; index = t->nodes[index].parent)
        if (strcmp(t->nodes[index].key, leaf->path[--depth]) != 0)
            return false;
    return index == ROOT && depth == 0;
}

static void get_number(hy_decoder *in, const hy_tree_leaf *leaf, void *context)
{
    tree *t = context;

    for (int tries = 0; !holds(t, t->latest, leaf); t->latest = (t->latest + 1) % t->count)
        if (++tries == t->count)
            return;

    node *n = &t->nodes[t->latest];
    const size_t i = n->numbers_read++;
    const double value = leaf->number;

    /* GROMACS stores 0 / 0 for the centre of the empty pull group 0. */
    if (i >= n->item.count || (i < 3 && strcmp(leaf->path[0], pull_key) == 0))
        return;
    if (leaf->text || !(fabs(value) <= FLT_MAX))
        hy_damaged(in, "a number in '%s' is not finite", n->key);
    else if (n->item.type == HY_CPT_DOUBLES)
        ((double *)n->item.values)[i] = value;
    else if (n->item.type == HY_CPT_FLOATS)
        ((float *)n->item.values)[i] = (float)value;
    else if (n->is_state && fabs(value) <= INT_MAX)
        ((int *)n->item.values)[i] = (int)value;
    else if (value != ((const int *)n->item.values)[i])
        hy_damaged(in, "'%s' differs from what came before", n->key);
}

typedef struct {
    bool c_rescale;
    size_t pull_numbers;
    double expanded_states;
    bool has_one_count; /* Of the samples of an expanded ensemble. */
} survey;

/* Finds what the list of nodes depends on, and only the tree tells. */
static void survey_number(hy_decoder *in, const hy_tree_leaf *leaf, void *context)
{
    survey *found = context;

    (void)in;
    found->c_rescale |= strcmp(leaf->path[0], c_rescale_key) == 0;
    found->pull_numbers += leaf->depth == 3 && strcmp(leaf->path[0], pull_key) == 0;
    if (leaf->depth < 3 || strcmp(leaf->path[0], expanded_key) != 0)
        return;
    found->has_one_count |= strcmp(leaf->path[2], "n_at_lam") == 0;
    if (strcmp(leaf->path[2], "nlambda") == 0)
        found->expanded_states = leaf->number;
}

void hy_cpt_get_modular(hy_decoder *in, hy_cpt *cpt)
{
    const size_t start = in->at;
    survey found = {0};
    tree t;

    hy_walk_tree(in, survey_number, &found);
    in->at = start;
    cpt->c_rescale = found.c_rescale;
    if (cpt->pull_group_count == 0 && HY_MAKE(in, &cpt->pull_previous_com, found.pull_numbers))
        cpt->pull_group_count = (int)(found.pull_numbers / 3);
    if (found.expanded_states != 0)
        hy_cpt_make_expanded(in, found.expanded_states, cpt);
    if (!hy_decoding(in) || (in->status = list_nodes(cpt, &t, in->err)) != HY_OK)
        return;
    hy_walk_tree(in, get_number, &t);
    for (const node *n = t.nodes; n < t.nodes + t.count; n++)
        if (n->item.values && n->numbers_read != n->item.count &&
            !(n->numbers_read == 0 && t.nodes[n->parent].optional))
            hy_damaged(in, "'%s' has %zu numbers, not %zu", n->key, n->numbers_read, n->item.count);
    free(t.nodes);
    if (found.has_one_count && cpt->expanded.values)
        hy_cpt_copy_samples_to_visits(cpt);
}
