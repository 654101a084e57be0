"""OpenMM's integrators, barostats and removal of the centre of mass's motion."""

import secrets

import numpy as np

from halyard.builder import Builder
from halyard.openmm.document import Node
from halyard.openmm.start import Start

BAROSTATS = {  # With the start of the names of their parameters in a State.
    "MonteCarloBarostat": "",
    "MonteCarloMembraneBarostat": "Membrane",
    "MonteCarloAnisotropicBarostat": "Anisotropic",
}
FORCES = (*BAROSTATS, "CMMotionRemover")
LANGEVIN = ("LangevinMiddleIntegrator", "LangevinIntegrator")  # One method since OpenMM 8.2.
COMPRESSIBILITY = 4.5e-5  # 1/bar. It sets how fast the box responds, and not its mean.
COM_INTERVAL = 100
# OpenMM's pair lists miss nothing. Without a thermostat nothing makes up for what these miss.
DRIFT_WITHOUT_THERMOSTAT = 1e-4  # kJ/mol/ps for each atom


def check_integrator(integrator: Node) -> None:
    if integrator.type not in ("VerletIntegrator", *LANGEVIN):
        raise integrator.refusal("as the integrator; use Verlet or LangevinMiddle")


def _set_integrator(builder: Builder, integrator: Node, start: Start) -> None:
    dt = integrator.number("stepSize")
    builder.set("dt", dt)
    builder.set("init-step", start.step)
    builder.set("tinit", start.time - start.step * dt)
    if integrator.type not in LANGEVIN:
        builder.set("integrator", "md")
        builder.set("verlet-buffer-tolerance", DRIFT_WITHOUT_THERMOSTAT)
        return
    friction = integrator.number("friction")
    if friction < 0:
        raise integrator.fault("has a negative friction")
    builder.set("integrator", "sd")
    builder.set("ref-t", integrator.number("temperature"))
    builder.set("tau-t", 1 / max(friction, 1e-30))
    builder.set("ld-seed", integrator.number("randomSeed", 0) or secrets.randbits(48))
    if friction == 0:
        builder.set("verlet-buffer-tolerance", DRIFT_WITHOUT_THERMOSTAT)


def _set_constraints(builder: Builder, system: Node, tolerance: float) -> None:
    """LINCS converges for clusters of bonds to hydrogen. Larger networks get SHAKE."""
    pairs = system.child("Constraints").atoms(builder.atom_count, "p1", "p2")
    ties = np.bincount(pairs.ravel(), minlength=builder.atom_count)[pairs]
    if np.any((ties.min(axis=1) > 1) & (ties.max(axis=1) > 2)):
        builder.set("constraint-algorithm", "shake")
        builder.set("shake-tol", tolerance)
    else:
        builder.set("lincs-order", 4 if tolerance >= 1e-5 else 8)
        builder.set("lincs-iter", 2 if tolerance >= 1e-5 else 3)


def _coupling(barostat: Node, start: Start) -> tuple[str, list[float], list[bool]]:
    """pcoupltype, ref-p, and which axes move."""

    def setting(attribute: str, parameter: str) -> float:
        return start.parameters.get(parameter, barostat.number(attribute))

    if barostat.type == "MonteCarloBarostat":
        return "isotropic", [setting("pressure", "MonteCarloPressure")] * 3, [True] * 3
    if barostat.type == "MonteCarloMembraneBarostat":
        if barostat.number("xymode") != 0:
            raise barostat.refusal("with XYAnisotropic")
        if barostat.number("zmode") not in (0, 1):
            raise barostat.refusal("with ConstantVolume")
        pressure = setting("pressure", "MembraneMonteCarloPressure")
        tension = setting("surfaceTension", "MembraneMonteCarloSurfaceTension")
        moves = [True, True, barostat.number("zmode") == 0]
        if tension == 0:
            return "semiisotropic", [pressure] * 3, moves
        return "surface-tension", [tension, tension, pressure], moves

    moves = [bool(barostat.number(f"scale{axis}")) for axis in "xyz"]
    pressures = [setting(f"pressure{a}", f"MonteCarloPressure{a.upper()}") for a in "xyz"]
    acting = {pressure for pressure, free in zip(pressures, moves, strict=True) if free}
    if len(acting) != 1:
        raise barostat.refusal("with unequal pressures, or no axis to scale")
    return "anisotropic" if any(moves[:2]) else "semiisotropic", [*acting] * 3, moves


def _set_barostat(builder: Builder, barostat: Node, integrator: Node, start: Start) -> None:
    name = BAROSTATS[barostat.type] + "MonteCarloTemperature"
    temperature = start.parameters.get(name, barostat.number("temperature"))
    if integrator.type not in LANGEVIN or abs(temperature - integrator.number("temperature")) > 0.5:
        raise barostat.refusal(f"at {temperature:g} K, without a Langevin integrator at the same")
    geometry, pressures, moves = _coupling(barostat, start)
    builder.set("pcoupl", "parrinello-rahman" if geometry == "anisotropic" else "c-rescale")
    builder.set("pcoupltype", geometry)
    builder.set("ref-p", pressures)
    builder.set("compressibility", [COMPRESSIBILITY * free for free in moves])
    builder.set("tau-p", 5 if geometry == "anisotropic" else 2)
    if builder.options.get("DispCorr") == "no":
        builder.set("cutoff-impulse", 1)


def _check_groups(forces: list[Node], integrator: Node) -> None:
    integrated = int(integrator.number("integrationForceGroups", -1))
    for force in forces:
        groups = (force.number("forceGroup", 0), force.number("recipForceGroup", -1))
        if any(0 <= group < 32 and not integrated >> int(group) & 1 for group in groups):
            raise force.refusal("outside the integrator's integrationForceGroups")


def set_protocol(builder: Builder, system: Node, integrator: Node, start: Start) -> None:
    forces = system.child("Forces").children
    _check_groups([force for force in forces if force.type not in FORCES], integrator)
    _set_integrator(builder, integrator, start)
    _set_constraints(builder, system, integrator.number("constraintTolerance"))

    acting = [f for f in forces if f.type in FORCES and f.number("frequency") > 0]
    removers = [force for force in acting if force.type == "CMMotionRemover"]
    builder.set("comm-mode", "linear" if removers else "none")
    if removers:
        builder.set("nstcomm", max(removers[0].number("frequency"), COM_INTERVAL))
    barostats = [force for force in acting if force.type in BAROSTATS]
    if len(barostats) > 1:
        raise barostats[1].refusal("as a second barostat")
    if barostats:
        _set_barostat(builder, barostats[0], integrator, start)
