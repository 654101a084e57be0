/* An applied electric field: constant, oscillating or pulsed. */
#ifndef HY_MD_FIELD_H
#define HY_MD_FIELD_H

#include "md/domain/atoms.h"
#include "md/forces/field/wave.h"
#include "system/system.h"

/* It owns nothing. */
typedef struct {
    hy_atoms *atoms;
    hy_mem *progress;
    hy_waves waves;
    hy_kernel *kernel; /* NULL without a field. */
} hy_field;

/* `progress` holds an hy_progress. It and `atoms` must outlive the field. */
hy_status hy_field_init(hy_field *field, const hy_system *system, hy_atoms *atoms, hy_mem *progress,
                        hy_error *err);

/* Adds to the wide forces. */
void hy_field_compute(const hy_field *field, hy_stream *stream, int offset);

#endif
