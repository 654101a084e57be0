"""deform and cos-acceleration, against the work that they do and the velocities that they give."""

import math

from catalogue import PME, deform, make_input, needs_gromacs
from harness import Case
from outputs import read_edr, read_trr

EVERY_STEP = "nstcalcenergy 1; nstenergy 1"
MASSES = [14, 14, 16, 4, 4] * 3 + [16, 4, 4] * 22 + [14, 14]


@needs_gromacs
class Deform(Case):
    def test_the_energy_changes_by_the_work(self) -> None:
        """Rigid, charged molecules cross the sides as the box takes new edges."""
        rigid = f"define -DSETTLE; constraints h-bonds; lincs-iter 2; {PME}; fourierspacing 0.1"
        cases: list[tuple[str, str, dict[str, tuple[float, str]]]] = [
            ("0 0 0 3 0 0", "", {"XY": (3, "YY")}),
            ("3 0 -0.6 0 0 0", "0 0 0.5 0 0 0", {"XX": (3, "X"), "ZZ": (-0.6, "Z")}),
        ]
        for rates, box, powers in cases:
            options = f"{rigid}; {EVERY_STEP}; {deform(rates)}; nsteps 1000; dt 0.0005"
            options += "; gen-temp 1000"
            make_input(self.folder, f"{options}; box 1.9 1.9 1.9 {box}")
            self.mdrun("-deffnm md")
            frames = list(read_edr(self.folder / "md.edr").frames.values())[10:]
            work = 0.0
            for e in frames:
                for element, (rate, side) in powers.items():
                    work -= e[f"Pres-{element}"] * e["Volume"] * rate / e[f"Box-{side}"]
                if box:  # The leaning edge keeps its x, so the flow also shears.
                    work += e["Pres-XY"] * e["Volume"] * 3 * 0.5 / (e["Box-X"] * e["Box-Y"])
            work *= 0.0005 / 16.6053907
            gain = frames[-1]["Total Energy"] - frames[0]["Total Energy"]
            with self.subTest(rates):
                self.assertGreater(abs(work), 8)
                self.assertAlmostEqual(gain, work, delta=0.4)
                last = frames[-1]["Box-X" if box else "Box-YX"]
                self.assertAlmostEqual(last, 1.9 + 1.5 if box else 1.5 - 1.9, delta=1e-6)

    def test_a_run_goes_on_from_the_last_configuration(self) -> None:
        """Its molecules are whole, so their atoms have other images than in the run."""
        options = f"{EVERY_STEP}; {deform('0 0 0 2 1 0')}; tcoupl v-rescale; nsteps 600"
        make_input(self.folder, options)
        self.mdrun("-deffnm md")
        again = f"{options}; gen-vel no; continuation yes; deform-init-flow no; nsteps 0"
        make_input(self.folder, again, "next", start="md.gro")
        self.mdrun("-deffnm next")
        ended, begun = (read_edr(self.folder / f"{n}.edr") for n in ("md", "next"))
        self.assertAlmostEqual(
            begun.frames[0]["Temperature"], ended.frames[600]["Temperature"], delta=3
        )

    def test_a_box_that_becomes_too_small(self) -> None:
        make_input(self.folder, f"{deform('-2 0 0 0 0 0')}; nsteps 300")
        self.assertRegex(self.mdrun("-deffnm md", status=1), "step 2(49|50): deform would make")

    def test_other_rates_after_a_checkpoint(self) -> None:
        make_input(self.folder, deform("0 0 0 1 0 0"))
        self.mdrun("-deffnm md")
        make_input(self.folder, deform("0 0 0 2 0 0"))
        self.assertIn("grompp -t", self.mdrun("-deffnm md -cpi -nsteps 10", status=1))


@needs_gromacs
class Cosine(Case):
    def test_the_thermostat_scales_all_but_the_profile(self) -> None:
        options = f"{EVERY_STEP}; tc-grps System; ref-t 100; tau-t 0.01; nsttcouple 1; "
        options += "tcoupl berendsen; comm-mode none; nstxout 1; nstvout 1; nstfout 1; nsteps 31"
        make_input(self.folder, f"{options}; cos-acceleration 20")
        self.mdrun("-deffnm md")
        energies = read_edr(self.folder / "md.edr").frames[30]
        now, then = (frame for _, frame in read_trr(self.folder / "md.trr")[30:])
        k = 2 * math.pi / 1.9

        def amplitude(frame: dict[str, tuple[float, ...]]) -> float:
            atoms = zip(MASSES, frame["v"][::3], frame["x"][2::3], strict=True)
            return sum(2 * m * v * math.cos(k * z) for m, v, z in atoms) / sum(MASSES)

        self.assertGreater(amplitude(now), 0.3)
        for atom, mass in enumerate(MASSES):
            cosine = math.cos(k * now["x"][3 * atom + 2])
            profile = amplitude(now) * cosine
            v = profile + energies["Lamb-System"] * (now["v"][3 * atom] - profile)
            v += 0.001 * (now["f"][3 * atom] / mass + 20 * cosine)
            self.assertAlmostEqual(then["v"][3 * atom], v, delta=2e-6)
        self.assertAlmostEqual(energies["2CosZ*Vel-X"], amplitude(then), delta=1e-5)
        density = sum(MASSES) * 1.66053907e-27 / 1.9e-9**3
        viscosity = 20e15 / (amplitude(then) * 1e3) * density / (k * 1e9) ** 2
        self.assertAlmostEqual(energies["1/Viscosity"] * viscosity, 1, delta=1e-4)
