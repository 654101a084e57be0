/* The tuning file. docs/blas-performance.md describes its format. */
#ifndef HY_BLAS_TUNING_FILE_H
#define HY_BLAS_TUNING_FILE_H

#include "blas/tuning/tuning.h"

#include <limits.h>

/* The device's file in HALYARD_TUNING_DIR, else $XDG_CONFIG_HOME/halyard, else ~/.config/halyard.
 * False if none of these is set, or the path is too long. */
bool hy_tuning_path(const hy_device_info *info, char path[PATH_MAX]);

/* Overlays `tuning` with the file's entries. A missing file has none; on failure nothing changes.
 */
hy_status hy_tuning_read(const char *path, const hy_device_info *info, hy_tuning *tuning,
                         hy_error *err);
/* Writes the measured entries. Readers see the old file or the new one, never a part. */
hy_status hy_tuning_write(const char *path, const hy_device_info *info, const hy_tuning *tuning,
                          hy_error *err);

/* "tile 128x128x16 8x8 3 2", as the file has it. */
typedef struct {
    char text[96];
} hy_variant_text;

hy_variant_text hy_variant_to_text(const hy_gemm_variant *variant);

#endif
