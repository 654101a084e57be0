/* The force-field parameters of a .tpr. */
#include "formats/tpr_parts.h"

#include <string.h>

bool hy_tpr_has_interaction(int version, hy_interaction kind)
{
    switch (kind) {
    case HY_F_FLAT_BOTTOM_RESTRAINTS:
        return version >= HY_TPR_FLAT_BOTTOM;
    case HY_F_LJ_RECIPROCAL:
        return version >= HY_TPR_LJ_PME;
    case HY_F_RESTRICTED_ANGLES:
    case HY_F_RESTRICTED_DIHEDRALS:
    case HY_F_CBT_DIHEDRALS:
        return version >= HY_TPR_RESTRICTED_BENDING;
    case HY_F_DENSITY_FITTING:
        return version >= HY_TPR_INTERNAL_TREE;
    case HY_F_VSITE2FD:
        return version >= HY_TPR_VSITE2FD;
    case HY_F_VSITE1:
        return version >= HY_TPR_VSITE1;
    case HY_F_NEURAL_NETWORK:
        return version >= HY_TPR_NEURAL_NETWORK;
    default:
        return true;
    }
}

/* A file numbers only the kinds that its version knows. */
static void get_kinds(hy_decoder *in, int version, hy_force_field *ff)
{
    hy_interaction known[HY_F_COUNT];
    int count = 0;

    for (int kind = 0; kind < HY_F_COUNT; kind++)
        if (hy_tpr_has_interaction(version, kind))
            known[count++] = kind;
    for (int i = 0; i < ff->parameter_count; i++)
        ff->parameters[i].kind = known[hy_get_index(in, count, "a kind of interaction")];
}

static void get_record(hy_decoder *in, int version, hy_parameters *record)
{
    const hy_interaction kind = record->kind;
    const hy_interaction_info *info = &hy_interactions[kind];
    const bool restricted = kind == HY_F_RESTRICTED_ANGLES || kind == HY_F_RESTRICTED_DIHEDRALS ||
                            kind == HY_F_CBT_DIHEDRALS;
    const bool labelled =
        kind == HY_F_DIHEDRAL_RESTRAINTS && version < HY_TPR_DIHEDRAL_RESTRAINT_B_STATE;
    const bool only_state_a = labelled || (restricted && version < HY_TPR_RESTRICTED_B_STATE);
    const int stored = only_state_a ? info->parameters / 2 : info->parameters;

    if (kind >= HY_F_GB12 && kind <= HY_F_GB14)
        hy_refuse(in, HY_UNSUPPORTED, "implicit-solvent is not supported");
    if (info->atoms == 0 && info->parameters == 0)
        hy_damaged(in, "there are parameters for the %s", info->name);
    if (labelled)
        hy_skip(in, 2, 4); /* A label and a power */
    for (int i = 0; i < stored; i++)
        record->p[i] = info->whole_numbers >> i & 1 ? hy_get_int(in) : hy_get_real(in);
    if (only_state_a)
        memcpy(record->p + stored, record->p, (size_t)stored * sizeof *record->p);
    if (kind == HY_F_THOLE_POLARIZATION && version < HY_TPR_SHORTER_THOLE)
        hy_skip(in, 1, hy_real_size(in));
}

static void check_pair_matrix(hy_decoder *in, const hy_force_field *ff)
{
    if (ff->type_count < 1 || (int64_t)ff->type_count * ff->type_count > ff->parameter_count) {
        hy_damaged(in, "%d atom types have only %d parameter sets", ff->type_count,
                   ff->parameter_count);
        return;
    }
    const hy_interaction kind =
        ff->parameters[0].kind == HY_F_BUCKINGHAM ? HY_F_BUCKINGHAM : HY_F_LJ;

    for (int i = 0; i < ff->type_count * ff->type_count; i++)
        if (ff->parameters[i].kind != kind)
            hy_damaged(in, "a pair of atom types has the parameters of %s",
                       hy_interactions[ff->parameters[i].kind].name);
}

void hy_tpr_get_parameters(hy_decoder *in, int version, hy_force_field *ff)
{
    in->part = "the force field";
    ff->type_count = hy_get_count(in, 4);
    ff->parameter_count = hy_get_count(in, 4);
    if (!HY_MAKE(in, &ff->parameters, (size_t)ff->parameter_count + 1))
        return;
    get_kinds(in, version, ff);
    ff->repulsion_power = hy_get_double(in);
    ff->fudge_qq = hy_get_real(in);
    for (int i = 0; i < ff->parameter_count && hy_decoding(in); i++)
        get_record(in, version, &ff->parameters[i]);
    check_pair_matrix(in, ff);
    /* For QM/MM and nnpot, grompp turns bonds into connections and gives them no valid record. */
    ff->parameters[ff->parameter_count++].kind = HY_F_CONNECTIONS;
}

void hy_tpr_get_cmap(hy_decoder *in, hy_force_field *ff)
{
    in->part = "the CMAP grids";
    ff->cmap_count = hy_get_count(in, 4);
    ff->cmap_size = hy_get_int(in);
    if (ff->cmap_count == 0) {
        ff->cmap_size = 0;
    } else if (ff->cmap_size < 1 || ff->cmap_size > 3600) {
        hy_damaged(in, "a grid has %d points along each angle", ff->cmap_size);
    } else {
        const size_t points = (size_t)ff->cmap_size * (size_t)ff->cmap_size;

        ff->cmap = hy_get_new_reals(in, 4 * points * (size_t)ff->cmap_count);
    }
    for (int i = 0; i < ff->parameter_count && hy_decoding(in); i++) {
        const hy_parameters *record = &ff->parameters[i];

        for (int state = 0; state < 2 && record->kind == HY_F_CMAP; state++)
            if (record->p[state] < 0 || record->p[state] >= ff->cmap_count)
                hy_damaged(in, "grid %.0f is used, of %d", record->p[state], ff->cmap_count);
    }
}
