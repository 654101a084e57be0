/* Writes text in fixed columns, for .gro, .pdb and .g96 files. Numbers are formatted here: printf
 * is slower, and heeds the locale. */
#ifndef HY_FORMATS_COLUMNS_H
#define HY_FORMATS_COLUMNS_H

#include "formats/encoder.h"

#include <stdbool.h>

/* In all three, a control character becomes a space, as a line end would break the file. The last
 * two cut or pad the text to `width`. */
void hy_put_text(hy_encoder *out, const char *text);
void hy_put_left(hy_encoder *out, const char *text, size_t width);
void hy_put_right(hy_encoder *out, const char *text, size_t width);

/* The text, and a line end. */
void hy_put_line(hy_encoder *out, const char *text);

/* As "%*.*f", with up to nine decimals. Returns whether the number fits in `width`. */
bool hy_put_number(hy_encoder *out, double value, size_t width, int decimals);
/* How many columns that takes. */
size_t hy_number_width(double value, int decimals);
/* With fewer decimals if it is too wide. Returns false, and writes nothing, if that is not enough.
 */
bool hy_put_within(hy_encoder *out, double value, size_t width, int decimals);

/* The last digits of an atom's or a residue's number, as many as fit in `width`. */
void hy_put_wrapped(hy_encoder *out, int number, size_t width);

/* As hy_put_within. Fails, naming the atom, if a component does not fit. */
void hy_put_position(hy_encoder *out, const float x[3], size_t width, int decimals, int atom);

/* A component that is too wide gets fewer decimals, or an exponent: readers cut the columns apart
 * by their width, which is at least 8. Fails, naming the atom, if one is not finite. */
void hy_put_velocity(hy_encoder *out, const float v[3], size_t width, int decimals, int atom);

/* A line with the diagonal and, if any is not zero, the six other elements. Each has a space before
 * it, which counts towards `width`. */
void hy_put_box(hy_encoder *out, const float box[3][3], size_t width, int decimals);

#endif
