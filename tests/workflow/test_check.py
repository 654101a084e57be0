"""halyard check. test_device_memory.c holds its figure to the truth."""

import shutil

from harness import HALYARD, Case
from test_files_and_log import FIXTURES


class Check(Case):
    def test_each_input_gets_a_line_and_no_file_is_written(self) -> None:
        self.place("peptide", "a.tpr")
        self.place("minimisation", "b.tpr")
        shutil.copy(FIXTURES / "cp2k.tpr", self.folder)
        (self.folder / "cut.tpr").write_bytes((self.folder / "a.tpr").read_bytes()[:5000])
        before = self.contents()

        runs = r"runs; 883 atoms, about \d MB of device memory\n"
        self.assertRegex(
            self.execute([HALYARD, "check", "a.tpr", "b.tpr"]), f"^a.tpr: {runs}b.tpr: {runs}$"
        )
        self.assertRegex(
            self.execute([HALYARD, "check", "cp2k.tpr", "cut.tpr", "none.tpr", "a.tpr"], status=1),
            "^cp2k.tpr: not implemented: qmmm-cp2k-active.*\ncut.tpr: .*cut off.*\n"
            f"none.tpr: cannot open.*\na.tpr: {runs}.*3 of the 4 inputs will not run\n$",
        )
        self.assertTrue(self.contents() == before)
