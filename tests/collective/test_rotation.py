"""Enforced rotation: every potential against its published formula, and the tables against
GROMACS's."""

import math
import random
from collections.abc import Sequence

from catalogue import make_input, needs_gromacs, rotation
from gromacs import gmx_mdrun
from harness import Case
from outputs import read_edr, read_gro, read_xvg
from vectors import (
    Vector,
    add,
    cross,
    dot,
    forces_of,
    frames_of,
    mean,
    sub,
    times,
    turned,
    unit,
    write_gro,
)

TYPES = "iso iso-pf pm pm-pf rm rm-pf rm2 rm2-pf flex flex-t flex2 flex2-t".split()
MASSES = [14, 14, 16, 4, 4] * 3
AXIS, PIVOT = unit((1, -2, 2)), (0.5, 0.8, 0.9)
K, RATE, EPSILON, SLAB = 300, 40, 0.01, 0.3
GROUP = f"k {K}; rate {RATE}; eps {EPSILON}; slab-dist {SLAB}; pivot 0.5 0.8 0.9; massw yes"
EDGES = [(3, 0, 0), (0.8, 3, 0), (-0.6, 1, 3)]
BOX = "3 3 3 0 0 0.8 0 -0.6 1"


def spring(kind: str, d: Vector, r: Vector) -> float:
    if kind == "iso":
        return dot(sub(d, r), sub(d, r))
    if kind == "pm":
        return dot(sub(d, r), sub(d, r)) - dot(sub(d, r), AXIS) ** 2
    if kind in ("rm", "flex"):
        return dot(unit(cross(AXIS, r)), d) ** 2
    tangent = cross(AXIS, d)
    return dot(tangent, r) ** 2 / (dot(tangent, tangent) + EPSILON)


def slab_weights(x: Sequence[Vector], origin: Vector, n: int | None) -> list[float]:
    if n is None:
        return [float(m) for m in MASSES]
    heights = (dot(sub(p, origin), AXIS) / SLAB - n for p in x)
    gaussians = (math.exp(-(h**2) / 0.98) / math.sqrt(0.98 * math.pi) for h in heights)
    return [m * g for m, g in zip(MASSES, gaussians, strict=True)]


def energy(name: str, x: list[Vector], y: list[Vector], degrees: float, centre: Vector) -> float:
    """`centre` is that of x. The flex-t potentials treat it as fixed."""
    kind, _, variant = name.partition("-")
    origins = (centre, mean(y, MASSES)) if variant == "t" else ((0, 0, 0), (0, 0, 0))
    total = 0.0
    for n in range(-7, 10) if "flex" in kind else [None]:
        weights = slab_weights(x, origins[0], n)
        c, b = mean(x, weights), mean(y, slab_weights(y, origins[1], n))
        if n is None and not variant:
            c = b = PIVOT
        total += sum(
            w * spring(kind, sub(p, c), turned(AXIS, degrees, sub(q, b)))
            for w, p, q in zip(weights, x, y, strict=True)
            if w > 1e-9
        )
    return K / 2 * len(x) / sum(MASSES) * total


