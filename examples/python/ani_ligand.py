#!/usr/bin/env python3
"""Alanine dipeptide with the neural-network potential ANI-1x, in classical water.

The network gives the ligand's own energy, and the force field its interaction with the water.

    ani_ligand.py PDB [STEPS]
"""

import itertools
import sys
from typing import Any

import halyard
import openmm
import torch
import torchani
from openmm import app

HARTREE = 2625.4996  # kJ/mol
ANGSTROMS = 10  # in a nm


def without_own_terms(system: Any, ligand: list[int]) -> None:
    """Takes out all that the force field has within the ligand."""
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            for a, b in itertools.combinations(ligand, 2):
                force.addException(a, b, 0, 1, 0, replace=True)
    # The water is rigid, so every bonded term is the ligand's.
    for index in reversed(range(system.getNumForces())):
        if not isinstance(system.getForce(index), openmm.NonbondedForce | openmm.CMMotionRemover):
            system.removeForce(index)


class Ani:
    """The force. Its arrays stay on the simulation's device."""

    def __init__(self, atomic_numbers: list[int], device: str) -> None:
        self.model = torchani.models.ANI1x(periodic_table_index=True).to(device)
        self.model.requires_grad_(False)
        self.species = torch.tensor([atomic_numbers], device=device)

    def __call__(self, positions: Any, box: Any) -> tuple[float, Any]:
        x = torch.from_dlpack(positions).requires_grad_()
        energy = self.model((self.species, x[None] * ANGSTROMS)).energies[0] * HARTREE
        return energy.item(), -torch.autograd.grad(energy, x)[0]


def simulation_of(structure: str, device: str) -> halyard.Simulation:
    pdb = app.PDBFile(structure)
    force_field = app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")
    model = app.Modeller(pdb.topology, pdb.positions)
    model.addHydrogens(force_field)
    ligand = list(model.topology.atoms())
    model.addSolvent(force_field, boxSize=(2.4, 2.4, 2.4))
    system = force_field.createSystem(model.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9)
    indices = [atom.index for atom in ligand]
    without_own_terms(system, indices)

    integrator = openmm.LangevinMiddleIntegrator(300, 5, 0.0005)
    sim = halyard.Simulation.from_openmm(system, integrator, model.positions, device)
    ani = Ani([atom.element.atomic_number for atom in ligand], sim.device)
    sim.add_force(ani, indices, name="ANI", on_device=True)
    return sim


def main() -> None:
    steps = int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    sim = simulation_of(sys.argv[1], "cuda" if torch.cuda.is_available() else "cpu")
    sim.minimize(tolerance=1000)
    sim.set_velocities_to_temperature(300)
    for _ in range(5):
        sim.step(steps // 5)
        energy, temperature = sim.energy("ANI"), sim.energy("Temperature")
        print(f"{sim.time:7.3f} ps  ANI {energy:.1f} kJ/mol  {temperature:.0f} K")


if __name__ == "__main__":
    main()
