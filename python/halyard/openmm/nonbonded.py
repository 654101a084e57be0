"""OpenMM's NonbondedForce, and CustomNonbondedForces that are Lennard-Jones by another rule."""

import math
from dataclasses import dataclass

import numpy as np

from halyard._arrays import Doubles, Indices
from halyard.builder import Builder, Listed
from halyard.errors import UnsupportedError
from halyard.openmm.document import Node
from halyard.openmm.expression import (
    Energy,
    Function,
    Polynomial,
    constant,
    coordinate,
    parameters_of,
    value_of,
)
from halyard.openmm.start import Start, read_box

FORCES = ("NonbondedForce", "CustomNonbondedForce")
METHODS = ("NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME", "LJPME")
MOST_TYPES = 1000
SPLINE_ORDER = 5  # OpenMM's.
BONDED_WITHIN = 0.22  # nm


@dataclass(frozen=True)
class Truncation:
    cutoff: float
    switch: float | None
    corrected: bool  # For the dispersion beyond.


def only_nonbonded_force(forces: list[Node]) -> Node:
    found = [force for force in forces if force.type == "NonbondedForce"]
    if len(found) != 1:
        raise UnsupportedError(f"not implemented: a system with {len(found)} NonbondedForces")
    return found[0]


def _method(force: Node) -> str:
    number = force.number("method")
    if number not in range(len(METHODS)):
        raise force.fault(f"has the unknown method {number:g}")
    if number < 2:
        raise force.refusal(f"with {METHODS[int(number)]}; Halyard needs a periodic box")
    return METHODS[int(number)]


def _truncation(force: Node, correction: str) -> Truncation:
    switch = force.number("switchingDistance") if force.number("useSwitchingFunction", 0) else None
    return Truncation(force.number("cutoff"), switch, bool(force.number(correction, 0)))


def _check(force: Node, atom_count: int) -> None:
    _method(force)
    if force.child("Particles").row_count != atom_count:
        raise force.fault(f"does not have the system's {atom_count} particles")
    for part in ("ParticleOffsets", "ExceptionOffsets", "InteractionGroups", "ComputedValues"):
        if force.within(part):
            raise force.refusal(f"with {part}")
    if not force.number("includeDirectSpace", 1):
        raise force.refusal("without its direct space")


def _lennard_jones(sigma: Doubles, epsilon: Doubles) -> tuple[Doubles, Doubles]:
    return 4 * epsilon * sigma**6, 4 * epsilon * sigma**12


def _table(function: Node) -> Function:
    if function.type != "Discrete2DFunction":
        raise function.refusal("in a CustomNonbondedForce")
    width, height = int(function.number("xsize")), int(function.number("ysize"))
    values = function.child("Values").column("v")

    def look_up(x: Polynomial, y: Polynomial) -> Polynomial:
        i, j = np.rint(value_of(x)), np.rint(value_of(y))
        inside = (i >= 0) & (i < width) & (j >= 0) & (j < height)
        if len(values) != width * height or not inside.all():
            raise function.fault("lacks a value that a particle needs")
        return constant(values[(i + width * j).astype(int)])

    return look_up


def _custom_matrices(
    force: Node, parameters: dict[str, Doubles], types: int, start: Start
) -> tuple[Doubles, Doubles]:
    """`parameters` has a value for each type."""
    names = {"r": coordinate("r")}
    for name, values in parameters.items():
        names[name + "1"] = constant(np.repeat(values, types))
        names[name + "2"] = constant(np.tile(values, types))
    tables = {function.text("name"): _table(function) for function in force.within("Functions")}
    energy = Energy(force, start, types * types, names, tables)
    c6, c12 = -energy.take("r", -6), energy.take("r", -12)
    energy.finish()
    return c6.reshape(types, types), c12.reshape(types, types)


def _pair_keys(pairs: Indices) -> np.typing.NDArray[np.int64]:
    ordered = np.sort(pairs, axis=1).astype(np.int64)
    return ordered[:, 0] << 32 | ordered[:, 1]


def _set_lennard_jones(
    builder: Builder, main: Node, customs: list[Node], start: Start
) -> Truncation:
    """Adds up the forces' matrices, over types that tell all of their atoms apart."""
    sigma, epsilon = main.child("Particles").columns("sig", "eps").T
    own = [parameters_of(f, "PerParticleParameters", f.child("Particles")) for f in customs]
    traits = [np.where(epsilon == 0, 0, sigma), epsilon, *(v for p in own for v in p.values())]
    _, examples, types = np.unique(
        np.column_stack(traits), axis=0, return_index=True, return_inverse=True
    )
    if len(examples) > MOST_TYPES:
        raise main.refusal(f"with {len(examples)} Lennard-Jones types; the limit is {MOST_TYPES}")

    sigma, epsilon = sigma[examples], epsilon[examples]
    c6, c12 = _lennard_jones(np.add.outer(sigma, sigma) / 2, np.sqrt(np.outer(epsilon, epsilon)))
    truncation = _truncation(main, "dispersionCorrection")
    for force, parameters in zip(customs, own, strict=True):
        its = _truncation(force, "useLongRangeCorrection")
        if its != truncation and (c6.any() or c12.any()):
            raise force.refusal("with another cut-off, switch or correction than the other forces")
        of_types = {name: values[examples] for name, values in parameters.items()}
        more6, more12 = _custom_matrices(force, of_types, len(examples), start)
        c6, c12, truncation = c6 + more6, c12 + more12, its
    builder.set_lennard_jones(types.ravel(), c6, c12)
    return truncation


