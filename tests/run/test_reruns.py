"""A rerun takes from each frame what GROMACS takes, and writes what it writes."""

from catalogue import GROWTH, OPTIONS, STATES, make_input, needs_gromacs
from gromacs import gmx, gmx_mdrun
from harness import Case
from outputs import read_edr, read_trr, read_xvg

Numbers = list[float] | tuple[float, ...]
FRAMES = "nsteps 60; nstxout 20; nstvout 20; nstfout 20; nstxout-compressed 20; nstdhdl 10"
IN_TIME = (
    f"{OPTIONS['umbrella']}; pull-coord1-rate 0.02; pull-nstxout 1; pull-nstfout 1; "
    "electric-field-z 30 7 0 0"
)
ONE_LAMBDA = f"{GROWTH}; delta-lambda 0"


@needs_gromacs
class Reruns(Case):
    def make_frames(self, options: str) -> None:
        make_input(self.folder, f"{options}; {FRAMES}", "frames")
        self.mdrun("-deffnm frames")

    def assert_near(self, ours: Numbers, theirs: Numbers, floor: float, what: str) -> None:
        for a, b in zip(ours, theirs, strict=True):
            self.assertAlmostEqual(a, b, None, what, floor + 1e-4 * abs(b))

    def compare(self, options: str, args: str) -> None:
        make_input(self.folder, f"{options}; {FRAMES}")
        self.mdrun(f"-s md -deffnm ours -nobackup -rerun {args}")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "theirs", "-rerun", *args.split())
        written = [
            {n[len(p) :] for n in self.names() if n.startswith(p)} for p in ("ours", "theirs")
        ]
        self.assertEqual(*written)

        ours, theirs = (read_edr(self.folder / f"{name}.edr") for name in ("ours", "theirs"))
        self.assertEqual(list(ours.units), list(theirs.units))
        self.assertEqual((ours.steps, ours.times), (theirs.steps, theirs.times))
        for term in theirs.units:
            self.assert_near(ours.series(term), theirs.series(term), 0.01, term)
        for table in (name for name in written[0] if name.endswith(".xvg")):
            rows = (read_xvg(self.folder / f"{name}{table}") for name in ("ours", "theirs"))
            for our_row, row in zip(*rows, strict=True):
                self.assert_near(our_row, row, 0.01, table)
        frames = (read_trr(self.folder / f"{name}.trr") for name in ("ours", "theirs"))
        for (our_step, our_frame), (step, frame) in zip(*frames, strict=True):
            self.assertEqual((our_step, list(our_frame)), (step, list(frame)))
            self.assert_near(our_frame["f"], frame["f"], 0.1, "forces")
            if "-rerunvsite" not in args:  # With it, GROMACS gives the sites velocities.
                self.assertEqual(our_frame["v"], frame["v"])

    def convert(self, *args: str) -> None:
        gmx(self.folder, "trjconv", "-s", "frames", "-f", "frames.trr", *args, typed="0\n")

    def test_time_is_the_frames(self) -> None:
        self.make_frames(IN_TIME)
        for name in ("late.xtc", "late.gro"):
            with self.subTest(name):
                self.convert("-t0", "3", "-timestep", "0.5", "-o", name)
                self.compare(IN_TIME, name)

    def test_frames_without_step_and_time_are_counted(self) -> None:
        self.make_frames(IN_TIME)
        (self.folder / "plain.gro").write_text(self.text("conf.gro") + 2 * self.text("frames.gro"))
        self.compare(f"{IN_TIME}; init-step 19", "plain.gro")
        self.assertEqual(read_edr(self.folder / "ours.edr").steps, [19, 20, 21])

    def test_lambda_is_the_frames(self) -> None:
        self.make_frames(f"{GROWTH}; delta-lambda 0.01")
        for options in (ONE_LAMBDA, f"{ONE_LAMBDA}; coulombtype pme; init-lambda 0"):
            self.compare(options, "frames.trr")
        self.assertIn("Lambda was taken from the frames", self.text("ours.log"))

    def test_lambda_is_the_inputs(self) -> None:
        self.make_frames(f"{ONE_LAMBDA}; init-lambda 0.8")
        self.compare(ONE_LAMBDA, "frames.xtc")
        self.compare(STATES, "frames.trr")

    def test_slow_growth_gives_the_energies_of_its_run(self) -> None:
        """GROMACS adds the growth to the frame's lambda a second time."""
        self.make_frames(f"{GROWTH}; delta-lambda 0.01; nstenergy 20")
        self.mdrun("-s frames -deffnm again -rerun frames.trr")
        run, again = (read_edr(self.folder / f"{name}.edr") for name in ("frames", "again"))
        self.assert_near(again.series("Potential"), run.series("Potential"), 0.01, "Potential")

    def test_virtual_sites_are_the_frames_unless_asked(self) -> None:
        self.make_frames(OPTIONS["virtual-sites"])
        lines = self.text("frames.gro").splitlines()
        moved = [
            f"{line[:20]}{float(line[20:28]) + 0.01:8.3f}{line[28:]}" if " V " in line else line
            for line in lines
        ]
        (self.folder / "moved.gro").write_text("\n".join([*moved, ""]))
        potentials = []
        for flags in ("", " -rerunvsite"):
            self.compare(OPTIONS["virtual-sites"], "moved.gro" + flags)
            potentials += read_edr(self.folder / "ours.edr").series("Potential")
        self.assertGreater(abs(potentials[0] - potentials[1]), 0.1)

    def test_the_box_is_the_frames(self) -> None:
        options = "coulombtype pme; fourierspacing 0.1; dispcorr ener; pcoupl berendsen; "
        options += OPTIONS["positions"]
        self.make_frames(f"{options}; {OPTIONS['triclinic']}; ref-p 20000")
        self.compare(options, "frames.trr")
