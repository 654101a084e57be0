/* A libFuzzer target; the build says for which format. See docs/formats.md. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    HY_EXERCISE(data, size);
    return 0;
}
