"""The perturbed potentials, against GROMACS and against finite differences."""

import struct

from gromacs import gmx, gmx_mdrun
from ligand import BAROSTAT, DODECAHEDRON, FIELD, GAPSYS, KINDS, NO_STATES, SETTINGS, LigandCase
from outputs import read_edr, read_trr

WALLS: dict[str, object] = {
    "pbc": "xy",
    "nwall": 2,
    "wall-atomtype": "C N",
    "wall-density": "90 200",
    "wall-r-linpot": 0.3,
}
SLAB: dict[str, object] = {"ewald-geometry": "3dc"}


class Ligand(LigandCase):
    def test_beutler(self) -> None:
        self.solvate()
        self.compare({"dhdl-print-energy": "total"})

    def test_power_two_in_a_skewed_box(self) -> None:
        self.solvate(DODECAHEDRON)
        switch = {"vdw-modifier": "potential-switch", "rvdw-switch": 0.6, "rvdw": 0.8}
        in_turn = {"sc-coul": "no", "coul-lambdas": "1 1 1 1"}
        self.compare({"sc-power": 2, "calc-lambda-neighbors": 1} | switch | in_turn)

    def test_gapsys_at_an_end_state(self) -> None:
        self.solvate()
        self.compare(GAPSYS | {"init-lambda-state": 3})

    def test_reaction_field(self) -> None:
        self.solvate()
        self.compare(FIELD)
        self.compare(FIELD | GAPSYS)

    def test_walls_and_an_electric_field(self) -> None:
        """No atom is within wall-r-linpot of a wall, where GROMACS's energy is not linear."""
        self.solvate()
        x, y, z = self.text("conf.gro").split()[-3:]
        gmx(self.folder, "editconf", "-f", "conf", "-o", "conf", "-box", x, y, str(float(z) + 1.3))
        self.compare(FIELD | WALLS)
        self.prepare(FIELD | WALLS | {"electric-field-z": "2 0 0 0", "nsteps": 0})
        self.mdrun("-deffnm md")
        plain, pushed = (read_trr(self.folder / f"{n}.trr")[0][1]["f"][2] for n in ("ours", "md"))
        self.assertAlmostEqual(pushed - plain, (0.7 * -0.3 + 0.3 * 0.2) * 2 * 96.485, delta=0.01)

    def test_histograms(self) -> None:
        """Some overflow, and are counted from both ends."""
        self.solvate()
        blocks = {
            "separate-dhdl-file": "no",
            "nstdhdl": 1,
            "nstenergy": 10,
            "init-step": 1,
            "nsteps": 9,
        }
        self.prepare(blocks | {"dh-hist-size": 4, "dh-hist-spacing": 3})
        self.mdrun("-s md -deffnm ours")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        ours, theirs = (read_edr(self.folder / f"{name}.edr").blocks for name in ("ours", "gmx"))
        self.assertEqual(ours, theirs)

    def test_droplet_with_an_exclusion_beyond_the_cut_off(self) -> None:
        """The lists outgrow the room that the mean density gives them."""
        self.solvate()
        (self.folder / "conf.gro").write_text(
            self.text("conf.gro").rsplit("\n", 2)[0] + "\n6 6 6\n"
        )
        self.compare({"rcoulomb": 0.6, "rvdw": 0.6, "rlist": 1.2, "fourierspacing": 0.19})

    def test_constant_pressure(self) -> None:
        self.solvate()
        for scaling in ("all", "com"):
            self.compare(BAROSTAT | {"nstpcouple": 2, "refcoord-scaling": scaling})

    def test_restraints_between_molecules(self) -> None:
        self.solvate(
            ending="[ intermolecular_interactions ]\n[ bonds ]\n1 12 6 0.5 0 0.5 100\n"
            "[ angles ]\n2 1 12 1 80 0 80 40\n[ dihedrals ]\n3 2 1 12 2 10 0 10 40\n"
        )
        self.compare({})

    def test_growth(self) -> None:
        self.solvate()
        self.compare(BAROSTAT | {"delta-lambda": 0.04, "define": ""})
        self.prepare(NO_STATES | {"init-lambda": 0.9})
        self.mdrun("-deffnm md -c conf")
        backwards = {"init-lambda": 0.9, "delta-lambda": -0.05, "continuation": "yes"}
        self.compare(NO_STATES | backwards | {"gen-vel": "no", "comm-mode": "linear", "nstcomm": 1})
        frames = self.contents()["ours.trr"]
        last_frame = frames.rindex(b"GMX_trn_file")
        self.assertAlmostEqual(struct.unpack_from(">f", frames, last_frame + 68)[0], 0.4)

    def test_minimisation(self) -> None:
        self.solvate()
        # GROMACS constrains the start with fep-lambdas, and before 2026 it ignores dispcorr here.
        alike = {"fep-lambdas": SETTINGS["bonded-lambdas"], "dispcorr": "no"}
        self.compare(alike | {"integrator": "steep", "nsteps": 3, "gen-vel": "no"})

    def test_slopes_are_derivatives_of_the_energy(self) -> None:
        """State 0 is the centre, and each further pair of states moves one lambda both ways."""
        step, centre = 0.004, [0.3, 0.4, 0.6, 0.7, 0.45]
        lambdas: dict[str, object] = {"init-lambda-state": 0, "nsteps": 0, "define": "-DALL"}
        for k, kind in enumerate(KINDS):
            moves = [0.0] + [s * step * (j == k) for j in range(len(KINDS)) for s in (-1, 1)]
            lambdas[f"{kind}-lambdas"] = " ".join(str(centre[k] + move) for move in moves)
        switch: dict[str, object] = {"vdw-modifier": "force-switch", "rvdw-switch": 0.6}
        mesh: dict[str, object] = {"vdwtype": "PME"}
        self.solvate()
        for changes in (switch, switch | GAPSYS, FIELD | {"sc-power": 2}, mesh, WALLS | SLAB):
            self.prepare(lambdas | changes)
            self.mdrun("-deffnm md")
            row = self.rows("md.xvg")[0]
            self.assertEqual(row[6], 0)
            for k, kind in enumerate(KINDS):
                slope = (row[8 + 2 * k] - row[7 + 2 * k]) / (2 * step)
                self.assertGreater(abs(slope), 0.5)
                self.assertAlmostEqual(row[1 + k], slope, None, kind, 0.02 + 2e-4 * abs(slope))

    def test_refusals(self) -> None:
        self.solvate()
        refused: dict[str, dict[str, object]] = {
            "integrator = bd": {"integrator": "bd", "delta-lambda": 0.02},
            "rvdw-switch": GAPSYS | {"vdw-modifier": "force-switch", "rvdw-switch": 0.2},
        }
        for words, changes in refused.items():
            self.prepare(changes)
            self.refuses("-deffnm md", words)
        self.prepare(FIELD | {"rcoulomb": 0.5, "rvdw": 0.5})
        self.assertIn("further than rcoulomb", self.mdrun("-deffnm md", status=1))
