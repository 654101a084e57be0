"""Energy groups, the Ewald sums, walls, sites and restraints, against GROMACS on one input."""

import itertools
import math
import random
import shutil
import unittest

from gromacs import GMX, gmx, gmx_mdrun
from harness import Case
from outputs import read_edr, read_trr

CUBE = "2.8 2.8 2.8"
SKEWED = CUBE + " 0 0 0.7 0 -0.7 0.7"
SETTINGS = {
    "nsteps": "30",
    "nstlist": "10",
    "nstcalcenergy": "5",
    "nstenergy": "10",
    "nstxout": "10",
    "nstfout": "30",
    "nstorireout": "10",
    "nstdisreout": "20",
    "coulombtype": "reaction-field",
    "rcoulomb": "0.9",
    "rvdw": "0.9",
    "verlet-buffer-tolerance": "1e-6",
    "gen-vel": "yes",
    "gen-seed": "1",
}
GROUPS = "energygrps Ends Core; "
NPT = "; pcoupl berendsen; nstpcouple 5; tau-p 1; ref-p 500; compressibility 4e-5"
WALLS = "; pbc xy; nwall 2; wall-atomtype A C; wall-density 9 20; ewald-geometry 3dc"
PULL = "pull yes; pull-ngroups 2; pull-group1-name One; pull-group2-name Two; "
PULL += "pull-coord1-groups 1 2; pull-coord1-start yes; "
# Chains of four beads with a site. One pair of types breaks the combination rule.
TYPES = """
[ defaults ]
1 2 yes 0.5 0.8
[ atomtypes ]
A 20 0 A 0.30 0.5
B 20 0 A 0.18 0.9
C 20 0 A 0.24 0.3
H 20 0 A 0 0
V 0 0 V 0.12 0.2
[ nonbond_params ]
A C 1 0.29 0.6
"""
CHAIN = """
[ atoms ]
1 A 1 M A 1 0.3
2 B 1 M B 2 0
3 H 1 M H 3 0.2
4 C 1 M C 4 -0.1
5 V 1 M V 5 -0.4
[ bonds ]
1 2 1 0.14 5000
2 3 1 0.14 5000
3 4 1 0.14 5000
[ pairs ]
1 4 1
[ pairs ]
2 4 2 0.7 0.2 -0.3 0.1 0.4
[ pairs_nb ]
1 3 1 0.1 0.4 0.15 0.2
[ virtual_sites2 ]
5 2 3 1 0.4
[ exclusions ]
5 1 2 3 4
"""
# Too far, much too far, and never averaged.
DISTANCES = """
[ distance_restraints ]
1 3 1 0 1 0.1 0.17 0.3 1
2 4 1 0 1 0.1 0.17 0.3 1
1 4 1 1 1 0.1 0.15 0.17 2
1 2 1 2 2 0.05 0.1 0.2 1
"""
TOO_NEAR = "1 3 1 3 1 0.2 0.3 0.4 1\n1 4 1 3 1 0.2 0.3 0.4 1"
SHAPE = [(0, 0, 0), (0.14, 0, 0), (0.14, 0.14, 0), (0.14, 0.14, 0.14), (0.14, 0.056, 0)]
CHAINS = 64


