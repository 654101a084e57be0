/* Each decodes the next frame of its format into a zeroed hy_frame, with its arrays in the arena.
 */
#ifndef HY_FORMATS_FRAME_DECODERS_H
#define HY_FORMATS_FRAME_DECODERS_H

#include "formats/decoder.h"
#include "formats/frame.h"

typedef void hy_frame_decoder(hy_decoder *in, hy_frame *frame);

hy_frame_decoder hy_xtc_decode, hy_trr_decode, hy_gro_decode;

/* These two give a frame without atoms for the records that may follow the last frame. */
hy_frame_decoder hy_pdb_decode, hy_g96_decode;

#endif
