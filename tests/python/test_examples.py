"""The examples, and the readers of other packages. Each test runs where those are installed."""

import importlib.util
import runpy
import subprocess
import sys
import unittest
from collections.abc import Callable
from typing import TypeVar

import halyard
import numpy as np
from common import INPUTS, ON, ROOT, Case

EXAMPLES = ROOT / "examples/python"
Test = TypeVar("Test", bound=Callable[..., None])


def needs(*packages: str) -> Callable[[Test], Test]:
    missing = [name for name in packages if not importlib.util.find_spec(name)]
    return unittest.skipIf(missing, f"it needs {', '.join(missing)}")


class Examples(Case):
    @needs("mdtraj", "matplotlib")
    def test_tutorial(self) -> None:
        script = EXAMPLES / "tutorial.py"
        command = [sys.executable, str(script), str(INPUTS / "peptide.pdb"), "1.9"]
        output = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertRegex(output, r"^11 frames on .* density is (9\d\d|10[0-4]\d) ")
        self.assertEqual((self.folder / "run.png").read_bytes()[1:4], b"PNG")

    def test_the_manual_has_the_tutorials_code(self) -> None:
        page = (ROOT / "docs/python-tutorial.md").read_text()
        blocks = [part.partition("```")[0] for part in page.split("```python\n")[1:]]
        self.assertEqual(len(blocks), 4)
        for block in blocks:
            self.assertIn(block, (EXAMPLES / "tutorial.py").read_text())

    @needs("torchani")
    def test_ani_ligand(self) -> None:
        """The network's forces must be the slope of the whole potential, and hold the ligand."""
        example = runpy.run_path(str(EXAMPLES / "ani_ligand.py"))
        simulation = example["simulation_of"](str(INPUTS / "peptide.pdb"), ON["device"])
        self.assertNotIn("Bond", simulation.terms)
        simulation.minimize(tolerance=3000)
        simulation.set_velocities_to_temperature(300, seed=1)
        before = simulation.positions[:22]
        simulation.step(100)
        positions, forces = simulation.positions, simulation.forces()
        self.assert_close(simulation.energy("ANI"), -495.8 * 2625.5, 1e-3)  # Hartrees of C6H12N2O2.

        old, new = (np.linalg.norm(x[:22, None] - x[:22], axis=2) for x in (before, positions))
        self.assertEqual(np.count_nonzero(old < 0.165), 22 + 2 * 21)
        np.testing.assert_allclose(new[old < 0.165], old[old < 0.165], atol=0.02)

        move = np.zeros_like(positions)
        move[:22] = 1e-3 * forces[:22] / np.linalg.norm(forces[:22])
        energies = []
        for sign in (-1, 1):
            simulation.positions = positions + sign * move
            energies.append(simulation.energy())
        self.assert_close(energies[0] - energies[1], 2 * np.sum(forces * move), 0.05)

    @needs("mdtraj", "MDAnalysis", "pyedr")
    def test_mdanalysis_and_mdtraj_read_the_files(self) -> None:
        import MDAnalysis
        import mdtraj

        simulation = halyard.Simulation(INPUTS / "peptide.tpr", tune_pme=False, **ON)
        for extension in ("xtc", "trr", "edr"):
            simulation.record(self.folder / f"a.{extension}", every=10)
        simulation.step(20)
        simulation.write(self.folder / "a.pdb")
        solute = simulation.positions[:22]
        for name in ("a.xtc", "a.trr"):
            files = [str(self.folder / file) for file in ("a.pdb", name)]
            theirs = mdtraj.load(files[1], top=files[0])
            universe = MDAnalysis.Universe(*files)
            self.assertEqual((theirs.n_frames, len(universe.trajectory)), (3, 3))
            for last in (theirs.xyz[-1], universe.trajectory[-1].positions / 10):
                np.testing.assert_allclose(last[:22] - last[0], solute - solute[0], atol=1.1e-3)
        energies = MDAnalysis.auxiliary.EDR.EDRReader(str(self.folder / "a.edr"))
        self.assert_close(
            energies.get_data("Potential")["Potential"][-1], simulation.energy(), 1e-5
        )
