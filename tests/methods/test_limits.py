"""Options at their limits and in rare combinations, against mathematics and GROMACS."""

import math

from catalogue import ALL_STATES, OPTIONS, make_input, needs_gromacs, pull
from gromacs import gmx, gmx_mdrun
from harness import Case
from outputs import read_edr, read_gro, read_trr, read_xvg

FARADAY = 96.48533212
MASSES = [14, 14, 16, 4, 4] * 2  # Of the first two chains.


def distance(x: tuple[float, ...], group: range = range(5)) -> float:
    """Between the centres of a group and of the second chain."""
    ends = (
        [sum(MASSES[i] * x[3 * i + d] for i in g) / sum(MASSES[i] for i in g) for d in range(3)]
        for g in (group, range(5, 10))
    )
    return math.dist(*ends)


@needs_gromacs
class Limits(Case):
    def test_the_work_of_a_field_on_perturbed_charges(self) -> None:
        """0.1 e goes from the first atom to the second, which lie across the box's boundary."""
        make_input(self.folder, "")
        gmx(self.folder, "editconf", "-f", "conf", "-translate", "0", "-0.4", "0", "-o", "moved")
        options = f"{ALL_STATES}; box 1.9 1.9 1.9 0 0 0.5 0 -0.4 0.5; nsteps 0"
        rows = []
        for field in ("", "electric-field-y 2 0 0 0", "electric-field-y 2 1 0 0; tinit 3.14159"):
            make_input(self.folder, f"{options}; {field}", start="moved.gro")
            self.mdrun("-deffnm md")
            rows += read_xvg(self.folder / "md.xvg")
        (_, first), (_, second), *_ = read_gro(self.folder / "moved.gro")[0]
        self.assertLess(first[1] * second[1], 0)
        slope = -2 * FARADAY * 0.1 * (second[1] - first[1])
        for row, work in zip(rows[1:], (slope, -slope), strict=True):
            expected = [work, 0, -work / 2, 0, work / 2]
            for ours, plain, added in zip(row[1:], rows[0][1:], expected, strict=True):
                self.assertAlmostEqual(ours - plain, added, delta=1e-3)

    def test_tempering_counts_the_energy_in_a_field(self) -> None:
        """The waters start with their dipoles along y. That energy is worth 80 kT in this move."""
        for field, state in ((30, 0), (-30, 2)):
            options = "nstexpanded 1; nstcalcenergy 1; nstdhdl 1; lmc-move gibbs; lmc-stats no"
            self.last_frame(
                f"{OPTIONS['tempering']}; {options}; nsteps 2; electric-field-y {field} 0 0 0"
            )
            self.assertEqual(read_xvg(self.folder / "md.xvg")[2][1], state)

    def test_the_table_of_a_field(self) -> None:
        make_input(self.folder, f"{OPTIONS['field']}; tinit 1; nstxout 5")
        for _ in range(2):
            self.mdrun("-deffnm md -nsteps 10 -cpi -field")
        self.mdrun("-s md -deffnm again -rerun md.trr -field")
        rows = read_xvg(self.folder / "md.xvg")
        self.assertEqual([round(1000 * row[0]) for row in rows], list(range(1000, 1021)))
        self.assertEqual(read_xvg(self.folder / "again.xvg")[1][0], 1.005)
        for time, x, y, z in rows + read_xvg(self.folder / "again.xvg"):
            pulse = 2 * math.cos(20 * (time - 1.1)) * math.exp(-((time - 1.1) ** 2) / 0.08)
            self.assertLess(math.dist((x, y, z), (1, 0, pulse)), 2e-5)

    def last_frame(self, options: str, name: str = "md") -> dict[str, tuple[float, ...]]:
        make_input(self.folder, f"nsteps 20; nstxout 20; nstvout 20; {options}", name)
        self.mdrun(f"-deffnm {name}")
        return read_trr(self.folder / f"{name}.trr")[-1][1]

    def test_accelerated_groups_in_brownian_dynamics(self) -> None:
        """An atom drifts at m a / friction."""
        for friction, options in ((5000, "bd-fric 5000"), (14 / 0.002, "tau-t 0.002 0.002")):
            common = f"integrator bd; {options}; comm-mode none; nsteps 1; nstvout 1"
            plain = self.last_frame(common)["v"][-1]
            pushed = self.last_frame(f"{common}; acc-grps Atoms; accelerate 0 0 300")["v"][-1]
            self.assertAlmostEqual(pushed - plain, 14 * 300 / friction, delta=1e-4)

    def test_a_minimiser_has_no_accelerations(self) -> None:
        plain = self.last_frame("integrator steep")
        self.assertEqual(self.last_frame(f"integrator steep; {OPTIONS['acc-grps']}"), plain)

    def test_frozen_axes_stay_when_motion_is_removed(self) -> None:
        start = self.last_frame("nsteps 0")["x"]
        for mode in ("angular", "linear-acceleration-correction"):
            last = self.last_frame(f"comm-mode {mode}; freezegrps Atoms; freezedim N Y N")
            self.assertEqual(last["v"][-2], 0)
            self.assertAlmostEqual(last["x"][-2], start[-2], delta=1e-6)
            self.assertNotEqual(last["v"][-1], 0)

    def compare(self, options: str, *terms: str) -> None:
        """The last step is no multiple of nstcomm."""
        ours = self.last_frame(f"{options}; nsteps 24; nstxout 24; nstenergy 2; nstcalcenergy 2")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        theirs = read_trr(self.folder / "gmx.trr")[-1][1]
        self.assertLess(max(abs(a - b) for a, b in zip(ours["x"], theirs["x"], strict=True)), 2e-5)
        for term in terms:
            series = (read_edr(self.folder / f"{name}.edr").series(term) for name in ("md", "gmx"))
            for a, b in zip(*series, strict=True):
                self.assertAlmostEqual(a, b, None, term, 0.02)

    def test_velocity_verlet_moves_drifting_groups_back(self) -> None:
        options = "comm-mode linear-acceleration-correction; comm-grps Chains Others"
        options += "; acc-grps Chains; accelerate 100 0 0; init-step 1"
        for integrator in ("md-vv", "md-vv-avek"):
            self.compare(f"{OPTIONS[integrator]}; {options}", "Potential", "Kinetic En.")

    def test_only_lennard_jones_on_a_mesh_between_walls(self) -> None:
        self.compare(f"{OPTIONS['walls']}; vdwtype pme", "LJ recip.", "Kinetic En.")

    def test_a_slab_with_multiple_time_stepping(self) -> None:
        options = f"{OPTIONS['mts']}; ewald-geometry 3dc; box 1.9 1.9 4"
        self.compare(options, "Coul. recip.", "Kinetic En.")

    def test_a_pull_constraint_leaves_frozen_axes(self) -> None:
        start = self.last_frame("nsteps 0")["x"]
        for integrator, axes in (("md", "Y Y Y"), ("sd", "N Y N"), ("md-vv-avek", "Y N Y")):
            options = f"{OPTIONS[integrator]}; freezegrps Second; freezedim {axes}"
            x = self.last_frame(pull("groups 1 2; type constraint; rate 0.5", options))["x"]
            self.assertAlmostEqual(distance(x) - distance(start), 0.01, delta=1e-5)
            for d, frozen in enumerate(axes.split()):
                self.assertEqual(abs(x[15 + d] - start[15 + d]) < 1e-6, frozen == "Y")
        frozen = "freezegrps Solute Second; freezedim Y Y Y Y Y Y"
        make_input(self.folder, pull("groups 1 2; type constraint", frozen))
        self.refuses("-deffnm md", "groups that are frozen")

    def test_pull_constraints_on_groups_that_overlap(self) -> None:
        start = self.last_frame("nsteps 0; comm-mode none")
        more = "pull-ncoords 2; pull-coord2-type constraint; pull-coord2-groups 2 4; "
        more += "pull-coord2-start yes; comm-mode none"
        end = self.last_frame(pull("groups 1 2; type constraint; rate 0.5", more))
        self.assertAlmostEqual(distance(end["x"]) - distance(start["x"]), 0.01, delta=1e-5)
        before, after = (distance(frame["x"], range(5, 7)) for frame in (start, end))
        self.assertAlmostEqual(after, before, delta=1e-5)

    def test_a_pull_constraint_works_against_brownian_friction(self) -> None:
        """Each chain has the friction m / tau-t. GROMACS reports half of the force."""
        forces = []
        for rate in (0, 0.1):
            options = "integrator bd; ref-t 0 0; tau-t 0.002 0.002; nsteps 0"
            self.last_frame(pull(f"groups 1 2; type constraint; rate {rate}", options))
            forces.append(read_xvg(self.folder / "md_pullf.xvg")[0][1])
        self.assertAlmostEqual(forces[1] - forces[0], 0.1 * 52 / 0.002 / 2, delta=10)

    def test_velocity_verlet_with_a_barostat_between_walls(self) -> None:
        options = f"{OPTIONS['walls-3dc']}; {OPTIONS['semiisotropic']}; integrator md-vv; tcoupl no"
        self.compare(f"{options}; pcoupl parrinello-rahman; nstpcouple 2", "Conserved En.")

    def test_cosine_weighting_anywhere_in_the_box(self) -> None:
        """The solute is thin along z, so it feels the whole force. GROMACS's is a quarter less."""
        make_input(self.folder, "")
        gmx(self.folder, "editconf", "-f", "conf", "-translate", "0", "0", "-0.2", "-o", "moved")
        totals = []
        for k in (0, 100):
            coordinate = f"groups 1 2; type constant-force; geometry direction; vec 0 0 1; k {k}"
            options = pull(f"{coordinate}; dim N N Y; start no", "pull-group1-pbcatom -1; nsteps 0")
            make_input(self.folder, options, start="moved.gro")
            self.mdrun("-deffnm md")
            totals.append(sum(read_trr(self.folder / "md.trr")[0][1]["f"][2:15:3]))
        self.assertAlmostEqual(totals[1] - totals[0], 100, delta=1)

    def test_positions_too_wide_for_their_columns(self) -> None:
        make_input(self.folder, "nsteps 0")
        shift = ["-translate", "0", "0", "10002", "-box", "1.9", "1.9", "10005", "-noc"]
        gmx(self.folder, "editconf", "-f", "conf", *shift, "-o", "far.g96")
        make_input(self.folder, "nsteps 0", start="far.g96")
        for name in ("last.gro", "last.pdb"):
            self.mdrun(f"-deffnm md -c {name}")
            gmx(self.folder, "trjconv", "-f", name, "-o", "read.trr")
            ours, read = (read_trr(self.folder / f"{n}.trr")[0][1]["x"] for n in ("md", "read"))
            for a, b in zip(ours[2::3], read[2::3], strict=True):
                self.assertAlmostEqual(a, b, delta=0.01)

    def test_tables_without_a_use_are_named(self) -> None:
        make_input(self.folder, "define -DTABULATED; nsteps 0")
        tables = "table_b0.xvg table_a0.xvg table_d0.xvg table_d1.xvg"
        shown = self.mdrun(f"-deffnm md -tableb {tables} -table walls.xvg -awh")
        ignored = [line.split("Ignoring ")[1] for line in shown.splitlines() if "Ignoring" in line]
        self.assertEqual([i.split(":")[0] for i in ignored], ["table_d1.xvg", "walls.xvg", "-awh"])
