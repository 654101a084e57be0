#include "blas/tuning/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1, MAX_LINE = 512, MAX_LINES = 10000, MAX_WORDS = 16 };

/* "opencl-nvidia-h100-80gb-hbm3": the back end and the name, in lower case, with dashes between
 * runs of letters and digits. */
typedef struct {
    char text[160];
} device_key;

static device_key key_of(const hy_device_info *info)
{
    device_key key = {0};
    size_t length = (size_t)snprintf(key.text, sizeof key.text, "%s-",
                                     info->backend == HY_BACKEND_CUDA ? "cuda" : "opencl");

    for (const char *c = info->name; *c; c++) {
        if ((*c >= 'a' && *c <= 'z') || (*c >= '0' && *c <= '9'))
            key.text[length++] = *c;
        else if (*c >= 'A' && *c <= 'Z')
            key.text[length++] = (char)(*c - 'A' + 'a');
        else if (key.text[length - 1] != '-')
            key.text[length++] = '-';
    }
    if (key.text[length - 1] == '-')
        key.text[length - 1] = '\0';
    return key;
}

bool hy_tuning_path(const hy_device_info *info, char path[PATH_MAX])
{
    static const char *const places[][2] = {
        {"HALYARD_TUNING_DIR", ""}, {"XDG_CONFIG_HOME", "/halyard"}, {"HOME", "/.config/halyard"}};
    const device_key key = key_of(info);

    for (size_t i = 0; i < HY_COUNT(places); i++) {
        const char *folder = getenv(places[i][0]);

        if (folder && *folder)
            return snprintf(path, PATH_MAX, "%s%s/%s.tuning", folder, places[i][1], key.text) <
                   PATH_MAX;
    }
    return false;
}

hy_variant_text hy_variant_to_text(const hy_gemm_variant *v)
{
    hy_variant_text out;

    snprintf(out.text, sizeof out.text, "%s %dx%dx%d %dx%d %d %d", hy_gemm_family_name(v->family),
             v->tile_m, v->tile_n, v->tile_k, v->item_m, v->item_n, v->stages, v->occupancy);
    return out;
}

/* Reading */

typedef struct {
    FILE *file;
    int line_number;
    char line[MAX_LINE];
    char *word[MAX_WORDS];
    int words; /* 0 at the end of the file. */
} reader;

/* Lines end with LF, CR LF or CR. */
static hy_status read_line(reader *in, hy_error *err)
{
    size_t length = 0;
    int c;

    if (++in->line_number > MAX_LINES)
        return hy_fail(err, HY_INVALID, "a tuning file has at most %d lines", MAX_LINES);
    while ((c = getc(in->file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0' || length + 1 == MAX_LINE)
            return hy_fail(err, HY_INVALID, "this is not a line of text under %d bytes", MAX_LINE);
        in->line[length++] = (char)c;
    }
    in->line[length] = '\0';
    if (c == '\r' && (c = getc(in->file)) != '\n' && c != EOF)
        ungetc(c, in->file);
    return ferror(in->file) ? hy_fail(err, HY_INVALID, "%s", strerror(errno)) : HY_OK;
}

/* Splits the next line that has more than a comment. */
static hy_status read_words(reader *in, hy_error *err)
{
    in->words = 0;
    while (in->words == 0 && !feof(in->file)) {
        HY_TRY(read_line(in, err));

        const bool byte_order_mark = in->line_number == 1 && !strncmp(in->line, "\xef\xbb\xbf", 3);
        char *rest = NULL;

        in->line[strcspn(in->line, "#")] = '\0';
        for (char *word = strtok_r(in->line + (byte_order_mark ? 3 : 0), " \t", &rest);
             word && in->words < MAX_WORDS; word = strtok_r(NULL, " \t", &rest))
            in->word[in->words++] = word;
    }
    return HY_OK;
}

static bool is_line(const reader *in, const char *first_word, int words)
{
    return in->words == words && strcasecmp(in->word[0], first_word) == 0;
}

/* Reads `count` whole numbers with an x between them. */
static bool parse_numbers(const char *text, int count, int *const numbers[])
{
    for (int i = 0; i < count; i++) {
        char *end;

        if (!isdigit((unsigned char)*text))
            return false;

        const long value = strtol(text, &end, 10);

        if (value > INT32_MAX || (i + 1 < count ? *end != 'x' && *end != 'X' : *end != '\0'))
            return false;
        *numbers[i] = (int)value;
        text = end + 1;
    }
    return true;
}

static const char *shape_name(int shape)
{
    return hy_shape_name((hy_gemm_shape)shape);
}

static const char *family_name(int family)
{
    return hy_gemm_family_name((hy_gemm_family)family);
}

static hy_status parse_name(const char *word, const char *what, const char *name_of(int), int count,
                            int *index, hy_error *err)
{
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(word, name_of(*index)) == 0)
            return HY_OK;
    }
    return hy_fail(err, HY_INVALID, "'%.40s' is not a %s", word, what);
}

