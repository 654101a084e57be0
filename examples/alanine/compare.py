#!/usr/bin/env python3
"""Compares the profiles that `run` left in a folder, and plots them in alanine.svg there.

compare.py FOLDER
"""

import bisect
import itertools
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path

KT = 0.0083144626 * 300  # kJ/mol
BIAS_FACTOR = 15  # As in plumed.dat.
ANGLES = range(-180, 181, 4)  # Degrees.
COLOURS = ("#2b6cb0", "#dd6b20", "#2f855a")

Points = list[tuple[float, float]]  # Degrees and kJ/mol, in order of the angle.


def read_points(path: Path) -> Points:
    rows = (line.split() for line in path.read_text().splitlines())
    return [(float(row[0]), float(row[1])) for row in rows if row and row[0][0] not in "#@"]


def metadynamics(folder: Path) -> Points:
    """The bias tends to -(1 - 1 / factor) F. Its mean over the second half has less noise."""
    grids = read_points(folder / "metadynamics/bias")
    biases = defaultdict(list)
    for phi, bias in grids:
        biases[math.degrees(phi)].append(bias)
    scale = -BIAS_FACTOR / (BIAS_FACTOR - 1)
    return [(phi, scale * statistics.fmean(b[len(b) // 2 :])) for phi, b in biases.items()]


def awh(folder: Path) -> Points:
    return read_points(max(folder.glob("awh/awh_t*.xvg"), key=lambda path: float(path.stem[5:])))


def profile(points: Points) -> list[float]:
    """At ANGLES, with a mean of zero."""
    ring = [(points[-1][0] - 360, points[-1][1]), *points, (points[0][0] + 360, points[0][1])]
    values = []
    for angle in ANGLES:
        above = min(bisect.bisect(ring, (angle, math.inf)), len(ring) - 1)
        (x0, y0), (x1, y1) = ring[above - 1], ring[above]
        values.append(y0 + (y1 - y0) * (angle - x0) / (x1 - x0) if x1 > x0 else y1)
    mean = statistics.fmean(values)
    return [value - mean for value in values]


def basin_difference(values: list[float]) -> float:
    """The free energy of 0 < phi < 120 degrees, over that of the rest."""
    weights = [
        (0 < a < 120, math.exp(-f / KT)) for a, f in zip(ANGLES[1:], values[1:], strict=True)
    ]
    inside, outside = (sum(w for at, w in weights if at == side) for side in (True, False))
    return -KT * math.log(inside / outside)


def plot(profiles: dict[str, list[float]]) -> str:
    """The profiles, and under them each one's difference from their mean."""
    mean = [statistics.fmean(values) for values in zip(*profiles.values(), strict=True)]
    lowest = min(mean)
    parts = ['<rect width="100%" height="100%" fill="white"/>']

    def x_of(angle: float) -> float:
        return 70 + 1.3 * (angle + 180)

    def text(x: float, y: float, words: str, style: str = 'text-anchor="middle"') -> None:
        parts.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>')

    def line(heights: list[float], colour: str) -> None:
        points = " ".join(f"{x_of(a):.0f},{y:.1f}" for a, y in zip(ANGLES, heights, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')

    levels = [(f, 250 - 3.3 * f) for f in range(0, 71, 10)] + [
        (d, 320 - 35 * d) for d in (-1, 0, 1)
    ]
    for value, y in levels:
        parts.append(f'<path d="M{x_of(-180):.0f} {y:.0f}H{x_of(180):.0f}" stroke="#ddd"/>')
        text(62, y + 4, str(value), 'text-anchor="end"')
    for angle in range(-180, 181, 60):
        text(x_of(angle), 380, str(angle))
    text(x_of(0), 398, "φ (degrees)")
    for y, words in ((135, "Free energy (kJ/mol)"), (320, "Less the mean")):
        text(-y, 24, words, 'text-anchor="middle" transform="rotate(-90)"')
    for row, ((name, values), colour) in enumerate(zip(profiles.items(), COLOURS, strict=True)):
        line([250 - 3.3 * (f - lowest) for f in values], colour)
        line([320 - 35 * (f - m) for f, m in zip(values, mean, strict=True)], colour)
        text(90, 44 + 17 * row, name, f'fill="{colour}"')
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="560" height="408" '
    return "\n".join([head + 'font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])


def main(folder: Path) -> None:
    profiles = {
        "Metadynamics": profile(metadynamics(folder)),
        "Umbrella exchange": profile(read_points(folder / "umbrella/profile.xvg")),
        "AWH": profile(awh(folder)),
    }
    for name, values in profiles.items():
        barrier = max(values) - min(values)
        print(f"{name}: basins differ by {basin_difference(values):.2f}, barrier {barrier:.2f}")
    for a, b in itertools.combinations(profiles, 2):
        errors = [abs(f - g) for f, g in zip(profiles[a], profiles[b], strict=True)]
        rms = math.sqrt(statistics.fmean(error**2 for error in errors))
        print(f"{a} less {b}: RMS {rms:.2f}, largest {max(errors):.2f}")
    (folder / "alanine.svg").write_text(plot(profiles), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
