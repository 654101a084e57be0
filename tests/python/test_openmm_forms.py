"""Each form of OpenMM's forces, sites and integrators, on a few made-up molecules."""

from typing import Any

import halyard
import numpy as np
import openmm as mm
from common import ON, Array
from reference import BONDED_TOLERANCE, Comparison, alone, idle_pairs, in_openmm, langevin

ATOMS = 40
BOX = np.array([[2.5, 0, 0], [0.6, 2.4, 0], [-0.5, 0.7, 2.6]])
RANDOM = np.random.default_rng(5)
# Eight chains of five atoms.
CENTRES = np.indices((2, 2, 2)).reshape(3, 8).T @ BOX / 2
ZIGZAG = np.array([[0, 0, 0], [15, 0, 0], [20, 14, 0], [33, 16, 9], [36, 28, 19]]) / 100
POSITIONS = (CENTRES[:, np.newaxis] + ZIGZAG + RANDOM.normal(0, 0.03, (8, 5, 3))).reshape(-1, 3)


def system_with(*forces: Any) -> Any:
    system = mm.System()
    system.setDefaultPeriodicBoxVectors(*BOX)
    for _ in range(ATOMS):
        system.addParticle(12)
    for force in forces:
        system.addForce(force)
    return system


def custom(kind: str, energy: str, **parameters: float) -> Any:
    """On the start of each chain, with parameters that differ among the chains."""
    force = getattr(mm, f"Custom{kind}Force")(energy)
    for name in parameters:
        getattr(force, f"addPer{kind}Parameter")(name)
    width = {"Bond": 2, "Angle": 3, "Torsion": 4}[kind]
    for first in range(0, ATOMS, 5):
        values = [value * (1 - first / 100) for value in parameters.values()]
        getattr(force, f"add{kind}")(*range(first, first + width), values)
    return force


def restraint(energy: str, shift: Array | float = 0) -> Any:
    force = mm.CustomExternalForce(energy)
    force.addGlobalParameter("k", 700)
    for name in ("x0", "y0", "z0"):
        force.addPerParticleParameter(name)
    for atom in range(0, ATOMS, 3):
        force.addParticle(atom, POSITIONS[atom] + shift + np.array([0.1, -0.2, atom / 200]))
    return force


def pairs(method: int = mm.NonbondedForce.PME, epsilon: float = 1, charge: float = 1) -> Any:
    force = mm.NonbondedForce()
    force.setNonbondedMethod(method)
    force.setEwaldErrorTolerance(1e-5)
    force.setUseDispersionCorrection(False)
    for atom in range(ATOMS):
        force.addParticle(charge * (atom % 5 - 1.9) / 5, 0.25 + atom % 3 / 30, epsilon * (atom % 4))
    force.createExceptionsFromBonds([(i, i + 1) for i in range(ATOMS) if i % 5 < 4], 0.8, 0.5)
    return force


def tabulated(main: Any, energy: str) -> Any:
    force = mm.CustomNonbondedForce(energy)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.addPerParticleParameter("type")
    force.addTabulatedFunction("acoef", mm.Discrete2DFunction(2, 2, [2e-3, 1e-4, 1e-4, 4e-4]))
    force.addTabulatedFunction("bcoef", mm.Discrete2DFunction(2, 2, [0.5, 0.1, 0.1, 0.7]))
    for atom in range(ATOMS):
        force.addParticle([atom % 2])
    for index in range(main.getNumExceptions()):
        force.addExclusion(*main.getExceptionParameters(index)[:2])
    return force


