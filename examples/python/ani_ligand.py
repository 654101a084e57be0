#!/usr/bin/env python3
"""Alanine dipeptide with the neural-network potential ANI-1x, in classical water.

The network gives the ligand's own energy, and the force field its interaction with the water.

    ani_ligand.py PDB [STEPS]
"""

import itertools
import sys
from pathlib import Path
from typing import Any

import halyard
import openmm
import torch
import torchani
from openmm import app
from torchani import neurochem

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

    def __init__(self, elements: list[str], device: str) -> None:
        # The weights are in the package, though torchani.models.ANI1x would download them.
        files = Path(torchani.__file__).parent / "resources/ani-1x_8x"
        constants = neurochem.Constants(str(files / "rHCNO-5.2R_16-3.5A_a4-8.params"))
        self.model = torchani.nn.Sequential(
            torchani.AEVComputer(**constants),
            neurochem.load_model_ensemble(constants.species, str(files / "train"), 8),
            neurochem.load_sae(str(files / "sae_linfit.dat")),
        )
        self.model.to(device).requires_grad_(False)
        self.species = constants.species_to_tensor(elements)[None].to(device)

    def __call__(self, positions: Any, box: Any) -> tuple[float, Any]:
        x = torch.from_dlpack(positions).requires_grad_()
        energy = self.model((self.species, x[None] * ANGSTROMS)).energies[0] * HARTREE
        return energy.item(), -torch.autograd.grad(energy, x)[0]


def simulation_of(structure: str, device: str) -> halyard.Simulation:
    pdb = app.PDBFile(structure)
    force_field = app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")
    model = app.Modeller(pdb.topology, pdb.positions)
    model.addHydrogens(force_field, platform=openmm.Platform.getPlatform("CPU"))
    ligand = list(model.topology.atoms())
    model.addSolvent(force_field, boxSize=(2.4, 2.4, 2.4))
    system = force_field.createSystem(model.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9)
    indices = [atom.index for atom in ligand]
    without_own_terms(system, indices)

    integrator = openmm.LangevinMiddleIntegrator(300, 5, 0.0005)
    sim = halyard.Simulation.from_openmm(system, integrator, model.positions, device)
    ani = Ani([atom.element.symbol for atom in ligand], sim.device)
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
