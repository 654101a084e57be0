"""One simulation in several domains, as threads and as MPI ranks."""

import math
import os
import random
import re
import shutil
import signal
from pathlib import Path
from unittest import mock

from catalogue import (
    OPTIONS,
    STATES,
    TABLE_FLAGS,
    draw_methods,
    make_input,
    needs_gromacs,
    options_of,
)
from harness import DEVICE, FULL, PATIENCE, Case
from launcher import needs_mpi, on_ranks, ranks
from outputs import read_edr, read_trr, read_xvg, results

# The methods of the catalogue that are refused with domains. All others must run.
REFUSED = {"swapcoords"}
# By unit. One rounding of a position moves a constraint's virial by m r dx / dt^2, or 0.2 kJ/mol.
NOISE = {"kJ/mol": 0.1, "Vir": 0.5, "bar": 2.5, "bar nm": 5}
# These need sums over all domains, or the leader's word, in the middle of a step.
CHOSEN = [
    "mttk+shells+comm-angular",
    "nose-hoover-avek+epsilon-surface+virtual-sites+triclinic",
    "tempering+andersen-massive",
    "expanded+parrinello-rahman+lincs-networks+lj-pme+energygrps",
    "walls-3dc+lambda-states+cos-acceleration+distances+v-rescale",
    "strain+triclinic",
]
FREQUENT_OUTPUT = "nstenergy 10; nstxout 30; nstvout 30; nstfout 30"
FLAGS = f"{TABLE_FLAGS} -ro md_rotation"


def draw_cases() -> list[list[str]]:
    """The variables are those of test_continuation.py."""
    chance = random.Random(int(os.environ.get("HY_TEST_SEED", "1")))
    cases = [
        [method for method in draw_methods(chance) if method not in REFUSED]
        for _ in range(60 if FULL else 4)
    ]
    cases += [case.split("+") for case in CHOSEN]
    cases += [[name] for name in OPTIONS if FULL and name not in REFUSED]
    return [case.split("+") for case in os.environ.get("HY_TEST_METHODS", "").split()] or cases


class DomainCase(Case):
    """These keep the input's PME, as the default depends on the number of domains."""

    def assert_alike(self, one: str, split: str) -> None:
        """Runs of a few dozen steps, which only the order of their sums sets apart."""
        expected, found = (read_edr(self.folder / f"{name}.edr") for name in (one, split))
        self.assertEqual((found.steps, found.units), (expected.steps, expected.units))
        for step, frame in expected.frames.items():
            for term, value in frame.items():
                floor = NOISE.get("Vir" if term.startswith("Vir") else expected.units[term], 1e-3)
                tolerance = max(1e-3 * abs(value), floor)
                self.assertAlmostEqual(found.frames[step][term], value, delta=tolerance, msg=term)
        frames = [read_trr(self.folder / f"{name}.trr") for name in (one, split)]
        for (_, a), (_, b) in zip(*frames, strict=True):
            for part in set(a) - {"x"}:  # Positions may be in other images; the forces tell.
                size = math.hypot(*a[part])
                self.assertLessEqual(math.dist(a[part], b[part]), 1e-3 * size, part)


