"""Options at their limits and in rare combinations, against mathematics and GROMACS."""

from catalogue import ALL_STATES, make_input, needs_gromacs, pull
from gromacs import gmx
from harness import Case
from outputs import read_gro, read_trr, read_xvg

FARADAY = 96.48533212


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
