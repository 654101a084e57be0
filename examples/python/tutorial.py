#!/usr/bin/env python3
"""From a PDB file to a plot: docs/python-tutorial.md explains each part.

tutorial.py PDB [PICOSECONDS]
"""

import sys

import halyard
import matplotlib.pyplot as plt
import mdtraj
import numpy as np
import openmm
from openmm import app, unit

structure = sys.argv[1]
picoseconds = float(sys.argv[2]) if len(sys.argv) > 2 else 100

# Build the system.
pdb = app.PDBFile(structure)
force_field = app.ForceField("amber14-all.xml", "amber14/tip3p.xml")
model = app.Modeller(pdb.topology, pdb.positions)
model.addHydrogens(force_field, platform=openmm.Platform.getPlatform("CPU"))
model.addSolvent(force_field, padding=1.2 * unit.nanometer)
system = force_field.createSystem(
    model.topology,
    nonbondedMethod=app.PME,
    nonbondedCutoff=0.9 * unit.nanometer,
    constraints=app.HBonds,
)
system.addForce(openmm.MonteCarloBarostat(1 * unit.bar, 300 * unit.kelvin))
integrator = openmm.LangevinMiddleIntegrator(
    300 * unit.kelvin, 2 / unit.picosecond, 2 * unit.femtosecond
)

# Relax it.
sim = halyard.Simulation.from_openmm(system, integrator, model.positions, topology=model.topology)
sim.minimize()
sim.set_velocities_to_temperature(300)
sim.write("start.pdb")

# Run it.
sim.record("run.xtc", every=100)
sim.record("run.edr", every=100)
sim.record("run.cpt", every=10_000)
times, densities = [], []
while sim.time < picoseconds:
    sim.step(100)
    times.append(sim.time)
    densities.append(sim.energy("Density"))

# Plot it.
trajectory = mdtraj.load("run.xtc", top="start.pdb")
phi = np.degrees(mdtraj.compute_phi(trajectory)[1])
psi = np.degrees(mdtraj.compute_psi(trajectory)[1])
figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), layout="constrained")
left.plot(times, densities)
left.set(xlabel="Time (ps)", ylabel="Density (kg/m³)")
right.plot(phi, psi, ".", markersize=3)
right.set(xlabel="φ (°)", ylabel="ψ (°)", xlim=(-180, 180), ylim=(-180, 180))
figure.savefig("run.png", dpi=100)
print(
    f"{trajectory.n_frames} frames on {sim.device}; the last density is {densities[-1]:.0f} kg/m³"
)
