#!/usr/bin/env python3
"""Prints a PDB file of acetyl-(alanine)10-methylamide as an ideal alpha helix, without hydrogens.

Each atom is placed from three earlier ones by a bond length (Å), an angle and a dihedral (degrees).
"""

import math

Vector = tuple[float, ...]

ALANINES = 10
PHI, PSI, OMEGA = -57.0, -47.0, 180.0


def direction(start: Vector, end: Vector) -> Vector:
    length = math.dist(start, end)
    return tuple((e - s) / length for s, e in zip(start, end, strict=True))


def normal(u: Vector, v: Vector) -> Vector:
    cross = tuple(u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3))
    return direction((0, 0, 0), cross)


def place(a: Vector, b: Vector, c: Vector, bond: float, angle: float, dihedral: float) -> Vector:
    """The atom d with that bond c-d, angle b-c-d and dihedral a-b-c-d."""
    along = direction(b, c)
    across = normal(direction(a, b), along)
    within = normal(across, along)
    theta, phi = math.radians(angle), math.radians(dihedral)
    x, y, z = -math.cos(theta), math.sin(theta) * math.cos(phi), math.sin(theta) * math.sin(phi)
    return tuple(c[i] + bond * (x * along[i] + y * within[i] + z * across[i]) for i in range(3))


def build() -> list[tuple[str, dict[str, Vector]]]:
    n: Vector = (0, 1.4, 0)  # Only fixes the first plane.
    ca: Vector = (0, 0, 0)
    c: Vector = (1.52, 0, 0)
    residues = [("ACE", {"CH3": ca, "C": c})]
    for _ in range(ALANINES + 1):
        residues[-1][1]["O"] = place(n, ca, c, 1.23, 120.5, PSI + 180)
        n = place(n, ca, c, 1.33, 116.2, PSI)
        ca = place(ca, c, n, 1.46, 121.7, OMEGA)
        cb = place(c, n, ca, 1.53, 110.5, PHI - 122.5)  # The side that makes it L-alanine.
        c = place(c, n, ca, 1.52, 111.2, PHI)
        residues.append(("ALA", {"N": n, "CA": ca, "CB": cb, "C": c}))
    residues[-1] = ("NME", {"N": n, "CH3": ca})
    return residues


def main() -> None:
    serial = 0
    for number, (residue, atoms) in enumerate(build(), 1):
        for name, (x, y, z) in atoms.items():
            serial += 1
            print(f"ATOM  {serial:5}  {name:3} {residue} A{number:4}    {x:8.3f}{y:8.3f}{z:8.3f}")


if __name__ == "__main__":
    main()