@needs_gromacs
class Rotation(Case):
    def make(self, groups: list[str], more: str = "", name: str = "md") -> list[Vector]:
        """Returns the first positions, which are the reference too."""
        make_input(self.folder, f"box {BOX}; nstfout 1; {rotation(*groups)}; {more}", name)
        return [x for _, x in read_gro(self.folder / "conf.gro")[0]]

    def rerun(self, x: list[Vector], time: float, name: str = "md") -> list[Vector]:
        """Returns the forces. Each atom is in some other image."""
        chance = random.Random(2)
        scattered = [add(p, chance.choice(EDGES), chance.choice((-1, 0, 1))) for p in x]
        write_gro(self.folder / "frame.gro", scattered, BOX, time)
        self.mdrun(f"-deffnm {name} -rerun frame.gro")
        return frames_of(self.folder / f"{name}.trr", "f")[0]

    def test_energies_forces_and_torques(self) -> None:
        self.make(["type iso; k 0"], name="plain")
        y = self.make([f"{GROUP}; type {t}; vec 1 -2 2; min-gauss 1e-7" for t in TYPES])
        chance, time = random.Random(1), 0.4
        x = [add(p, tuple(chance.gauss(0, 0.01) for _ in range(3))) for p in y]
        added = map(sub, self.rerun(x, time), self.rerun(x, time, "plain"))
        x, y, centre = x[:15], y[:15], mean(x[:15], MASSES)
        row = read_xvg(self.folder / "md.xvg")[0]
        total: list[Vector] = [(0, 0, 0)] * 15
        for g, name in enumerate(TYPES):

            def energy_at(at: list[Vector], name: str = name) -> float:
                return energy(name, at, y, RATE * time, centre)

            forces = forces_of(energy_at, x)
            total = list(map(add, total, forces))
            _, torque, found = row[1 + len(TYPES) + 3 * g :][:3]
            self.assertAlmostEqual(found / energy_at(x), 1, delta=1e-4, msg=name)
            if "flex" not in name:
                around = centre if "pf" in name else PIVOT
                arms = (cross(sub(p, around), f) for p, f in zip(x, forces, strict=True))
                expected = sum(dot(AXIS, arm) for arm in arms)
                self.assertAlmostEqual(torque / expected, 1, delta=1e-4, msg=name)
        for expected_force, found_force in zip(total, added, strict=False):
            self.assertLess(math.dist(expected_force, found_force), 0.05)
        term = read_edr(self.folder / "md.edr").series("COM Pull En.")[0]
        self.assertAlmostEqual(term / sum(row[3 + len(TYPES) :: 3]), 1, delta=1e-5)

    def test_angles_of_a_rigid_turn_far_from_the_reference(self) -> None:
        fits = ["iso-pf", "flex-t", "flex2-t; fit-method norm", "rm2-pf; fit-method potential"]
        y = self.make([f"{GROUP}; vec 1 -2 2; potfit-step 2; type {fit}" for fit in fits])
        centre = mean(y[:15], MASSES)
        drifted = add(centre, times(0.5, add(EDGES[0], EDGES[2])))
        self.rerun([add(drifted, turned(AXIS, 34, sub(p, centre))) for p in y], time=1)
        angles = read_xvg(self.folder / "md.xvg")[0][5::3]
        for found, expected in zip(angles, (-6, 34, 34, -6), strict=True):
            self.assertAlmostEqual(found, expected, delta=1e-3)
        slab_angles = read_xvg(self.folder / "md_rotangles.log")[0][5::3]
        self.assertGreater(len(slab_angles), 3)
        for found in slab_angles:
            self.assertAlmostEqual(found, 34, delta=2e-3)

    def test_a_group_far_behind_its_reference_stays_whole(self) -> None:
        y = self.make([f"{GROUP}; type iso-pf; vec 1 -2 2"], "box 1.6 1.6 1.6")
        for time in (3, 4.5):
            write_gro(self.folder / "frame.gro", y, "1.6 1.6 1.6", time)
            self.mdrun("-deffnm md -rerun frame.gro")
            expected = energy("iso-pf", y[:15], y[:15], RATE * time, PIVOT)
            self.assertAlmostEqual(read_xvg(self.folder / "md.xvg")[0][4] / expected, 1, delta=1e-4)

    def test_tables_are_those_of_gromacs(self) -> None:
        groups = [f"{GROUP}; type {t}; vec 1 1 0; rate 900; slab-dist 0.6" for t in TYPES]
        groups += [f"{groups[i]}; fit-method potential; potfit-step 3" for i in (2, 10)]
        self.make(groups, "nsteps 20; rot-nstrout 5; rot-nstsout 10")
        gmx_mdrun(self.folder, "-s", "md.tpr")
        self.mdrun("-deffnm md -ro md_rotation")
        for name in ("rotation.xvg", "rotangles.log", "rotslabs.log", "rottorque.log"):
            ours, theirs = (  # GROMACS 2022 has no rows for the first step.
                [row for row in read_xvg(self.folder / file) if row[0] > 0]
                for file in (f"md_{name}", name)
            )
            self.assertEqual(len(ours), len(theirs))
            for our_row, their_row in zip(ours, theirs, strict=True):
                for i, (a, b) in enumerate(zip(our_row, their_row, strict=True)):
                    self.assertAlmostEqual(a, b, delta=0.02 + 1e-3 * abs(b), msg=(name, i))

    def test_a_group_beyond_the_reference_slabs_stops_the_run(self) -> None:
        y = self.make([f"{GROUP}; type flex; vec 0 0 1; slab-dist 0.1"])
        write_gro(self.folder / "frame.gro", [add(p, (0, 0, 1)) for p in y], BOX)
        self.assertIn("rotation group 0", self.mdrun("-deffnm md -rerun frame.gro", status=1))
