/* A stand-in for NVRTC, whose binary is the first line of the program's text: see idle_cuda.c.
 *
 * HY_AS_NVRTC    The major version.
 * HY_AS_BROKEN   1: nothing compiles, as when NVRTC's builtins are missing.
 */
#include "kernel_log.h"

static const char *log_text(void)
{
    return setting("HY_AS_BROKEN", 0) ? "nvrtc: error: failed to open libnvrtc-builtins" : "";
}

int nvrtcVersion(int *major, int *minor)
{
    *major = (int)setting("HY_AS_NVRTC", 13);
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count)
{
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int *archs)
{
    *archs = (int)setting("HY_AS_ARCH", 90);
    return 0;
}

const char *nvrtcGetErrorString(int result)
{
    return result ? "NVRTC_ERROR" : "NVRTC_SUCCESS";
}

int nvrtcCreateProgram(char **program, const char *text, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names)
{
    (void)name, (void)header_count, (void)headers, (void)header_names;
    *program = strndup(text, strcspn(text, "\n"));
    return 0;
}

int nvrtcCompileProgram(const char *program, int count, const char *const *options)
{
    (void)program, (void)count, (void)options;
    return (int)setting("HY_AS_BROKEN", 0);
}

int nvrtcDestroyProgram(char **program)
{
    free(*program);
    return 0;
}

#define OUTPUT(name, text)                                                                         \
    int nvrtcGet##name##Size(const char *program, size_t *bytes)                                   \
    {                                                                                              \
        *bytes = strlen(text) + 1;                                                                 \
        return !program;                                                                           \
    }                                                                                              \
    int nvrtcGet##name(const char *program, char *data)                                            \
    {                                                                                              \
        memcpy(data, text, strlen(text) + 1);                                                      \
        return !program;                                                                           \
    }

OUTPUT(ProgramLog, log_text())
OUTPUT(CUBIN, program)
OUTPUT(PTX, program)
