/* Reads the numbers of GROMOS-96 files (.g96): blocks that start with a keyword and end with END. A
 * frame ends before the block that would start another, or with the file. */
#include "formats/frame_decoders.h"
#include "formats/lines.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LABELS = 24 /* Columns before a vector, */, LABEL_WORDS = 4 /* and the words in them. */ };
enum { NUMBER = 15 };

static const char blanks[] = " \t";

static bool is_word(const hy_line *line, const char *word)
{
    return strcasecmp(line->text + strspn(line->text, blanks), word) == 0;
}

/* Leaves out a comment, which starts with # as a word does. Returns whether anything is left. */
static bool get_line(hy_decoder *in, hy_line *line)
{
    hy_get_line(in, line, true);
    for (size_t i = 0; i < line->length; i++)
        if (line->text[i] == '#' && (i == 0 || strchr(blanks, line->text[i - 1])))
            line->length = i;
    while (line->length > 0 && strchr(blanks, line->text[line->length - 1]))
        line->length--;
    line->text[line->length] = '\0';
    return line->length > 0;
}

/* Returns false after the block's END. */
static bool get_entry(hy_decoder *in, hy_line *line)
{
    while (!get_line(in, line) && hy_decoding(in))
        continue;
    return hy_decoding(in) && !is_word(line, "END");
}

/* Reads up to END, so that a file that is cut off in the block fails as such. */
static int count_entries(hy_decoder *in)
{
    hy_line line;
    int count = 0;

    while (count < INT_MAX && get_entry(in, &line))
        count++;
    return count;
}

/* In the format's columns, where numbers may touch, or else as words. */
static bool parse_entry(const hy_line *line, bool labelled, float *values, int count)
{
    const size_t first = labelled ? LABELS : 0;
    const char *text = line->text;

    if (line->length == first + (size_t)count * NUMBER &&
        hy_parse_columns(line, first, NUMBER, values, count))
        return true;
    for (int word = 0; labelled && word < LABEL_WORDS; word++) {
        text += strspn(text, blanks);
        text += strcspn(text, blanks);
    }
    return hy_parse_numbers(text, values, count) == count;
}

static void get_vectors(hy_decoder *in, bool labelled, const char *what, int count,
                        float (**vectors)[3])
{
    hy_line line;

    if (!HY_MAKE(in, vectors, (size_t)count))
        return;
    for (int i = 0; i < count && get_entry(in, &line); i++)
        if (!parse_entry(&line, labelled, (*vectors)[i], 3))
            hy_refuse(in, HY_INVALID, "atom %d lacks the three numbers of a %s: '%.80s'", i + 1,
                      what, line.text);
}

static void get_time(hy_decoder *in, hy_frame *frame)
{
    hy_line line;
    char step[NUMBER + 1] = "";
    char *after_step, *after_time;

    get_entry(in, &line);
    /* From 100 microseconds on, the time touches the step. */
    memcpy(step, line.text, NUMBER < line.length ? NUMBER : line.length);
    const bool in_columns = line.length == 2 * (size_t)NUMBER && !strchr(step, '.');

    frame->step = strtoll(in_columns ? step : line.text, &after_step, 10);
    const char *time = in_columns ? line.text + NUMBER : after_step;

    frame->time = strtod(time, &after_time);
    frame->has_step = frame->has_time = true;
    if (after_time == time || *after_time || !(fabs(frame->time) <= FLT_MAX))
        hy_refuse(in, HY_INVALID, "TIMESTEP should hold a step and a time: '%.80s'", line.text);
}

static void get_box(hy_decoder *in, float box[3][3])
{
    float list[9] = {0};
    hy_line line;

    get_entry(in, &line);
    if (!parse_entry(&line, false, list, 9) && !parse_entry(&line, false, list, 3))
        hy_refuse(in, HY_INVALID, "BOX should hold 3 or 9 numbers: '%.80s'", line.text);
    hy_box_from_list(list, box);
}

/* The block after that keyword. Those of other kinds are passed over. */
static void get_block(hy_decoder *in, const hy_line *keyword, hy_frame *frame)
{
    const size_t start = in->at;
    const int count = count_entries(in);
    const size_t end = in->at;

    in->at = start;
    if (is_word(keyword, "POSITION") || is_word(keyword, "POSITIONRED")) {
        frame->atom_count = count;
        get_vectors(in, is_word(keyword, "POSITION"), "position", count, &frame->x);
    } else if (is_word(keyword, "VELOCITY") || is_word(keyword, "VELOCITYRED")) {
        if (count != frame->atom_count)
            hy_refuse(in, HY_INVALID, "%d velocities follow %d positions", count,
                      frame->atom_count);
        get_vectors(in, is_word(keyword, "VELOCITY"), "velocity", count, &frame->v);
    } else if (is_word(keyword, "TIMESTEP")) {
        get_time(in, frame);
    } else if (is_word(keyword, "BOX")) {
        get_box(in, frame->box);
    } else if (strpbrk(keyword->text + strspn(keyword->text, blanks), " \t.,;")) {
        hy_refuse(in, HY_INVALID, "a block of a .g96 file should start with a keyword: '%.80s'",
                  keyword->text);
    }
    in->at = end;
}

void hy_g96_decode(hy_decoder *in, hy_frame *frame)
{
    hy_line keyword;

    hy_have(in, 1, 1);
    while (!hy_at_end_of_text(in)) {
        const size_t start = in->at;

        if (!get_line(in, &keyword) || is_word(&keyword, "END"))
            continue;
        if (frame->x && (is_word(&keyword, "TITLE") || is_word(&keyword, "TIMESTEP") ||
                         is_word(&keyword, "POSITION") || is_word(&keyword, "POSITIONRED"))) {
            in->at = start;
            return;
        }
        get_block(in, &keyword, frame);
    }
}
