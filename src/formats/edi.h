/* The input of essential dynamics and flooding (.edi), as gmx make_edi writes it. A file may hold
 * several groups, one after another. */
#ifndef HY_FORMATS_EDI_H
#define HY_FORMATS_EDI_H

#include "base/arena.h"
#include "system/collective.h"

enum { HY_LARGEST_EDI = 256 << 20 }; /* Bytes. */

/* `atom_count` is that of the system. What *out points to is in the arena. A message names the
 * line; that of hy_edi_read names the file too. */
hy_status hy_edi_decode(const void *data, size_t size, int atom_count, hy_arena **arena,
                        hy_essential_options *out, hy_error *err);
hy_status hy_edi_read(const char *path, int atom_count, hy_arena **arena, hy_essential_options *out,
                      hy_error *err);

#endif
