"""Oclgrind, a simulator of an OpenCL GPU, finds no race and no bad access.

It takes every method in a small system, the smallest cases that add a kernel, and the BLAS on small
problems. It is slow, so without HY_TEST_FULL=1 it takes one simulation and one product.
"""

import dataclasses
import itertools
import re
import tempfile
import unittest
from pathlib import Path

from harness import FULL, Case
from implementations import (
    AS_GPU,
    OCLGRIND_LIBRARY,
    SMALL_LIMITS,
    Environment,
    needs_installed,
)
from launcher import MPIEXEC, ranks
from sweep import (
    CHOSEN_FILES,
    Job,
    device_test,
    kernel_files,
    launches_of,
    run,
    simulations_for_each_kernel,
    test_program,
)

STEPS = 2
PROBE_SECONDS = 20  # They come first in a device's test, whose other checks would take hours.
FINDING = re.compile(r"(?m)^.*\n\s+Kernel: |OCLGRIND FATAL ERROR")

OCLGRIND = {
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_MAX_ERRORS": "3",
    "HALYARD_CHECK_FORCES": "0",
    "HY_TEST_DEVICE": "opencl",
    "HY_TEST_FULL": "0",
    # It cannot load the marks that LLVM leaves where it inlines pointers that are not aliased.
    "HY_AS_LLVM_OPTION": "-enable-noalias-to-md-conversion=false",
}
# Nor can it load prefetches, or the 128-bit integers that the optimiser makes of packets.
AS_CPU = {"HY_AS_TYPE": "2", "HY_AS_OPTIONS": "-D__builtin_prefetch(...)="}
PACKETS_IN_MEMORY = {"HY_AS_MISREADING": "hy_int4 bits;|volatile hy_int4 bits;"}
UNOPTIMISED = {"HY_AS_OPTIONS": "-cl-opt-disable"}

AMD = {"HY_AS_WAVEFRONT": "64"}
SMALL_GROUPS = {"HY_AS_GROUP": "32"}  # Small problems then take many groups.
HOPPERS_LIMITS = {
    "HY_AS_GROUP": "1024",
    "HY_AS_LOCAL": str(227 << 10),
    "OCLGRIND_LOCAL_MEM_SIZE": str(227 << 10),
}

launched: set[str] = set()


def tearDownModule() -> None:
    if FULL:
        print("Not launched:", *sorted(set().union(*kernel_files().values()) - launched))


def without_threads(job: Job) -> Job:
    """Threads cannot share one of Oclgrind's contexts, so domains and simulations get MPI ranks."""
    command = list(job.command)
    if "-ntmpi" in command:
        count = int(command.pop(command.index("-ntmpi") + 1))
        command.remove("-ntmpi")
    elif "-multidir" in command:
        count = len(command) - command.index("-multidir") - 1
    else:
        return job
    if not MPIEXEC:
        raise unittest.SkipTest("built without MPI")
    return dataclasses.replace(job, command=(*ranks(count), *command))


class Oclgrind(Case):
    def setUp(self) -> None:
        super().setUp()
        needs_installed("oclgrind")
        (self.folder / "oclgrind.icd").write_text(f"{OCLGRIND_LIBRARY}\n")

    def grind(self, job: Job, *settings: Environment, **limit: int) -> tuple[int, str]:
        """A cache knows nothing of disguises, so each gets a new one."""
        cache = Path(tempfile.mkdtemp(dir=self.folder)) if settings else self.folder
        device = {"OCL_ICD_VENDORS": str(self.folder)} | OCLGRIND | AS_GPU | SMALL_LIMITS
        status, said, uses = run(without_threads(job), cache, device, *settings, **limit)
        launched.update(use.kernel for use in uses)
        print(f"{job.name}: {len({use.kernel for use in uses})} kernels", flush=True)
        return status, said

    def assert_no_finding(self, said: str) -> None:
        finding = FINDING.search(said)
        if finding:
            self.fail(said[finding.start() :][:2000])

    def passes(self, job: Job, *settings: Environment) -> None:
        with self.subTest(job.name, settings=settings):
            status, said = self.grind(job, *settings)
            self.assert_no_finding(said)
            self.assertEqual(status, 0, said)

    def test_it_finds_a_missing_barrier(self) -> None:
        product = test_program("level3_smallest", "split/0")
        self.passes(product)
        fault = {"HY_AS_MISREADING": "= sum;\n    hy_barrier();|= sum;"}
        self.assertRegex(self.grind(product, fault)[1], r"data race.*\n\s+Kernel: gemm_reduce")

    def test_simulations(self) -> None:
        jobs = simulations_for_each_kernel("opencl", STEPS, self.folder)
        for job in jobs if FULL else itertools.islice(jobs, 1):
            self.passes(job)
        self.assertTrue(launched or not CHOSEN_FILES.search("pair_search"))

    def passes_if_chosen(self, job: Job, *settings: Environment) -> None:
        if launches_of(job, self.folder):
            self.passes(job, *settings)

    @unittest.skipUnless(FULL, "slow")
    def test_levels_1_and_2_of_the_blas(self) -> None:
        self.passes_if_chosen(test_program("blas", "s", "small"), PACKETS_IN_MEMORY)
        self.passes_if_chosen(
            test_program("blas", "sdcz", "small"), PACKETS_IN_MEMORY, SMALL_GROUPS
        )
        self.passes_if_chosen(test_program("blas", "h", "small"), UNOPTIMISED, SMALL_GROUPS)
        self.passes_if_chosen(test_program("blas", "sz", "small"), PACKETS_IN_MEMORY, AS_CPU)

    @unittest.skipUnless(FULL, "slow")
    def test_level_3_of_the_blas(self) -> None:
        self.passes_if_chosen(test_program("level3_smallest"), AMD)
        self.passes_if_chosen(test_program("level3_smallest", "shipped*"))
        self.passes_if_chosen(test_program("level3_smallest"), AS_CPU, HOPPERS_LIMITS)
        self.passes_if_chosen(test_program("level3_narrow", "mixed/*"))

    @unittest.skipUnless(FULL, "slow")
    def test_the_kernels_of_no_simulation(self) -> None:
        for case in ("test_answer_is_added", "test_positions_are_copied_on_the_device"):
            self.passes_if_chosen(test_program("md_host_forces"), {"HY_TEST_CASES": case})
        if CHOSEN_FILES.search("device_probes"):
            said = self.grind(device_test("opencl"), seconds=PROBE_SECONDS)[1]
            self.assert_no_finding(said)
