"""Outside forces, against the engine's own of the same form; and ASE."""

import unittest
from typing import Any

import ase
import halyard
import halyard.ase
import numpy as np
from ase.calculators.calculator import Calculator
from common import ON, Array, Case, argon, gas, peptide
from halyard import Listed

LENGTH, STIFFNESS = 0.3, 500.0
BOX = np.array([[3, 0, 0], [1, 3, 0], [-1, 1, 3]])
START = np.array([[2.9, 0.1, 2.9], [3.2, -0.1, 3.1], [1.5, 1.5, 1.5]])
NPT = {
    "integrator": "sd",
    "ref_t": 300,
    "pcoupl": "c-rescale",
    "ref_p": [5] * 3,
    "compressibility": [0.003] * 3,
    "nstpcouple": 5,
}


def spring(positions: Array, box: Array) -> tuple[float, Array]:
    link = positions[1] - positions[0]
    length = np.linalg.norm(link)
    pull = STIFFNESS * (length - LENGTH) * link / length
    return float(STIFFNESS / 2 * (length - LENGTH) ** 2), np.array([pull, -pull], np.float32)


def three_atoms(bonded: bool, **options: Any) -> halyard.Simulation:
    """The first two drift through a corner of the box."""
    builder = gas(3, **options)
    if bonded:
        builder.add(Listed.BOND, [[0, 1]], [[LENGTH, STIFFNESS]])
    return halyard.Simulation.from_builder(builder, START, BOX, velocities=np.full((3, 3), 9), **ON)


class Outside(Case):
    def assert_as_the_bond(self, function: Any, on_device: bool = False) -> None:
        inside, outside = three_atoms(True, **NPT), three_atoms(False, **NPT)
        outside.add_force(function, [0, 1], name="Spring", on_device=on_device)
        for simulation in (inside, outside):
            simulation.step(300)
        self.assertGreater(abs(inside.box[0, 0] - 3), 0.01)
        self.assert_close(outside.box, inside.box, 1e-4)
        self.assert_close(outside.velocities, inside.velocities, 1e-4)
        self.assert_close(outside.forces(), inside.forces(), 3e-3)
        self.assert_close(outside.virial(), inside.virial(), 3e-3)
        self.assert_close(outside.energy("Spring"), inside.energy("Bond"), 6e-3)
        self.assertAlmostEqual(outside.energy("Spring"), outside.energy("Potential"), 5)

    def test_with_a_barostat_in_a_skewed_box(self) -> None:
        self.assert_as_the_bond(spring)

    def test_with_its_own_virial(self) -> None:
        def with_virial(positions: Array, box: Array) -> tuple[float, Array, Array]:
            energy, forces = spring(positions, box)
            return energy, forces, -0.5 * np.outer(positions[1] - positions[0], forces[1])

        self.assert_as_the_bond(with_virial)

    @unittest.skipUnless(ON["device"] == "cpu", "NumPy takes only the CPU's arrays")
    def test_through_dlpack(self) -> None:
        self.assert_as_the_bond(lambda x, box: spring(np.from_dlpack(x), box), on_device=True)

        simulation = argon()
        positions, forces = np.zeros((2, simulation.atom_count, 3), np.float32)
        simulation.copy_on_device(positions=positions, forces=forces)
        np.testing.assert_array_equal(forces, simulation.forces())
        apart = (positions - simulation.positions) / simulation.box.diagonal()
        np.testing.assert_allclose(apart, np.rint(apart), atol=1e-6)
        for bad, message in [
            (forces[1:], "shape"),
            (forces.astype(float), "float32"),
            (1, "DLPack"),
        ]:
            self.assertRaisesRegex(ValueError, message, simulation.copy_on_device, forces=bad)

    def test_a_barostat_needs_the_virial_of_other_images(self) -> None:
        def across(positions: Array, box: Array) -> tuple[float, Array]:
            return spring(positions - [box[0] * 0, box[0]], box)

        simulation = three_atoms(False, **NPT)
        simulation.positions = START + [BOX[0] * 0, BOX[0], BOX[0] * 0]
        simulation.add_force(across, [0, 1])
        self.assertRaisesRegex(ValueError, "needs its virial", simulation.step, 10)

    def test_in_a_minimisation(self) -> None:
        simulation = three_atoms(False)
        simulation.add_force(spring, [0, 1])
        simulation.minimize(tolerance=0.01)
        first, second, _ = simulation.positions
        self.assert_close(np.linalg.norm(second - first), LENGTH, 1e-4)

    def test_a_checkpoint_keeps_the_images(self) -> None:
        first, second = three_atoms(False, **NPT), three_atoms(False, **NPT)
        for simulation in (first, second):
            simulation.add_force(spring, [0, 1])
        first.step(400)
        first.save(self.folder / "a.cpt")
        second.restore(self.folder / "a.cpt")
        for simulation in (first, second):
            simulation.step(100)
        self.assert_same_state(first, second)

    def test_a_failure_leaves_the_last_good_step(self) -> None:
        def raising() -> None:
            raise ZeroDivisionError("of the user's own")

        zeros = np.zeros((2, 3))
        simulation, expected = argon(), argon()
        answers: list[Any] = []
        simulation.add_force(lambda x, box: answers.pop()() if answers else (0, zeros), [5, 7])
        for answer, error, message in [
            (raising, ZeroDivisionError, "of the user's own"),
            (lambda: (0, zeros[:1]), ValueError, r"shape \(2, 3\), not \(1, 3\)"),
            (lambda: (0, zeros * np.nan), ValueError, "not finite on the atom of index 5"),
            (lambda: (np.inf, zeros), ValueError, "energy or a virial that is not finite"),
            (lambda: ("0", zeros), ValueError, "energy must be a number"),
            (lambda: (0, zeros, 1), ValueError, "virial must have the shape"),
            (lambda: zeros, ValueError, "must return"),
            (simulation.forces, ValueError, "cannot use the simulation"),
            (simulation.close, ValueError, "cannot use the simulation"),
        ]:
            answers += [answer] + [lambda: (0, zeros)] * 13
            with self.subTest(message), self.assertRaisesRegex(error, message):
                simulation.step(100)
            expected.step(13)
            self.assert_same_state(simulation, expected)

    def test_bad_requests(self) -> None:
        simulation = argon()
        for atoms, name, message in [
            ([125], "A", "no atom 125"),
            ([], "A", "0 atoms"),
            ([0.5], "A", "whole numbers"),
            ([0], "potential", "already"),
        ]:
            self.assertRaisesRegex(
                ValueError, message, simulation.add_force, spring, atoms, name=name
            )
        simulation.record(self.folder / "a.edr", 10)
        simulation.step(10)
        self.assertRaisesRegex(ValueError, "cannot gain", simulation.add_force, spring, [0, 1])


