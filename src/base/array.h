/* Arrays of numbers that are known by a name: the state of a method, on its way between the engine,
 * a checkpoint and another replica. */
#ifndef HY_BASE_ARRAY_H
#define HY_BASE_ARRAY_H

#include <stddef.h>

typedef enum { HY_FLOATS, HY_DOUBLES, HY_INTS, HY_LONGS } hy_number_type;

typedef struct {
    const char *name;
    hy_number_type type; /* float, double, int32_t or int64_t */
    size_t count;
    void *values;
} hy_array;

size_t hy_array_bytes(const hy_array *array);

/* NULL if the list has none of that name. */
const hy_array *hy_find_array(const hy_array *list, int count, const char *name);

/* Converts the type. The counts must be equal. */
void hy_copy_array(const hy_array *to, const hy_array *from);

#endif
