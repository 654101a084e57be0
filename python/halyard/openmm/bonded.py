"""OpenMM's bonded forces and position restraints, standard and custom."""

from collections.abc import Callable

import numpy as np

from halyard._arrays import Doubles, Indices, indices
from halyard.builder import Builder, Listed
from halyard.openmm.document import Node
from halyard.openmm.expression import (
    ONE,
    Energy,
    Function,
    Polynomial,
    UnknownForm,
    add,
    constant,
    coordinate,
    is_turn,
    is_zero,
    parameters_of,
    value_of,
)
from halyard.openmm.start import Start

COULOMB = 138.93545764438198  # kJ/mol nm / e^2
LONGEST_BOND = 0.5  # nm; of a molecule that was merely cut at the box's faces.


def chains(force: Node, rows: Node, length: int, start: Start) -> Indices:
    """The atoms of each interaction. Halyard takes the nearest images along a chain, so a force
    that does not is refused where that would change it."""
    atoms = rows.atoms(len(start.positions), *(f"p{i + 1}" for i in range(length)))
    if not force.number("usesPeriodic", 0):
        links = np.diff(start.positions[atoms], axis=1).reshape(-1, 3)
        nearest = np.linalg.norm(start.shortest(links), axis=1)
        if np.any((nearest > LONGEST_BOND) & (nearest < np.linalg.norm(links, axis=1) - 1e-6)):
            raise force.refusal("without periodic boundaries, across more than half of the box")
    return atoms


def _standard(kind: Listed, table: str, *columns: str) -> Callable[[Builder, Node, Start], None]:
    def read(builder: Builder, force: Node, start: Start) -> None:
        rows = force.child(table)
        builder.add(kind, chains(force, rows, kind.value[1], start), rows.columns(*columns))

    return read


def _custom_energy(
    force: Node,
    rows: Node,
    start: Start,
    coordinates: list[str],
    functions: dict[str, Function] | None = None,
) -> Energy:
    declared = f"Per{rows.tag[:-1]}Parameters"
    names = {name: constant(value) for name, value in parameters_of(force, declared, rows).items()}
    names |= {name: coordinate(name) for name in coordinates}
    return Energy(force, start, rows.row_count, names, functions)


def _add_nonzero(
    builder: Builder, kind: Listed, atoms: Indices, others: list[Doubles], strengths: list[Doubles]
) -> None:
    acts = np.any(np.column_stack(strengths) != 0, axis=1)
    builder.add(kind, atoms[acts], np.column_stack(others + strengths)[acts])


def _custom_bonds(builder: Builder, force: Node, start: Start) -> None:
    """Springs, and Coulomb and Lennard-Jones pairs."""
    rows = force.child("Bonds")
    energy = _custom_energy(force, rows, start, ["r"])
    length, k = energy.take_spring("r")
    pair = [energy.take("r", -1) / COULOMB, -energy.take("r", -6), energy.take("r", -12)]
    energy.finish()
    atoms = chains(force, rows, 2, start)
    _add_nonzero(builder, Listed.BOND, atoms, [length], [k])
    _add_nonzero(builder, Listed.PAIR, atoms, [], pair)


def _custom_angles(builder: Builder, force: Node, start: Start) -> None:
    rows = force.child("Angles")
    energy = _custom_energy(force, rows, start, ["theta"])
    angle, k = energy.take_spring("theta")
    energy.finish()
    _add_nonzero(builder, Listed.ANGLE, chains(force, rows, 3, start), [angle], [k])


def _custom_torsions(builder: Builder, force: Node, start: Start) -> None:
    """Harmonic impropers: in min(d, 2 pi - d) with d = abs(theta - theta0), or in theta alone."""
    centres: list[Doubles] = []

    def difference(argument: Polynomial) -> Polynomial:
        if set(argument) == {ONE}:
            return constant(np.abs(argument[ONE]))
        offset = add(argument, coordinate("theta"), -1)
        centres.append(-offset.pop(ONE, np.asarray(0.0)))
        if not is_zero(offset) or np.any(centres[-1] != centres[0]):
            raise UnknownForm
        return coordinate("difference")

    def short_way(a: Polynomial, b: Polynomial) -> Polynomial:
        plain = any(is_zero(add(side, coordinate("difference"), -1)) for side in (a, b))
        if not (plain and is_turn(add(a, b))):
            raise UnknownForm
        return coordinate("short way")

    rows = force.child("Torsions")
    energy = _custom_energy(force, rows, start, ["theta"], {"abs": difference, "min": short_way})
    if centres:
        centre, k = np.broadcast_to(centres[0], rows.row_count), 2 * energy.take("short way", 2)
    else:
        centre, k = energy.take_spring("theta")
    energy.finish()
    # Otherwise the energy jumps where theta passes 180 degrees, or has a second minimum.
    if np.any(np.abs(centre) > (np.pi + 1e-5 if centres else 0)):
        raise force.refusal(f"'{force.text('energy')}' with theta0 = {np.abs(centre).max():.4g}")
    _add_nonzero(builder, Listed.IMPROPER, chains(force, rows, 4, start), [centre], [k])


