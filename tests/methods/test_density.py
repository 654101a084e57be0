"""Density-guided simulation against its formulae, and maps in every form that is read."""

import gzip
import itertools
import math
import statistics
import struct
from collections import defaultdict
from typing import Any

from catalogue import DENSITY, density, make_input, needs_gromacs
from gromacs import gmx_mdrun
from harness import Case
from maps import Map, Point
from outputs import read_edr, read_trr

TERM = "Dens. fitting"
MASSES = [14.0, 14, 16, 4, 4]
CHARGES = [0.2, -0.1, -0.5, 0.3, 0.1]
WIDTH, FORCE_CONSTANT = 0.15, 2000
ONE_STEP = f"{DENSITY}; nsteps 0; " + density(
    f"group Solute; force-constant {FORCE_CONSTANT}; gaussian-transform-spreading-width {WIDTH}"
)
GRID = Map()
VOXELS = list(itertools.product(*map(range, GRID.size)))


def similarity(measure: str, points: list[Point], weights: list[float], normalise: bool) -> float:
    reference = [GRID.value(GRID.place(voxel)) for voxel in VOXELS]
    if normalise:
        total = sum(reference)
        reference = [value / total for value in reference]
    spread: dict[tuple[int, ...], float] = defaultdict(float)
    for point, weight in zip(points, weights, strict=True):
        axes = []
        for x, start, h in zip(point, GRID.start, GRID.spacing, strict=True):
            gaussian = statistics.NormalDist(x / h - start, WIDTH / h)
            nearest, reach = round(gaussian.mean), math.ceil(4 * WIDTH / h - 1e-9)
            axes.append([(i, gaussian.pdf(i)) for i in range(nearest - reach, nearest + reach)])
        for (i, a), (j, b), (k, c) in itertools.product(*axes):
            spread[i, j, k] += weight * a * b * c
    model = [spread[voxel] for voxel in VOXELS]
    pairs = list(zip(reference, model, strict=True))
    if measure == "inner-product":
        return sum(m * d for m, d in pairs) / len(pairs)
    if measure == "relative-entropy":
        return sum(m * math.log(d / m) for m, d in pairs if m > 0 and d > 0)
    return statistics.correlation(reference, model)


@needs_gromacs
class Density(Case):
    def first_step(self, name: str) -> tuple[float, dict[str, tuple[float, ...]]]:
        self.mdrun(f"-deffnm {name}")
        energy = read_edr(self.folder / f"{name}.edr").frames[0].get(TERM, 0)
        return energy, read_trr(self.folder / f"{name}.trr")[0][1]

    def test_energy_and_forces(self) -> None:
        make_input(self.folder, "nsteps 0", "plain")
        plain = self.first_step("plain")[1]
        x = [plain["x"][3 * atom : 3 * atom + 3] for atom in range(5)]
        # The turn takes the atoms into the map only from an image beyond the box.
        turn = "transformation-matrix 0 -1 0 1 0 0 0 0 1; shift-vector 2.9 0.3 0.1"
        for measure, weight, normalise, more in [
            ("inner-product", "charge", False, ""),
            ("relative-entropy", "unity", True, ""),
            ("cross-correlation", "mass", True, ""),
            ("cross-correlation", "unity", False, turn),
        ]:
            options = f"similarity-measure {measure}; atom-spreading-weight {weight}; "
            options += f"normalize-densities {normalise}; {more}"
            make_input(self.folder, f"{ONE_STEP}; {density(options)}")
            energy, frame = self.first_step("md")
            raw = {"unity": [1.0] * 5, "mass": MASSES, "charge": CHARGES}[weight]
            weights = [w / sum(raw) if normalise else w for w in raw]

            def expected(atom: int, d: int, by: float) -> float:
                moved = [list(point) for point in x]
                moved[atom][d] += by
                points = [
                    (1.0 - p[1], p[0] + 0.3, p[2] + 0.1) if more else tuple(p)  # noqa: B023
                    for p in moved
                ]
                return -FORCE_CONSTANT * similarity(measure, points, weights, normalise)  # noqa: B023

            with self.subTest(options):
                self.assertAlmostEqual(energy / expected(0, 0, 0), 1, delta=2e-5)
                for atom, d in [(0, 0), (2, 1), (3, 2)]:
                    slope = (expected(atom, d, 1e-6) - expected(atom, d, -1e-6)) / 2e-6
                    force = frame["f"][3 * atom + d] - plain["f"][3 * atom + d]
                    self.assertGreater(abs(force), 0.1)
                    self.assertAlmostEqual(
                        force, -weights[atom] * slope, delta=2e-3 + 1e-4 * abs(force)
                    )

    def test_every_form_of_a_map(self) -> None:
        make_input(self.folder, ONE_STEP)
        expected = self.first_step("md")[0]
        forms: list[dict[str, Any]] = [
            {"mode": 0, "axes": (2, 0, 1)},
            {"mode": 1, "order": ">", "axes": (1, 0, 2)},
            {"mode": 6, "by_origin": True, "axes": (1, 2, 0)},
            {"mode": 12, "extended": 80},
            {"order": ">", "by_origin": True},
        ]
        for form in forms:
            with self.subTest(form):
                (self.folder / "map.mrc").write_bytes(GRID.encode(**form))
                self.assertAlmostEqual(self.first_step("md")[0] / expected, 1, delta=1e-6)

    def test_bad_maps(self) -> None:
        def changed(word: int, layout: str, *values: Any) -> bytes:
            data = bytearray(GRID.encode())
            struct.pack_into(f"<{layout}", data, 4 * word, *values)
            return bytes(data)

        make_input(self.folder, ONE_STEP)
        for data, cause in [
            (b"", "not an MRC"),
            (gzip.compress(GRID.encode()), "gunzip"),
            (GRID.encode()[:-1], "cut short"),
            (changed(0, "3i", 1000, 1000, 1000), "cut short"),
            (changed(0, "3i", 60000, 60000, 60000), "crop"),
            (changed(3, "i", 4), "mode 4"),
            (changed(7, "i", 0), "voxel size"),
            (changed(15, "f", 120), "120 degrees"),
            (changed(16, "i", 2), "axes"),
            (changed(76, "20s", b"Chimera rotation: 1"), "rotated"),
            (changed(300, "f", math.nan), "value 45 "),
        ]:
            with self.subTest(cause):
                (self.folder / "map.mrc").write_bytes(data)
                self.refuses("-deffnm md", "map.mrc", cause)
        (self.folder / "map.mrc").unlink()
        self.refuses("-deffnm md", "map.mrc", "cannot open")

    def test_adaptive_scaling_goes_on_in_either_program(self) -> None:
        options = density(
            "nst 2; adaptive-force-scaling yes; adaptive-force-scaling-time-constant 0.02"
        )
        make_input(self.folder, f"{DENSITY}; {options}; nsteps 60; nstenergy 10")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        self.mdrun("-s md -deffnm mixed -nsteps 20")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "mixed", "-cpi", "mixed", "-nsteps", "20")
        self.mdrun("-s md -deffnm mixed -cpi")
        theirs, ours = (read_edr(self.folder / f"{n}.edr").series(TERM) for n in ("gmx", "mixed"))
        self.assertGreater(abs(math.log(theirs[-1] / theirs[0])), 0.3)
        for a, b in zip(theirs, ours, strict=True):
            self.assertAlmostEqual(a / b, 1, delta=1e-3)
