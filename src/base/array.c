#include "base/array.h"

#include <stdint.h>
#include <string.h>

size_t hy_array_bytes(const hy_array *array)
{
    return array->count * (array->type == HY_FLOATS || array->type == HY_INTS ? 4 : 8);
}

const hy_array *hy_find_array(const hy_array *list, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(list[i].name, name) == 0)
            return &list[i];
    return NULL;
}

static double number_at(const hy_array *a, size_t i)
{
    switch (a->type) {
    case HY_FLOATS:
        return ((const float *)a->values)[i];
    case HY_DOUBLES:
        return ((const double *)a->values)[i];
    case HY_INTS:
        return ((const int32_t *)a->values)[i];
    default:
        return (double)((const int64_t *)a->values)[i];
    }
}

void hy_copy_array(const hy_array *to, const hy_array *from)
{
    if (to->type == from->type) {
        memmove(to->values, from->values, hy_array_bytes(to));
        return;
    }
    for (size_t i = 0; i < to->count; i++) {
        const double number = number_at(from, i);

        if (to->type == HY_FLOATS)
            ((float *)to->values)[i] = (float)number;
        else if (to->type == HY_DOUBLES)
            ((double *)to->values)[i] = number;
        else if (to->type == HY_INTS)
            ((int32_t *)to->values)[i] = (int32_t)number;
        else
            ((int64_t *)to->values)[i] = (int64_t)number;
    }
}