def orientation_restraints() -> str:
    """Two experiments, on the first chain."""
    pairs = list(itertools.combinations(range(1, 5), 2))
    lines = [
        f"{i} {j} 1 {experiment} {10 * experiment + n} {power} {factor} {n % 4 - 1.4} {1 + n % 3}"
        for experiment, power, factor in ((1, 3, 0.02), (2, 0, 3))
        for n, (i, j) in enumerate([*pairs, (1, 2), (2, 4)])
    ]
    return "\n".join(["[ orientation_restraints ]", *lines])


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class AgainstGromacs(Case):
    def prepare(
        self, options: str, box: str = SKEWED, first: str = CHAIN, shift: float = 0, copies: int = 1
    ) -> None:
        """Makes md.tpr. `first` describes the first `copies` chains. `shift` moves all."""
        jitter = random.Random(1)
        lines = []
        for corner in itertools.product((0.3, 1.0, 1.7, 2.4), repeat=3):
            for name, offset in zip("ABHCV", SHAPE, strict=True):
                exact = (c + o + shift for c, o in zip(corner, offset, strict=True))
                place = (x + jitter.uniform(-0.03, 0.03) for x in exact)
                lines.append(f"    1M    {name:>5}    1" + "".join(f"{x:8.3f}" for x in place))
        atoms = range(1, len(lines) + 1)
        # GROMACS 2022 files a listed pair rightly only if one of its atoms is in the first group.
        groups = {
            "System": list(atoms),
            "Ends": [n for n in atoms if n % 5 in (1, 4)],
            "Core": [n for n in atoms if n % 5 in (2, 0) and n < 100],
            "Fit": [1, 2, 3, 4],
            "One": [1],
            "Two": [6],
        }
        settings = SETTINGS | dict(option.split(" ", 1) for option in options.split("; "))
        files = {
            "conf.gro": ["Chains", str(len(lines)), *lines, box],
            "topol.top": [
                TYPES,
                "[ moleculetype ]\nFirst 3" + first,
                "[ moleculetype ]\nOther 3" + CHAIN,
                f"[ system ]\nChains\n[ molecules ]\nFirst {copies}\nOther {CHAINS - copies}",
            ],
            "index.ndx": [f"[ {g} ]\n" + "\n".join(map(str, n)) for g, n in groups.items()],
            "grompp.mdp": [f"{option} = {value}" for option, value in settings.items()],
        }
        for name, parts in files.items():
            (self.folder / name).write_text("\n".join([*parts, ""]))
        gmx(self.folder, "grompp", "-n", "-o", "md", "-maxwarn", "9")

    def compare(self, flags: str = "") -> None:
        """Every energy term, by name and in order, single restraints, and the first forces."""
        self.mdrun(f"-s md -deffnm ours {flags}")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx", *flags.split())
        ours, theirs = (read_edr(self.folder / f"{name}.edr") for name in ("ours", "gmx"))
        self.assertEqual(list(ours.units.items()), list(theirs.units.items()))
        self.assertEqual(ours.steps, theirs.steps)
        for step, frame in theirs.frames.items():
            for term, value in ours.frames[step].items():
                limit = 3e-5 * abs(value) + (0.2 if "bar" in ours.units[term] else 0.02)
                self.assertAlmostEqual(value, frame[term], None, (term, step), limit)
            # An order tensor's axes may have either sign.
            for a, b in zip(ours.blocks[step], theirs.blocks[step], strict=True):
                self.assertAlmostEqual(abs(a), abs(b), None, step, 1e-3 * (1 + abs(b)))
        forces = [read_trr(self.folder / f"{name}.trr")[0][1]["f"] for name in ("ours", "gmx")]
        self.assertLess(math.dist(*forces), 2e-5 * math.hypot(*forces[1]))

    def test_energy_groups(self) -> None:
        self.prepare(GROUPS + "vdw-modifier force-switch; rvdw-switch 0.7" + NPT)
        self.compare()
        (self.folder / "gmx.trr").rename(self.folder / "frames.trr")
        self.compare("-rerun frames.trr")

    def test_energy_groups_between_walls(self) -> None:
        self.prepare(GROUPS + "coulombtype pme; vdwtype pme" + WALLS, CUBE)
        self.compare()

    def test_a_charged_slab(self) -> None:
        """GROMACS has its forces, but an energy that depends on the height of the vacuum."""
        energies = []
        for factor in (2.5, 4):
            options = f"nsteps 0; coulombtype pme; pme-order 8; wall-ewald-zfac {factor}"
            self.prepare(options + WALLS, CUBE, CHAIN.replace("H 3 0.2", "H 3 2.2"))
            self.mdrun("-s md -deffnm ours")
            energies.append(read_edr(self.folder / "ours.edr").frames[0]["Potential"])
        self.assertAlmostEqual(energies[0], energies[1], delta=0.01)
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        forces = [read_trr(self.folder / f"{name}.trr")[0][1]["f"] for name in ("ours", "gmx")]
        self.assertLess(math.dist(*forces), 2e-5 * math.hypot(*forces[1]))

    def test_p3m(self) -> None:
        self.prepare("coulombtype p3m-ad; pme-order 5; fourierspacing 0.25; nsteps 0")
        self.compare()

    def test_pressure_coupling_between_walls(self) -> None:
        options = "coulombtype pme; nstpcouple 5; tau-p 2; ref-p 500 -500; pcoupltype semiisotropic"
        options += "; pcoupl parrinello-rahman; compressibility 4e-5 4e-5; wall-ewald-zfac 2.7"
        self.prepare(options + WALLS, CUBE)
        self.compare()
        self.mdrun("-s md -deffnm whole -nsteps 200")
        self.mdrun("-deffnm md -nsteps 100")
        self.mdrun("-deffnm md -nsteps 100 -cpi")
        self.assert_same_outputs("md", "whole", "trr edr gro")

    def test_velocities_of_virtual_sites(self) -> None:
        for integrator, site in (
            ("md", "3 ]\n5 2 1 3 3 110 0.05"),
            ("md", "n ]\n5 3 1 1 2 4 4 2"),
            ("md-vv", "4 ]\n5 2 1 3 4 2 0.9 0.8 0.05"),
        ):
            with self.subTest(site):
                first = CHAIN.replace("2 ]\n5 2 3 1 0.4", site)
                self.prepare(f"integrator {integrator}; nsteps 10; nstvout 10", first=first)
                self.mdrun("-s md -deffnm ours")
                gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
                ours, theirs = (
                    read_trr(self.folder / f"{name}.trr")[-1][1]["v"] for name in ("ours", "gmx")
                )
                self.assertGreater(math.hypot(*theirs[12:15]), 0.05)
                self.assertLess(math.dist(ours, theirs), 1e-3)

    def test_a_pull_constraint_has_no_energy_term(self) -> None:
        self.prepare(PULL + "pull-coord1-type constraint; nsteps 0")
        self.mdrun("-deffnm md")
        self.assertNotIn("COM Pull En.", read_edr(self.folder / "md.edr").units)

    def test_a_minimisation_reports_the_error_of_constraints(self) -> None:
        first = CHAIN + "[ constraints ]\n1 2 1 0.2"
        self.prepare("integrator steep; nsteps 0; continuation yes; gen-vel no", first=first)
        self.mdrun("-deffnm md")
        x = read_trr(self.folder / "md.trr")[0][1]["x"]
        error = read_edr(self.folder / "md.edr").frames[0]["Constr. rmsd"]
        self.assertAlmostEqual(error, 1 - math.dist(x[0:3], x[3:6]) / 0.2, delta=1e-5)

    def test_a_minimisation_stays_at_its_first_time(self) -> None:
        options = "integrator steep; nsteps 0; init-step 1000; pull-coord1-rate 1; pull-coord1-k 9"
        self.prepare(PULL + options)
        self.mdrun("-deffnm md")
        self.assertLess(read_edr(self.folder / "md.edr").frames[0]["COM Pull En."], 1e-6)

    def test_annealing_starts_again_at_its_period(self) -> None:
        """In single precision, 0.017 is a little more than 17 steps."""
        options = "tcoupl berendsen; tc-grps System; tau-t 0.1; ref-t 300; nsttcouple 1; dt 0.001"
        options += "; annealing periodic; annealing-npoints 2"
        self.prepare(options + "; annealing-time 0 0.017; annealing-temp 300 900")
        self.compare()

    def test_options_that_change_no_number(self) -> None:
        self.prepare("nsteps 10; simulation-part 7; lincs-warnangle 90")
        self.mdrun("-deffnm md")
        self.mdrun("-deffnm md -cpi -noappend -nsteps 10")
        self.assertIn("md.part0008.edr", self.names())

    def test_lj_pme(self) -> None:
        for options in (
            "coulombtype pme; dispcorr enerpres" + NPT,
            "lj-pme-comb-rule lorentz-berthelot; dispcorr allenerpres; pme-order 5" + NPT,
            "vdw-modifier none; ewald-rtol-lj 1e-4; dispcorr ener",
        ):
            with self.subTest(options):
                self.prepare(GROUPS + "vdwtype pme; " + options)
                self.compare()

    def test_ewald(self) -> None:
        ewald = "coulombtype ewald; fourier-nx 6; fourier-ny 9; fourier-nz 12"
        self.prepare(ewald + NPT, CUBE, CHAIN.replace("H 3 0.2", "H 3 3.2"))
        self.compare()
        self.prepare(ewald + WALLS, CUBE)
        self.compare()

    def test_surface_term(self) -> None:
        """The last chains lie across the box's boundary."""
        options = "coulombtype pme; epsilon-surface 3; epsilon-r 2"
        self.prepare(options + NPT, "2.5 2.5 2.5 0 0 0.7 0 -0.7 0.7")
        self.compare()
        (self.folder / "gmx.trr").rename(self.folder / "frames.trr")
        self.compare("-rerun frames.trr")
        self.prepare(options, first=CHAIN.replace("H 3 0.2", "H 3 1.2"))
        self.refuses("-deffnm md", "epsilon-surface with a charged molecule, such as First")

    def test_orientation_restraints(self) -> None:
        options = "orire yes; orire-fc 20; orire-fitgrp Fit"
        self.prepare(options + NPT, first=CHAIN + orientation_restraints())
        self.compare()

    def test_averaged_orientation_restraints(self) -> None:
        """The chain tumbles quickly, and lies across the box's boundary."""
        options = "orire yes; orire-fc 20; orire-tau 0.02; gen-temp 3000; orire-fitgrp "
        self.prepare(options + "Fit", first=CHAIN + orientation_restraints(), shift=-0.35)
        self.compare()
        self.prepare(options + "Ends", first=CHAIN + orientation_restraints())
        self.refuses("-deffnm md", "orire-fitgrp that is not within one connected molecule")

    def test_averaged_distance_restraints(self) -> None:
        for options, more in (
            ("disre-mixed no", TOO_NEAR),
            ("disre-weighting equal", TOO_NEAR),
            ("disre-mixed yes", TOO_NEAR),
            ("disre-mixed yes; disre-weighting equal", ""),
        ):
            with self.subTest(options):
                options += "; disre simple; disre-fc 20000; disre-tau 0.01"
                self.prepare(options, first=CHAIN + DISTANCES + more)
                self.compare()

    def test_an_ensemble_of_distance_restraints(self) -> None:
        """GROMACS weighs the copies of a single pair equally, whatever disre-weighting says."""
        second_pair = DISTANCES.replace("1 2 1 2 2 0.05 0.1 0.2 1", "1 3 1 1 1 0.1 0.15 0.17 2")
        for options, lines in (
            ("disre-weighting equal", DISTANCES),
            ("disre-tau 0.01", second_pair),
        ):
            options += "; disre ensemble; disre-fc 20000"
            self.prepare(options, first=CHAIN + lines + TOO_NEAR, copies=3)
            self.compare()

    def test_either_program_continues_the_averages(self) -> None:
        options = "disre simple; disre-fc 20000; disre-tau 0.05; nsteps 40"
        self.prepare(options, first=CHAIN + DISTANCES)
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "whole")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "a", "-nsteps", "20")
        self.mdrun("-s md -deffnm a -cpi")
        self.mdrun("-s md -deffnm b -nsteps 20")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "b", "-cpi")
        whole, *halves = (
            read_edr(self.folder / f"{name}.edr").frames[40]["Dis. Rest."]
            for name in ("whole", "a", "b")
        )
        for energy in halves:
            self.assertAlmostEqual(energy, whole, delta=1e-4 * whole)

    def test_restart(self) -> None:
        options = "coulombtype ewald; vdwtype pme; orire yes; orire-fc 20; orire-fitgrp Fit"
        options += "; disre simple; disre-tau 0.1; orire-tau 0.1"
        self.prepare(GROUPS + options + NPT, CUBE, CHAIN + DISTANCES + orientation_restraints())
        self.mdrun("-s md -deffnm whole -nsteps 200")
        self.mdrun("-deffnm md -nsteps 100")
        self.mdrun("-deffnm md -nsteps 100 -cpi")
        self.assert_same_outputs("md", "whole", "trr edr gro")

    def test_energy_groups_change_no_trajectory(self) -> None:
        for name, groups in (("with", GROUPS), ("without", "")):
            self.prepare(groups + "coulombtype pme" + NPT)
            self.mdrun(f"-s md -deffnm {name}")
        self.assert_same_outputs("with", "without", "trr")

    def test_energy_groups_in_a_minimisation(self) -> None:
        self.prepare(GROUPS + "integrator steep; nsteps 15; emstep 0.05")
        self.mdrun("-deffnm md")
        for frame in read_edr(self.folder / "md.edr").frames.values():
            for kind, total in (("LJ-SR:", "LJ (SR)"), ("Coul-14:", "Coulomb-14")):
                shares = sum(value for term, value in frame.items() if term.startswith(kind))
                self.assertAlmostEqual(shares, frame[total], delta=0.01)
