#include "system/refusals.h"

#include <stdio.h>
#include <string.h>

void hy_refuse_if(hy_refusals *r, bool asked, const char *option, const char *value)
{
    const size_t used = strlen(r->text);

    if (asked)
        snprintf(r->text + used, sizeof r->text - used, "%s%s%s%s", used ? "; " : "", option,
                 value ? " = " : "", value ? value : "");
}

hy_status hy_refusals_status(const hy_refusals *r, hy_error *err)
{
    return r->text[0] ? hy_fail(err, HY_UNSUPPORTED, "not implemented: %s", r->text) : HY_OK;
}