def _add_exceptions(
    builder: Builder, system: Node, main: Node, customs: list[Node], start: Start
) -> None:
    rows = main.child("Exceptions")
    pairs = rows.atoms(builder.atom_count, "p1", "p2")
    keys = np.unique(_pair_keys(pairs))
    if len(keys) != len(pairs):
        raise main.fault("has two exceptions for one pair of particles")
    for force in customs:
        excluded = force.child("Exclusions").atoms(builder.atom_count, "p1", "p2")
        if not np.array_equal(np.unique(_pair_keys(excluded)), keys):
            raise force.refusal("with other exclusions than the NonbondedForce")

    charges, sigma, epsilon = rows.columns("q", "sig", "eps").T
    acts = (charges != 0) | (epsilon != 0)
    links = start.positions[pairs[:, 0]] - start.positions[pairs[:, 1]]
    builder.add(Listed.EXCLUSION, pairs)
    builder.add(
        Listed.PAIR, pairs[acts], np.column_stack([charges, *_lennard_jones(sigma, epsilon)])[acts]
    )
    _connect(builder, system, pairs[np.linalg.norm(start.shortest(links), axis=1) < BONDED_WITHIN])


def _pieces(count: int, links: Indices) -> Indices:
    """For each atom, the first that a chain of links joins it to."""
    first = np.arange(count, dtype=np.int32)
    while np.any((ends := first[links])[:, 0] != ends[:, 1]):
        np.minimum.at(first, ends.max(axis=1), ends.min(axis=1))
        while np.any(first[first] != first):
            first = first[first]
    return first


def _connect(builder: Builder, system: Node, neighbours: Indices) -> None:
    """Keeps molecules whole that have lost their bonds to an outside force."""
    forces = system.child("Forces").children
    bonds = [force.child("Bonds") for force in forces if force.type == "HarmonicBondForce"]
    links = [
        rows.atoms(builder.atom_count, "p1", "p2") for rows in (system.child("Constraints"), *bonds)
    ]
    ends = _pieces(builder.atom_count, np.concatenate(links))[neighbours]
    real = (system.child("Particles").column("mass")[neighbours] > 0).all(axis=1)
    builder.add(Listed.CONNECTION, neighbours[real & (ends[:, 0] != ends[:, 1])])


def _ewald_parameters(main: Node, box: Doubles, prefix: str) -> tuple[float, Doubles]:
    """The splitting and the grid: the force's own, or those that follow from its tolerance."""
    alpha = main.number("ljAlpha" if prefix else "alpha", 0)
    if alpha != 0:
        return alpha, np.array([main.number(f"{prefix}n{axis}") for axis in "xyz"])
    tolerance = main.number("ewaldTolerance")
    if not 0 < tolerance < 0.5:
        raise main.fault(f"has an Ewald tolerance of {tolerance:g}")
    alpha = math.sqrt(-math.log(2 * tolerance)) / main.number("cutoff")
    points = (1 if prefix else 2) * alpha * box.diagonal() / (3 * tolerance**0.2)
    return alpha, np.maximum(np.ceil(points), 6)


def _set_coulomb(builder: Builder, main: Node, box: Doubles, vdw_cutoff: float) -> None:
    cutoff = main.number("cutoff")
    builder.set("rcoulomb", cutoff)
    builder.set("coulomb-modifier", "none")
    if _method(main) == "CutoffPeriodic":
        # GROMACS's reaction field, which Halyard has, also acts within molecules.
        if main.child("Particles").column("q").any():
            raise main.refusal("with CutoffPeriodic and charges; use PME")
        builder.set("coulombtype", "cut-off")
        builder.set("rcoulomb", vdw_cutoff)
        return
    alpha, grid = _ewald_parameters(main, box, "")
    if _method(main) == "LJPME":
        lj_alpha, lj_grid = _ewald_parameters(main, box, "lj")
        square = (lj_alpha * cutoff) ** 2
        grid = np.maximum(grid, lj_grid)
        builder.set("ewald-rtol-lj", math.exp(-square) * (1 + square + square**2 / 2))
    builder.set("coulombtype", "pme")
    builder.set("ewald-rtol", math.erfc(alpha * cutoff))
    builder.set("fourier-n", grid.tolist())
    builder.set("pme-order", SPLINE_ORDER)


def _set_dispersion(builder: Builder, main: Node, truncation: Truncation) -> None:
    builder.set("rvdw", truncation.cutoff)
    if _method(main) == "LJPME":  # OpenMM then ignores the switch and the correction.
        builder.set("vdwtype", "pme")
        builder.set("vdw-modifier", "potential-shift")
        return
    builder.set("vdw-modifier", "none" if truncation.switch is None else "potential-switch")
    if truncation.switch is not None:
        builder.set("rvdw-switch", truncation.switch)
    builder.set("DispCorr", "AllEnerPres" if truncation.corrected else "no")


def add_nonbonded(builder: Builder, system: Node, start: Start) -> None:
    forces = system.child("Forces").children
    main = only_nonbonded_force(forces)
    customs = [force for force in forces if force.type == "CustomNonbondedForce"]
    for force in (main, *customs):
        _check(force, builder.atom_count)
    if customs and _method(main) == "LJPME":
        raise customs[0].refusal("with LJPME")
    _add_exceptions(builder, system, main, customs, start)
    truncation = _set_lennard_jones(builder, main, customs, start)
    _set_dispersion(builder, main, truncation)
    # OpenMM fits the grid to the system's default box. A larger one must not make it coarser.
    _set_coulomb(builder, main, np.maximum(read_box(system), start.box), truncation.cutoff)
