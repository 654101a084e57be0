/* A checkpoint's sections for essential dynamics and ion swapping. */
#include "formats/cpt_layout.h"

#include <limits.h>
#include <string.h>

enum { SWAP_VERSION = 2, MOST_KINDS = 1 << 16 };

static bool make(hy_cpt *cpt, void *pointer, size_t count, size_t size, hy_error *err)
{
    void *memory = hy_arena_allocate(&cpt->arena, count, size, err);

    memcpy(pointer, &memory, sizeof memory);
    return memory != NULL;
}

#define MAKE(cpt, pointer, count, err) make(cpt, pointer, count, sizeof **(pointer), err)

static int ions_of(const hy_system *system, int kind)
{
    const hy_swap_group *group = &system->protocol.swap.groups[HY_SWAP_FIRST_ION + kind];

    return group->atom_count /
           hy_topology_atom(&system->topology, group->atoms[0]).molecule_type->atom_count;
}

static size_t count_of_counts(const hy_cpt_swap *swap)
{
    return 2 * (size_t)swap->kinds * (3 + (size_t)swap->averaged) + 1;
}

static hy_status plan_essential(hy_cpt *cpt, const hy_essential_options *options, hy_error *err)
{
    hy_cpt_essential *essential = &cpt->essential;

    essential->group_count = options->group_count;
    if (!MAKE(cpt, &essential->sizes, (size_t)options->group_count, err))
        return HY_NO_MEMORY;
    for (int g = 0; g < options->group_count; g++) {
        essential->sizes[g][0] = options->groups[g].reference.count;
        essential->sizes[g][1] = options->groups[g].average.count;
        essential->position_count +=
            (size_t)essential->sizes[g][0] + (size_t)essential->sizes[g][1];
    }
    return MAKE(cpt, &essential->x, essential->position_count, err) ? HY_OK : HY_NO_MEMORY;
}

static hy_status plan_swap(hy_cpt *cpt, const hy_system *system, hy_error *err)
{
    const hy_swap_options *options = &system->protocol.swap;
    hy_cpt_swap *swap = &cpt->swap;

    *swap = (hy_cpt_swap){
        .axis = options->axis,
        .averaged = options->averaged,
        .kinds = options->group_count - HY_SWAP_FIRST_ION,
        .split_sizes = {options->groups[0].atom_count, options->groups[1].atom_count}};
    if (!MAKE(cpt, &swap->ions, (size_t)swap->kinds, err))
        return HY_NO_MEMORY;
    for (int kind = 0; kind < swap->kinds; kind++)
        swap->ions[kind] = ions_of(system, kind);
    swap->count_count = count_of_counts(swap);
    swap->position_count = (size_t)swap->split_sizes[0] + (size_t)swap->split_sizes[1];
    return MAKE(cpt, &swap->counts, swap->count_count, err) &&
                   MAKE(cpt, &swap->x, swap->position_count, err)
               ? HY_OK
               : HY_NO_MEMORY;
}

hy_status hy_cpt_plan_collective(hy_cpt *cpt, const hy_system *system, hy_error *err)
{
    if (system->hamiltonian.essential.group_count > 0)
        HY_TRY(plan_essential(cpt, &system->hamiltonian.essential, err));
    return system->protocol.swap.axis != HY_SWAP_NO ? plan_swap(cpt, system, err) : HY_OK;
}

static hy_status check_essential(const hy_cpt_essential *has, const hy_essential_options *options,
                                 hy_error *err)
{
    bool same = has->group_count == options->group_count;

    if (has->group_count > 0 && options->group_count == 0)
        return hy_fail(err, HY_INVALID,
                       "the checkpoint is of essential dynamics; name its .edi file with -ei");
    for (int g = 0; same && g < has->group_count; g++)
        same = has->sizes[g][0] == options->groups[g].reference.count &&
               has->sizes[g][1] == options->groups[g].average.count;
    if (!same && has->group_count > 0)
        return hy_fail(err, HY_INVALID,
                       "the checkpoint's essential dynamics has other groups than -ei gives");
    return HY_OK;
}

/* As in GROMACS, a run can take up essential dynamics from a checkpoint without it. */
hy_status hy_cpt_check_collective(const hy_cpt *cpt, const hy_system *system, hy_error *err)
{
    const hy_swap_options *options = &system->protocol.swap;
    const hy_cpt_swap *swap = &cpt->swap;
    bool same = swap->axis == options->axis;

    HY_TRY(check_essential(&cpt->essential, &system->hamiltonian.essential, err));
    if (same && swap->axis != HY_SWAP_NO)
        same = swap->averaged == options->averaged &&
               swap->kinds == options->group_count - HY_SWAP_FIRST_ION &&
               swap->split_sizes[0] == options->groups[0].atom_count &&
               swap->split_sizes[1] == options->groups[1].atom_count;
    for (int i = 0; same && i < 2 * swap->kinds; i++) {
        const int requested =
            options->groups[HY_SWAP_FIRST_ION + i % swap->kinds].requested[i / swap->kinds];

        same =
            swap->ions[i % swap->kinds] == ions_of(system, i % swap->kinds) &&
            (requested < 0 || requested == swap->counts[(size_t)i * (2 + (size_t)swap->averaged)]);
    }
    if (!same)
        return hy_fail(err, HY_INVALID,
                       "the checkpoint and the run input differ in swapcoords, its groups, its "
                       "numbers of ions or coupl-steps; to change them, start a new run from it "
                       "with gmx grompp -t");
    return HY_OK;
}

