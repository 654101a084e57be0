/* State that GROMACS's format has no place for. It goes in the tree of GROMACS's modules, as
 * halyard/NAME = [numbers], where GROMACS passes over what it does not know. */
#include "formats/cpt_arrays.h"
#include "formats/cpt_layout.h"
#include "formats/tree.h"

#include <string.h>

static const char own_key[] = "halyard";

static void put_element(hy_encoder *out, const hy_array *array, size_t i)
{
    hy_put_int(
        out,
        (int[]){
            [HY_FLOATS] = 'f', [HY_DOUBLES] = 'd', [HY_INTS] = 'i', [HY_LONGS] = 'l'}[array->type]);
    if (array->type == HY_FLOATS)
        hy_put_float(out, ((const float *)array->values)[i]);
    else if (array->type == HY_DOUBLES)
        hy_put_double(out, ((const double *)array->values)[i]);
    else if (array->type == HY_INTS)
        hy_put_int(out, ((const int32_t *)array->values)[i]);
    else
        hy_put_int64(out, ((const int64_t *)array->values)[i]);
}

void hy_cpt_put_own_arrays(hy_encoder *out, const hy_cpt *cpt)
{
    hy_put_tree_key(out, own_key);
    hy_put_int(out, 'O');
    hy_put_int(out, cpt->own_count);
    for (const hy_array *array = cpt->own; array < cpt->own + cpt->own_count; array++) {
        hy_put_tree_key(out, array->name);
        hy_put_int(out, 'A');
        hy_put_int(out, (int64_t)array->count);
        for (size_t i = 0; i < array->count; i++)
            put_element(out, array, i);
    }
}

/* Numbers are read at their widest; hy_copy_array narrows them again. */
void hy_cpt_get_own_number(hy_decoder *in, const hy_tree_leaf *leaf, hy_cpt *cpt)
{
    if (strcmp(leaf->path[0], own_key) != 0)
        return;

    const hy_number_type type = leaf->type == HY_LEAF_REAL ? HY_DOUBLES : HY_LONGS;
    const bool is_element = leaf->depth == 3 && !leaf->path[2][0] && leaf->type != HY_LEAF_TEXT;

    if (is_element && leaf->index == 0 && cpt->own_count < HY_CPT_MAX_OWN_ARRAYS)
        cpt->own[cpt->own_count++] = (hy_array){leaf->path[1], type, (size_t)leaf->siblings,
                                                hy_decoder_allocate(in, leaf->siblings, 8)};

    const hy_array *array = cpt->own_count > 0 ? &cpt->own[cpt->own_count - 1] : NULL;

    if (!is_element || !array || array->name != leaf->path[1] || array->type != type ||
        array->count != (size_t)leaf->siblings)
        hy_damaged(in, "Halyard's own state is not a list of arrays of numbers");
    else if (hy_decoding(in) && type == HY_DOUBLES)
        ((double *)array->values)[leaf->index] = leaf->number;
    else if (hy_decoding(in))
        ((int64_t *)array->values)[leaf->index] = leaf->integer;
}
