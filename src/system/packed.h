/* A system as bytes, for another process of the same program. It is no file format. */
#ifndef HY_SYSTEM_PACKED_H
#define HY_SYSTEM_PACKED_H

#include "system/system.h"

/* Release *bytes with free(). */
hy_status hy_system_pack(const hy_system *system, char **bytes, size_t *size, hy_error *err);
/* Takes what hy_system_pack made, wherever that now lies; it must be aligned as by malloc(). The
 * system that this returns is those same bytes. */
hy_system *hy_system_unpack(char *bytes);

#endif
