/* With separate-dhdl-file = no, the free-energy samples wait in run->sums for the next frame of the
 * energy file, and go into its data blocks. Without that, these functions leave them out. */
#ifndef HY_RUN_DHDL_BLOCKS_H
#define HY_RUN_DHDL_BLOCKS_H

#include "run/run.h"

/* Takes over the samples of the checkpoint's sums. */
hy_status hy_dhdl_blocks_restore(hy_run *run, const hy_energy_sums *saved, hy_error *err);
/* Adds a sample, for the energies in run->terms. */
hy_status hy_dhdl_blocks_add(hy_run *run, double time, hy_error *err);
/* Appends a frame with run->terms and the waiting samples to run->energy_bytes. */
hy_status hy_dhdl_blocks_encode_frame(hy_run *run, int64_t step, double time, double dt,
                                      hy_error *err);

#endif
