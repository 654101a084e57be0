#include "run/disk/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

hy_status hy_path_format(hy_path *path, hy_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const int length = vsnprintf(path->text, sizeof path->text, format, args);
    va_end(args);
    if (length < 0 || (size_t)length >= sizeof path->text)
        return hy_fail(err, HY_UNSUPPORTED, "%.80s...: a file name may have at most %zu bytes",
                       path->text, sizeof path->text - 1);
    return HY_OK;
}

const char *hy_path_base(const char *name)
{
    const char *slash = strrchr(name, '/');

    return slash ? slash + 1 : name;
}

const char *hy_path_extension(const char *name)
{
    const char *dot = strrchr(hy_path_base(name), '.');

    return dot ? dot : name + strlen(name);
}

hy_status hy_path_directory(hy_path *path, const char *name, hy_error *err)
{
    const int length = (int)(hy_path_base(name) - name);

    return hy_path_format(path, err, "%.*s%s", length, name, length ? "" : ".");
}

hy_status hy_path_with_suffix(hy_path *path, const char *name, const char *suffix, hy_error *err)
{
    const char *extension = hy_path_extension(name);

    return hy_path_format(path, err, "%.*s%s%s", (int)(extension - name), name, suffix, extension);
}

hy_status hy_path_join(hy_path *path, const char *directory, const char *name, hy_error *err)
{
    if (!directory || name[0] == '/')
        return hy_path_format(path, err, "%s", name);
    return hy_path_format(path, err, "%s%s%s", directory, *hy_path_base(directory) ? "/" : "",
                          name);
}
