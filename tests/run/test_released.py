"""Checkpoints of release 0.1.0 continue as that release went on. make_released.py made them."""

import shutil

from harness import INPUTS, Case
from outputs import read_edr, read_xvg

RELEASED = INPUTS / "0.1.0"


def rounding_error(term: str, unit: str, value: float) -> float:
    """Constraint forces come from rounded positions, which blurs the virial."""
    floors = {"bar": 1.0, "bar nm": 3.0, "kJ/mol": 0.2 if "Vir" in term else 0.005, "K": 0.02}
    return 1e-4 * abs(value) + floors.get(unit, 2e-5)


class Released(Case):
    def compare_energies(self, case: str) -> None:
        ours, theirs = (read_edr(folder / case / "md.edr") for folder in (self.folder, RELEASED))
        self.assertEqual(ours.units, theirs.units)
        self.assertEqual(ours.steps, [0, 310, 620, 640])
        for step in (620, 640):
            for i, (term, value) in enumerate(theirs.frames[step].items()):
                error = rounding_error(term, theirs.units[term], value)
                self.assertAlmostEqual(ours.frames[step][term], value, None, (term, step), error)
                total = theirs.sums[step][i]
                self.assertAlmostEqual(
                    ours.sums[step][i], total, None, ("sum", term), 4 * error + 1e-6 * abs(total)
                )
            for a, b in zip(ours.blocks[step], theirs.blocks[step], strict=True):
                self.assertAlmostEqual(a, b, delta=0.005 + 1e-4 * abs(b))

    def compare_tables(self, case: str) -> None:
        for table in (RELEASED / case).glob("*.xvg"):
            rows = zip(read_xvg(self.folder / case / table.name), read_xvg(table), strict=True)
            floor = 2e-5 if "pullx" in table.name else 0.02
            for ours, theirs in rows:
                for a, b in zip(ours, theirs, strict=True):
                    self.assertAlmostEqual(a, b, None, table.name, floor + 1e-4 * abs(b))

    def test_each_kind_of_state(self) -> None:
        cases = sorted(folder.name for folder in RELEASED.iterdir())
        self.assertGreaterEqual(len(cases), 12)
        for case in cases:
            with self.subTest(case):
                shutil.copytree(RELEASED / case, self.folder / case)
                (self.folder / case / "md.log").touch()
                shown = self.mdrun(f"-deffnm {case}/md -cpi")
                self.assertRegex(shown, "at step 600 .* appending")
                self.assertIn("over 641 steps using 65 frames", self.text(f"{case}/md.log"))
                self.compare_energies(case)
                self.compare_tables(case)
