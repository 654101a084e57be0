"""A changed input may append only what means the same as what the files hold."""

import shutil

from catalogue import GROWTH, OPTIONS, STATES, make_input, needs_gromacs, pull
from gromacs import gmx_mdrun
from harness import INPUTS, DefaultCase
from outputs import read_edr, read_xtc

BASE = "tcoupl v-rescale; nstxout-compressed 10; compressed-x-grps Solute"
PULL = pull("groups 1 2")
CONTINUE = "-deffnm md -s other -cpi -nsteps 20"

# What the first input has, what the second changes, and words of the refusal.
SHOWN_BY_THE_FILES = [
    ("", "compressed-x-grps Chains", "md.xtc has frames of 5 atoms"),
    (
        "energygrps Solute",
        "energygrps Second",
        "'Coul-SR:Solute-Solute' where this input has 'Coul-SR:Second",
    ),
    ("", "define -DPOSITIONS", "energy terms"),
    ("", "dt 0.002", "jump from 0.04 to 0.08 ps"),
    ("", "tinit 5", "jump from 0.04 to 5.04 ps"),
    (PULL, "pull-print-ref-value yes", "md_pullx.xvg has 2 columns"),
    (STATES, "dhdl-print-energy total", "md.xvg has a column"),
    (STATES, "vdw-lambdas 0 0.3 0.9", "md.xvg has a column that this input lacks"),
    (f"{GROWTH}; delta-lambda 0", "init-lambda 0.2", "lambda would jump from 0.1 to 0.2"),
]
KNOWN_FROM_THE_LOG = [
    ("", "compressed-x-grps Second", "compressed-x-grps"),
    ("", "compressed-x-precision 100", "compressed-x-precision"),
    (PULL, "pull-coord1-groups 1 3", "pull coordinates"),
    (PULL, "pull-coord1-init 0.1", "pull coordinates"),
    (PULL, "pull-nstxout 0", "-noappend"),
    (STATES, "sc-alpha 0.3", "free-energy options"),
    (STATES, "ref-t 300 300", "ref-t"),
    (STATES, "separate-dhdl-file no", "md.xvg"),
    (OPTIONS["dhdl-in-edr"], "vdw-lambdas 0 0.3 0.9", "md.edr"),
    (OPTIONS["dhdl-in-edr"], "separate-dhdl-file yes", "free-energy options"),
]
FINGERPRINTS = {
    "pull": "37369b5cf1f208d2 e76b312ce6a0e1d4 f07e3031da3f649d "
    "7ce0b9b717ed53a7 d5e77a666356116f 1038e2b0686b1071 0 0",
    "growth": "37369b5cf1f208d2 e76b312ce6a0e1d4 f07e3031da3f649d "
    "9c90e2a6312ba585 0 0 32691c65b05fa844 0",
}


@needs_gromacs
class Appending(DefaultCase):
    def begin(self, options: str, by_gromacs: bool = False) -> None:
        self.setUp()
        make_input(self.folder, f"{BASE}; {options}")
        if by_gromacs:
            gmx_mdrun(self.folder, *"-deffnm md -nsteps 40".split())
        else:
            self.mdrun("-deffnm md -nsteps 40")

    def check_refusals(self, changes: list[tuple[str, str, str]], by_gromacs: bool) -> None:
        begun = None
        for first, change, words in changes:
            with self.subTest(change):
                if first != begun:
                    self.begin(first, by_gromacs)
                    begun = first
                make_input(self.folder, f"{BASE}; {first}; {change}", "other")
                self.refuses(CONTINUE, words, "-noappend")
        self.mdrun(f"{CONTINUE} -noappend")
        self.assertIn("md.part0002.edr", self.names())

    def test_after_gromacs(self) -> None:
        """Its log has no fingerprints."""
        self.check_refusals(SHOWN_BY_THE_FILES, by_gromacs=True)

    def test_after_halyard(self) -> None:
        self.check_refusals(SHOWN_BY_THE_FILES[:1] + KNOWN_FROM_THE_LOG, by_gromacs=False)

    def test_harmless_changes_append(self) -> None:
        methods = f"{PULL}; {STATES}; compressed-x-grps Chains"
        self.begin(methods)
        changes = "nsteps 9000; nstlog 5; nstenergy 20; nstxout-compressed 20; ld-seed 2; tau-t 1 1"
        make_input(self.folder, f"{BASE}; {methods}; {changes}", "other")
        self.assertNotIn("Note", self.mdrun(CONTINUE))
        self.assertEqual([s for s, _ in read_xtc(self.folder / "md.xtc")], [0, 10, 20, 30, 40, 60])
        self.assertEqual(read_edr(self.folder / "md.edr").steps, [0, 40, 60])

    def test_a_new_stage_appends_with_a_note(self) -> None:
        self.begin("")
        make_input(self.folder, f"{BASE}; ref-t 300 300", "other")
        self.assertIn("The files now hold both", self.mdrun(CONTINUE))
        self.assertNotIn("Note", self.mdrun(CONTINUE))


class Fingerprints(DefaultCase):
    def test_they_keep_their_values(self) -> None:
        """Runs under way have these in their logs. If they must change, raise the form's number."""
        for case, line in FINGERPRINTS.items():
            shutil.copy(INPUTS / "0.1.0" / case / "md.tpr", self.folder)
            self.mdrun("-deffnm md -nsteps 0")
            self.assertRegex(self.text("md.log"), f"for appending, form 1: {line}( 0)*\n")