@needs_gromacs
class Methods(DomainCase):
    def check(self, options: str) -> None:
        """The checkpoint is at step 500, where the boundaries may move."""
        make_input(
            self.folder / "one", f"init-step 400; shake-tol 1e-6; {FREQUENT_OUTPUT}; {options}"
        )
        for how in ("split", "whole", "parts"):
            shutil.copytree(self.folder / "one", self.folder / how)
        for how, steps in (
            ("one", 30),
            ("split", 30),
            ("whole", 120),
            ("parts", 100),
            ("parts", 20),
        ):
            flags = f"{FLAGS} -ntmpi {1 if how == 'one' else 3} -nsteps {steps}"
            self.mdrun(f"-deffnm md -cpi {flags} -multidir {how}")
        self.assertIn("Domains: 3", self.text("split/md.log"))
        self.assert_alike("one/md", "split/md")
        for table in (self.folder / "one").glob("md*.xvg"):
            rows = [read_xvg(path) for path in (table, self.folder / "split" / table.name)]
            for a, b in zip(*rows, strict=True):
                self.assertLessEqual(math.dist(a, b), 1e-3 * math.hypot(*a, 1), table.name)
        whole, parts = results(self.folder / "whole"), results(self.folder / "parts")
        self.assertIn("md.edr", whole)
        self.assertEqual([file for file in whole | parts if whole.get(file) != parts.get(file)], [])

    def test_each_agrees_with_one_domain_and_continues_exactly(self) -> None:
        for methods in draw_cases():
            self.setUp()
            with self.subTest("+".join(methods)):
                self.check(options_of(methods))

    def test_a_rerun_has_the_energies_between_groups(self) -> None:
        make_input(self.folder, f"{options_of(['walls-3dc', 'energygrps'])}; {FREQUENT_OUTPUT}")
        self.mdrun("-deffnm md")
        for name, domains in (("one", 1), ("split", 3)):
            self.mdrun(f"-s md -rerun md.trr -deffnm {name} -ntmpi {domains}")
        self.assertIn("LJ-SR:Solute-Others", read_edr(self.folder / "split.edr").units)
        self.assert_alike("one", "split")

    def test_the_others_are_refused(self) -> None:
        for name in sorted(REFUSED):
            make_input(self.folder / name, OPTIONS[name])
        before = self.names()
        shown = self.mdrun(f"-deffnm md -ntmpi 2 -multidir {' '.join(REFUSED)}", status=1)
        for name in REFUSED:
            self.assertRegex(shown, rf"error: {name}: .*with 2 domains.*not implemented")
        self.assertEqual(self.names(), before)

    def test_replicas_exchange_as_with_one_domain(self) -> None:
        for state in range(2):
            options = f"{OPTIONS['pme']}; {STATES}; init-lambda-state {state}; tcoupl v-rescale"
            make_input(self.folder / f"one{state}", f"{options}; {FREQUENT_OUTPUT}")
            shutil.copytree(self.folder / f"one{state}", self.folder / f"split{state}")
        for how, domains in (("one", 1), ("split", 2)):
            flags = "-deffnm md -nsteps 60 -replex 10 -reseed 1"
            self.mdrun(f"{flags} -ntmpi {domains} -multidir {how}0 {how}1")
        self.assertRegex(self.text("split0/md.log"), r"0 x +1")
        for state in range(2):
            self.assert_alike(f"one{state}/md", f"split{state}/md")


class Threads(DomainCase):
    def test_the_log_tells_of_the_domains(self) -> None:
        self.place("peptide")
        self.assertIn("Remove -ntmpi", self.mdrun("-deffnm md -nsteps 10 -ntmpi 2"))
        for words in ("Domains: 2", "Grid: 2 x 1 x 1", "load imbalance", "Time spent waiting"):
            self.assertIn(words, self.text("md.log"))
        self.mdrun("-s md -deffnm one -nsteps 0")
        self.assertIn("Domains: 1", self.text("one.log"))
        self.refuses("-deffnm md -ntmpi 65", "to 64")

    def test_a_checkpoint_continues_on_any_number(self) -> None:
        self.place("peptide")
        self.mdrun("-s md -deffnm one -nsteps 30")
        for domains in (2, 1, 5):
            self.mdrun(f"-deffnm md -nsteps 10 -ntmpi {domains} -cpi")
        self.assert_alike("one", "md")

    def test_the_default_splitting_has_the_errors_of_pme(self) -> None:
        """It has a coarser mesh with domains. The input's PME has errors of about 1e-3."""
        self.place("peptide")
        self.splitting = ()
        for domains in (1, 4):
            self.mdrun(f"-s md -deffnm in{domains} -nsteps 0 -ntmpi {domains}")
            self.assertIn("prolate", self.text(f"in{domains}.log"))
        one, split = (read_trr(self.folder / f"in{n}.trr")[0][1]["f"] for n in (1, 4))
        self.assertLess(math.dist(one, split), 2e-3 * math.hypot(*one))

    def test_transports_give_the_same_bytes(self) -> None:
        self.place("peptide")
        for way in ("", "peer", "host"):
            environment = {**os.environ, "HALYARD_TRANSPORT": way}
            self.mdrun(f"-s md -deffnm by{way} -nsteps 40 -ntmpi 3", env=environment)
            self.assert_same_outputs("by", f"by{way}")
        for way, words in (("direct", "needs MPI ranks"), ("pigeon", "not peer, host or direct")):
            environment = {**os.environ, "HALYARD_TRANSPORT": way}
            self.assertIn(words, self.mdrun("-deffnm md -ntmpi 2", status=1, env=environment))
        self.assertNotIn("md.log", self.names())

    def test_a_rerun_and_a_minimisation(self) -> None:
        self.place("peptide")
        self.place("minimisation", "em.tpr")
        self.mdrun("-deffnm md -nsteps 100")
        for name, domains in (("one", 1), ("split", 3)):
            self.mdrun(f"-s md -rerun md.trr -deffnm rerun-{name} -ntmpi {domains}")
            self.mdrun(f"-s em -deffnm em-{name} -nsteps 15 -ntmpi {domains}")
        self.assert_alike("rerun-one", "rerun-split")
        self.assert_alike("em-one", "em-split")

    def test_a_blow_up_ends_all(self) -> None:
        self.place("unstable")
        self.assertRegex(self.mdrun("-deffnm md -ntmpi 3", status=1), r"error: .*step \d+")


