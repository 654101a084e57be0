#ifndef HY_MD_POLARISATION_ENTRY_H
#define HY_MD_POLARISATION_ENTRY_H

#include "device/dialect.h"

/*     Form                  Atoms                          Parameters
 *     HY_POLAR_SPRING       nucleus, shell                 k, r0 and the quartic constant beyond
 *     HY_POLAR_WATER        O, H, H, site, shell           k along the normal, HH and the bisector;
 *                                                          1 / the length of HH
 *     HY_POLAR_THOLE        nucleus, shell, and again      q q / (4 pi eps0), 1 / screening length
 */
enum { HY_POLAR_SPRING, HY_POLAR_WATER, HY_POLAR_THOLE };

typedef struct {
    int32_t form;
    int32_t atom[5];
    float p[4];
} hy_polar_entry;

#endif
