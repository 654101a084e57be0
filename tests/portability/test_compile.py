"""Every kernel file compiles for other GPUs, and its kernels fit them.

The defines are those that the product uses on such a GPU. HY_TEST_FULL=1 takes every architecture,
and several sets of defines for each file.
"""

import functools
import re
import subprocess
import tempfile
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
    SHARED,
    Use,
    device_test,
    kernel_files,
    rehearse,
    simulations,
    test_programs,
)

PROGRAMS_A_FILE = 3 if FULL else 1
REGISTERS = 65536  # For a group, on every NVIDIA architecture here.
REGISTER_UNIT = 8
AMD_LOCAL_BYTES = 32768  # Half of what AMD's GPUs have, and all that Apple's have.
SUBGROUP_SLOT_BYTES = 8 * 256

Program = tuple[str, str]  # A file and its defines.


def demand(uses: list[Use]) -> tuple[int, int, int]:
    return max((use.group, use.dynamic_bytes, len(use.defines)) for use in uses)


def choose_programs(uses: set[Use]) -> Iterator[tuple[Program, list[Use]]]:
    """Of each file's programs, the most demanding, and others evenly down from there."""
    by_file: dict[str, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use in sorted(use for use in uses if CHOSEN_FILES.search(use.file)):
        by_file[use.file][use.defines].append(use)
    for file, programs in by_file.items():
        ranked = sorted(programs.items(), key=lambda item: demand(item[1]), reverse=True)
        for defines, own in ranked[:: -(-len(ranked) // PROGRAMS_A_FILE)]:
            yield (file, defines), own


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

    def compile(self, program: Program, *options: str) -> None:
        command = [str(BUILD / "bin/halyard-compile-check"), "--output", "out", *options, *program]
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=environment(self.folder),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode, 0, result.stdout)


class Nvidia(CompileCase):
    def check_limits(self, uses: list[Use], arch: int) -> None:
        kernels = read_needs((self.folder / "out.cubin").read_bytes())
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
                self.compile(program, "--nvrtc", str(library), "--arch", str(arch))
                self.check_limits(programs[program], arch)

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
                    self.compile(program, "--amd", processor)
                    code = self.text("out.opencl.s")
                    sizes = re.findall(r"\.group_segment_fixed_size: +(\d+)", code)
                    self.assertLessEqual(max(map(int, sizes)), AMD_LOCAL_BYTES)
