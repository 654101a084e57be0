"""Proteins and a membrane, as OpenMM's force fields make them."""

import random
from pathlib import Path
from typing import Any

import halyard
import numpy as np
import openmm as mm
from common import INPUTS, ON, long
from openmm import app
from reference import Comparison, langevin

DATA = Path(app.__file__).parent / "data"


def make(force_field: Any, model: Any, **options: Any) -> Any:
    return force_field.createSystem(
        model.topology, nonbondedMethod=app.PME, constraints=app.HBonds, **options
    )


def villin(*files: str) -> tuple[Any, Any]:
    """In water, with 8,867 atoms and any that the water model adds."""
    pdb, force_field = app.PDBFile(str(DATA / "test.pdb")), app.ForceField(*files)
    model = app.Modeller(pdb.topology, pdb.positions)
    model.addExtraParticles(force_field)
    return force_field, model


class Systems(Comparison):
    def test_amber14_in_tip3p(self) -> None:
        force_field, model = villin("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")
        self.compare_by_kind(make(force_field, model), model.positions)

    def test_amber19_in_opc_from_a_pdb_file_to_dynamics(self) -> None:
        random.seed(1)
        force_field = app.ForceField("amber19/protein.ff19SB.xml", "amber19/opc.xml")
        pdb = app.PDBFile(str(INPUTS / "peptide.pdb"))
        model = app.Modeller(pdb.topology, pdb.positions)
        model.addHydrogens(force_field, platform=mm.Platform.getPlatform("Reference"))
        model.addSolvent(force_field, "tip4pew", boxSize=(2.2, 2.2, 2.2))
        system = make(force_field, model, nonbondedCutoff=0.9, hydrogenMass=1.5)
        simulation = halyard.Simulation.from_openmm(
            system, langevin(), model.positions, topology=model.topology, **ON
        )
        self.assertLess(simulation.minimize(tolerance=500), 500)
        simulation.set_velocities_to_temperature(300, seed=1)
        simulation.step(100)
        simulation.write(self.folder / "end.pdb")
        end = app.PDBFile(str(self.folder / "end.pdb"))
        self.assertEqual(end.topology.getNumResidues(), model.topology.getNumResidues())
        self.assertEqual(end.topology.getNumBonds(), model.topology.getNumBonds())
        positions = simulation.positions
        for index in range(system.getNumConstraints()):
            a, b, length = system.getConstraintParameters(index)
            self.assert_close(np.linalg.norm(positions[a] - positions[b]), length._value, 2e-5)
        self.compare_by_kind(system, positions + simulation.box.diagonal() / 2)

    @long
    def test_amber19_protein_in_opc(self) -> None:
        force_field, model = villin("amber19-all.xml", "amber19/opc.xml")
        self.compare_by_kind(make(force_field, model), model.positions)

    @long
    def test_charmm36_protein(self) -> None:
        for name in ("charmm36", "charmm36_2024"):
            force_field, model = villin(f"{name}.xml", f"{name}/water.xml")
            self.compare_by_kind(make(force_field, model), model.positions)

    @long
    def test_charmm36_membrane(self) -> None:
        force_field = app.ForceField("charmm36.xml", "charmm36/water.xml")
        patch = app.PDBFile(str(DATA / "POPC.pdb"))
        system = make(force_field, patch, nonbondedCutoff=1.2, switchDistance=1.0)
        self.compare_by_kind(system, patch.positions)
