"""-plumed, with the kernel that PLUMED_KERNEL names, or else that of tools/install-plumed."""

import os
import re
import unittest

from catalogue import OPTIONS, make_input, needs_gromacs, pull
from harness import FULL, Case
from outputs import read_edr, read_trr, read_xvg

KERNEL = os.environ.setdefault("PLUMED_KERNEL", os.environ.get("HY_INSTALLED_PLUMED", ""))
HAS_PLUMED = os.path.isfile(KERNEL)
needs_plumed = unittest.skipUnless(HAS_PLUMED, "no PLUMED")
if not HAS_PLUMED:
    print("SKIPPED: PLUMED is missing; run tools/install-plumed", flush=True)
else:  # See tools/install-plumed.
    runtime = os.path.join(os.path.dirname(KERNEL), "../runtime")
    os.environ["LD_LIBRARY_PATH"] = f"{runtime}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")

RUN = "-deffnm md -plumed plumed.dat"
EVERY_STEP = "nstcalcenergy 1; nstenergy 1; nstxout 1; nstfout 1"
DISTANCE = "d: DISTANCE ATOMS=6,10\n"
METAD = DISTANCE + "METAD ARG=d PACE=10 HEIGHT=1 SIGMA=0.01 "


def umbrella(centre: float) -> str:
    """On atoms 6 and 10."""
    groups = "pull-group1-name Sixth; pull-group2-name Tenth"
    return pull(f"groups 1 2; start no; init {centre}; k 3000", groups)


class PlumedCase(Case):
    def write(self, text: str, name: str = "plumed.dat") -> None:
        (self.folder / name).write_bytes(text.encode())

    def steps(self, name: str) -> list[int]:
        return [round(1000 * row[0]) for row in read_xvg(self.folder / name)]


class WithoutPlumed(PlumedCase):
    def test_a_missing_kernel_is_named(self) -> None:
        self.place("argon-120")
        self.write(DISTANCE)
        for kernel, words in (("", "set PLUMED_KERNEL"), ("./none.so", "none.so: cannot open")):
            shown = self.mdrun(RUN, status=1, env={**os.environ, "PLUMED_KERNEL": kernel})
            self.assertIn(words, shown)
        self.assertEqual(self.names(), {"md.tpr", "plumed.dat"})


