"""Reads what the tests need of single-precision output files, independently of Halyard."""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class Cursor:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        self.offset = 0

    def more(self) -> bool:
        return self.offset < len(self.data)

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(">" + layout, self.data, self.offset)
        self.offset += struct.calcsize(">" + layout)
        return values

    def padded(self) -> bytes:
        (size,) = self.take("i")
        return bytes(self.take(f"{size}s{-size % 4}x")[0])


@dataclass
class Energies:
    units: dict[str, str]
    frames: dict[int, dict[str, float]]  # By step.
    steps: list[int]  # With any repeats.
    times: list[float] = field(default_factory=list)
    # By step: each term's sum since the frame before, and all the numbers of the data blocks.
    sums: dict[int, tuple[float, ...]] = field(default_factory=dict)
    blocks: dict[int, list[float]] = field(default_factory=dict)

    def series(self, term: str) -> list[float]:
        return [frame[term] for frame in self.frames.values()]


def read_edr(path: Path) -> Energies:
    cursor = Cursor(path)
    _, _, count = cursor.take("3i")
    units = {cursor.padded().decode(): cursor.padded().decode() for _ in range(count)}
    energies = Energies(units, {}, [])
    while cursor.more():
        time, step, samples, block_count = cursor.take("12xdqi24xi")
        arrays = [cursor.take("ii") for _ in range(block_count) for _ in range(*cursor.take("4xi"))]
        cursor.take("12x")
        stride = 3 if samples > 0 else 1
        values = cursor.take(f"{count * stride}f")
        energies.frames[step] = dict(zip(units, values[::stride], strict=True))
        energies.sums[step] = values[stride - 1 :: stride]
        energies.blocks[step] = [x for kind, n in arrays for x in cursor.take(f"{n}{'ifdq'[kind]}")]
        energies.times.append(time)
        energies.steps.append(step)
    return energies


def read_xtc(path: Path) -> list[tuple[int, int]]:
    """The step and the atom count of each frame."""
    cursor, frames = Cursor(path), []
    while cursor.more():
        atoms, step = cursor.take("4xii76x")
        cursor.padded()
        frames.append((step, atoms))
    return frames


def read_trr(path: Path) -> list[tuple[int, dict[str, tuple[float, ...]]]]:
    """The step of each frame, and whichever of box, x, v and f it has."""
    cursor, frames = Cursor(path), []
    while cursor.more():
        *sizes, step = cursor.take("32xi16xiii4xi12x")
        named = zip(("box", "x", "v", "f"), sizes, strict=True)
        frames.append((step, {name: cursor.take(f"{size // 4}f") for name, size in named if size}))
    return frames


def read_xvg(path: Path) -> list[list[float]]:
    lines = path.read_text().splitlines()
    return [[float(word) for word in line.split()] for line in lines if line[0] not in "#@"]


def read_gro(path: Path) -> tuple[list[tuple[int, tuple[float, ...]]], list[float]]:
    """The residue number and the position of each atom, and the box."""
    _, _, *atoms, box = path.read_text().splitlines()
    return (
        [(int(a[:5]), tuple(float(a[i : i + 8]) for i in (20, 28, 36))) for a in atoms],
        [float(word) for word in box.split()],
    )


def results(folder: Path) -> dict[str, bytes]:
    """Of the log, these are the rows of energies and averages, and the exchanges."""
    found = {path.name: path.read_bytes() for path in folder.glob("md[._]*")}
    rows = re.findall(rb"(?m)^(?: +-?\d\.\d+e[-+]\d+)+$|^Repl ex.*", found["md.log"])
    found["md.log"] = b"\n".join(rows)
    return {name: data for name, data in found.items() if not name.endswith(".cpt")}
