/* The forms in which a report is written. */
#ifndef HY_REPORT_OUTPUT_OUTPUT_H
#define HY_REPORT_OUTPUT_OUTPUT_H

#include "report/campaign.h"

#include <stdio.h>

/* page.c */
void hy_write_page(FILE *page, hy_pool *pool, const hy_report *report);
void hy_write_brief(FILE *to, const hy_report *report);

/* csv.c */
void hy_write_csv(FILE *table, const hy_report *report);

/* plot.c: as SVG, whose classes the page styles. */
void hy_put_plot(FILE *page, const hy_figure *figure);

/* methods.c: a paragraph for each kind of run. */
void hy_put_methods(FILE *page, hy_pool *pool, const hy_report *report);

/* html.c: the bytes of the printable UTF-8 character that starts the text, or 0 if none does. */
int hy_character_length(const char *start);
/* Every text of the document reaches the page through these two. */
void hy_put_html(FILE *page, const char *text);
/* Between two pieces of markup. Writes nothing if the text is NULL. */
void hy_put_element(FILE *page, const char *before, const char *text, const char *after);

#endif
