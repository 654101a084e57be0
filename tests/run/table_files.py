"""Tabulated potentials by the names of their files. Each is one that GROMACS has a formula for."""

import math
from collections.abc import Callable


def tabulate(first: float, last: float, rows: int, *functions: Callable[[float], float]) -> str:
    lines = []
    for row in range(rows):
        x = first + (last - first) * row / (rows - 1)
        columns = (f"{f(x):.12g} {(f(x - 1e-6) - f(x + 1e-6)) / 2e-6:.9g}" for f in functions)
        lines.append(f"{x:g} {' '.join(columns)}\n")
    return "".join(lines)


def cosine(degrees: float) -> float:
    return math.cos(math.radians(degrees))


TABLES = {
    "table_b0.xvg": tabulate(0, 0.6, 61, lambda r: 0.5 * (r - 0.15) ** 2),
    "table_a0.xvg": tabulate(0, 180, 181, lambda a: 0.5 * (cosine(a) - cosine(60)) ** 2),
    "table_d0.xvg": tabulate(-180, 180, 181, lambda a: 1 + cosine(2 * a - 40)),
}
# The 12-6 potential, which is flat where no atom comes.
WALL = tabulate(
    0, 2.5, 1251, lambda r: 0, lambda r: -(max(r, 0.051) ** -6), lambda r: max(r, 0.051) ** -12
)
TABLES |= {
    f"table_{group}_wall{wall}.xvg": WALL
    for group in ("Solute", "Others", "rest")
    for wall in (0, 1)
}
