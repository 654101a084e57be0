"""Finds the kernels that the product uses, and their defines, by running it on a stand-in."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import FULL, HALYARD, INPUTS, PATIENCE
from implementations import BUILD, Environment, environment

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT.parent / "shared/md-cases"
CHECK_MD = ROOT.parent / "shared/tools/check-md"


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
def inputs_of_other_tests() -> list[Path]:
    """Those that the Python tests of the physics make with GROMACS. This runs them, once."""
    collection = BUILD / "kept-inputs"
    collection.mkdir(exist_ok=True)
    done = collection / "done"
    for module in ROOT.glob("tests/*/test_*.py"):
        is_new = not done.exists() or module.stat().st_mtime > done.stat().st_mtime
        if is_new and module.parent.name not in ("portability", "run"):
            subprocess.run(
                [sys.executable, "-B", "-m", "unittest", module.stem],
                cwd=module.parent,
                env=os.environ | {"HY_KEEP_INPUTS": str(collection), "HY_TEST_FULL": "0"},
                capture_output=True,
            )
    done.touch()
    return sorted(collection.glob("*.tpr"))


def simulations(device: str, steps: int) -> list[Job]:
    """This project's inputs, and the conformance cases if they lie beside it; smallest first."""
    jobs = []
    own = [INPUTS / f"{name}.tpr" for name in ("argon-120", "peptide", "minimisation")]
    own += inputs_of_other_tests() if FULL else []
    for tpr in own + sorted(CASES.glob("*/*/topol.tpr")):
        description = tpr.with_name("case.json")
        case = json.loads(description.read_text()) if description.exists() else {}
        command = (HALYARD, "mdrun", "-device", device, "-s", str(tpr), "-nsteps", str(steps))
        jobs.append(
            Job(
                tpr.parent.name if case else tpr.stem,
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
        Job(path.name, (str(path),))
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
    job: Job, cache: Path, *settings: Environment, seconds: int = 10 * PATIENCE
) -> tuple[int, str, set[Use]]:
    """Kills it after `seconds`. Returns the exit status, all that was printed, and the kernels used."""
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
    quiet = {"HALYARD_CHECK_FORCES": "0", "HY_TEST_DEVICE": "cuda", "LSAN_OPTIONS": "detect_leaks=0"}
    return run(job, cache, gpu, quiet, seconds=PATIENCE // 10)[2]


def kernel_files() -> dict[str, set[str]]:
    """The product's kernel files that are in the dialect, and the kernels in each."""
    found = {}
    for path in ROOT.glob("src/**/*.cl"):
        if not path.is_relative_to(ROOT / "src/device"):
            found[path.stem] = set(re.findall(r"HY_KERNEL[^{;]*?void\s+(\w+)\(", path.read_text()))
    return found
