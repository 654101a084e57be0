/* A system that has only some of another's molecules, as a domain of a simulation does. */
#ifndef HY_SYSTEM_PART_H
#define HY_SYSTEM_PART_H

#include "system/system.h"

#include <stdint.h>

/* Visits each place where a method, or an interaction between molecules, names an atom. */
void hy_visit_named_atoms(const hy_system *system, void (*visit)(void *context, int *atom),
                          void *context);

/* Packs (packed.h) the system of the atoms `ids`, which make up whole molecules, block after block.
 * It keeps every block, if need be empty, and so has the same atom types. It has no velocities.
 * Named atoms keep their numbers in the whole, for the caller to change; the interactions between
 * molecules are left out unless it `has_named` atoms. */
hy_status hy_pack_part(const hy_system *whole, const int32_t *ids, int count, bool has_named,
                       char **bytes, size_t *size, hy_error *err);

#endif
