"""Every kernel file compiles for other GPUs, and its kernels fit them.

The defines are those that the product uses on such a GPU. HY_TEST_FULL=1 takes every architecture,
and for each file enough sets of defines to hold every option and the extremes of every size.
What has compiled is noted in the build, so a second sweep compiles only what has changed.
"""

import functools
import hashlib
import re
import shutil
import tempfile
import unittest
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cubin import read_needs
from harness import FULL, Case
from implementations import (
    BUILD,
    NVIDIA_KILOBYTES,
    Environment,
    environment,
    idle_gpu,
    needs,
    needs_installed,
    nvrtc,
)
from sweep import (
    CHOSEN_FILES,
    ROOT,
    SHARED,
    Use,
    device_test,
    kernel_files,
    rehearse,
    simulations,
    test_programs,
)

COMPILED = BUILD / "compiled-kernels"
# What a result depends on, besides the kernel's own text.
COMPILER = [BUILD / "kernels/cuda.cl", BUILD / "kernels/opencl.cl", ROOT / "tools/compile-check.c"]
COMPILER += [ROOT / "src/device/source.c", ROOT / "src/device/cuda/compiler.c"]
MOST_OPTIONS = 4  # A define with more values than this is a size.
REGISTERS = 65536  # For a group, on every NVIDIA architecture here.
REGISTER_UNIT = 8
AMD_LOCAL_BYTES = 32768  # Half of what AMD's GPUs have, and all that Apple's have.
SUBGROUP_SLOT_BYTES = 8 * 256

Program = tuple[str, str]  # A file and its defines.


def demand(uses: list[Use]) -> tuple[int, int, int]:
    return max((use.group, use.dynamic_bytes, len(use.defines)) for use in uses)


def traits_of(programs: dict[str, list[Use]]) -> dict[str, set[tuple[str, int]]]:
    """For each set of defines, its options, and the sizes in which it is the least or the most."""
    numbers = {
        defines: {(name, int(n)) for name, n in re.findall(r"(\w+)=(-?\d+)(?= |$)", defines)}
        | {(f"group of {use.kernel}", use.group) for use in uses if use.group}
        | {(f"bytes of {use.kernel}", use.dynamic_bytes) for use in uses if use.group}
        for defines, uses in programs.items()
    }
    values = defaultdict(set)
    for name, value in set().union(*numbers.values()):
        values[name].add(value)
    wanted = {
        (name, value)
        for name, own in values.items()
        for value in own
        if len(own) <= MOST_OPTIONS or name == "PRECISION" or value in (min(own), max(own))
    }
    return {defines: own & wanted for defines, own in numbers.items()}


def choose_defines(programs: dict[str, list[Use]]) -> Iterator[str]:
    """The most demanding, and then few that have the other traits between them."""
    traits = traits_of(programs)
    chosen = max(programs, key=lambda defines: demand(programs[defines]))
    yield chosen
    while FULL:
        traits = {defines: own - traits[chosen] for defines, own in traits.items()}
        chosen = max(traits, key=lambda defines: len(traits[defines]))
        if not traits[chosen]:
            return
        yield chosen


