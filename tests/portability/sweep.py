"""Finds the kernels that the product uses, and their defines, by running it on a stand-in.

HY_TEST_KERNELS="pull|walls" keeps a sweep to the kernel files whose names match.
"""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from catalogue import OPTIONS, make_input
from gromacs import GMX
from harness import FULL, HALYARD, INPUTS, PATIENCE
from implementations import BUILD, Environment, environment, idle_gpu

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CHECK_MD = SHARED / "tools/check-md"
CHOSEN_FILES = re.compile(os.environ.get("HY_TEST_KERNELS", ""))

# Inputs for the kernels that no method of the catalogue launches alone, or in its first steps.
MEETINGS = {
    "groups-and-walls": f"{OPTIONS['energygrps']}; {OPTIONS['walls']}",
    "sd-and-shake": f"{OPTIONS['sd']}; {OPTIONS['shake']}",
    "shear-and-search": f"{OPTIONS['shear']}; nstlist 1; nstpcouple 1",
    "cg": "integrator cg; gen-vel no",
    "l-bfgs": "integrator l-bfgs; gen-vel no",
}
# The other cases launch no other kernel, and spend minutes on exact products.
FEWER_CASES = {"test_level3_pieces": ("fallback*",)}


@dataclass(frozen=True, order=True)
class Use:
    """A line of kernel_log.h's file."""

    file: str
    defines: str
    kernel: str
    group: int  # 0 if the kernel was only made
    dynamic_bytes: int


@dataclass(frozen=True)
class Job:
    """A command, with the files that it needs in its folder."""

    name: str
    command: tuple[str, ...]
    files: tuple[Path, ...] = ()
    size: int = 0  # Grows with its cost.


@functools.cache
def inputs_of_the_catalogue() -> list[Path]:
    """One for each method of dynamics. They are kept for as long as the process runs."""
    folder = Path(tempfile.mkdtemp(prefix="halyard-sweep-"))
    atexit.register(shutil.rmtree, folder)
    for name, options in (OPTIONS | MEETINGS).items() if shutil.which(GMX) else ():
        make_input(folder / name, options)
    return sorted(folder.glob("*/md.tpr"))


def simulations(device: str, steps: int) -> list[Job]:
    """This project's inputs, and the conformance cases if they lie beside it; smallest first."""
    jobs = []
    own = [INPUTS / f"{name}.tpr" for name in ("argon-120", "peptide", "minimisation")]
    own += inputs_of_the_catalogue() if FULL else []
    for tpr in own + sorted(SHARED.glob("m*-cases/*/*/topol.tpr")):
        description = tpr.with_name("case.json")
        case = json.loads(description.read_text()) if description.exists() else {}
        command = (HALYARD, "mdrun", "-device", device, "-s", str(tpr), "-nsteps", str(steps))
        jobs.append(
            Job(
                tpr.stem if tpr.parent == INPUTS else tpr.parent.name,
                command + tuple(case.get("args", [])),
                tuple(tpr.with_name(name) for name in case.get("inputs", [])),
                tpr.stat().st_size,
            )
        )
    return sorted(jobs, key=lambda job: job.size)


def test_programs(of_blas: bool) -> list[Job]:
    """The C tests of the BLAS, or of the rest of the product, that take any device. Those that
    sample or tune use no kernel of their own, and take long."""
    return [
        Job(path.name, (str(path), *FEWER_CASES.get(path.name, ())))
        for path in sorted(BUILD.glob("tests/test_*"))
        if path.is_file()
        and not re.search("device_|sampling|tuning", path.name)
        and bool(re.search("blas|level3", path.name)) == of_blas
        and b"HY_TEST_DEVICE" in path.read_bytes()
    ]


def device_test(device: str) -> Job:
    return Job("devices --test", (HALYARD, "devices", "--test", device))


def read_uses(log: Path) -> set[Use]:
    uses = set()
    for line in set(log.read_text().splitlines()) if log.exists() else ():
        heading, kernel, group, dynamic_bytes = line.split("\t")
        file, _, defines = heading.removeprefix("// ").partition(" ")
        uses.add(Use(file.removesuffix(".cl"), defines, kernel, int(group), int(dynamic_bytes)))
    return uses


def run(
    job: Job, cache: Path, *settings: Environment, seconds: int = 50 * PATIENCE
) -> tuple[int, str, set[Use]]:
    """Kills it after `seconds`. Returns the exit status, the output, and the kernels used."""
    with tempfile.TemporaryDirectory(prefix="halyard-sweep-") as name:
        log = Path(name) / "kernels"
        for file in job.files:
            shutil.copy(file, name)
        result = subprocess.run(
            ("timeout", "--signal=KILL", "--foreground", str(seconds), *job.command),
            cwd=name,
            env=environment(cache, {"HY_KERNEL_LOG": str(log)}, *settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        return result.returncode, result.stdout, read_uses(log)


def rehearse(job: Job, cache: Path, gpu: Environment) -> set[Use]:
    """On a GPU that runs nothing, results are wrong and the job may stop early, with leaks."""
    quiet = {
        "HALYARD_CHECK_FORCES": "0",
        "HY_TEST_DEVICE": "cuda",
        "LSAN_OPTIONS": "detect_leaks=0",
    }
    return run(job, cache, gpu, quiet, seconds=PATIENCE // 10)[2]


def simulations_for_each_kernel(device: str, steps: int, cache: Path) -> Iterator[Job]:
    """The smallest that between them launch every chosen kernel that any of them does."""
    seen: set[tuple[str, str]] = set()
    for idle, job in zip(simulations("cuda", steps), simulations(device, steps), strict=True):
        launched = launches_of(idle, cache)
        if launched - seen:
            seen |= launched
            yield job


def launches_of(job: Job, cache: Path) -> set[tuple[str, str]]:
    """The chosen files and their kernels, on a GPU that has nothing special."""
    uses = rehearse(job, cache / "idle", idle_gpu(61))
    return {(use.file, use.kernel) for use in uses if use.group and CHOSEN_FILES.search(use.file)}


def kernel_files() -> dict[str, set[str]]:
    """The product's kernel files that are in the dialect and chosen, and the kernels in each."""
    found = {}
    for path in ROOT.glob("src/**/*.cl"):
        if not path.is_relative_to(ROOT / "src/device") and CHOSEN_FILES.search(path.stem):
            found[path.stem] = set(re.findall(r"HY_KERNEL[^{;]*?void\s+(\w+)\(", path.read_text()))
    return found
