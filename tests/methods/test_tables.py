"""Tabulated terms against the potentials that they tabulate, and tables in every form."""

import math

from catalogue import STATES, TABLE_FLAGS, WALLS, make_input, needs_gromacs
from harness import Case
from outputs import read_edr, read_trr, read_xvg
from table_files import TABLES

ONE_STEP = "nsteps 0; nstenergy 10"
TERMS = {
    "Tab. Bonds NC": "Harmonic Pot.",
    "Tab. Angles": "G96Angle",
    "Tab. Dih.": "Per. Imp. Dih.",
}


@needs_gromacs
class Tables(Case):
    def first_step(self, options: str) -> tuple[dict[str, float], tuple[float, ...]]:
        if options:
            make_input(self.folder, f"{ONE_STEP}; {options}")
        self.mdrun(f"-deffnm md -dhdl dhdl {TABLE_FLAGS}")
        forces = read_trr(self.folder / "md.trr")[0][1]["f"]
        return read_edr(self.folder / "md.edr").frames[0], forces

    def assert_close(self, found: tuple[float, ...], expected: tuple[float, ...]) -> None:
        for a, b in zip(found, expected, strict=True):
            self.assertAlmostEqual(a, b, delta=0.01)

    def test_bonded_terms_with_free_energy(self) -> None:
        options = f"{STATES}; bonded-lambdas 0 0.4 1"
        expected, forces = self.first_step(f"{options}; define -DUNTABULATED")
        row = read_xvg(self.folder / "dhdl.xvg")[0]
        energies, found = self.first_step(f"{options}; define -DTABULATED")
        for table, formula in TERMS.items():
            self.assertGreater(energies[table], 1)
            self.assertAlmostEqual(energies[table], expected[formula], delta=1e-4)
        self.assert_close(found, forces)
        self.assert_close(tuple(read_xvg(self.folder / "dhdl.xvg")[0]), tuple(row))

    def test_walls_of_each_energy_group(self) -> None:
        options = f"{WALLS}; energygrps Solute Others"
        expected, forces = self.first_step(f"{options}; wall-type 12-6")
        energies, found = self.first_step(f"{options}; wall-type table")
        self.assert_close(found, forces)
        self.assert_close(tuple(energies.values())[:12], tuple(expected.values())[:12])
        empty = "".join(f"{r} 0 0 0 0 0 0\n" for r in range(4))
        (self.folder / "table_Others_wall1.xvg").write_text(empty)
        energies = self.first_step("")[0]
        for term in (name for name in energies if name.startswith("LJ-SR:")):
            left_out = term == "LJ-SR:Others-wall1"
            self.assertAlmostEqual(energies[term], 0 if left_out else expected[term], delta=1e-4)
        self.assertLess(expected["LJ-SR:Others-wall1"], -0.1)

    def test_every_form_of_a_table(self) -> None:
        forces = self.first_step("define -DTABULATED")[1]
        for name in ("table_b0.xvg", "table_a0.xvg", "table_d0.xvg"):
            rows = (line.split()[:2] for line in TABLES[name].splitlines())
            lines = ["\ufeff# Without forces", '@ title "V"', *(f"\t{x}  {v} 0 " for x, v in rows)]
            (self.folder / name).write_text("\r\n".join(lines))
        self.assert_close(self.first_step("")[1], forces)

    def test_bad_tables(self) -> None:
        make_input(self.folder, f"{ONE_STEP}; define -DTABULATED")
        self.refuses("-deffnm md", "-tableb", "_b0.xvg")
        lines = TABLES["table_a0.xvg"].splitlines()
        per_radian = [f"{x} {v} {math.degrees(float(f))}" for x, v, f in map(str.split, lines)]
        for changed, cause in [
            ([], "0 rows"),
            (lines[:-1], "not from 0 to 180"),
            (lines[:7] + lines[8:], "line 8 "),
            ([*lines[:2], "2,0 0,1 0,0", *lines[3:]], "line 3 is not 3 numbers"),
            ([*lines[:2], "2 nan 0", *lines[3:]], "line 3 has a value"),
            (per_radian, "per nm or degree"),
        ]:
            with self.subTest(cause):
                (self.folder / "table_a0.xvg").write_text("\n".join(changed))
                self.refuses(f"-deffnm md {TABLE_FLAGS}", "table_a0.xvg", cause)

    def test_a_bond_beyond_its_table(self) -> None:
        make_input(self.folder, f"{ONE_STEP}; define -DTABULATED")
        short = TABLES["table_b0.xvg"].splitlines()[:10]
        (self.folder / "table_b0.xvg").write_text("\n".join(short))
        self.assertIn("longer than its table", self.mdrun(f"-deffnm md {TABLE_FLAGS}", status=1))
