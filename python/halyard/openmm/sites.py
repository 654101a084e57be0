"""OpenMM's virtual sites."""

import math
from collections import defaultdict

import numpy as np

from halyard.builder import Builder, Listed
from halyard.openmm.document import Node

Site = tuple[Listed, list[float], list[float]]  # Its kind, the atoms that make it, its parameters.
Lengths = dict[frozenset[float], float]  # Of constraints.


def _numbers(site: Node, prefix: str, count: int) -> list[float]:
    return [site.number(f"{prefix}{i + 1}") for i in range(count)]


def _average(site: Node, kind: Listed, count: int) -> Site:
    weights = _numbers(site, "w", count)
    if abs(sum(weights) - 1) > 1e-6:
        raise site.refusal("with weights that do not add up to 1")
    return kind, _numbers(site, "p", count), weights[1:]


def _in_rigid_frame(site: Node, atoms: list[float], lengths: Lengths) -> Site:
    """Any point that is fixed to a rigid triangle is a j + b k + c (j x k) from its first atom."""
    sides = [lengths.get(frozenset((atoms[a], atoms[b]))) for a, b in ((0, 1), (0, 2), (1, 2))]
    j, k, base = (side or 0.0 for side in sides)
    if not abs(j - k) < base < j + k:
        raise site.refusal("off the axis of its frame, unless its three particles are rigid")
    along = (j * j + k * k - base * base) / (2 * j)
    triangle = np.array([[0, 0, 0], [j, 0, 0], [along, math.sqrt(k * k - along * along), 0]])
    origin, x, y = (np.array(_numbers(site, name, 3)) @ triangle for name in ("wo", "wx", "wy"))
    z = np.cross(x, y)
    axes = np.array([axis / np.linalg.norm(axis) for axis in (x, np.cross(z, x), z)])
    basis = np.array([triangle[1], triangle[2], np.cross(triangle[1], triangle[2])])
    place = origin + np.array(_numbers(site, "pos", 3)) @ axes
    return Listed.SITE_3OUT, atoms, np.linalg.solve(basis.T, place).tolist()


def _local(site: Node, lengths: Lengths) -> Site:
    if "p3" not in site.attributes or "p4" in site.attributes:
        raise site.refusal("on other than three particles")
    atoms = _numbers(site, "p", 3)
    distance, *aside = _numbers(site, "pos", 3)
    _, towards_j, towards_k = _numbers(site, "wx", 3)
    towards = towards_j + towards_k
    if any(aside) or _numbers(site, "wo", 3) != [1, 0, 0] or towards == 0:
        return _in_rigid_frame(site, atoms, lengths)
    distance *= math.copysign(1, towards)
    if towards_k == 0:
        return Listed.SITE_2FD, atoms[:2], [distance]
    return Listed.SITE_3FD, atoms, [towards_k / towards, distance]


def _convert(site: Node, lengths: Lengths) -> Site:
    match site.tag:
        case "TwoParticleAverageSite":
            return _average(site, Listed.SITE_2, 2)
        case "ThreeParticleAverageSite":
            return _average(site, Listed.SITE_3, 3)
        case "OutOfPlaneSite":
            weights = [site.number(name) for name in ("w12", "w13", "wc")]
            return Listed.SITE_3OUT, _numbers(site, "p", 3), weights
        case "LocalCoordinatesSite":
            return _local(site, lengths)
    raise site.refusal("as a virtual site")


def add_sites(builder: Builder, system: Node) -> None:
    sites = system.child("Particles").children
    lengths: Lengths = {}
    if any(site.tag == "LocalCoordinatesSite" for site in sites):
        rows = system.child("Constraints").columns("p1", "p2", "d").tolist()
        lengths = {frozenset((a, b)): length for a, b, length in rows}
    found = defaultdict(list)
    for site in sites:
        kind, atoms, parameters = _convert(site, lengths)
        found[kind].append(([site.row, *atoms], parameters))
    for kind, entries in found.items():
        builder.add(kind, [atoms for atoms, _ in entries], [values for _, values in entries])
