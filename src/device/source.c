#include "device/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

HY_SOURCE(cuda);
HY_SOURCE(opencl);

/* "A=1 B" becomes "#define A 1" and "#define B 1". */
static void write_defines(FILE *out, const char *defines)
{
    for (const char *word = defines + strspn(defines, " "); *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        const int name = (int)strcspn(word, "= ");

        if (name == length)
            fprintf(out, "#define %.*s 1\n", name, word);
        else
            fprintf(out, "#define %.*s %.*s\n", name, word, length - name - 1, word + name + 1);
        word += length;
    }
}

hy_status hy_source_assemble(const hy_device_info *info, const hy_source *source,
                             const char *defines, char **out, hy_error *err)
{
    const char *text = source->text;
    size_t length = 0;
    FILE *stream = open_memstream(out, &length);

    if (!stream)
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for a kernel's text");
    fprintf(stream, "// %s %s\n", source->name, defines);
    fprintf(stream,
            "#define HY_ON_GPU %d\n#define HY_DEBUG %d\n#define HY_NVIDIA_ARCH %d\n"
            "#define HY_NATIVE_SUBGROUPS %d\n"
            "#define HY_RELAX_GROUP_SIZE %d\n#define HY_MAX_GROUP_SIZE %d\n"
            "#define HY_USES_EARLY_STARTS %d\n",
            info->is_gpu, info->debug, info->nvidia_arch, info->native_subgroups,
            info->relax_group_size, info->max_group_size,
            strstr(text, "hy_await_previous") != NULL);
    fputs(info->backend == HY_BACKEND_CUDA ? hy_source_cuda.text : hy_source_opencl.text, stream);
    /* After the prelude, whose own names they must not replace. */
    write_defines(stream, defines);
    fputs(text, stream);

    const bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed) {
        free(*out);
        *out = NULL;
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for a kernel's text");
    }
    return HY_OK;
}

bool hy_source_keeps_denormals(const char *defines)
{
    return strstr(defines, "HY_KEEP_DENORMALS=1") != NULL;
}

bool hy_source_awaits_previous(const char *text, const char *kernel)
{
    static const char opening[] = "{\n    hy_await_"; /* previous or later */
    const size_t length = strlen(kernel);

    for (const char *at = text; (at = strstr(at, "HY_KERNEL")); at++) {
        const char *type = strstr(at, "void");
        const char *body = strchr(at, '{');

        if (type && body && strncmp(type + sizeof "void", kernel, length) == 0 &&
            type[sizeof "void" + length] == '(')
            return strncmp(body, opening, strlen(opening)) == 0;
    }
    return false;
}

const char *hy_first_error(const char *log)
{
    const char *start = strstr(log, "error");

    if (!start)
        return log;
    while (start > log && start[-1] != '\n')
        start--;
    return start;
}