@needs_mpi
class Ranks(DomainCase):
    def test_ranks_give_the_bytes_of_threads(self) -> None:
        self.place("peptide")
        self.mdrun("-s md -deffnm threads -nsteps 60 -ntmpi 3")
        on_ranks(self, 3, "-deffnm md -nsteps 60")
        self.assert_same_outputs("threads", "md")
        self.assertEqual("go through shared memory" in self.text("md.log"), DEVICE == "cpu")
        with mock.patch.dict(os.environ, HALYARD_TRANSPORT="host"):
            on_ranks(self, 3, "-s md -deffnm sent -nsteps 60")
        self.assertIn("go through the host's memory", self.text("sent.log"))
        self.assert_same_outputs("threads", "sent")

    def test_more_ranks_than_directories(self) -> None:
        for how in ("threads", "ranks"):
            for kelvin in (120, 130):
                self.place(f"argon-{kelvin}", f"{how}{kelvin}/md.tpr")
        flags = "-deffnm md -nsteps 500 -replex 50 -reseed 1"
        self.mdrun(f"{flags} -ntmpi 2 -multidir threads120 threads130")
        on_ranks(self, 4, f"{flags} -multidir ranks120 ranks130")
        self.assertIn("Domains: 2", self.text("ranks130/md.log"))
        for kelvin in (120, 130):
            self.assert_same_outputs(f"threads{kelvin}/md", f"ranks{kelvin}/md")

    def test_a_failure_ends_all(self) -> None:
        self.place("unstable")
        self.assertRegex(on_ranks(self, 2, "-deffnm md", status=1), r"error: .*step \d+")
        self.assertIn("missing.tpr", on_ranks(self, 2, "-deffnm missing", status=1))

    def test_a_dead_rank_loses_nothing(self) -> None:
        self.place("argon-120")
        launcher = self.start("-deffnm md -cpt 0 -nsteps -1", launcher=ranks(2))
        self.wait_until(launcher, lambda: self.size("md_prev.cpt") > 0)
        leader = re.findall(r"Process ID: +(\d+)", self.text("md.log"))[0]
        tasks = Path(f"/proc/{launcher.pid}/task").glob("*/children")
        (other,) = {child for task in tasks for child in task.read_text().split()} - {leader}
        os.kill(int(other), signal.SIGKILL)
        self.assertNotEqual(launcher.wait(PATIENCE), 0)
        shown = on_ranks(self, 2, "-deffnm md -cpi -nsteps 200")
        step = int(re.findall(r"at step (\d+)", shown)[0])
        self.mdrun(f"-s md -deffnm whole -ntmpi 2 -nsteps {step + 200}")
        self.assert_same_outputs("md", "whole")
