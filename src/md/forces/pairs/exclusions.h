/* The pair model's exclusions on the device, followed by room for those of a domain's guests. */
#ifndef HY_MD_PAIR_EXCLUSIONS_H
#define HY_MD_PAIR_EXCLUSIONS_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/model.h"

typedef struct {
    hy_int_buffer first_excluded, excluded;
} hy_exclusions;

/* Starts from zeros. Release it after a failure too. */
hy_status hy_exclusions_init(hy_exclusions *exclusions, const hy_pair_model *model,
                             const hy_atoms *atoms, hy_error *err);
void hy_exclusions_release(hy_exclusions *exclusions);

#endif