def choose_programs(uses: set[Use]) -> Iterator[tuple[Program, list[Use]]]:
    by_file: dict[str, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use in sorted(use for use in uses if CHOSEN_FILES.search(use.file)):
        by_file[use.file][use.defines].append(use)
    for file, programs in by_file.items():
        for defines in choose_defines(programs):
            yield (file, defines), programs[defines]


@functools.cache
def uses_of_simulations(*limits: tuple[str, str]) -> set[Use]:
    """They are the same on all of NVIDIA's architectures."""
    with tempfile.TemporaryDirectory() as cache:
        gpu = idle_gpu(90) | dict(limits)
        jobs = simulations("cuda", 2) + test_programs(of_blas=False)
        return set().union(*(rehearse(job, Path(cache), gpu) for job in jobs))


class CompileCase(Case):
    def programs(self, gpu: Environment, limits: Environment) -> dict[Program, list[Use]]:
        """A file that no job uses is tried without defines, unless it is for another kind of
        device: for a CPU, or with matrix instructions that this GPU lacks."""
        jobs = [*test_programs(of_blas=True), device_test("cuda")]
        uses = uses_of_simulations(*limits.items()).union(
            *(rehearse(job, self.folder / gpu["HY_AS_NVRTC"], gpu | limits) for job in jobs)
        )
        chosen = dict(choose_programs(uses))
        unused = set(kernel_files()) - {file for file, _ in chosen} if SHARED.exists() else set()
        special = re.compile(r"_cpu$|mma|bf16x3|pack_int8")
        return chosen | {(file, ""): [] for file in unused if not special.search(file)}

    def compile(self, program: Program, output: str, *options: str) -> bytes:
        """Returns the compiler's file that ends in `output`."""
        texts = (BUILD / f"kernels/{program[0]}.cl", *COMPILER)
        key = b"".join(map(Path.read_bytes, texts)) + repr((program, options)).encode()
        kept = COMPILED / hashlib.sha256(key).hexdigest()
        if not kept.exists():
            checker = str(BUILD / "bin/halyard-compile-check")
            command = [checker, "--output", "out", *options, *program]
            self.execute(command, env=environment(self.folder))
            COMPILED.mkdir(exist_ok=True)
            shutil.move(self.folder / f"out.{output}", kept)
        return kept.read_bytes()


class Nvidia(CompileCase):
    def check_limits(self, cubin: bytes, uses: list[Use], arch: int) -> None:
        kernels = read_needs(cubin)
        limit = (NVIDIA_KILOBYTES[arch] + (arch >= 90)) << 10
        for use in uses:
            registers, shared_bytes = kernels[use.kernel]
            allotted = -(-registers // REGISTER_UNIT) * REGISTER_UNIT
            self.assertLessEqual(allotted * use.group, REGISTERS, use)
            self.assertLessEqual(shared_bytes + use.dynamic_bytes, limit, use)

    def check(self, which: str, arch: int, only: str = "") -> None:
        library = nvrtc(which)
        needs(library, f"the {which} NVRTC")
        major = int(str(library).rpartition(".so.")[2].split(".")[0])
        programs = self.programs(idle_gpu(arch, major), {})
        for program in (program for program in programs if only in program[0]):
            with self.subTest(nvrtc=which, arch=arch, program=program):
                cubin = self.compile(program, "cubin", "--nvrtc", str(library), "--arch", str(arch))
                self.check_limits(cubin, programs[program], arch)

    def test_oldest_nvrtc(self) -> None:
        """It knows no architecture after 8.6."""
        for arch in (61, 70, 75, 80, 86) if FULL else (61,):
            self.check("oldest", arch)
        if not FULL:
            self.check("oldest", 80, only="gemm")

    def test_nvrtc_of_debian_12(self) -> None:
        """It is the oldest that knows 8.9 and 9.0, and lacks some of the latter's instructions."""
        for arch in (89, 90) if FULL else (90,):
            self.check("debian", arch, only="" if FULL else "gemm")

    def test_nvrtc_12_0(self) -> None:
        """It is the oldest that has wgmma."""
        self.check("12.0", 90, only="" if FULL else "wgmma")

    @unittest.skipUnless(FULL, "slow")
    def test_nvrtc_12_9(self) -> None:
        """It is the newest that knows 6.1 and 7.0, and the oldest here that knows 10.0 and 12.0."""
        for arch in (61, 70, 100, 120):
            self.check("12.9", arch)

    def test_newest_nvrtc(self) -> None:
        """It knows none before 7.5."""
        for arch in (75, 80, 86, 89, 90, 100, 120) if FULL else (90, 120):
            self.check("newest", arch, only="" if FULL else "gemm")


class Amd(CompileCase):
    def test_clang(self) -> None:
        needs_installed("amd")
        limits = {
            "HALYARD_MAX_GROUP_SIZE": "256",
            "HALYARD_MAX_LOCAL_BYTES": str(AMD_LOCAL_BYTES - SUBGROUP_SLOT_BYTES),
        }
        programs = self.programs(idle_gpu(61), limits)
        # Their subgroups are 64 and 32 wide.
        for processor in ("gfx90a", "gfx1030") if FULL else ("gfx90a",):
            for program in programs:
                with self.subTest(processor=processor, program=program):
                    code = self.compile(program, "opencl.s", "--amd", processor).decode()
                    sizes = re.findall(r"\.group_segment_fixed_size: +(\d+)", code)
                    self.assertLessEqual(max(map(int, sizes)), AMD_LOCAL_BYTES)
