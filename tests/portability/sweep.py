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
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from catalogue import METHODS, OPTIONS, TABLE_FLAGS, go_together, make_input, options_of, pull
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
    "awh-update": f"{OPTIONS['awh']}; awh-nstsample 1; awh-nsamples-update 1",
    "lambda-move": f"{OPTIONS['expanded']}; nstcalcenergy 1; nstexpanded 1",
    "every-swap": f"{OPTIONS['swapcoords']}; swap-frequency 1; coupl-steps 1",
    "lj-meshes": f"{OPTIONS['lj-pme']}; lj-pme-comb-rule lorentz-berthelot",
    "cosine-weights": pull("groups 1 2; dim N N Y", "pull-group1-pbcatom -1"),
    "mesh-in-strips": f"{OPTIONS['pme']}; fourier-nx 8; fourier-ny 64; fourier-nz 108",
    "domains": options_of(["lambda-states", "umbrella", "pme", "triclinic", "settle", "c-rescale"])
    + "; nstlist 2",
    "domains-and-networks": options_of(["lj-pme", "virtual-sites", "lincs-networks", "sd"]),
    "shared-restraints": options_of(["disre-tau", "orientations"]),
    "cg": "integrator cg; gen-vel no",
    "l-bfgs": "integrator l-bfgs; gen-vel no",
    "insertion": "integrator tpi; nstlist 1; tc-grps System; ref-t 250; tau-t 1; "
    "verlet-buffer-tolerance -1; rlist 0.7",
}
MORE_FLAGS = {
    "mesh-in-strips": "-notunepme",
    "sd-and-shake": "-pforce 1000",
    "domains": "-ntmpi 3",
    "domains-and-networks": "-ntmpi 2 -notunepme",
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


def mixtures() -> Iterator[list[str]]:
    """Few sets of methods that between them hold every method of the catalogue."""
    left = set(OPTIONS)
    while left:
        chosen: list[str] = []
        for kind in sorted(METHODS.values(), key=lambda kind: -len(left & set(kind))):
            fitting = [m for m in kind if m in left and all(go_together(m, c) for c in chosen)]
            chosen += fitting[:1]
        left -= set(chosen)
        yield sorted(chosen, key=list(OPTIONS).index, reverse=True)


@functools.cache
def inputs_of_the_catalogue() -> list[Path]:
    """They are kept for as long as the process runs."""
    folder = Path(tempfile.mkdtemp(prefix="halyard-sweep-"))
    atexit.register(shutil.rmtree, folder)
    mixed = {"+".join(names): options_of(names) for names in mixtures()}
    for name, options in (mixed | MEETINGS).items() if shutil.which(GMX) else ():
        make_input(folder / name, options)
    return sorted(folder.glob("*/md.tpr"))


def simulation(tpr: Path, device: str, *args: str, files: Iterable[Path]) -> Job:
    name = tpr.stem if tpr.parent == INPUTS else tpr.parent.name
    command = (HALYARD, "mdrun", "-device", device, "-s", str(tpr), *args)
    return Job(name, command, tuple(files), tpr.stat().st_size)


def frame_without_the_last_atom(folder: Path) -> Path:
    title, count, *atoms, _, box = (folder / "conf.gro").read_text().splitlines()
    (folder / "frame.gro").write_text("\n".join([title, str(int(count) - 1), *atoms, box, ""]))
    return folder / "frame.gro"


def with_a_second_simulation(folder: Path, device: str, steps: int) -> Job:
    """The two average their restraints."""
    make_input(folder / "second", f"{MEETINGS[folder.name]}; gen-seed 2; ld-seed 2")
    mdrun = (HALYARD, "mdrun", "-device", device, "-s", "md.tpr", "-nsteps", str(steps))
    folders = ("-multidir", str(folder), str(folder / "second"))
    return Job(folder.name, ("env", "GMX_DISRE_ENSEMBLE_SIZE=2", *mdrun, *folders))


def every_method(device: str, steps: int) -> Iterator[Job]:
    """The catalogue's, in its small system. Only with HY_TEST_FULL=1."""
    for tpr in inputs_of_the_catalogue() if FULL else ():
        if tpr.parent.name == "insertion":
            frame = frame_without_the_last_atom(tpr.parent)
            yield simulation(tpr, device, "-rerun", frame.name, files=[frame])
        elif tpr.parent.name == "shared-restraints":
            yield with_a_second_simulation(tpr.parent, device, steps)
        else:
            files = [*tpr.parent.glob("table*"), *tpr.parent.glob("*.mrc")]
            flags = f"-nsteps {steps} {TABLE_FLAGS} {MORE_FLAGS.get(tpr.parent.name, '')}"
            yield simulation(tpr, device, *flags.split(), files=files)


def cases(device: str, steps: int) -> list[Job]:
    """This project's inputs, and the conformance cases if they lie beside it; smallest first."""
    jobs = []
    own = [INPUTS / f"{name}.tpr" for name in ("argon-120", "peptide", "minimisation")]
    for tpr in own + sorted(SHARED.glob("m*-cases/*/*/topol.tpr")):
        description = tpr.with_name("case.json")
        case = json.loads(description.read_text()) if description.exists() else {}
        files = map(tpr.with_name, case.get("inputs", []))
        args = ("-nsteps", str(steps), *case.get("args", []))
        jobs.append(simulation(tpr, device, *args, files=files))
    return sorted(jobs, key=lambda job: job.size)


def simulations(device: str, steps: int) -> list[Job]:
    return [*every_method(device, steps), *cases(device, steps)]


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


def test_program(name: str, *args: str) -> Job:
    return Job(" ".join((name, *args)), (str(BUILD / f"tests/test_{name}"), *args))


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
    """Every method that makes a chosen kernel, and then the smallest cases that launch others."""
    seen: set[tuple[str, str]] = set()
    for idle, job in zip(every_method("cuda", steps), every_method(device, steps), strict=True):
        uses = chosen_uses(idle, cache)
        seen |= {(use.file, use.kernel) for use in uses if use.group}
        if uses:
            yield job
    for idle, job in zip(cases("cuda", steps), cases(device, steps), strict=True):
        launched = launches_of(idle, cache)
        if launched - seen:
            seen |= launched
            yield job


def chosen_uses(job: Job, cache: Path) -> set[Use]:
    """On a GPU that has nothing special."""
    uses = rehearse(job, cache / "idle", idle_gpu(61))
    return {use for use in uses if CHOSEN_FILES.search(use.file)}


def launches_of(job: Job, cache: Path) -> set[tuple[str, str]]:
    """The chosen files and their kernels."""
    return {(use.file, use.kernel) for use in chosen_uses(job, cache) if use.group}


def kernel_files() -> dict[str, set[str]]:
    """The product's kernel files that are in the dialect and chosen, and the kernels in each."""
    found = {}
    for path in ROOT.glob("src/**/*.cl"):
        if not path.is_relative_to(ROOT / "src/device") and CHOSEN_FILES.search(path.stem):
            found[path.stem] = set(re.findall(r"HY_KERNEL[^{;]*?void\s+(\w+)\(", path.read_text()))
    return found
