/* What the .edr encoder and decoder share. */
#ifndef HY_FORMATS_EDR_LAYOUT_H
#define HY_FORMATS_EDR_LAYOUT_H

enum { HY_EDR_FILE_MAGIC = -55555, HY_EDR_FRAME_MAGIC = -7777777, HY_EDR_VERSION = 5 };

/* Every frame starts with this real, which thus shows the precision. */
#define HY_EDR_FRAME_MARK (-2e10)

#endif
