"""Three-vectors and frames, for the tests' own mathematics."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from outputs import read_trr

Vector = tuple[float, ...]


def add(a: Vector, b: Vector, scale: float = 1) -> Vector:
    return tuple(p + scale * q for p, q in zip(a, b, strict=True))


def sub(a: Vector, b: Vector) -> Vector:
    return add(a, b, -1)


def times(scale: float, a: Vector) -> Vector:
    return tuple(scale * p for p in a)


def dot(a: Vector, b: Vector) -> float:
    return sum(p * q for p, q in zip(a, b, strict=True))


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    return times(dot(a, a) ** -0.5, a)


def mean(points: Sequence[Vector], weights: Sequence[float]) -> Vector:
    total = sum(weights)
    return tuple(dot(tuple(weights), axis) / total for axis in zip(*points, strict=True))


def turned(axis: Vector, degrees: float, a: Vector) -> Vector:
    along, angle = times(dot(axis, a), axis), math.radians(degrees)
    return add(add(along, sub(a, along), math.cos(angle)), cross(axis, a), math.sin(angle))


def forces_of(energy: Callable[[list[Vector]], float], x: list[Vector]) -> list[Vector]:
    """By central differences."""

    def slope(i: int, d: int, step: float = 1e-5) -> float:
        move = tuple(step * (e == d) for e in range(3))
        ahead, behind = (energy([*x[:i], add(x[i], move, s), *x[i + 1 :]]) for s in (1, -1))
        return (ahead - behind) / (2 * step)

    return [tuple(-slope(i, d) for d in range(3)) for i in range(len(x))]


def frames_of(path: Path, part: str) -> list[list[Vector]]:
    """The positions, velocities or forces of a .trr file."""
    values = [frame[part] for _, frame in read_trr(path) if part in frame]
    return [[v[i : i + 3] for i in range(0, len(v), 3)] for v in values]


def write_gro(path: Path, x: Sequence[Vector], box: str, time: float = 0) -> None:
    atoms = [f"    1M        A    1{p[0]:12.7f}{p[1]:12.7f}{p[2]:12.7f}" for p in x]
    path.write_text("\n".join([f"Frame t= {time} step= 0", str(len(x)), *atoms, box, ""]))
