"""Every method, alone and in random combinations, continues from a checkpoint byte for byte, and
keeps no trace of steps that were undone, or of the order of its molecules.

The checkpoints lie past several of the engine's batches of 500 steps, between the frames of most
outputs. HY_TEST_FULL=1 takes more combinations, and HY_TEST_SEED other ones.
HY_TEST_METHODS="sd+pme mttk" takes only those cases. The sanitizers make a step ten times as slow,
so under them the methods that run alone take fewer steps, from a later init-step.
"""

import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from catalogue import (
    OPTIONS,
    STATES,
    TABLE_FLAGS,
    draw_methods,
    make_input,
    needs_gromacs,
    options_of,
)
from harness import DEVICE, FULL, HALYARD, DefaultCase
from outputs import results

PARTS = (1600, 100, 130) if FULL else (1100, 130)  # Their steps.
SHORTENED = os.environ.get("HY_TEST_SANITIZED") == "1" and not FULL
COMBINATIONS = 40 if FULL else 4 if SHORTENED else 16
WORKERS = len(os.sched_getaffinity(0))
OWN_NAMES = "-ro md_rotation -swap md_swap"  # -deffnm would give them free energy's name.

# The modules that no input of dynamics in the catalogue can ask for.
TESTED_ELSEWHERE = {"essential dynamics", "test-particle insertion"}

TEMPERATURES = [f"ref-t {kelvin} {kelvin}" for kelvin in (250, 270, 290)]
LAMBDAS = [f"{STATES}; init-lambda-state {state}" for state in range(3)]
# What the replicas share, what each has, and the flags. All have one ld-seed.
EXCHANGES = [
    (["sd", "settle", "previous-centres"], TEMPERATURES, "-replex 70"),
    (["nose-hoover", "parrinello-rahman", "virtual-sites"], TEMPERATURES, "-replex 100 -nex 5"),
    (["c-rescale", "lincs", "pme"], LAMBDAS, "-replex 50"),
    (["mttk"], TEMPERATURES, "-replex 33"),
]


@dataclass
class Job:
    """What one process runs: the options of each of its directories, and its flags."""

    inputs: dict[str, str] = field(default_factory=dict)
    flags: str = ""
    parts: tuple[int, ...] = PARTS


def plan_jobs() -> list[Job]:
    """Most cases share a few processes, as starting a GPU takes longer than their steps."""
    chance = random.Random(int(os.environ.get("HY_TEST_SEED", "1")))
    cases = [draw_methods(chance) for _ in range(COMBINATIONS)] + [[name] for name in OPTIONS]
    chosen = [case.split("+") for case in os.environ.get("HY_TEST_METHODS", "").split()]
    shared, own = [Job() for _ in range(WORKERS)], []
    short = Job(parts=(100, 30))
    for n, methods in enumerate(chosen or cases):
        name, options = f"{n}:{'+'.join(methods)}"[:250], options_of(methods)
        if "orire" in options:  # -multidir would average these.
            own.append(Job({name: options}))
        elif SHORTENED and len(methods) == 1:
            short.inputs[name] = f"init-step 1000; {options}"
        else:
            shared[n % WORKERS].inputs[name] = options
    for methods, replicas, flags in [] if chosen else EXCHANGES:
        name, common = "+".join(["exchange", *methods]), options_of(methods)
        own.append(Job({f"{name}:{i}": f"{common}; {r}" for i, r in enumerate(replicas)}, flags))
    return [job for job in [*shared, short, *own] if job.inputs]


@needs_gromacs
class Continuation(DefaultCase):
    def run_job(self, job: Job) -> None:
        for name, options in job.inputs.items():
            make_input(self.folder / "whole" / name, options)
            shutil.copytree(self.folder / "whole" / name, self.folder / "parts" / name)
        # The inputs are at hand: every method must also start on the device that runs no kernel.
        self.execute([HALYARD, "check", *(f"whole/{name}/md.tpr" for name in job.inputs)])
        for how, lengths in (("whole", [sum(job.parts)]), ("parts", job.parts)):
            directories = " ".join(f"{how}/{name}" for name in job.inputs)
            for steps in lengths:
                flags = f"{TABLE_FLAGS} {OWN_NAMES} {job.flags}"
                self.mdrun(f"-deffnm md -cpi -nsteps {steps} {flags} -multidir {directories}")

    def check(self, name: str, job: Job) -> None:
        whole, parts = (results(self.folder / how / name) for how in ("whole", "parts"))
        self.assertLessEqual({"md.edr", "md.trr", "md.xtc", "md.gro"}, set(whole))
        self.assertIn(b"e+0", whole["md.log"])
        self.assertEqual(
            self.text(f"parts/{name}/md.log").count("appending to"), len(job.parts) - 1
        )
        self.assertEqual([file for file in whole | parts if whole.get(file) != parts.get(file)], [])
        if job.flags:
            self.assertRegex(self.text(f"whole/{name}/md.log"), r"\d x +\d|Exchanges: +(?!0 1 2)\d")

    def test_every_method(self) -> None:
        jobs = plan_jobs()
        with ThreadPoolExecutor(WORKERS) as pool:
            outcomes = [pool.submit(self.run_job, job) for job in jobs]
        for job, outcome in zip(jobs, outcomes, strict=True):
            with self.subTest(" ".join(job.inputs)):
                outcome.result()
                for name in job.inputs:
                    with self.subTest(name):
                        self.check(name, job)
        with self.subTest("undone steps"):
            self.check_undone_steps()

    def check_undone_steps(self) -> None:
        """This also tells whether the catalogue has every module."""
        inputs = [
            tpr for tpr in self.folder.glob("whole/*/md.tpr") if "exchange" not in tpr.parent.name
        ]
        command: list[str | Path] = [Path(HALYARD).with_name("halyard-replay"), DEVICE, *inputs]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(re.findall(r"(?m)^differs (.*)", done.stdout), [])
        if not os.environ.get("HY_TEST_METHODS"):
            self.assertEqual(set(re.findall(r"(?m)^unused (.*)", done.stdout)), TESTED_ELSEWHERE)
