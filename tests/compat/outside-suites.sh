#!/bin/bash
# outside-suites.sh BUILD [netlib] [clblast] [pyclblast]: runs other projects' tests on our libraries.
#
# They need Debian's libblas-test, Debian's clblast-tests, and a Python ($PYTHON) with pyclblast.
# In place of clblast, a name such as xgemm runs one of its programs, and 'xt*' several.
set -euo pipefail
lib=$(realpath "$1")/lib
shift
suites=("$@")
[ $# -gt 0 ] || suites=(netlib clblast pyclblast)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# The testers exit with 0 whatever happens, so their reports are read.
netlib() {
    local testers passes
    testers=$(dirname "$(dpkg -L libblas-test | grep '/xscblat1$')")
    ln -s "$lib/libhalyard-cblas.so" libblas.so.3
    for p in s d c z; do
        for level in 1 2 3; do
            local input=$testers/${p}in$level
            [ "$level" != 1 ] || input=/dev/null
            HALYARD_CBLAS_ALL=1 LD_LIBRARY_PATH=$work "$testers/x${p}cblat$level" <"$input" \
                >>netlib.log 2>&1 ||
                fail "x${p}cblat$level: $(tail -n 3 netlib.log)"
        done
    done
    rm libblas.so.3
    if grep -E 'FAIL|FATAL|SUSPECT|\*\*\*' netlib.log; then
        fail "netlib's testers"
    fi
    passes=$(grep -cE 'PASSED|- PASS -' netlib.log)
    [ "$passes" = 328 ] || fail "netlib's testers gave $passes pass lines"
    echo "netlib: $passes pass lines"
}

# The programs take helpers from the original library, so both are preloaded, ours first. A routine
# that bound to the original would test nothing.
clblast() {
    local original
    original=$(dpkg -L libclblast1 | grep '/libclblast.so.1$')
    for program in /usr/bin/clblast_test_$1; do
        local name=${program##*/}
        rm -f bindings.*
        LD_PRELOAD=$lib/libclblast.so.1:$original LD_BIND_NOW=1 LD_DEBUG=bindings \
            LD_DEBUG_OUTPUT=bindings "$program" -verbose >"$name.log" 2>&1 ||
            fail "$name: $(tail -n 40 "$name.log")"
        grep -h "binding file $program " bindings.* | c++filt |
            grep "symbol .clblast::StatusCode clblast::" >routines || fail "$name binds no routine"
        if grep -v " to $lib/" routines; then
            fail "$name uses the original library"
        fi
        sed 's/.*symbol //' routines >>bound
        local counts
        counts=$(awk '/test\(s\) passed/ {p += $1} /test\(s\) skipped/ {s += $1}
                      /test\(s\) failed/ {f += $1} END {print p + 0, s + 0, f + 0}' \
                     <(sed 's/\x1b\[[0-9;]*m//g' "$name.log"))
        read -r passed skipped failed <<<"$counts"
        # Some cases have too small a leading dimension or buffer; their refusals count as skipped.
        local refused
        refused=$(grep -cE -- '-> -10(09|1[01456]) ->' "$name.log" || true)
        echo "$name: $passed passed, $failed failed, $skipped skipped ($refused for a matrix's size)"
        ((passed > 0 && failed == 0 && skipped == refused)) || fail "$name"
    done
    echo "clblast-tests: $(sort -u bound | wc -l) routine symbols, all bound to $lib"
}

pyclblast() {
    LD_LIBRARY_PATH=$lib PYOPENCL_CTX=${PYOPENCL_CTX:-0} "${PYTHON:-python3}" - "$lib" <<'END'
import pathlib
import sys

import numpy
import pyclblast
import pyopencl
import pyopencl.array

assert sys.argv[1] + "/libclblast" in pathlib.Path("/proc/self/maps").read_text()
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
m, n, k = 37, 29, 53
for dtype in ("float16", "float32", "float64", "complex64", "complex128"):
    a, b, c = (numpy.random.default_rng(s[0]).integers(-4, 5, s).astype(dtype)
               for s in ((m, k), (k, n), (m, n)))
    on_device = [pyopencl.array.to_device(queue, x) for x in (a, b, c)]
    pyclblast.gemm(queue, m, n, k, *on_device, a_ld=k, b_ld=n, c_ld=n).wait()
    assert (on_device[2].get() == a @ b).all(), dtype
print("pyclblast: GEMM is right in five precisions")
END
}

for suite in "${suites[@]}"; do
    case $suite in
    netlib) netlib ;;
    clblast) clblast 'x*' ;;
    x*) clblast "$suite" ;;
    pyclblast) pyclblast ;;
    *) fail "no suite is called $suite" ;;
    esac
done
