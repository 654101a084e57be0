"""Compares a system in Halyard with the same in OpenMM's Reference platform."""

import copy
from typing import Any

import halyard
import openmm as mm
from common import ON, Array, Case
from openmm import unit

BONDED_TOLERANCE = 1e-5


def langevin() -> Any:
    integrator = mm.LangevinMiddleIntegrator(300, 1, 0.002)
    integrator.setRandomNumberSeed(7)
    return integrator


def in_openmm(system: Any, positions: Array) -> tuple[float, Array]:
    """The energy, and the forces on real atoms."""
    context = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform("Reference"))
    context.setPositions(positions.astype(float))
    context.computeVirtualSites()
    state = context.getState(energy=True, forces=True)
    forces = state.getForces(asNumpy=True).value_in_unit_system(unit.md_unit_system)
    forces[[system.isVirtualSite(i) for i in range(len(forces))]] = 0
    return state.getPotentialEnergy().value_in_unit_system(unit.md_unit_system), forces


def idle_pairs(count: int) -> Any:
    force = mm.NonbondedForce()
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.5)
    for _ in range(count):
        force.addParticle(0, 1, 0)
    return force


def alone(system: Any, force: Any) -> Any:
    """A system of the same atoms with one bonded force."""
    part = mm.System()
    part.setDefaultPeriodicBoxVectors(*system.getDefaultPeriodicBoxVectors())
    for _ in range(system.getNumParticles()):
        part.addParticle(1)
    part.addForce(idle_pairs(system.getNumParticles()))
    part.addForce(copy.deepcopy(force))
    return part


class Comparison(Case):
    def compare(self, system: Any, positions: Array, tolerance: float) -> halyard.Simulation:
        """Both get the positions as Halyard holds them, in single precision."""
        simulation = halyard.Simulation.from_openmm(system, langevin(), positions, **ON)
        energy, forces = simulation.energy(), simulation.forces()
        expected_energy, expected_forces = in_openmm(system, simulation.positions)
        self.assert_close(energy, expected_energy, tolerance)
        self.assert_close(forces, expected_forces, tolerance)
        return simulation

    def compare_by_kind(self, system: Any, positions: Array) -> None:
        """Each bonded force by itself, and then all within the system's Ewald tolerance."""
        tolerance = 0.0
        for force in system.getForces():
            if isinstance(force, mm.NonbondedForce):
                tolerance = force.getEwaldErrorTolerance()
            elif any(kind in type(force).__name__ for kind in ("Bond", "Angle", "Torsion")):
                with self.subTest(force.getName()):
                    self.compare(alone(system, force), positions, BONDED_TOLERANCE)
        self.compare(system, positions, tolerance)