@needs_plumed
@needs_gromacs
class Forces(PlumedCase):
    def test_a_restraint_is_an_umbrella(self) -> None:
        """Only its energy differs, which is in no term."""
        self.write(DISTANCE + "RESTRAINT ARG=d AT=0.3 KAPPA=3000")
        cases = ["c-rescale triclinic virtual-sites", "mts", "md-vv lincs", "walls", "tempering"]
        for methods in cases + (["sd pme", "mttk", "slow-growth"] if FULL else []):
            with self.subTest(methods):
                options = "; ".join(OPTIONS[name] for name in methods.split()) + "; nstenergy 10"
                make_input(self.folder, options)
                make_input(self.folder, f"{options}; {umbrella(0.3)}", "pull")
                self.mdrun(f"{RUN} -nsteps 30")
                self.mdrun("-deffnm pull -nsteps 30")
                ours, pulled = (read_edr(self.folder / f"{n}.edr").frames for n in ("md", "pull"))
                for step, frame in pulled.items():
                    frame["Potential"] -= frame["COM Pull En."]
                    self.assertGreater(frame["COM Pull En."], 5)
                    for term in ("Potential", "Kinetic En.", "Vir-XX", "Vir-XY", "Vir-ZY"):
                        self.assertAlmostEqual(ours[step][term], frame[term], delta=0.1, msg=term)

    def test_a_bias_on_the_energy_scales_all_forces(self) -> None:
        self.write("e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-0.25\nPRINT ARG=e FILE=COLVAR")
        make_input(self.folder, f"{OPTIONS['pme']}; {OPTIONS['virtual-sites']}; {EVERY_STEP}")
        self.mdrun(f"{RUN} -nsteps 3")
        self.mdrun("-s md -deffnm plain -nsteps 0")
        self.mdrun("-s md -deffnm again -rerun md.trr")
        ours, plain = (read_edr(self.folder / f"{n}.edr") for n in ("md", "plain"))
        seen = [row[1] for row in read_xvg(self.folder / "COLVAR")]
        for value, potential in zip(seen, ours.series("Potential"), strict=True):
            self.assertAlmostEqual(value, potential, delta=1e-3)
        for term in ("Vir-XX", "Vir-XY", "Vir-YX", "Vir-ZZ"):
            self.assertAlmostEqual(ours.frames[0][term], 0.75 * plain.frames[0][term], delta=0.01)
        biased, unbiased = (read_trr(self.folder / f"{n}.trr") for n in ("md", "again"))
        for (_, a), (_, b) in zip(biased, unbiased, strict=True):
            error = max(abs(f - 0.75 * g) for f, g in zip(a["f"], b["f"], strict=True))
            self.assertLess(error, 0.1)

    def test_the_virial_beside_a_bias_on_the_energy(self) -> None:
        """A force along y between atoms 6 and 10 has a virial that is not symmetric."""
        make_input(self.folder, EVERY_STEP)
        self.mdrun("-s md -deffnm plain -nsteps 0")
        plain = read_edr(self.folder / "plain.edr").frames[0]
        x = read_trr(self.folder / "plain.trr")[0][1]["x"]
        self.write("d: DISTANCE ATOMS=6,10 COMPONENTS\nRESTRAINT ARG=d.y AT=0 SLOPE=900\n")
        self.mdrun(f"{RUN} -nsteps 0")
        alone = read_edr(self.folder / "md.edr").frames[0]
        added = {term: alone[term] - plain[term] for term in ("Vir-XY", "Vir-YX")}
        self.assertAlmostEqual(sum(added.values()), 450 * (x[27] - x[15]), delta=0.01)
        bias = self.text("plumed.dat") + "e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-0.25\n"
        for every_atom in ("", "g: GYRATION ATOMS=@mdatoms\nPRINT ARG=g FILE=COLVAR"):
            self.write(bias + every_atom)
            self.mdrun(f"{RUN} -nsteps 0")
            ours = read_edr(self.folder / "md.edr").frames[0]
            for term, value in added.items():
                self.assertAlmostEqual(ours[term], 0.75 * plain[term] + value, delta=0.01)

    def test_a_new_splitting_shows_no_step_twice(self) -> None:
        self.write(DISTANCE + "PRINT ARG=d FILE=COLVAR")
        squeeze = "ref-p 4000; tau-p 0.2; compressibility 1e-4; rcoulomb 0.62; rvdw 0.62"
        options = f"{OPTIONS['pme']}; fourierspacing 0.1; {OPTIONS['c-rescale']}; {squeeze}"
        make_input(self.folder, f"{options}; nstpcouple 7; nsteps 200")
        self.splitting = ()
        self.mdrun(RUN)
        self.assertIn("the box has changed", self.text("md.log"))
        self.assertEqual(self.steps("COLVAR"), list(range(201)))

    def test_a_rerun_gives_the_same_rows(self) -> None:
        self.write(METAD + "LABEL=m\nPRINT ARG=d,m.bias STRIDE=5 FILE=COLVAR")
        make_input(self.folder, "nstxout 5")
        self.mdrun(f"{RUN} -nsteps 40")
        rows = read_xvg(self.folder / "COLVAR")
        self.mdrun("-s md -deffnm again -rerun md.trr -plumed plumed.dat")
        self.assertGreater(rows[-1][2], 0)
        self.assertEqual(read_xvg(self.folder / "COLVAR"), rows)


