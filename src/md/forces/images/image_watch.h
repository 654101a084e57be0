/* Stops a run before an interaction within a molecule takes the wrong periodic image.
 *
 * Molecules are not kept whole, so every kernel takes the nearest image of a link between two
 * atoms. That is right until the link spans half the box, as the pairs of a long molecule with
 * couple-intramol = no can, or a restraint between its ends, or a site at its centre of mass.
 */
#ifndef HY_MD_IMAGE_WATCH_H
#define HY_MD_IMAGE_WATCH_H

#include "md/domain/module.h"

extern const hy_module hy_image_watch_module;

#endif
