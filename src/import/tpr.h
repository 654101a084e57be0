/* From GROMACS's run inputs to systems. */
#ifndef HY_IMPORT_TPR_H
#define HY_IMPORT_TPR_H

#include "formats/tpr.h"
#include "system/refusals.h"
#include "system/system.h"

/* The part of the input that a system has a place for. It points into `tpr`, and is not validated.
 */
hy_system hy_system_of_tpr(const hy_tpr *tpr);

/* Reads a file, and adds to `refusals` what it asks for that a system has no place for. Release the
 * system with hy_system_free. On failure *out is NULL, and err names the file and the cause. */
hy_status hy_import_tpr(const char *path, hy_system **out, hy_refusals *refusals, hy_error *err);

/* The same for the contents of a file that asks for nothing that a system has no place for. */
hy_status hy_import_tpr_bytes(const void *bytes, size_t size, hy_system **out, hy_error *err);

/* Whether the file can be read as a run input. */
bool hy_is_tpr(const char *path);

#endif
