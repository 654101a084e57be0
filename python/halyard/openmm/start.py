"""The state in which a system starts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halyard._arrays import Doubles, doubles
from halyard.errors import InvalidError
from halyard.openmm.document import Node, is_document, load


@dataclass
class Start:
    positions: Doubles
    box: Doubles
    velocities: Doubles | None = None
    step: float = 0
    time: float = 0
    parameters: dict[str, float] = field(default_factory=dict)  # A State's global ones.

    def shortest(self, vectors: Doubles) -> Doubles:
        """The nearest periodic images of vectors, as OpenMM finds them."""
        for axis in (2, 1, 0):
            edges = np.rint(vectors[:, axis] / self.box[axis, axis])
            vectors = vectors - np.outer(edges, self.box[axis])
        return vectors


def read_box(node: Node) -> Doubles:
    edges = node.child("PeriodicBoxVectors")
    return np.array([[edges.child(edge).number(axis) for axis in "xyz"] for edge in "ABC"])


def _read_state(state: Node) -> Start:
    velocities, parameters = state.find("Velocities"), state.find("Parameters")
    return Start(
        positions=state.child("Positions").columns("x", "y", "z"),
        box=read_box(state),
        velocities=velocities.columns("x", "y", "z") if velocities else None,
        step=state.number("stepCount", 0),
        time=state.number("time", 0),
        parameters={name: parameters.number(name) for name in parameters.attributes}
        if parameters
        else {},
    )


def read_start(
    system: Node, positions: Any, velocities: ArrayLike | None, box: ArrayLike | None
) -> Start:
    shape = (system.child("Particles").row_count, 3)
    if is_document(positions):
        start = _read_state(load(positions, "State"))
    else:
        start = Start(positions, read_box(system))
    start.positions = doubles(start.positions, shape, "positions")
    if velocities is not None:
        start.velocities = doubles(velocities, shape, "velocities")
    if box is not None:
        start.box = doubles(box, (3, 3), "box")
    if not np.isfinite(start.positions).all():
        atom = int(np.argmin(np.isfinite(start.positions).all(axis=1)))
        raise InvalidError(f"the position of particle {atom} is not finite")
    if not (np.isfinite(start.box).all() and (start.box.diagonal() > 0).all()):
        raise InvalidError("the box must be finite, with a positive diagonal")
    return start