void hy_cpt_put_essential(hy_encoder *out, const hy_cpt_essential *essential)
{
    float(*x)[3] = essential->x;

    for (int i = 0; i < 2 * essential->group_count; i++) {
        const int size = essential->sizes[i / 2][i % 2];

        hy_put_int(out, size);
        hy_put_floats(out, *x, 3 * (size_t)size);
        x += size;
    }
}

/* The lists have their lengths before them, so a first pass finds the total. */
void hy_cpt_get_essential(hy_decoder *in, hy_cpt_essential *essential)
{
    const size_t start = in->at, lists = 2 * (size_t)essential->group_count;

    in->part = "the state of essential dynamics";
    if (lists == 0 || !hy_have(in, lists, 4) || !HY_MAKE(in, &essential->sizes, lists / 2))
        return;
    for (size_t i = 0; i < lists; i++) {
        const int size = hy_get_count(in, 3 * hy_real_size(in));

        essential->sizes[i / 2][i % 2] = size;
        essential->position_count += (size_t)size;
        hy_skip(in, (size_t)size, 3 * hy_real_size(in));
    }
    if (!HY_MAKE(in, &essential->x, essential->position_count))
        return;
    in->at = start;

    float(*x)[3] = essential->x;

    for (size_t i = 0; i < lists; i++) {
        hy_get_int(in);
        hy_get_vectors(in, x, (size_t)essential->sizes[i / 2][i % 2]);
        x += essential->sizes[i / 2][i % 2];
    }
}

void hy_cpt_put_swap(hy_encoder *out, const hy_cpt_swap *swap)
{
    if (swap->axis == HY_SWAP_NO)
        return;
    hy_put_int(out, SWAP_VERSION);
    hy_put_int(out, swap->averaged);
    hy_put_int(out, swap->kinds);
    for (size_t i = 0; i < swap->count_count; i++)
        hy_put_int(out, swap->counts[i]);
    for (int kind = 0; kind < swap->kinds; kind++) {
        hy_put_int(out, swap->ions[kind]);
        hy_put_int(out, 0); /* No path; see get_paths. */
        hy_put_int(out, 0);
    }
    hy_put_int(out, swap->split_sizes[0]);
    hy_put_int(out, swap->split_sizes[1]);
    hy_put_floats(out, *swap->x, 3 * swap->position_count);
}

/* Since 2022, GROMACS stores the path of only the first ion of each kind. Halyard's checkpoints
 * have that form too, and all the paths among their own arrays. */
static void get_paths(hy_decoder *in, hy_cpt *cpt)
{
    const bool is_ours = strncmp(cpt->program_version, "Halyard", strlen("Halyard")) == 0;
    const bool has_all = !is_ours && (cpt->version < HY_CPT_WITH_SIMULATOR_TREE ||
                                      strncmp(cpt->program_version, "2021", 4) == 0);
    const size_t start = in->at;
    hy_cpt_swap *swap = &cpt->swap;
    int total = 0;

    if (!HY_MAKE(in, &swap->ions, (size_t)swap->kinds))
        return;
    for (int kind = 0; kind < swap->kinds; kind++) {
        swap->ions[kind] = hy_get_index(in, cpt->atom_count - total + 1, "a number of ions");
        total += swap->ions[kind];
        hy_skip(in, (size_t)(has_all ? swap->ions[kind] : swap->ions[kind] > 0), 8);
    }
    if (is_ours || !HY_MAKE(in, &swap->paths, 2 * (size_t)total))
        return;
    in->at = start;
    for (int kind = 0; kind < swap->kinds; kind++) {
        const int ions = hy_get_int(in), stored = has_all ? ions : ions > 0;

        for (int list = 0; list < 2; list++, swap->path_count += (size_t)ions)
            for (int i = 0; i < stored; i++)
                swap->paths[swap->path_count + (size_t)i] =
                    hy_get_index(in, 3, "the path of an ion");
    }
}

void hy_cpt_get_swap(hy_decoder *in, hy_cpt *cpt)
{
    hy_cpt_swap *swap = &cpt->swap;

    in->part = "the state of ion swapping";
    if (swap->axis == HY_SWAP_NO)
        return;
    if (hy_get_int(in) != SWAP_VERSION)
        hy_damaged(in, "its version is unknown");
    swap->averaged = hy_get_count(in, 8);
    swap->kinds = hy_get_index(in, MOST_KINDS, "the number of kinds of ion");
    swap->count_count = count_of_counts(swap);
    if (!hy_have(in, swap->count_count, 4) || !HY_MAKE(in, &swap->counts, swap->count_count))
        return;
    for (size_t i = 0; i < swap->count_count; i++) {
        swap->counts[i] = hy_get_int(in);
        if (swap->counts[i] < INT_MIN / 2 || swap->counts[i] > INT_MAX / 2)
            hy_damaged(in, "a count of ions is %d", swap->counts[i]);
    }
    get_paths(in, cpt);
    for (int c = 0; c < 2; c++) {
        swap->split_sizes[c] = hy_get_count(in, 3 * hy_real_size(in));
        swap->position_count += (size_t)swap->split_sizes[c];
    }
    hy_get_new_vectors(in, &swap->x, swap->position_count);
}
