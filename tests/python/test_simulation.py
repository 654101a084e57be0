"""Simulations of run inputs and of built systems: their state, their files and their failures."""

import contextlib
import copy
import io
import os
import signal
import struct
import subprocess
import sys
import threading

import halyard
import numpy as np
from common import INPUTS, ON, Case, argon, gas, peptide
from halyard import Listed


class State(Case):
    def test_the_same_steps_as_mdrun(self) -> None:
        tpr, ends = INPUTS / "peptide.tpr", []
        command = [sys.executable, "-m", "halyard", "mdrun", "-s", str(tpr), "-nsteps", "60"]
        for tuned, flag in ((True, "-tunepme"), (False, "-notunepme")):
            flags = [flag, "-device", ON["device"], "-ntomp", "1", "-deffnm", flag[1:]]
            subprocess.run(command + flags, cwd=self.folder, check=True, capture_output=True)
            stepped, restored = (halyard.Simulation(tpr, tune_pme=tuned, **ON) for _ in range(2))
            stepped.step(37)
            stepped.step(23)
            restored.restore(self.folder / f"{flag[1:]}.cpt")
            self.assert_same_state(stepped, restored)
            self.assertAlmostEqual(stepped.time, 60 * stepped.time_step)
            ends.append(stepped.velocities)
        self.assertFalse(np.array_equal(ends[0], ends[1]))

    def test_a_box_that_leaves_the_splittings_range(self) -> None:
        whole, first, second = peptide(), peptide(), peptide()
        for simulation in whole, first:
            box, positions = 0.91 * simulation.box, 0.91 * simulation.positions
            simulation.box, simulation.positions = box, positions
        whole.step(1000)
        first.step(100)
        first.save(self.folder / "a.cpt")
        second.restore(self.folder / "a.cpt")
        second.step(900)
        self.assertGreater(whole.box[0][0], 1.06 * box[0][0])
        self.assert_same_state(whole, second)

    def test_files_beside_the_input(self) -> None:
        tpr = INPUTS / "peptide.tpr"
        with self.assertRaisesRegex(halyard.Error, "none.edi"):
            halyard.Simulation(tpr, ei="none.edi", **ON)
        with self.assertRaisesRegex(halyard.InvalidError, "no use for a_b0.xvg"):
            halyard.Simulation(tpr, tableb=["a_b0.xvg"], **ON)

    def test_readings_have_the_inputs_own_splitting(self) -> None:
        tuned, plain = peptide(), halyard.Simulation(INPUTS / "peptide.tpr", tune_pme=False, **ON)
        tuned.step(20)
        tuned.save(self.folder / "a.cpt")
        plain.restore(self.folder / "a.cpt")
        np.testing.assert_array_equal(tuned.forces(), plain.forces())
        for term in ("Coul. recip.", "Pressure"):
            self.assertEqual(tuned.energy(term), plain.energy(term))

    def test_the_splitting_follows_the_box_through_a_checkpoint(self) -> None:
        first, second = peptide(), peptide()
        first.step(10)
        first.box = first.box * 1.2
        first.step(90)
        first.save(self.folder / "a.cpt")
        second.restore(self.folder / "a.cpt")
        for simulation in (first, second):
            simulation.add_force(lambda x, box: (-x[0, 0], [[1, 0, 0]]), [0])
            simulation.step(20)
        self.assert_same_state(first, second)

    def test_positions_come_back_in_their_images(self) -> None:
        simulation = peptide()
        energy = simulation.energy()
        moved = simulation.positions + 2 * simulation.box[0] - simulation.box[2]
        simulation.positions = moved
        self.assert_close(simulation.energy(), energy, 1e-5)
        np.testing.assert_allclose(simulation.positions, moved, atol=1e-5)

    def test_bad_state_changes_nothing(self) -> None:
        simulation, untouched = argon(), argon()
        good = simulation.positions
        nan = good.copy()
        nan[3, 1] = np.nan
        for name, value, message in [
            ("positions", good[1:], r"shape \(125, 3\), not \(124, 3\)"),
            ("positions", good.T, "shape"),
            ("positions", None, "real numbers"),
            ("positions", [[1, 2, 3], [1]], "array of numbers"),
            ("positions", good * 1j, "real numbers"),
            ("positions", nan, r"positions\[10\] is not finite"),
            ("positions", good + 1e6, "position of atom 1"),
            ("velocities", np.full(good.shape, 1e300), "not finite"),
            ("box", np.eye(3), "less than twice the cut-off"),
            ("box", np.full((3, 3), 4), "along x"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(halyard.InvalidError, message):
                setattr(simulation, name, value)
        for steps in (-1, 2**64):
            self.assertRaises(ValueError, simulation.step, steps)
        simulation.step(20)
        untouched.step(20)
        self.assert_same_state(simulation, untouched)

    def test_errors_have_the_librarys_messages(self) -> None:
        with self.assertRaisesRegex(OSError, "missing.tpr"):
            halyard.Simulation(self.folder / "missing.tpr")
        with self.assertRaisesRegex(halyard.Error, "abacus"):
            halyard.Simulation(INPUTS / "argon-120.tpr", "abacus")
        with argon() as simulation:
            self.assertRaisesRegex(ValueError, "there are LJ", simulation.energy, "Luck")
            self.assertIn("Temperature", simulation.terms)
            self.assertRaises(TypeError, copy.copy, simulation)
        self.assertRaisesRegex(ValueError, "closed", simulation.forces)

    def test_a_blow_up_leaves_the_last_good_state(self) -> None:
        simulation = halyard.Simulation(INPUTS / "unstable.tpr", **ON)
        with self.assertWarnsRegex(halyard.SimulationWarning, "LINCS WARNING"):
            self.assertRaises(halyard.UnstableError, simulation.step, 10000)
        self.assertTrue(np.isfinite(simulation.positions).all())

    def test_ctrl_c_stops_at_a_good_step(self) -> None:
        """The timer's thread runs only because the GIL is released."""
        simulation, uninterrupted = argon(), argon()
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)

        class Terminal(io.StringIO):
            def write(self, text: str) -> int:
                if not self.tell():
                    threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
                return super().write(text)

        with self.assertRaises(KeyboardInterrupt), contextlib.redirect_stderr(Terminal()) as shown:
            simulation.step(10**12, progress=True)
        self.assertRegex(shown.getvalue(), r"Step \d+ of 1000000000000, [\d.]+ ns/day")
        uninterrupted.step(simulation.current_step)
        self.assert_same_state(simulation, uninterrupted)

    def test_minimising_keeps_the_step_and_the_velocities(self) -> None:
        simulation = argon()
        simulation.step(10)
        velocities = simulation.velocities
        self.assertLess(simulation.minimize(tolerance=20), 20)
        self.assertLess(np.linalg.norm(simulation.forces(), axis=1).max(), 20.01)
        self.assertEqual(simulation.current_step, 10)
        np.testing.assert_array_equal(simulation.velocities, velocities)

    def test_drawn_velocities_obey_the_constraints(self) -> None:
        """Without them the temperature would be half as high again."""
        simulation = peptide()
        simulation.set_velocities_to_temperature(300, seed=1)
        kinetic = simulation.masses @ (simulation.velocities**2).sum(axis=1) / 2
        freedom = 2 * simulation.atom_count
        self.assert_close(kinetic, freedom * 0.0083145 * 300 / 2, 4 * np.sqrt(2 / freedom))


class Files(Case):
    def frames_of(self, name: str) -> list[tuple[int, np.typing.NDArray[np.float32]]]:
        """Steps and positions of a .trr file that has a box, positions and velocities."""
        data, frames = (self.folder / name).read_bytes(), []
        while data:
            atoms, step = struct.unpack_from(">2i", data, 64)
            frames.append((step, np.frombuffer(data, ">f4", 3 * atoms, 120).reshape(atoms, 3)))
            data = data[120 + 24 * atoms :]
        return frames

    def test_each_step_is_recorded_once(self) -> None:
        simulation = argon()
        for name in ("a.trr", "a.cpt"):
            (self.folder / name).write_text("earlier work")
        simulation.record(self.folder / "a.trr", every=30)
        simulation.record(self.folder / "a.cpt", every=100)
        for steps in (30, 0, 45, 45):
            simulation.step(steps)
        frames = self.frames_of("a.trr")
        self.assertEqual([step for step, _ in frames], [0, 30, 60, 90, 120])
        apart = (frames[-1][1] - simulation.positions) / simulation.box.diagonal()
        np.testing.assert_allclose(apart, np.rint(apart), atol=1e-6)
        for name in ("#a.trr.1#", "#a.cpt.1#"):
            self.assertEqual((self.folder / name).read_text(), "earlier work")

        continued = argon()
        continued.restore(self.folder / "a.cpt")
        continued.step(20)
        self.assert_same_state(continued, simulation)

    def test_gromacs_reads_them(self) -> None:
        simulation = peptide()
        for name in ("a.xtc", "a.edr"):
            simulation.record(self.folder / name, every=7)
        simulation.step(14)
        simulation.write(self.folder / "a.gro")

        def gmx(*words: str) -> str:
            command = [os.environ.get("GMX", "gmx"), *words]
            environment = {**os.environ, "LD_PRELOAD": ""}
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=environment,
                input="Potential",
                text=True,
                capture_output=True,
                check=True,
            )
            return done.stderr

        self.assertRegex(gmx("check", "-f", "a.xtc", "-c", "a.gro"), r"Coords +3 ")
        gmx("energy", "-f", "a.edr", "-o", "a.xvg")
        table = np.loadtxt(self.folder / "a.xvg", comments=["#", "@"])
        np.testing.assert_allclose(table[:, 0], np.array([0, 7, 14]) * simulation.time_step)
        self.assert_close(table[-1, 1], simulation.energy(), 1e-3)  # They split PME differently.

    def test_bad_requests(self) -> None:
        simulation = argon()
        simulation.record(self.folder / "a.xtc", 10)
        for name, every, message in [
            ("a.xtc", 10, "already"),
            ("b.xtc", 0, "every 0"),
            ("a.dcd", 10, "only .xtc"),
            ("nowhere/a.xtc", 10, "nowhere"),
        ]:
            with self.assertRaisesRegex(halyard.Error, message):
                simulation.record(self.folder / name, every)
        simulation.stop_recording(self.folder / "a.xtc")
        simulation.step(10)
        self.assertEqual((self.folder / "a.xtc").stat().st_size, 0)


