"""Many simulations in one process or over MPI ranks, and replica exchange."""

import math
import os
import re
import shutil
import signal
import statistics
import unittest

from harness import FULL, PATIENCE, DefaultCase
from launcher import needs_mpi, on_ranks, ranks
from outputs import read_edr, read_trr

TEMPERATURES = (120, 130, 141)
BOLTZMANN = 0.0083144626


def mean_and_error(values: list[float]) -> tuple[float, float]:
    size = len(values) // 20
    blocks = [statistics.fmean(values[i * size : (i + 1) * size]) for i in range(20)]
    return statistics.fmean(blocks), statistics.stdev(blocks) / math.sqrt(20)


class EnsembleCase(DefaultCase):
    def replicas(self, name: str) -> str:
        for kelvin in TEMPERATURES:
            self.place(f"argon-{kelvin}", f"{name}{kelvin}/md.tpr")
        return "-deffnm md -multidir " + " ".join(f"{name}{kelvin}" for kelvin in TEMPERATURES)

    def assert_same_replicas(self, a: str, b: str) -> None:
        for kelvin in TEMPERATURES:
            self.assert_same_outputs(f"{a}{kelvin}/md", f"{b}{kelvin}/md")

    def exchanges(self, name: str) -> list[str]:
        return re.findall(r"(?m)^Repl ex.*", self.text(f"{name}/md.log"))


class Independent(EnsembleCase):
    def test_each_equals_the_same_run_alone(self) -> None:
        self.place("peptide", "a/md.tpr")
        self.place("argon-120", "b/md.tpr")
        self.mdrun("-deffnm md -multidir a b -nsteps 100")
        self.mdrun("-deffnm md -multidir a b/ -nsteps 20 -cpi")
        for name in "ab":
            self.mdrun(f"-s {name}/md -deffnm alone-{name} -nsteps 100")
            self.mdrun(f"-s {name}/md -deffnm alone-{name} -nsteps 20 -cpi")
            self.assert_same_outputs(f"{name}/md", f"alone-{name}")

    def test_a_failure_does_not_stop_the_others(self) -> None:
        self.place("argon-120", "good/md.tpr")
        self.place("unstable", "unstable/md.tpr")
        shown = self.mdrun("-deffnm md -multidir missing unstable good", status=1)
        self.assertRegex(shown, r"error: missing: .*md.tpr")
        self.assertRegex(shown, r"error: unstable: .*step")
        self.assertIn("2 of 3 simulations failed", shown)
        self.assertIn("good/md.gro", self.names())

    def test_shared_outputs_are_refused(self) -> None:
        self.place("argon-120", "a/md.tpr")
        self.refuses("-deffnm md -multidir a ./a/", "twice")
        self.refuses(f"-deffnm md -multidir a b -x {self.folder}/all.xtc", "every simulation")

    @needs_mpi
    def test_a_failure_does_not_stop_other_ranks(self) -> None:
        self.place("argon-120", "good/md.tpr")
        self.assertIn("missing/md.tpr", on_ranks(self, 2, "-deffnm md -multidir missing good", 1))
        self.assertIn("good/md.gro", self.names())


