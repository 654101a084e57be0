"""Integrators, coupling, constraints and minimisers, against GROMACS on the same input."""

import re
import shutil
import unittest

from gromacs import GMX, gmx, gmx_mdrun
from harness import FULL, Case
from mixture import CUBE, SKEWED, make_input
from outputs import read_edr, read_trr

VV = "integrator md-vv; "
AVEK = "integrator md-vv-avek; nsttcouple 1; nstpcouple 1; "
CHAINS = "tcoupl nose-hoover; ref-t 300 300; "
BERENDSEN = "tcoupl berendsen; pcoupl berendsen; "
PARRINELLO = "pcoupl parrinello-rahman; "
FLEXIBLE = "constraints none; define -DFLEXIBLE; "
MTTK = VV + CHAINS + FLEXIBLE + "pcoupl mttk; nstpcouple 2; "
ANDERSEN = FLEXIBLE + "tcoupl andersen-massive; nsttcouple 1; tau-t 0.008 0.008; "
SITES = "define -DSITES; "
NETWORKS = "constraints all-bonds; dt 0.002; "
SHEAR = (
    "pcoupltype anisotropic; ref-p 300 100 200 0 0 0; "
    "compressibility 1e-4 5e-5 7e-5 3e-5 4e-5 6e-5; "
)
TENSION = "pcoupltype surface-tension; ref-p 300 100; compressibility 1e-4 5e-5; "
# Without noise, the stochastic integrators can be compared step by step.
COLD_SD = "integrator sd; ref-t 0 0; "
COLD_BD = "integrator bd; ref-t 0 0; "
FROZEN = "freezegrps Oxygens Waters Atoms; freezedim Y Y Y N Y N Y N Y; "
HELD = "freezegrps Atoms; freezedim Y Y Y; "
PUSHED = "acc-grps Chains Atoms; accelerate 50 0 -30 0 200 10; "
MTS = "mts yes; mts-level2-factor 2; coulombtype pme; "
ALL_SLOW = "mts-level2-forces longrange-nonbonded nonbonded pair dihedral angle pull; "
PULL = (
    "pull yes; pull-ngroups 2; pull-ncoords 1; pull-group1-name First; pull-group2-name Second; "
    "pull-coord1-groups 1 2; pull-coord1-k 5000; pull-coord1-start yes; pull-coord1-dim Y Y N; "
    "pull-pbc-ref-prev-step-com yes; pull-group1-pbcatom 2; pull-group2-pbcatom 12; "
)
# Coordinates. A water's virtual site may be in another image.
NOT_WATER = range(-3 * 8, 3 * 80)