static hy_status parse_entry(const reader *in, const hy_device_info *info, hy_tuning *tuning,
                             bool seen[HY_PRECISIONS][HY_SHAPES], hy_error *err)
{
    char *const *word = in->word;
    hy_gemm_variant v;
    hy_search_state search = {0};
    int index, shape, family, gflops;

    if (in->words != 9)
        return hy_fail(err, HY_INVALID, "an entry has 9 fields, not %d", in->words);
    HY_TRY(parse_name(word[0], "precision", hy_precision_name, HY_PRECISIONS, &index, err));
    HY_TRY(parse_name(word[1], "shape", shape_name, HY_SHAPES, &shape, err));
    HY_TRY(parse_name(word[2], "kernel", family_name, HY_GEMM_FAMILIES, &family, err));
    v.family = (hy_gemm_family)family;
    search.finished = strcasecmp(word[8], "done") == 0;
    if (!parse_numbers(word[3], 3, (int *[]){&v.tile_m, &v.tile_n, &v.tile_k}) ||
        !parse_numbers(word[4], 2, (int *[]){&v.item_m, &v.item_n}) ||
        !parse_numbers(word[5], 1, (int *[]){&v.stages}) ||
        !parse_numbers(word[6], 1, (int *[]){&v.occupancy}) ||
        !parse_numbers(word[7], 1, (int *[]){&gflops}) ||
        !(search.finished || parse_numbers(word[8], 1, (int *[]){&search.tried})))
        return hy_fail(err, HY_INVALID, "expected numbers as in '128x128x16 8x8 3 2 47000 done'");

    const char *fault = hy_gemm_variant_fault(&v, hy_precision_at(index), info);

    if (fault)
        return hy_fail(err, HY_INVALID, "%s", fault);
    if (seen[index][shape])
        return hy_fail(err, HY_INVALID, "a second entry for %s %s", word[0], word[1]);
    if (!info->is_gpu && shape != HY_SHAPE_LARGE)
        return hy_fail(err, HY_INVALID, "a CPU has only the shape 'large'");
    seen[index][shape] = true;
    search.gflops = HY_MAX(gflops, 1);
    tuning->gemm[index][shape] = v;
    tuning->search[index][shape] = search;
    return HY_OK;
}

static hy_status parse_file(reader *in, const hy_device_info *info, hy_tuning *tuning,
                            hy_error *err)
{
    const device_key key = key_of(info);
    bool seen[HY_PRECISIONS][HY_SHAPES] = {0};
    int version;

    HY_TRY(read_words(in, err));
    if (!is_line(in, "halyard-tuning", 2) || !parse_numbers(in->word[1], 1, (int *[]){&version}))
        return hy_fail(err, HY_INVALID, "expected 'halyard-tuning %d'", VERSION);
    if (version != VERSION)
        return hy_fail(err, HY_INVALID, "the file has version %d, and this Halyard reads %d",
                       version, VERSION);
    HY_TRY(read_words(in, err));
    if (!is_line(in, "device", 2) || strcasecmp(in->word[1], key.text) != 0)
        return hy_fail(err, HY_INVALID, "expected 'device %s'", key.text);
    HY_TRY(read_words(in, err));
    while (!is_line(in, "end", 1)) {
        if (in->words == 0)
            return hy_fail(err, HY_INVALID, "the file is cut short: it has no line 'end'");
        HY_TRY(parse_entry(in, info, tuning, seen, err));
        HY_TRY(read_words(in, err));
    }
    HY_TRY(read_words(in, err));
    return in->words == 0 ? HY_OK : hy_fail(err, HY_INVALID, "text follows the line 'end'");
}

hy_status hy_tuning_read(const char *path, const hy_device_info *info, hy_tuning *tuning,
                         hy_error *err)
{
    hy_tuning overlaid = *tuning;

    /* A folder that is absent, or closed to this user, holds no file either. */
    if (access(path, F_OK) != 0)
        return HY_OK;

    reader in = {.file = fopen(path, "re")};

    if (!in.file)
        return hy_fail(err, HY_INVALID, "cannot read the tuning file %s: %s", path,
                       strerror(errno));

    const hy_status status = parse_file(&in, info, &overlaid, err);

    fclose(in.file);
    if (status == HY_OK)
        *tuning = overlaid;
    else
        hy_error_prefix(err,
                        "damaged tuning file (delete it, or run 'halyard tune -restart') %s:%d",
                        path, in.line_number);
    return status;
}

/* Writing */

static void print_file(FILE *file, const hy_device_info *info, const hy_tuning *tuning)
{
    const device_key key = key_of(info);

    fprintf(file, "halyard-tuning %d\ndevice %s\n", VERSION, key.text);
    fputs("# precision, shape, kernel, tile, item, stages, occupancy, GFLOP/s, search\n", file);
    for (int index = 0; index < HY_PRECISIONS; index++) {
        for (int shape = 0; shape < HY_SHAPES; shape++) {
            const hy_search_state *search = &tuning->search[index][shape];
            const hy_variant_text variant = hy_variant_to_text(&tuning->gemm[index][shape]);

            if (search->gflops == 0)
                continue;
            fprintf(file, "%-14s %-6s %-30s %7.0f ", hy_precision_name(index), shape_name(shape),
                    variant.text, search->gflops);
            if (search->finished)
                fputs("done\n", file);
            else
                fprintf(file, "%d\n", search->tried);
        }
    }
    fputs("end\n", file);
}

/* A failure shows when the file is opened. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

hy_status hy_tuning_write(const char *path, const hy_device_info *info, const hy_tuning *tuning,
                          hy_error *err)
{
    char temporary[PATH_MAX + 16];

    snprintf(temporary, sizeof temporary, "%s.%d", path, (int)getpid());
    make_folders(temporary);

    FILE *file = fopen(temporary, "we");

    if (file) {
        print_file(file, info, tuning);

        const bool printed = !ferror(file);

        if (fclose(file) == 0 && printed && rename(temporary, path) == 0)
            return HY_OK;
    }
    const hy_status status = hy_fail(err, HY_IO, "cannot write %s: %s", path, strerror(errno));

    unlink(temporary);
    return status;
}
