"""Writes density maps in the MRC format, independently of Halyard."""

import itertools
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass

Point = tuple[float, ...]


def blob(point: Point) -> float:
    """Whole numbers from 0 to 100, with a peak near the catalogue's chains and no symmetry."""
    offsets = ((p - c) / w for p, c, w in zip(point, (0.5, 0.8, 1.0), (0.3, 0.5, 0.4), strict=True))
    return round(100 * math.exp(-0.5 * sum(o * o for o in offsets)))


@dataclass
class Map:
    """Triples are in x, y and z, and lengths in nm."""

    size: tuple[int, ...] = (9, 10, 8)
    start: tuple[int, ...] = (-1, 0, 2)
    spacing: Point = (0.16, 0.2, 0.18)
    value: Callable[[Point], float] = blob

    def place(self, index: tuple[int, ...]) -> Point:
        return tuple((s + i) * h for s, i, h in zip(self.start, index, self.spacing, strict=True))

    def encode(
        self,
        mode: int = 2,
        axes: tuple[int, ...] = (0, 1, 2),
        order: str = "<",
        by_origin: bool = False,
        extended: int = 0,
    ) -> bytes:
        """`axes` are those of the columns, rows and sections."""
        counts = [self.size[axis] for axis in axes]
        starts = [7 if by_origin else self.start[axis] for axis in axes]
        origin = [10 * c * by_origin for c in self.place((0, 0, 0))]
        cell = [10 * 50 * h for h in self.spacing]
        numbers = [*counts, mode, *starts, 50, 50, 50, *cell, 90, 90, 90, *(a + 1 for a in axes)]
        header = struct.pack(
            f"{order}10i6f3i12x2i100x3f4s", *numbers, 1, extended, *origin, b"MAP "
        )
        values = [
            self.value(self.place(tuple(index[2 - axes.index(d)] for d in range(3))))
            for index in itertools.product(*map(range, reversed(counts)))
        ]
        kind = {0: "b", 1: "h", 2: "f", 6: "H", 12: "e"}[mode]
        data = struct.pack(f"{order}{len(values)}{kind}", *values)
        return header.ljust(1024, b"\0") + b"x" * extended + data
