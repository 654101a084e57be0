"""Halyard among GROMACS's tools. Skipped where there is no gmx."""

import importlib
import importlib.util
import math
import re
import shutil
import statistics
import unittest

from gromacs import GMX, MINIMISATION, gmx, gmx_mdrun, grompp, solvate_peptide
from harness import FULL, Case
from outputs import read_edr, read_trr, read_xtc

COUPLINGS = {
    "v-rescale": {},
    "nose-hoover": {
        "tcoupl": "nose-hoover",
        "tau-t": "1 1",
        "nh-chain-length": "1",
        "print-nose-hoover-chain-variables": "yes",
        "pcoupl": "parrinello-rahman",
    },
    "berendsen": {"tcoupl": "berendsen", "pcoupl": "berendsen"},
    "langevin": {"integrator": "sd", "tcoupl": "no", "pcoupl": "no"},
    "none": {"tcoupl": "no", "pcoupl": "no"},
}
STOCHASTIC = ("v-rescale", "langevin")


@unittest.skipUnless(shutil.which(GMX), "needs GROMACS")
class WithGromacs(Case):
    def assert_close(self, a: str, b: str, step: int, terms: tuple[str, ...]) -> None:
        """Two programs agree this well over a few dozen steps from one state."""
        first, second = (read_edr(self.folder / f"{name}.edr").frames[step] for name in (a, b))
        for term in terms:
            self.assertAlmostEqual(
                first[term], second[term], delta=3e-4 * abs(first[term]), msg=term
            )

    def test_tools_read_the_outputs(self) -> None:
        self.place("peptide")
        self.mdrun("-deffnm md")
        for args, frames in (("-f md.xtc", 11), ("-f md.trr", 5)):
            self.assertRegex(gmx(self.folder, "check", *args.split()), rf"\nCoords +{frames} ")
        self.assertIn("Found 8 frames", gmx(self.folder, "check", "-e", "md.edr"))
        self.assertIn("883 atoms in file", gmx(self.folder, "check", "-c", "md.gro"))

        table = gmx(self.folder, "energy", "-f", "md.edr", typed="Density\n\n")
        self.assertIn("All statistics are over 21 points", table)
        averages = self.text("md.log").split("A V E R A G E S")[1]
        self.assertAlmostEqual(
            float(re.findall(r"\nDensity +(\S+)", table)[0]),
            float(re.findall(r"Volume +Density.*\n +\S+ +(\S+)", averages)[0]),
            delta=0.01,
        )

    def test_each_continues_the_other(self) -> None:
        self.place("peptide", "start.tpr")
        solvate_peptide(self.folder)
        gmx(self.folder, "editconf", "-f", "start.tpr", "-o", "start.gro")
        for name, changes in COUPLINGS.items():
            with self.subTest(name):
                settings = {**changes, "nsteps": "70", "nstenergy": "10", "nstxout": "10"}
                grompp(self.folder, name, "peptide", "start", settings, "-maxwarn", "2")
                self.check_handovers(name)

    def check_handovers(self, name: str) -> None:
        ours, theirs, whole = (f"{name}-{who}" for who in ("ours", "theirs", "whole"))
        self.mdrun(f"-s {name} -deffnm {ours} -nsteps 40")
        gmx_mdrun(self.folder, "-s", name, "-deffnm", theirs, "-nsteps", "40")
        before = {run: read_edr(self.folder / f"{run}.edr") for run in (ours, theirs)}
        self.assertEqual(list(before[ours].units.values()), list(before[theirs].units.values()))

        gmx_mdrun(self.folder, "-s", name, "-deffnm", ours, "-cpi")
        self.mdrun(f"-s {name} -deffnm {theirs} -cpi")
        for run in (ours, theirs):
            after = read_edr(self.folder / f"{run}.edr")
            self.assertEqual(after.steps, list(range(0, 71, 10)))
            self.assertEqual([s for s, _ in read_xtc(self.folder / f"{run}.xtc")], [0, 20, 40, 60])
            self.assertAlmostEqual(
                after.frames[40]["Potential"], before[run].frames[40]["Potential"], delta=0.5
            )
            self.assertIn("Statistics over 71 steps using 8 frames", self.text(f"{run}.log"))
        if name not in STOCHASTIC:
            gmx_mdrun(self.folder, "-s", name, "-deffnm", whole)
            conserved = () if name == "none" else ("Conserved En.", "Volume")
            for run in (ours, theirs):
                self.assert_close(whole, run, 70, ("Potential", "Kinetic En.", *conserved))

    def test_other_restraints_are_another_hamiltonian(self) -> None:
        solvate_peptide(self.folder)
        self.place("peptide", "start.tpr")
        gmx(self.folder, "editconf", "-f", "start.tpr", "-o", "start.gro")
        for name, kelvin, reference in (
            ("cold", 300, "start.gro"),
            ("warm", 302, "start.gro"),
            ("moved", 304, "solvated.gro"),
        ):
            (self.folder / name).mkdir()
            changes = {"define": "-DPOSRES", "refcoord-scaling": "com", "nsteps": "60"}
            changes["ref-t"] = f"{kelvin} {kelvin}"
            grompp(self.folder, f"{name}/md", "peptide", "start", changes, "-r", reference)
        self.mdrun("-deffnm md -replex 25 -nsteps 0 -multidir cold warm moved")
        self.assertIn("exchange in temperature and Hamiltonian", self.text("cold/md.log"))
        self.mdrun("-deffnm md -replex 25 -multidir cold warm")
        self.assertIn("exchange in temperature\n", self.text("cold/md.log"))
        self.assertEqual(re.findall(r"dpV = ", self.text("cold/md.log")), ["dpV = "])

    def test_four_stages(self) -> None:
        steps = "10000" if FULL else "200"
        restrained = {"define": "-DPOSRES", "refcoord-scaling": "com", "nsteps": steps}
        warming = {"pcoupl": "no", "continuation": "no", "gen-vel": "yes", "gen-seed": "1"}
        solvate_peptide(self.folder)
        grompp(self.folder, "em", "peptide", "solvated", MINIMISATION)
        self.assertIn("converged to Fmax", self.mdrun("-deffnm em"))
        grompp(self.folder, "nvt", "peptide", "em", restrained | warming, "-r", "em.gro")
        self.mdrun("-deffnm nvt")
        grompp(self.folder, "npt", "peptide", "nvt", restrained, "-r", "nvt.gro", "-t", "nvt.cpt")
        self.mdrun("-deffnm npt")
        grompp(self.folder, "md", "peptide", "npt", {"nsteps": steps}, "-t", "npt.cpt")
        self.mdrun("-deffnm md")
        gmx(self.folder, "convert-tpr", "-s", "md", "-extend", "0.2", "-o", "longer")
        self.mdrun("-deffnm md -s longer -cpi")

        last, first = (
            read_trr(self.folder / "npt.trr")[-1][1],
            read_trr(self.folder / "md.trr")[0][1],
        )
        self.assertLess(math.dist(last["v"], first["v"]), 1e-3)
        self.assertIn("Position Rest.", read_edr(self.folder / "npt.edr").units)
        production = read_edr(self.folder / "md.edr")
        self.assertEqual(production.steps[-1], int(steps) + 100)
        if FULL:  # TIP3P water has a density of 985 kg/m^3 at 300 K.
            self.assertAlmostEqual(statistics.fmean(production.series("Temperature")), 300, delta=5)
            self.assertAlmostEqual(statistics.fmean(production.series("Density")), 990, delta=15)


@unittest.skipUnless(importlib.util.find_spec("MDAnalysis"), "needs MDAnalysis")
class WithMDAnalysis(Case):
    def test_reads_the_trajectories(self) -> None:
        universe = importlib.import_module("MDAnalysis").Universe
        self.place("peptide")
        self.mdrun("-deffnm md")
        full = universe(str(self.folder / "md.gro"), str(self.folder / "md.trr")).trajectory
        compressed = universe(str(self.folder / "md.xtc"), to_guess=()).trajectory
        self.assertEqual((len(full), len(compressed)), (5, 11))
        difference = full[2].positions[:22] - compressed[5].positions
        self.assertLessEqual(abs(difference).max(), 0.00501)  # Angstrom
