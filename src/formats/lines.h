/* Reads text files a line at a time, whatever their line ends, and the numbers in those lines. */
#ifndef HY_FORMATS_LINES_H
#define HY_FORMATS_LINES_H

#include "formats/decoder.h"
#include "formats/frame.h"

enum { HY_LONGEST_LINE = 4096, HY_WIDEST_NUMBER = 40 };

typedef struct hy_line {
    char text[HY_LONGEST_LINE + 1]; /* Without its end, or blanks before that. */
    size_t length;
} hy_line;

/* Fails as if the data had ended too soon. */
void hy_run_out(hy_decoder *in);

/* Only the file's last line may lack its end. After a failure the line is empty. */
void hy_get_line(hy_decoder *in, hy_line *line, bool may_be_last);

/* Whether only blanks are left in the file, which it then passes over. True after a failure too. */
bool hy_at_end_of_text(hy_decoder *in);

/* Reads the finite numbers that make up all of the text. Returns their count, or -1. */
int hy_parse_numbers(const char *text, float *values, int most);

/* Reads one number from each of `count` columns of that width, which may touch. */
bool hy_parse_columns(const hy_line *line, size_t first, size_t width, float *values, int count);

/* Takes the time and the step from a title such as "Water t= 2.00000 step= 1000", if it has them.
 */
void hy_parse_title(const char *title, hy_frame *frame);

/* From the order of .gro and .g96 files: the diagonal, then xy, xz, yx, yz, zx and zy. */
void hy_box_from_list(const float list[9], float box[3][3]);

#endif