class Exchange(EnsembleCase):
    def test_configurations_move_and_velocities_are_scaled(self) -> None:
        """Up to the first attempt, replicas go as they would alone."""
        self.mdrun(self.replicas("alone") + " -nsteps 500")
        alone = [read_trr(self.folder / f"alone{t}/md.trr")[1][1] for t in TEMPERATURES]
        for seed in range(30):  # Until there is a swap.
            self.mdrun(self.replicas("r") + f" -nsteps 501 -replex 500 -nex 50 -reseed {seed}")
            line = re.findall(r"Accepted Exchanges: (.*)", self.text("r120/md.log"))[0]
            sources = [int(word) for word in line.split()]
            if sources != [0, 1, 2]:
                break
        self.assertNotEqual(sources, [0, 1, 2])
        for kelvin, source in zip(TEMPERATURES, sources, strict=True):
            frame = read_trr(self.folder / f"r{kelvin}/md.trr")[1][1]
            self.assertEqual(frame["x"], alone[source]["x"])
            scale = math.sqrt(kelvin / TEMPERATURES[source])
            self.assertLess(math.dist(frame["v"], [scale * v for v in alone[source]["v"]]), 1e-5)

    def test_restart_after_a_kill_between_checkpoints(self) -> None:
        """One replica had not yet renamed its new checkpoint."""
        self.mdrun(self.replicas("whole") + " -replex 70 -nsteps 1400")
        self.assertTrue(any(" x " in line for line in self.exchanges("whole120")))
        args = self.replicas("r") + " -replex 70 -cpi"
        self.mdrun(args + " -nsteps 350")
        self.mdrun(args + " -nsteps 350")
        behind = self.folder / "r130"
        (behind / "md.cpt").rename(self.folder / "draft")
        shutil.copy(behind / "md_prev.cpt", behind / "md.cpt")
        self.refuses(args, "r130/md.cpt is older")
        (self.folder / "draft").rename(behind / "md.cpt.tmp")
        self.mdrun(args + " -nsteps 700")
        self.assert_same_replicas("r", "whole")
        self.assertEqual(self.exchanges("r141"), self.exchanges("whole120"))

    def test_all_stop_at_one_step(self) -> None:
        process = self.start(self.replicas("r") + " -replex 100 -nsteps -1")
        self.wait_until(process, lambda: self.size("r141/md.xtc") > 3000)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
        stops = [
            re.findall(r"Stopped at step \d+", self.text(f"r{t}/md.log")) for t in TEMPERATURES
        ]
        self.assertEqual(len(stops[0]), 1)
        self.assertEqual(stops, 3 * stops[:1])

    def test_unfit_replicas_are_refused(self) -> None:
        self.replicas("r")
        self.place("peptide", "peptide/md.tpr")
        self.place("minimisation", "minimisation/md.tpr")
        self.place("argon-120-extended", "longer/md.tpr")
        for directories, words in {
            "r130 r120": "rising temperature",
            "r120 peptide": "differ in their atoms",
            "longer r130": "to 4000",
            "r120 minimisation": "needs dynamics",
            "r120 missing": "replica 1 failed",
        }.items():
            with self.subTest(directories):
                self.refuses(f"-deffnm md -replex 100 -multidir {directories}", words)

    @needs_mpi
    def test_two_ranks_equal_one_process(self) -> None:
        for name, how in (("neighbours", ""), ("random", " -nex 20")):
            self.mdrun(self.replicas(f"one-{name}") + " -replex 100" + how)
            on_ranks(self, 2, self.replicas(f"two-{name}") + " -replex 100" + how)
            self.assert_same_replicas(f"one-{name}", f"two-{name}")
        self.assertTrue(any("0 x  1" in line for line in self.exchanges("two-neighbours120")))

    @needs_mpi
    def test_a_dead_rank_leaves_checkpoints_that_agree(self) -> None:
        args = self.replicas("r") + " -replex 100 -cpi"
        process = self.start(args + " -cpt 0 -nsteps -1", launcher=ranks(2))
        self.wait_until(process, lambda: self.size("r141/md_prev.cpt") > 0)
        os.kill(int(re.findall(r"Process ID: +(\d+)", self.text("r141/md.log"))[0]), signal.SIGKILL)
        self.assertNotEqual(process.wait(PATIENCE), 0)
        step = int(re.findall(r"at step (\d+)", self.mdrun(args + " -nsteps 200"))[0])
        self.mdrun(self.replicas("whole") + f" -replex 100 -nsteps {step + 200}")
        self.assert_same_replicas("r", "whole")

    @unittest.skipUnless(FULL, "long")
    def test_sampling_agrees_with_independent_runs(self) -> None:
        self.mdrun(self.replicas("alone") + " -nsteps 400000")
        self.mdrun(self.replicas("r") + " -nsteps 400000 -replex 100")
        alone, exchanged = (
            [
                read_edr(self.folder / f"{name}{t}/md.edr").series("Potential")[200:]
                for t in TEMPERATURES
            ]
            for name in ("alone", "r")
        )
        for a, b in zip(map(mean_and_error, alone), map(mean_and_error, exchanged), strict=True):
            print(f"mean potential: {a[0]:.2f} +- {a[1]:.2f} alone, {b[0]:.2f} +- {b[1]:.2f}")
            self.assertAlmostEqual(a[0], b[0], delta=4 * math.hypot(a[1], b[1]))

        for i in (0, 1):
            gap = (1 / TEMPERATURES[i] - 1 / TEMPERATURES[i + 1]) / BOLTZMANN
            pairs = zip(alone[i], alone[i + 1], strict=True)
            overlap = mean_and_error([min(1, math.exp(gap * (a - b))) for a, b in pairs])
            tried = self.exchanges("r120")[i::2]
            accepted = mean_and_error([float(f"{i} x  {i + 1}" in line) for line in tried])
            print(f"acceptance: {accepted[0]:.3f} +- {accepted[1]:.3f}, expected {overlap[0]:.3f}")
            self.assertAlmostEqual(
                accepted[0], overlap[0], delta=4 * math.hypot(accepted[1], overlap[1])
            )
