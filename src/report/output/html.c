/* Text from files and their names, made safe to write. */
#include "base/alloc.h"
#include "report/output/output.h"

#include <string.h>

int hy_character_length(const char *start)
{
    const unsigned char *text = (const unsigned char *)start;
    static const unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};
    const int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    unsigned code = text[0] & (0xffU >> length);

    if (text[0] < 0xc0)
        return text[0] >= ' ' && text[0] < 0x7f;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length
                                                                                         : 0;
}

void hy_put_html(FILE *page, const char *text)
{
    while (*text) {
        const int length = hy_character_length(text);

        if (length == 0)
            fputs("&#xfffd;", page);
        else if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)length, page);
        text += HY_MAX(length, 1);
    }
}

void hy_put_element(FILE *page, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, page);
    hy_put_html(page, text);
    fputs(after, page);
}