class Forms(Comparison):
    def test_bonded(self) -> None:
        bellemans, periodic = mm.RBTorsionForce(), mm.PeriodicTorsionForce()
        maps = mm.CMAPTorsionForce()
        for _ in range(3):
            maps.addMap(12, RANDOM.normal(5, 3, 144))
        for i in range(0, ATOMS, 5):
            bellemans.addTorsion(i, i + 1, i + 2, i + 3, *RANDOM.normal(5, 3, 6))
            periodic.addTorsion(i, i + 1, i + 2, i + 3, 1 + i // 5, i / 10, 4)
            maps.addTorsion(1 + i % 2, *range(i, i + 4), *range(i + 1, i + 5))
        wrapped = "k*min(dtheta, 2*pi-dtheta)^2; dtheta = abs(theta-theta0);pi = 3.141593;"
        for index, force in enumerate(
            [
                bellemans,
                periodic,
                maps,
                custom("Torsion", wrapped, k=40, theta0=3.1),
                custom("Torsion", "k*(theta-theta0)^2", k=40, theta0=0),
                custom("Angle", "0.5*lambda*(theta-a)^2", **{"lambda": 300, "a": 1.5}),
                custom("Bond", "k*(r0-r)^2/2", k=1e4, r0=0.1),
                custom("Bond", "4*epsilon*((sigma/r)^12-(sigma/r)^6)", sigma=0.1, epsilon=30),
                custom("Bond", "-C/r^6+A/r^12+138.9*q/r", C=1e-5, A=1e-11, q=0.3),
                restraint("k*periodicdistance(x, y, z, x0, y0, z0)^2", BOX[2]),
                restraint("0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)"),
                restraint("k*(z-z0)^2"),
            ]
        ):
            with self.subTest(index):
                self.compare(alone(system_with(), force), POSITIONS, BONDED_TOLERANCE)

    def test_nonbonded(self) -> None:
        switched, explicit = pairs(), pairs()
        switched.setUseSwitchingFunction(True)
        switched.setSwitchingDistance(0.4)
        explicit.setPMEParameters(3.4, 48, 48, 54)
        main = pairs(epsilon=0)
        for index, forces in enumerate(
            [
                [pairs()],
                [switched],
                [explicit],
                [pairs(mm.NonbondedForce.LJPME)],
                [pairs(mm.NonbondedForce.CutoffPeriodic, charge=0)],
                [main, tabulated(main, "acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;")],
                [
                    pairs(),
                    tabulated(
                        main, "(a/r6)^2-b/r6; r6=r^6;a=acoef(type1, type2);b=bcoef(type1, type2)"
                    ),
                ],
            ]
        ):
            with self.subTest(index):
                self.compare(system_with(*forces), POSITIONS, 1e-4)
        plain = system_with(pairs(mm.NonbondedForce.Ewald))
        plain.setDefaultPeriodicBoxVectors(*np.diag(BOX.diagonal()))
        self.compare(plain, POSITIONS, 1e-4)

    def test_virtual_sites(self) -> None:
        def local(towards: list[float], place: list[float]) -> Any:
            return mm.LocalCoordinatesSite([0, 1, 2], [1, 0, 0], towards, [0, -1, 1], place)

        for index, (site, rigid) in enumerate(
            [
                (mm.TwoParticleAverageSite(0, 1, 0.3, 0.7), False),
                (mm.ThreeParticleAverageSite(0, 1, 2, 0.2, 0.3, 0.5), False),
                (mm.OutOfPlaneSite(0, 1, 2, 0.3, -0.4, 2), False),
                (local([1, -1, 0], [0.1, 0, 0]), False),
                (local([-1, 0.3, 0.7], [0.05, 0, 0]), False),
                (local([-1, 0.5, 0.5], [-0.04, 0.02, 0.06]), True),
            ]
        ):
            system = system_with(idle_pairs(ATOMS), restraint("k*(z-z0)^2"))
            system.setParticleMass(3, 0)
            system.setVirtualSite(3, site)
            for a, b in [(0, 1), (0, 2), (1, 2)] * rigid:
                system.addConstraint(a, b, np.linalg.norm(POSITIONS[a] - POSITIONS[b]))
            with self.subTest(index):
                if rigid:  # The forces then differ by those that the constraints take up.
                    energy, _ = in_openmm(system, POSITIONS)
                    simulation = halyard.Simulation.from_openmm(system, langevin(), POSITIONS, **ON)
                    self.assert_close(simulation.energy(), energy, BONDED_TOLERANCE)
                else:
                    self.compare(system, POSITIONS, BONDED_TOLERANCE)

    def test_the_same_path_as_openmm(self) -> None:
        """From a State, with constraints in clusters and in chains, and friction without noise."""
        for integrator, links in [
            (mm.VerletIntegrator(0.001), [(0, 1), (1, 2)]),
            (mm.LangevinMiddleIntegrator(0, 20, 0.001), [(0, 1), (1, 2)]),
            (mm.VerletIntegrator(0.001), [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)]),
        ]:
            system = system_with(pairs(), restraint("k*(z-z0)^2"))
            for a, b in (np.add(link, first) for link in links for first in range(0, ATOMS, 5)):
                system.addConstraint(int(a), int(b), np.linalg.norm(POSITIONS[a] - POSITIONS[b]))
            context = mm.Context(system, integrator, mm.Platform.getPlatform("Reference"))
            context.setPositions(POSITIONS)
            context.setParameter("k", 300)
            integrator.step(5)
            state = context.getState(positions=True, velocities=True, parameters=True)
            simulation = halyard.Simulation.from_openmm(system, integrator, state, **ON)
            integrator.step(25)
            simulation.step(25)
            self.assertEqual(simulation.current_step, 30)
            expected = context.getState(positions=True).getPositions(asNumpy=True)._value
            self.assert_close(simulation.positions - POSITIONS, expected - POSITIONS, 5e-3)

    def test_barostats_keep_their_geometry(self) -> None:
        membrane, axes = mm.MonteCarloMembraneBarostat, mm.MonteCarloAnisotropicBarostat
        for barostat, method, ratios in [
            (mm.MonteCarloBarostat(1, 300), "c-rescale", "aaa"),
            (membrane(1, 0, 300, membrane.XYIsotropic, membrane.ZFree), "c-rescale", "aab"),
            (membrane(1, 50, 300, membrane.XYIsotropic, membrane.ZFixed), "c-rescale", "aa1"),
            (axes((1, 1, 1), 300, False, False, True), "c-rescale", "11a"),
            (axes((1, 1, 1), 300, True, False, True), "parrinello-rahman", "a1b"),
            (mm.MonteCarloBarostat(1, 300, 0), None, "111"),
        ]:
            system = system_with(pairs(charge=0), barostat)
            system.getForce(0).setNonbondedMethod(mm.NonbondedForce.CutoffPeriodic)
            simulation = halyard.Simulation.from_openmm(system, langevin(), POSITIONS, **ON)
            before = simulation.box.diagonal()
            simulation.step(200)
            self.assertEqual(simulation.options.get("pcoupl"), method)
            growth = np.append(simulation.box.diagonal() / before, 1)
            alike = np.abs(np.subtract.outer(growth, growth)) < 5e-7
            self.assertEqual(alike.tolist(), [[a == b for a in ratios + "1"] for b in ratios + "1"])

    def test_the_rest_is_refused_by_name(self) -> None:
        def changed(force: Any, method: str, *arguments: Any) -> Any:
            getattr(force, method)(*arguments)
            return force

        offset = changed(pairs(), "addGlobalParameter", "a", 0)
        offset.addParticleParameterOffset("a", 0, 1, 0, 0)
        table = "acoef(type1, type2)/r^12"
        membrane = mm.MonteCarloMembraneBarostat
        for message, forces in {
            "AndersenThermostat, GBSAOBCForce": [mm.GBSAOBCForce(), mm.AndersenThermostat(300, 1)],
            "MonteCarloFlexibleBarostat": [mm.MonteCarloFlexibleBarostat(1, 300)],
            "ConstantVolume": [membrane(1, 0, 300, membrane.XYIsotropic, membrane.ConstantVolume)],
            "at 350 K": [mm.MonteCarloBarostat(1, 350)],
            "2 NonbondedForces": [pairs()],
            r"CustomBondForce with the energy 'step": [custom("Bond", "step(r-2)*(r-2)^2")],
            r"'r\^2\+1'": [custom("Bond", "r^2+1")],
            r"'r\^2.5'": [custom("Bond", "r^2.5")],
            "'a; a=b; b=a'": [custom("Bond", "a; a=b; b=a")],
            r"theta0 = 3.1": [custom("Torsion", "(theta-theta0)^2", theta0=3.1)],
            "CustomExternalForce with the energy 'k\\*x'": [restraint("k*x")],
            "half of the box": [restraint("(x-x0)^2+(y-y0)^2+(z-z0)^2", BOX[0])],
            "two position restraints": [restraint("(z-z0)^2"), restraint("(z-z0)^2")],
            r"r\^4": [tabulated(pairs(), "-acoef(type1, type2)/r^4")],
            "other exclusions": [changed(tabulated(pairs(), table), "addExclusion", 0, 39)],
            "another cut-off": [changed(tabulated(pairs(), table), "setCutoffDistance", 0.8)],
            "InteractionGroups": [
                changed(tabulated(pairs(), table), "addInteractionGroup", [0], [9])
            ],
        }.items():
            self.assert_refused(message, system_with(pairs(), *forces), langevin())
        for message, force in {
            "NoCutoff": pairs(mm.NonbondedForce.NoCutoff),
            "CutoffPeriodic and charges": pairs(mm.NonbondedForce.CutoffPeriodic),
            "ParticleOffsets": offset,
        }.items():
            self.assert_refused(message, system_with(force), langevin())
        for message, integrator in {
            "NoseHooverIntegrator": mm.NoseHooverIntegrator(300, 1, 0.001),
            "CustomIntegrator": mm.CustomIntegrator(0.001),
            "integrationForceGroups": changed(langevin(), "setIntegrationForceGroups", {1}),
        }.items():
            self.assert_refused(message, system_with(pairs()), integrator)
        fixed = changed(system_with(pairs()), "setParticleMass", 0, 0)
        self.assert_refused("without mass", fixed, langevin())

    def assert_refused(self, message: str, system: Any, integrator: Any) -> None:
        with self.subTest(message), self.assertRaisesRegex(halyard.UnsupportedError, message):
            halyard.Simulation.from_openmm(system, integrator, POSITIONS, **ON)
