"""The default splitting of the electrostatics: its accuracy, and where it meets other methods."""

import math
import re
import shutil
from pathlib import Path

from catalogue import OPTIONS, PME, STATES, make_input, needs_gromacs
from gromacs import gmx_mdrun
from harness import DEVICE, HALYARD, INPUTS, DefaultCase
from outputs import read_edr, read_trr

ERRORS = str(Path(shutil.which(HALYARD) or HALYARD).with_name("halyard-splitting-errors"))
FINE = f"{PME}; fourierspacing 0.1"
CONVERGED = "fourierspacing 0.05; pme-order 10; ewald-rtol 1e-8"
NPT = f"{FINE}; {OPTIONS['c-rescale']}"
# The box shrinks by a tenth within some 1,000 steps, and then stays.
SQUEEZED = f"{NPT}; ref-p 4000; tau-p 1; compressibility 1e-4; rcoulomb 0.62; rvdw 0.62"
# The same within some 200.
CRUSHED = f"{SQUEEZED}; tau-p 0.2; nsteps 300"
TUNED = r"a prolate splitting with a cut-off of .* nm, a grid of .* and order \d"
OWN = "the input's own splitting, as "


@needs_gromacs
class Splitting(DefaultCase):
    def splittings(self, log: str = "md.log") -> list[str]:
        return re.findall(r"(?m)^Electrostatics: (.*\n.*)", self.text(log))

    def test_as_accurate_as_the_input(self) -> None:
        shutil.copy(INPUTS / "peptide.tpr", self.folder)
        methods = "triclinic virtual-sites lj-pme epsilon-surface walls-3dc lambda-states gapsys"
        cases = [OPTIONS[name] for name in methods.split()] + [NPT, "pme-order 6; ewald-rtol 1e-6"]
        for number, options in enumerate(cases):
            make_input(self.folder, f"{FINE}; {options}", f"case{number}")
        inputs = [path.name for path in self.folder.glob("*.tpr")]
        printed = self.execute([ERRORS, DEVICE, *inputs])
        self.assertEqual(set(re.findall(r"(?m)^pass (\S+)", printed)), set(inputs))

    def test_steps_without_energies_and_other_lambdas(self) -> None:
        """After 7 steps the forces come from the loops for forces alone."""
        options = f"{FINE}; {STATES}; nsteps 10; nstfout 7; nstdhdl 10; separate-dhdl-file no"
        make_input(self.folder, options)
        make_input(self.folder, f"{options}; {CONVERGED}", "exact")
        runs = {"exact": "-s exact -notunepme", "own": "-s md -notunepme", "md": "-s md"}
        forces, differences = {}, {}
        for name, flags in runs.items():
            self.mdrun(f"{flags} -deffnm {name}")
            forces[name] = dict(read_trr(self.folder / f"{name}.trr"))[7]["f"]
            differences[name] = read_edr(self.folder / f"{name}.edr").blocks[0]
        self.assertRegex(self.splittings()[0], TUNED)
        for found in forces, differences:
            own, tuned = (math.dist(found[name], found["exact"]) for name in ("own", "md"))
            self.assertLess(tuned, own)

    def test_the_log_says_why_the_input_stands(self) -> None:
        for options, flags, words in [
            ("", "-notunepme", "-notunepme"),
            ("", "-rerun conf.gro", "rerun"),
            (OPTIONS["energygrps"], "", "energygrps"),
            (OPTIONS["mts"], "", "mts"),
            ("deform 0.01 0 0 0 0 0", "", "deform"),
            ("integrator steep", "", "only dynamics"),
        ]:
            with self.subTest(words):
                make_input(self.folder, f"{FINE}; nsteps 2; {options}")
                self.mdrun(f"-deffnm md {flags}")
                self.assertRegex(self.splittings()[0], f"{OWN}.*{words}")

    def new_splittings(self, log: str) -> list[int]:
        return [int(n) for n in re.findall(r"step (\d+): the box has changed", self.text(log))]

    def test_no_step_has_a_box_out_of_range(self) -> None:
        """A fit serves until an edge is 1 - 1/1.06 of its length away from the fit's."""
        walls = f"{OPTIONS['walls-3dc']}; fourierspacing 0.1; pcoupltype semiisotropic"
        for options, flags in [
            ("", ""),
            ("", "-ntmpi 2"),
            ("pcoupl parrinello-rahman; tau-p 0.7; nsteps 200", ""),
            (f"{walls}; ref-p 4000 4000; compressibility 1e-4 0", ""),
        ]:
            with self.subTest(options=options, flags=flags):
                make_input(self.folder, f"{CRUSHED}; nstcalcenergy 1; nstenergy 1; {options}")
                self.mdrun(f"-deffnm md {flags}")
                edges = read_edr(self.folder / "md.edr").series("Box-X")
                fitted, expected = edges[0], []
                for step, edge in enumerate(edges):
                    if abs(edge / fitted - 1) > 1.0001 - 1 / 1.06:
                        fitted = edge
                        expected.append(step)
                self.assertTrue(expected)
                self.assertEqual(self.new_splittings("md.log"), expected)

    def test_a_changing_box_is_split_anew_in_any_part(self) -> None:
        """One checkpoint has a box that is just out of range, and one a box that was tuned for."""
        for name, flags in ("one", ""), ("two", "-ntmpi 2"):
            make_input(self.folder, f"{CRUSHED}; {STATES}", name)
            self.mdrun(f"-s {name} -deffnm whole {flags}")
            step = self.new_splittings("whole.log")[0]
            for steps in step, 200 - step, 100:
                self.mdrun(f"-deffnm {name} -cpi -nsteps {steps} {flags}")
            first, second, *_ = self.splittings("whole.log")
            self.assertRegex(second, TUNED)
            self.assertNotEqual(first, second)
            self.assertEqual(self.splittings(f"{name}.log")[-1], self.splittings("whole.log")[-1])
            self.assert_same_outputs("whole", name, "xtc trr gro")

    def test_a_checkpoint_of_gromacs_is_tuned_for_its_box(self) -> None:
        make_input(self.folder, SQUEEZED)
        self.mdrun("-s md -deffnm fresh -nsteps 0")
        gmx_mdrun(self.folder, "-deffnm", "md", "-nsteps", "900")
        self.mdrun("-deffnm md -cpi -nsteps 200")
        (splitting,) = self.splittings()
        self.assertRegex(splitting, TUNED)
        self.assertNotEqual([splitting], self.splittings("fresh.log"))

    def test_replicas_split_alike(self) -> None:
        """The second part begins when only one of them has gone over to its input's own."""
        for how, lengths in ("whole", [300]), ("parts", [150, 150]):
            make_input(self.folder / how / "a", CRUSHED)
            make_input(self.folder / how / "b", f"{CRUSHED}; ref-t 270 270; ref-p 500")
            for steps in lengths:
                self.mdrun(f"-deffnm md -cpi -nsteps {steps} -replex 210 -multidir {how}/a {how}/b")
        self.assertLess(self.new_splittings("whole/a/md.log")[0], 150)
        self.assertEqual(self.new_splittings("whole/b/md.log"), [210])
        first, second = self.splittings("whole/a/md.log")
        self.assertRegex(first, TUNED)
        self.assertRegex(second, f"{OWN}the replicas")
        self.assertEqual(self.splittings("whole/b/md.log"), [first, second])
        for replica in "ab":
            self.assert_same_outputs(f"whole/{replica}/md", f"parts/{replica}/md")

    def test_a_replica_with_energy_groups_holds_all_to_their_inputs(self) -> None:
        make_input(self.folder / "a", NPT)
        make_input(self.folder / "b", f"{NPT}; ref-t 270 270; {OPTIONS['energygrps']}")
        self.mdrun("-deffnm md -nsteps 0 -replex 50 -multidir a b")
        self.assertRegex(self.splittings("a/md.log")[0], f"{OWN}the replicas")
