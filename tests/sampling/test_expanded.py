"""Expanded ensembles and simulated tempering, on springs whose free energies are known."""

import math
import re
import statistics

from beads import BOLTZMANN, FREEDOM, STATES, Beads, free_energy
from gromacs import gmx_mdrun

MOVES = "integrator md-vv; tcoupl andersen-massive; nstcomm 1; nstexpanded 10; lmc-seed 1"
EXPANDED = f"{STATES}; {MOVES}; free-energy expanded; lmc-move gibbs; lmc-stats barker-transition"
TEMPERATURES = (300, 450, 600)
TEMPERING = (
    f"{STATES}; {MOVES}; simulated-tempering yes; sim-temp-low 300; sim-temp-high 600; "
    "simulated-tempering-scaling linear; temperature-lambdas 0 0.5 1; lmc-move metropolis; "
    "lmc-stats wang-landau; wl-oneovert yes; dhdl-print-energy potential"
)


class Expanded(Beads):
    def table(self, log: str) -> list[list[float]]:
        """The last in the log: for each state, its count and its weight."""
        text = self.text(log).rpartition("MC-lambda information")[2].split("\n\n")[0]
        rows = [line.strip(" <").split() for line in re.findall(r"(?m)^ +\d .*", text)]
        place = [-3, -3, -3 if len(rows[2]) == len(rows[0]) else -2]
        return [[float(row[i]), float(row[i + 1])] for row, i in zip(rows, place, strict=True)]

    def test_weights_and_transitions(self) -> None:
        self.prepare(f"{EXPANDED}; nsteps 60000; nstlog 60000; nst-transition-matrix 60000")
        self.mdrun("-deffnm md")
        for state, (count, weight) in enumerate(self.table("md.log")):
            self.assertAlmostEqual(weight, free_energy(state), delta=0.15)
            self.assertAlmostEqual(count, 2000, delta=400)
        matrices = re.findall(r"(?m)^((?: +\d\.\d{8}){3})", self.text("md.log"))
        chances = [float(word) for row in matrices for word in row.split()]
        for expected, counted in zip(chances[:9], chances[9:], strict=True):
            self.assertAlmostEqual(expected, counted, delta=0.04)

    def test_tempering(self) -> None:
        """With free energy, the springs stiffen as they are warmed."""
        for stiffens in (False, True):
            self.prepare(f"{TEMPERING}; nsteps 100000; free-energy {'yes' if stiffens else 'no'}")
            self.mdrun("-deffnm md")
            rows = self.rows("md.xvg")
            for state, (_, weight) in enumerate(self.table("md.log")):
                kelvin = TEMPERATURES[state]
                exact = stiffens * free_energy(state) - FREEDOM / 2 * math.log(kelvin / 300)
                self.assertAlmostEqual(weight, exact, delta=0.2)
                potential = statistics.fmean(row[2] for row in rows if row[1] == state)
                self.assertAlmostEqual(potential / (BOLTZMANN * kelvin), FREEDOM / 2, delta=0.35)

    def test_each_continues_from_the_other(self) -> None:
        """The counts go on. With tempering, GROMACS reads checkpoints but writes none."""
        common = "tcoupl v-rescale; nsteps 2000; nstlog 1000; lmc-stats metropolis-transition"
        for options in (TEMPERING, EXPANDED):
            self.prepare(f"{options}; {common}; wl-oneovert no")
            self.mdrun("-s md -deffnm ours -nsteps 1000")
            gmx_mdrun(self.folder, *"-s md -deffnm ours -cpi".split())
            self.assertAlmostEqual(sum(count for count, _ in self.table("ours.log")), 200, delta=1)
        gmx_mdrun(self.folder, *"-s md -deffnm theirs -nsteps 1000".split())
        self.mdrun("-s md -deffnm theirs -cpi")
        self.assertAlmostEqual(sum(count for count, _ in self.table("theirs.log")), 200, delta=1)

    def test_refusals(self) -> None:
        self.prepare(f"{EXPANDED}; weight-c-range 2", "wide")
        self.refuses("-deffnm wide", "weight-c-range")
        self.prepare(EXPANDED)
        self.refuses("-deffnm md -rerun conf.gro", "free-energy = expanded with -rerun")