def rounding_error(term: str, unit: str, value: float) -> float:
    """GROMACS takes constraint forces from rounded positions, which blurs the virial."""
    if term.startswith("Box-Vel"):
        return 3e-4 * abs(value) + 1e-4
    limits = {"bar": 5, "bar nm": 15, "kJ/mol": 1.5 if "Vir" in term else 0.03, "K": 0.03}
    return 3e-5 * abs(value) + limits.get(unit, 1e-3 if "Xi" in term else 2e-5)


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class Integrators(Case):
    def assert_close(self, name: str, reference: str = "gmx") -> None:
        """Each term at each step that `name` has, and the last positions and velocities."""
        ours, theirs = (read_edr(self.folder / f"{n}.edr") for n in (name, reference))
        self.assertEqual(ours.steps, theirs.steps[-len(ours.steps) :])
        for step, frame in ours.frames.items():
            for term, value in frame.items():
                limit = rounding_error(term, ours.units[term], value)
                self.assertAlmostEqual(value, theirs.frames[step][term], None, (term, step), limit)
        last, expected = (read_trr(self.folder / f"{n}.trr")[-1][1] for n in (name, reference))
        for kind, limit in (("x", 5e-5), ("v", 3e-3)):
            errors = (abs(last[kind][i] - expected[kind][i]) for i in NOT_WATER)
            self.assertLess(max(errors), limit, kind)

    def compare(self, options: str, box: str = SKEWED) -> None:
        make_input(self.folder, options, box)
        self.mdrun("-s md -deffnm ours")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        ours, theirs = (read_edr(self.folder / f"{name}.edr") for name in ("ours", "gmx"))
        self.assertEqual(list(ours.units.items()), list(theirs.units.items()))
        self.assertEqual(ours.steps, theirs.steps)
        self.assert_close("ours")

    def compare_each(self, quick: list[str], more: list[str]) -> None:
        for options in quick + (more if FULL else []):
            with self.subTest(options):
                self.compare(options)

    def test_velocity_verlet(self) -> None:
        self.compare_each(
            [VV + BERENDSEN + SITES + NETWORKS, VV + PARRINELLO + SHEAR, AVEK + CHAINS],
            [
                VV + CHAINS + "nstcalcenergy 7; nstenergy 7; nsttcouple 3; nstcomm 14",
                VV + CHAINS + SITES + "print-nose-hoover-chain-variables yes; init-step 3",
                VV + FROZEN + PUSHED,
                VV + ANDERSEN + "ref-t 0 0",
                MTTK + "define -DFLEXIBLE -DSITES",
                MTTK + "nh-chain-length 40",
                AVEK + BERENDSEN,
            ],
        )

    def test_groups(self) -> None:
        self.compare_each(
            [
                FROZEN + BERENDSEN + NETWORKS,
                PUSHED + CHAINS + PARRINELLO + "comm-mode linear-acceleration-correction",
                SITES + "comm-mode angular; comm-grps Chains Others",
            ],
            [
                COLD_SD + FROZEN + PUSHED,
                VV + "comm-mode angular",
                HELD + "comm-mode angular; comm-grps Chains",
                HELD + "comm-mode linear-acceleration-correction; comm-grps Chains",
                PUSHED + "comm-mode none",
                CHAINS + "tc-grps Atoms Molecules; freezegrps Atoms; freezedim Y Y Y",
            ],
        )

    def test_brownian_dynamics(self) -> None:
        self.compare_each(
            [COLD_BD + SITES + "tau-t 0.002 0.003"], [COLD_BD + NETWORKS + FROZEN + "bd-fric 3000"]
        )

    def test_shapes_of_the_box(self) -> None:
        self.compare_each([CHAINS + PARRINELLO + SHEAR, BERENDSEN + TENSION], [BERENDSEN + SHEAR])

    def test_box_that_shears_past_its_limit(self) -> None:
        options = BERENDSEN + SHEAR + "ref-p 0 0 0 -9000 0 0; tau-p 0.2"
        self.compare(options, CUBE + " 0 0 1.095 0 0 0")
        self.assertLess(read_edr(self.folder / "ours.edr").series("Box-YX")[-1], 0)

    def test_multiple_time_stepping(self) -> None:
        self.compare_each(
            [
                MTS + CHAINS + PARRINELLO + "epsilon-surface 3",
                MTS + ALL_SLOW + SITES + NETWORKS + BERENDSEN + PULL,
            ],
            [MTS + PULL, MTS + ALL_SLOW + "energygrps Chains Waters"],
        )

    def test_where_versions_of_gromacs_differ(self) -> None:
        year = re.findall(r"GROMACS version: +(\d+)", gmx(self.folder, "-version"))[0]
        if not FULL or int(year) < 2026:
            self.skipTest("it needs HY_TEST_FULL=1, and GROMACS 2026")
        self.compare_each(
            [PARRINELLO + TENSION, COLD_SD + PARRINELLO + SHEAR, MTS + FROZEN],
            [MTTK + "define -DFLEXIBLE -DSITES; dispcorr enerpres"],
        )

    def test_shake(self) -> None:
        """GROMACS's own SHAKE fails across the box's boundary, so its LINCS is the reference."""
        for options in (BERENDSEN, VV):
            with self.subTest(options):
                make_input(self.folder, options + NETWORKS)
                gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
                make_input(self.folder, options + NETWORKS + "constraint-algorithm shake")
                self.mdrun("-s md -deffnm ours")
                self.assert_close("ours")

    def continue_from(self, name: str, by_gromacs: bool) -> None:
        args = f"-s md -cpi {name}.cpt -noappend -deffnm after-{name}"
        if by_gromacs:
            gmx_mdrun(self.folder, *args.split())
        else:
            self.mdrun(args)
        self.assert_close(f"after-{name}.part0002")

    def test_checkpoints_both_ways(self) -> None:
        more = [VV + CHAINS + "nsttcouple 1", VV + PARRINELLO, MTS + CHAINS + PARRINELLO + SHEAR]
        for options in [MTTK, VV + BERENDSEN + PULL] + (more if FULL else []):
            with self.subTest(options):
                self.compare(options)
                self.mdrun("-s md -deffnm ours -nsteps 20")
                self.continue_from("ours", by_gromacs=True)
                gmx_mdrun(self.folder, "-s", "md", "-deffnm", "half", "-nsteps", "20")
                self.continue_from("half", by_gromacs=False)

    def test_checkpoints_of_the_older_velocity_verlet(self) -> None:
        """GROMACS would take our velocities for those of the full step, so it must refuse them."""
        self.compare(AVEK + CHAINS)
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "half", "-nsteps", "20")
        self.continue_from("half", by_gromacs=False)
        with self.assertRaisesRegex(AssertionError, "written by modular"):
            self.continue_from("ours", by_gromacs=True)

    def test_restarts_repeat_every_bit(self) -> None:
        quick = [MTTK + "nsttcouple 19; nstpcouple 19", AVEK + CHAINS]
        more = [
            VV + ANDERSEN,
            VV + "tcoupl v-rescale; ref-t 300 300; pcoupl c-rescale",
            MTS + FROZEN + PARRINELLO + SHEAR,
            "integrator bd; bd-fric 3000; constraint-algorithm shake",
        ]
        for options in quick + (more if FULL else []):
            with self.subTest(options):
                make_input(self.folder, options)
                self.mdrun("-s md -deffnm whole -reprod")
                self.mdrun("-deffnm md -reprod -nsteps 20")
                self.mdrun("-deffnm md -reprod -cpi")
                self.assert_same_outputs("md", "whole", "trr edr gro")

    def test_conserved_energy(self) -> None:
        """The baths take hundreds of kJ/mol, and all of it is accounted for."""
        gentle = "nsteps 1000; dt 0.0005; tau-t 0.05 0.05; ref-t 100 100; ref-p 20"
        for options in [MTTK] + ([VV + CHAINS + NETWORKS, AVEK + CHAINS] if FULL else []):
            with self.subTest(options):
                make_input(self.folder, options + gentle)
                self.mdrun("-deffnm md")
                energies = read_edr(self.folder / "md.edr")
                total, conserved = (energies.series(t) for t in ("Total Energy", "Conserved En."))
                self.assertGreater(total[0] - total[-1], 300)
                self.assertLess(max(conserved) - min(conserved), 3)

    def test_minimisers(self) -> None:
        """From the same start they get at least as low as GROMACS, and frozen axes stay put."""
        for options in ("integrator cg; " + SITES, "integrator l-bfgs; " + FLEXIBLE):
            with self.subTest(options):
                frozen = "freezegrps Atoms; freezedim Y N Y; "
                make_input(self.folder, options + frozen + "nsteps 40; nstxout 40; nstfout 0")
                self.mdrun("-s md -deffnm ours")
                gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
                ours, theirs = (
                    read_edr(self.folder / f"{n}.edr").series("Potential") for n in ("ours", "gmx")
                )
                self.assertEqual(ours, sorted(ours, reverse=True))
                self.assertGreater(ours[0] - ours[-1], 0.9 * (ours[0] - theirs[-1]))
                frames = [frame["x"][-24:] for _, frame in read_trr(self.folder / "ours.trr")]
                moved = [a != b for a, b in zip(frames[0], frames[-1], strict=True)]
                self.assertEqual(moved, [False, True, False] * 8)

    def test_refusals(self) -> None:
        for options, words in (
            (AVEK + PARRINELLO, "pcoupl = parrinello-rahman with integrator = md-vv-avek"),
            ("integrator l-bfgs", "integrator = l-bfgs with constraints"),
        ):
            with self.subTest(options):
                make_input(self.folder, options)
                self.refuses("-deffnm md", words)
