#!/bin/bash
# install.sh BUILD: libclblast is installed on request, whole, and CLBlast's package names find it.
set -euo pipefail
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build/src/compat" --prefix "$work/plain" >/dev/null
if find "$work/plain" -iname '*clblast*' | grep .; then
    echo "a plain install shadows CLBlast" >&2
    exit 1
fi

cmake --install "$build" --prefix "$work/prefix" --component clblast >/dev/null
library=$(find "$work/prefix" -name libclblast.so.1)
test "$(nm -D --defined-only "$library" | grep -c ' T CLBlast')" = 235

cat >"$work/main.c" <<'END'
#include <clblast_c.h>
#ifndef HALYARD_CLBLAST_C_H
#error "found another CLBlast"
#endif
_Static_assert(CL_TARGET_OPENCL_VERSION == 110, "CLBlast's default");
cl_command_queue queue(void) { return clCreateCommandQueue(0, 0, 0, 0); } /* Deprecated in 2.0. */
int main(void) { return CLBlastSscal(1, 1, 0, 0, 1, 0, 0) != CLBlastInvalidCommandQueue; }
END
cat >"$work/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.21)
project(User C)
find_package(CLBlast 1.5 REQUIRED)
add_executable(user main.c)
target_link_libraries(user clblast)
END
export CFLAGS="${CFLAGS:-} -Werror"
cmake -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/build" >/dev/null
"$work/build/user"

read -ra flags <<<"$CFLAGS $(PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs clblast) -lOpenCL"
"${CC:-cc}" "$work/main.c" "${flags[@]}" -o "$work/user"
LD_LIBRARY_PATH=$(dirname "$library") "$work/user"
