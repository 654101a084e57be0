/* Stops a run before an interaction within a molecule takes the wrong periodic image.
 *
 * Molecules are not kept whole, so every kernel takes the nearest image of a link between two
 * atoms. That is right until the link spans half the box, as the pairs of a long molecule with
 * couple-intramol = no can, or a restraint between its ends, or a site at its centre of mass.
 */
#ifndef HY_MD_IMAGE_WATCH_H
#define HY_MD_IMAGE_WATCH_H

#include "md/domain/atoms.h"
#include "system/system.h"

typedef struct hy_image_watch hy_image_watch;

/* If no link can grow so long, *out is NULL, which the functions below accept. */
hy_status hy_image_watch_create(const hy_system *system, hy_atoms *atoms, hy_mem *progress,
                                hy_image_watch **out, hy_error *err);
void hy_image_watch_destroy(hy_image_watch *watch);

/* For new positions: fails if a link's nearest image is not the one in the whole molecule. */
hy_status hy_image_watch_check(const hy_image_watch *watch, hy_box box, float (*x)[3],
                               hy_error *err);

/* For each step: reports HY_FAILED_IMAGE before the nearest image of a link can change. */
void hy_image_watch_queue(const hy_image_watch *watch, hy_stream *stream, int offset);
hy_status hy_image_watch_explain(const hy_image_watch *watch, int link, hy_error *err);

#endif
