"""Halyard as a calculator for ASE, and ASE's calculators as outside forces. ASE's units are
angstroms and eV."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ase import units
from ase.calculators import calculator
from ase.stress import full_3x3_to_voigt_6_stress

from halyard._arrays import Doubles, Floats
from halyard._forces import ForceFunction
from halyard.errors import InvalidError
from halyard.simulation import Simulation

ENERGY: float = units.kJ / units.mol  # One kJ/mol in eV.
LENGTH: float = units.nm

_Base: Any = calculator.Calculator  # ASE has no types.


class Calculator(_Base):  # type: ignore[misc]
    """The energy, forces and stress of a simulation's force field. Each calculation sets the
    simulation's positions and box. Its constraints are not applied."""

    implemented_properties = ("energy", "free_energy", "forces", "stress")

    def __init__(self, simulation: Simulation) -> None:
        super().__init__()
        self.simulation = simulation

    def calculate(
        self,
        atoms: Any = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = tuple(calculator.all_changes),
    ) -> None:
        super().calculate(atoms, properties, system_changes)
        if not self.atoms.pbc.all() or np.linalg.det(self.atoms.cell.array) <= 0:
            raise InvalidError("the atoms need a right-handed cell, periodic along all three edges")
        cell, rotation = self.atoms.cell.standard_form()  # cell @ rotation is the atoms' own.
        self.simulation.set_state(
            positions=self.atoms.positions @ rotation.T / LENGTH, box=np.tril(cell.array) / LENGTH
        )
        energy = self.simulation.energy("Potential") * ENERGY
        stress = 2 * ENERGY / cell.volume * rotation.T @ self.simulation.virial() @ rotation
        self.results = {
            "energy": energy,
            "free_energy": energy,
            "forces": self.simulation.forces() @ rotation * (ENERGY / LENGTH),
            "stress": full_3x3_to_voigt_6_stress(stress),
        }


def as_force(atoms: Any) -> ForceFunction:
    """A function for Simulation.add_force, from Atoms with a calculator. If they are periodic they
    get the simulation's box, and the calculator must give the stress."""

    def force(
        positions: Floats, box: Floats
    ) -> tuple[float, Doubles] | tuple[float, Doubles, Doubles]:
        atoms.positions = positions * LENGTH
        if atoms.pbc.any():
            atoms.cell = box * LENGTH
        forces = atoms.get_forces(apply_constraint=False) * (LENGTH / ENERGY)
        energy = atoms.get_potential_energy(apply_constraint=False) / ENERGY
        if not atoms.pbc.any():
            return energy, forces
        stress = atoms.get_stress(voigt=False, apply_constraint=False)
        return energy, forces, stress * atoms.get_volume() / (2 * ENERGY)

    return force