class Building(Case):
    def test_bad_parts_are_refused(self) -> None:
        builder = gas(3)
        for message, attempt in {
            "has atom 3, and there are 3": lambda: builder.add(Listed.EXCLUSION, [[0, 3]]),
            "has atom 1 twice": lambda: builder.add(Listed.BOND, [[1, 1]], [[1, 1]]),
            "parameter nan": lambda: builder.add(Listed.BOND, [[0, 1]], [[np.nan, 1]]),
            r"shape \(1, 2\)": lambda: builder.add(Listed.BOND, [[0, 1]], [[1]]),
            "whole numbers": lambda: builder.add(Listed.EXCLUSION, [[0, 2**32 + 1]]),
            "has a mass": lambda: builder.add(Listed.SITE_2, [[0, 1, 2]], [[0.5]]),
            "not symmetric": lambda: builder.set_lennard_jones([0] * 3, np.tri(2), np.eye(2)),
            "no option 'nstlist'": lambda: builder.set("nstlist", 10),
            "dt is -1": lambda: builder.set("dt", -1),
            "it takes md, sd": lambda: builder.set("integrator", "bd"),
        }.items():
            with self.subTest(message):
                self.assertRaisesRegex(halyard.Error, message, attempt)
        with self.assertRaisesRegex(ValueError, "ref-t"):
            halyard.Simulation.from_builder(gas(3, integrator="sd"), np.eye(3), 3 * np.eye(3), **ON)

    def test_impulse_of_the_cut_off(self) -> None:
        """In a uniform fluid, a step u at rc adds 2/3 pi rho^2 rc^3 u to the pressure."""
        pressures = []
        for impulse in (0, 1):
            builder = gas(8, vdw_modifier="none", rvdw=0.9, rcoulomb=0.9, cutoff_impulse=impulse)
            builder.set_lennard_jones([0] * 8, [[0.5]], [[0.01]])
            lattice = np.indices((2, 2, 2)).reshape(3, 8).T
            simulation = halyard.Simulation.from_builder(builder, lattice, 2 * np.eye(3), **ON)
            pressures.append(simulation.energy("Pressure"))
        step = 0.01 / 0.9**12 - 0.5 / 0.9**6
        self.assert_close(np.diff(pressures), 2 / 3 * np.pi * 0.9**3 * step * 16.6054, 1e-4)