@needs_plumed
class Running(PlumedCase):
    def setUp(self) -> None:
        super().setUp()
        self.place("peptide")

    def hills(self) -> list[int]:
        times = [row[0] for row in read_xvg(self.folder / "HILLS")]
        return [round(time / times[0]) for time in times]

    def test_each_hill_is_there_once(self) -> None:
        """After a stop on a hill, one between hills, and a crash past the checkpoint."""
        self.write(METAD)
        self.mdrun(f"{RUN} -nsteps 20")
        self.mdrun(f"{RUN} -cpi -nsteps 15")
        self.assertEqual(self.hills(), [1, 2, 3])
        self.mdrun(f"{RUN} -cpi -nsteps 30 -noconfout")
        lost = self.text("HILLS")
        self.assertIn("after step 35", self.mdrun(f"{RUN} -cpi -nsteps 30"))
        self.assertEqual(self.text("HILLS"), lost)
        self.assertTrue(lost.endswith(self.text("#HILLS.1#")))

    def test_hills_that_others_may_read_stay(self) -> None:
        self.write(f"{METAD} WALKERS_N=2 WALKERS_ID=0 WALKERS_DIR=.\nPRINT ARG=d FILE=COLVAR")
        self.mdrun(f"{RUN} -nsteps 10")
        self.write(self.text("HILLS.0"), "HILLS.1")
        os.link(self.folder / "HILLS.0", self.folder / "copy")
        self.mdrun(f"{RUN} -cpi -nsteps 10 -noconfout")
        self.assertIn("HILLS.0 keeps its hills", self.mdrun(f"{RUN} -cpi -nsteps 0"))
        rows = [len(read_xvg(self.folder / name)) for name in ("copy", "HILLS.0", "COLVAR")]
        self.assertEqual(rows, [1, 2, 12])

    def test_plumed_can_stop_the_run(self) -> None:
        self.write("t: TIME\nCOMMITTOR ARG=t STRIDE=13 BASIN_LL1=1e-6 BASIN_UL1=9")
        self.assertIn("Stopped at step 14, as PLUMED", self.mdrun(f"{RUN} -nsteps 1000"))
        self.assertLessEqual({"md.gro", "md.cpt"}, self.names())

    def test_bad_input_gets_a_message(self) -> None:
        self.refuses(RUN, "plumed.dat: cannot open")
        self.write("INCLUDE FILE=plumed.dat")
        self.refuses(RUN, "INCLUDE reaches")
        for text, words in {
            "d: DISTANCES_OF ATOMS=1,2": "DISTANCES_OF",
            "d: DISTANCE ATOMS=1,99999": "out of range",
            DISTANCE + "RESTRAINT ARG=d": "keyword AT is compulsory",
        }.items():
            self.write(text)
            self.assertRegex(self.mdrun(RUN, status=1), f"plumed.dat: PLUMED: .*{words}")
        self.place("minimisation")
        self.refuses(RUN, "-plumed with a minimiser")

    def test_text_as_editors_save_it(self) -> None:
        self.write("\ufeff# A distance\r\n" + DISTANCE.replace("\n", "\r\n") + "INCLUDE FILE=more")
        self.write(
            "PRINT ...\r\n ARG=d # Only that\r\n FILE=COLVAR\r\n...\r\nENDPLUMED\r\n?", "more"
        )
        self.mdrun(f"{RUN} -nsteps 2")
        self.assertEqual(len(read_xvg(self.folder / "COLVAR")), 3)


@needs_plumed
@needs_gromacs
class Ensembles(PlumedCase):
    SHARED = "-deffnm md -multidir a b -plumed ../plumed.dat"

    def make(self, options: tuple[str, str] = ("", "")) -> None:
        for seed, (name, more) in enumerate(zip("ab", options, strict=True), 1):
            make_input(self.folder / name, f"tcoupl v-rescale; gen-seed {seed}; {more}")

    def test_the_bias_counts_in_exchanges(self) -> None:
        def costs(flags: str) -> list[float]:
            self.mdrun(f"{flags} -replex 10 -nsteps 11")
            return [float(x) for x in re.findall(r"dE_term = +(\S+)", self.text("a/md.log"))]

        self.make((umbrella(0.2), umbrella(0.3)))
        (expected,) = costs("-deffnm md -multidir a b")
        self.assertGreater(abs(expected), 0.1)
        self.make()
        for centres in ("@replicas:0.2,0.3", "@replicas:{\n{0.2}\n{0.3}\n}", "{@replicas:0.2 0.3}"):
            restraint = f"RESTRAINT ...\nARG=d AT={centres}\nKAPPA=3000\n...\n"
            self.write(DISTANCE + restraint + "PRINT ARG=d FILE=COLVAR")
            self.assertAlmostEqual(costs(self.SHARED)[0], expected, delta=2e-3 * abs(expected))
            self.assertEqual(self.steps("b/COLVAR.1"), list(range(12)))

    def test_walkers_share_hills(self) -> None:
        self.make()
        walkers = "WALKERS_N=2 WALKERS_ID=@replicas:0,1 WALKERS_DIR=.. WALKERS_RSTRIDE=10"
        self.write(f"{METAD} {walkers}")
        self.mdrun(f"{self.SHARED} -nsteps 50")
        self.mdrun(f"{self.SHARED} -nsteps 30 -cpi -noconfout")  # As if it had crashed.
        self.mdrun(f"{self.SHARED} -nsteps 50 -cpi")
        for walker, name in enumerate("ab"):
            self.assertEqual(self.steps(f"HILLS.{walker}"), list(range(10, 101, 10)))
            self.assertRegex(self.text(f"{name}/md.log"), rf"from ../HILLS.{1 - walker}: +\d+ Gau")

    def test_what_needs_other_replicas_is_refused(self) -> None:
        self.make()
        for text, words in {
            METAD + "WALKERS_MPI": "WALKERS_MPI with -multidir",
            METAD + "STRIDE=3": "multiple of STRIDE=3",
            "COORDINATION NL_STRIDE=7": "multiple of NL_STRIDE=7",
            "RESTRAINT AT=@replicas:1": "no element for replica 1",
        }.items():
            self.write(text)
            self.refuses(f"{self.SHARED} -replex 10", words)