class Ase(Case):
    def atoms_of(self, simulation: halyard.Simulation) -> Any:
        atoms = ase.Atoms(positions=10 * simulation.positions, cell=10 * simulation.box, pbc=True)
        atoms.calc = halyard.ase.Calculator(simulation)
        return atoms

    def test_forces_and_stress_are_derivatives_in_a_turned_cell(self) -> None:
        atoms = self.atoms_of(three_atoms(True))
        self.assert_close(atoms.get_potential_energy(), spring(START, BOX)[0] / 96.4853, 1e-5)
        atoms.rotate(40, (1, 2, 3), rotate_cell=True)

        def energy(shift: Array, strain: Array) -> float:
            moved = atoms.copy()
            moved.positions[0] += shift
            moved.set_cell(atoms.cell @ (np.eye(3) + strain), scale_atoms=True)
            return float(atoms.calc.get_potential_energy(moved))

        shift = np.array([0.01, -0.02, 0.005])
        strain = np.array([[1, 2, 0], [2, -1, 1], [0, 1, 3]]) * 1e-3
        work = atoms.get_forces()[0] @ shift
        load = np.sum(atoms.get_stress(voigt=False) * strain) * atoms.get_volume()
        self.assert_close(energy(-shift, 0 * strain) - energy(shift, 0 * strain), 2 * work, 2e-3)
        self.assert_close(energy(0 * shift, strain) - energy(0 * shift, -strain), 2 * load, 2e-3)

    def test_a_calculator_as_a_force(self) -> None:
        source = peptide()
        positions, box = source.positions, source.box
        energy, forces, virial = source.energy(), source.forces(), source.virial()
        builder = gas(source.atom_count, rvdw=0.5, rcoulomb=0.5)
        simulation = halyard.Simulation.from_builder(builder, positions, box, **ON)
        atoms = self.atoms_of(source)
        self.assertIsInstance(atoms.calc, Calculator)
        simulation.add_force(halyard.ase.as_force(atoms))
        self.assert_close(simulation.energy(), energy, 1e-5)
        self.assert_close(simulation.forces(), forces, 1e-4)
        self.assert_close(simulation.virial(), virial, 1e-3)
