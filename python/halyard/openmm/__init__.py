"""Turns OpenMM's System, Integrator and State into a Builder's terms. It reads their XML, so files
need no OpenMM. Whatever has no counterpart is refused by name."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halyard.builder import Builder, Listed
from halyard.errors import Error, InvalidError, UnsupportedError
from halyard.openmm import bonded, nonbonded, protocol, sites
from halyard.openmm.document import Node, load
from halyard.openmm.start import Start, read_start

KNOWN_FORCES = {"CMAPTorsionForce", *bonded.READERS, *nonbonded.FORCES, *protocol.FORCES}


def _name_atoms(builder: Builder, topology: Any) -> None:
    if topology.getNumAtoms() != builder.atom_count:
        raise InvalidError(
            f"the topology has {topology.getNumAtoms()} atoms, and the system {builder.atom_count}"
        )
    for atom in topology.atoms():
        element = atom.element.atomic_number if atom.element else 0
        residue = atom.residue
        builder.name_atom(
            atom.index, atom.name or "X", element, residue.name or "MOL", residue.index + 1
        )


def _build(system: Node, integrator: Node, start: Start) -> Builder:
    forces = system.child("Forces").children
    unknown = sorted({force.type for force in forces} - KNOWN_FORCES)
    if unknown:
        raise UnsupportedError(f"not implemented: {', '.join(unknown)}")

    pairs = nonbonded.only_nonbonded_force(forces)
    masses = system.child("Particles").column("mass")
    builder = Builder(masses, pairs.child("Particles").column("q"))
    constraints = system.child("Constraints")
    builder.add(Listed.CONSTRAINT, constraints.columns("p1", "p2"), constraints.columns("d"))
    sites.add_sites(builder, system)
    for force in forces:
        if force.type in bonded.READERS:
            bonded.READERS[force.type](builder, force, start)
    bonded.add_maps(builder, [force for force in forces if force.type == "CMAPTorsionForce"])
    nonbonded.add_nonbonded(builder, system, start)
    protocol.set_protocol(builder, system, integrator, start)
    return builder


def convert(
    system: Any,
    integrator: Any,
    positions: Any,
    topology: Any = None,
    velocities: ArrayLike | None = None,
    box: ArrayLike | None = None,
) -> tuple[Builder, Start]:
    """The arguments are those of Simulation.from_openmm."""
    moves = load(integrator, "Integrator")
    protocol.check_integrator(moves)
    root = load(system, "System")
    start = read_start(root, positions, velocities, box)
    try:
        with np.errstate(all="ignore"):  # The library refuses what is not finite.
            builder = _build(root, moves, start)
    except Error as error:
        if str(error).startswith((root.source, moves.source)):
            raise
        raise type(error)(f"{root.source}: {error}") from None
    if topology is not None:
        _name_atoms(builder, topology)
    return builder, start
