"""What a run, a minimisation and a rerun write."""

import math
import os
import re

from harness import DEVICE, Case
from outputs import read_edr, read_gro, read_trr, read_xtc

PEPTIDE_ATOMS = 22


class Outputs(Case):
    def test_intervals_and_contents(self) -> None:
        """The intervals are those of inputs/peptide.mdp."""
        self.place("peptide")
        shown = self.mdrun("-deffnm md")
        self.assertEqual(
            read_xtc(self.folder / "md.xtc"), [(step, PEPTIDE_ATOMS) for step in range(0, 201, 20)]
        )
        trr = read_trr(self.folder / "md.trr")
        self.assertEqual(
            [(step, "".join(parts)) for step, parts in trr],
            [(0, "boxxvf"), (50, "boxx"), (100, "boxxv"), (150, "boxx"), (200, "boxxvf")],
        )
        energies = read_edr(self.folder / "md.edr")
        self.assertEqual(energies.steps, [*range(0, 200, 30), 200])
        self.assertAlmostEqual(energies.frames[150]["Box-X"], trr[3][1]["box"][0], places=6)

        log = self.text("md.log")
        self.assertEqual(re.findall(r"Step +Time\n +(\d+)", log), ["0", "75", "150", "200"])
        self.assertIn("Statistics over 201 steps using 21 frames", log)
        for text in (log, shown):
            self.assertIn(f" on {DEVICE}", text.splitlines()[0])
        self.assertRegex(shown.splitlines()[-1], r"^Performance: +\d+\.\d+ ")
        self.assertRegex(log, r"\nPerformance: +\d+\.\d+ .*\nFinished mdrun on rank 0 .*\n\Z")

        atoms, box = read_gro(self.folder / "md.gro")
        last = trr[-1][1]["x"]
        for i, (residue, position) in enumerate(atoms):
            for axis in range(3):
                moved = math.remainder(position[axis] - last[3 * i + axis], box[axis])
                self.assertAlmostEqual(moved, 0, delta=0.0006)
            if i > 0 and (i < PEPTIDE_ATOMS or residue == atoms[i - 1][0]):
                self.assertLess(math.dist(position, atoms[i - 1][1]), 0.6, f"atom {i + 1}")

    def test_how_a_run_is_watched_does_not_change_it(self) -> None:
        self.place("peptide")
        self.mdrun("-s md -deffnm plain -nsteps 120")
        shown = self.mdrun(
            "-s md -deffnm watched -nsteps 120 -stepout 7 -cpt 0 -resethway -profile"
        )
        self.assert_same_outputs("plain", "watched")
        self.assertIn("step 60: resetting", self.text("watched.log"))
        self.assertRegex(shown, r"Kernel or phase.*\n\S.* \d+ +[\d.]+ +[\d.]+ +[\d.]+\n")

    def test_backups(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 50")
        first = self.contents()
        self.mdrun("-deffnm md -nsteps 0")
        for kind in ("log", "edr", "trr", "xtc", "gro", "cpt"):
            self.assertEqual(self.contents()[f"#md.{kind}.1#"], first[f"md.{kind}"])

        second = self.contents()
        limited = {**os.environ, "GMX_MAXBACKUP": "1"}
        self.assertIn("backups", self.mdrun("-deffnm md", status=1, env=limited))
        self.assertEqual(self.contents(), second)
        self.mdrun("-deffnm md -nsteps 50 -nobackup")
        self.assertEqual(self.names(), set(second))
        self.assertEqual(self.contents()["md.xtc"], first["md.xtc"])

    def test_minimisation(self) -> None:
        self.place("minimisation")
        shown = self.mdrun("-deffnm md")
        self.assertRegex(shown, r"Steepest Descents converged to Fmax < 1000 in \d+ steps")
        self.assertEqual(self.names(), {"md.tpr", "md.log", "md.edr", "md.trr", "md.gro"})
        potential = read_edr(self.folder / "md.edr").series("Potential")
        self.assertEqual(potential, sorted(potential, reverse=True))
        reported = dict(re.findall(r"(?m)^(\w+ [\w ]+?) += +(\S+)", self.text("md.log")))
        self.assertAlmostEqual(float(reported["Potential Energy"]), potential[-1], delta=0.01)
        forces = read_trr(self.folder / "md.trr")[-1][1]["f"]
        largest = max(math.hypot(*forces[i : i + 3]) for i in range(0, len(forces), 3))
        self.assertAlmostEqual(float(reported["Maximum force"]), largest, delta=0.01)
        self.assertIn("did not converge", self.mdrun("-deffnm md -nsteps 3"))

    def test_rerun_gives_the_energies_of_the_run(self) -> None:
        self.place("peptide")
        self.mdrun("-deffnm md")
        self.mdrun("-s md -deffnm again -rerun md.trr")
        run, again = (read_edr(self.folder / f"{name}.edr") for name in ("md", "again"))
        self.assertEqual(again.steps, [0, 50, 100, 150, 200])
        self.assertNotIn("Kinetic En.", again.units)
        for step in (0, 150, 200):
            for term, value in again.frames[step].items():
                self.assertAlmostEqual(value, run.frames[step][term], delta=0.1, msg=term)
        forces = [read_trr(self.folder / f"{name}.trr")[-1][1]["f"] for name in ("md", "again")]
        self.assertLess(math.dist(*forces), 1e-3 * math.hypot(*forces[0]))

        self.refuses("-deffnm md -rerun md.trr", "both the input of -rerun and an output")
        self.assertIn("22 atoms", self.mdrun("-s md -deffnm few -rerun md.xtc", status=1))
        self.mdrun("-s md -deffnm one -rerun md.gro")
        self.assertEqual(len(read_edr(self.folder / "one.edr").steps), 1)
        os.truncate(self.folder / "md.trr", self.size("md.trr") - 100)
        self.assertIn("part of a frame", self.mdrun("-s md -deffnm cut -rerun md.trr"))