def _restraints(builder: Builder, force: Node, start: Start) -> None:
    """Springs along each axis, or in periodicdistance(x, y, z, x0, y0, z0)."""
    anchors: list[Doubles] = []
    rows = force.child("Particles")

    def distance(*arguments: Polynomial) -> Polynomial:
        here, there = arguments[:3], arguments[3:]
        if here and set(here[0]) == {ONE}:
            here, there = there, here
        if anchors or len(arguments) != 6 or list(here) != [coordinate(axis) for axis in "xyz"]:
            raise UnknownForm
        anchors.extend(np.broadcast_to(value_of(p), rows.row_count) for p in there)
        return coordinate("distance")

    atoms = rows.atoms(builder.atom_count, "index")
    energy = _custom_energy(force, rows, start, list("xyz"), {"periodicdistance": distance})
    if anchors:
        references, k = np.column_stack(anchors), [2 * energy.take("distance", 2)] * 3
    else:
        springs = [energy.take_spring(axis) for axis in "xyz"]
        k = [spring[1] for spring in springs]
        here = start.positions[atoms[:, 0]]
        references = np.where(
            np.column_stack(k) != 0, np.column_stack([s[0] for s in springs]), here
        )
        if not np.allclose(start.shortest(here - references), here - references):
            raise force.refusal("without periodicdistance, across more than half of the box")
        # The nearest image would change what a spring along z or y sees of a skewed box.
        free = np.column_stack(k) == 0
        for edge in (1, 2):
            if np.any(free[:, [edge]] & ~free[:, :edge] & (start.box[edge, :edge] != 0)):
                raise force.refusal("along some axes only, in a skewed box")
    energy.finish()
    _add_nonzero(builder, Listed.RESTRAINT, atoms, list(references.T), k)


def add_maps(builder: Builder, forces: list[Node]) -> None:
    """All CMAPTorsionForces together, as they share one list of maps."""
    grids: list[Doubles] = []
    for force in forces:
        rows, maps = force.child("Torsions"), force.within("Maps")
        first = rows.atoms(builder.atom_count, "a1", "a2", "a3", "a4")
        second = rows.atoms(builder.atom_count, "b1", "b2", "b3", "b4")
        if np.any(first[:, 1:] != second[:, :3]):
            raise force.refusal("on dihedrals that do not follow each other")
        used, which = np.unique(indices(rows.column("map"), (None,), "maps"), return_inverse=True)
        atoms = np.column_stack([first, second[:, 3]])
        builder.add(Listed.CMAP, atoms, len(grids) + which[:, np.newaxis])
        for index in used:
            if not 0 <= index < len(maps):
                raise force.fault(f"has no map {index}")
            size, energies = int(maps[index].number("size")), maps[index].column("e")
            if size < 1 or len(energies) != size * size:
                raise force.fault(f"has a map of size {size} with {len(energies)} energies")
            if size % 2 or (grids and size != len(grids[0])):
                raise force.refusal("with maps of an odd size, or of several sizes")
            # OpenMM's start at 0 degrees, with phi running fastest.
            grids.append(np.roll(energies.reshape(size, size).T, size // 2, axis=(0, 1)))
    if grids:
        builder.set_maps(np.array(grids))


READERS = {
    "HarmonicBondForce": _standard(Listed.BOND, "Bonds", "d", "k"),
    "HarmonicAngleForce": _standard(Listed.ANGLE, "Angles", "a", "k"),
    "PeriodicTorsionForce": _standard(Listed.DIHEDRAL, "Torsions", "periodicity", "phase", "k"),
    "RBTorsionForce": _standard(Listed.RB_DIHEDRAL, "Torsions", *(f"c{i}" for i in range(6))),
    "CustomBondForce": _custom_bonds,
    "CustomAngleForce": _custom_angles,
    "CustomTorsionForce": _custom_torsions,
    "CustomExternalForce": _restraints,
}
