"""Options, help and what the console shows."""

import os
import pty
import re
import subprocess

from harness import HALYARD, MDRUN, DefaultCase


class CommandLine(DefaultCase):
    def test_every_command_has_help(self) -> None:
        overview = self.execute([HALYARD, "--help"])
        commands = re.findall(r"^  (\w+) ", overview.split("Commands:")[1], re.MULTILINE)
        self.assertLessEqual({"mdrun", "devices"}, set(commands))
        for command in commands:
            self.assertIn(f"halyard {command}", self.execute([HALYARD, command, "--help"]))

    def test_version(self) -> None:
        self.assertRegex(self.execute([HALYARD, "--version"]), r"^halyard \d+\.\d+\.\d+\n$")

    def test_devices_lists_the_cpu(self) -> None:
        self.assertRegex(self.execute([HALYARD, "devices"]), r"(?m)^cpu +CPU")

    def test_mistyped_command(self) -> None:
        self.assertIn("did you mean 'mdrun'", self.execute([HALYARD, "mdrnu"], status=1))

    def test_bad_options_are_named(self) -> None:
        self.place("argon-120", "topol.tpr")
        for args, words in {
            "-defnm md": "did you mean -deffnm",
            "-noapend": "did you mean -noappend",
            "-Nsteps 5": "did you mean -nsteps",
            "-nsteps=5": "-nsteps 5",
            "-nsteps": "-nsteps needs a value",
            "-nsteps 1e3": "whole number",
            "-nsteps -3": "from -2",
            "-nsteps 99999999999999999999": "from -2",
            "-nsteps 1 -nsteps 2": "twice",
            "-maxh 1,5": "takes a number",
            "-maxh nan": "takes a number",
            "-pin yes": "auto|on|off",
            "-v md.tpr": "switch",
            "-deffnm a b": "unexpected 'b'",
            "-hrex": "-hrex needs -replex",
            "-membed membed.dat": "-membed is not supported",
            "-tablep a.xvg": "-tablep is not supported",
            "-c out.esp": ".esp files are not supported",
            "-replex 100": "-multidir",
            "-rerun a.xtc -nsteps 1": "cannot be combined",
            "-s missing": "missing.tpr",
            "-c nowhere/out.gro": "nowhere/out.gro",
            "-cpo nowhere/out.cpt": "nowhere/out.cpt",
            "-deffnm " + "x" * 2000: "at most",
        }.items():
            with self.subTest(args[:30]):
                self.refuses(args, words)

    def test_contradicting_devices(self) -> None:
        self.place("argon-120", "topol.tpr")
        for args, words in {
            "-device cpu -nb gpu": "-nb asks for a GPU",
            "-nb cpu -gpu_id 0": "contradicts",
            "-gpu_id 63,": "GPU 63",
            "-nt 1 -ntomp 2": "more than -nt",
            "-device abacus": "abacus",
        }.items():
            with self.subTest(args):
                self.assertIn(words, self.execute([HALYARD, "mdrun", *args.split()], status=1))

    def test_scheduling_options_get_one_note(self) -> None:
        self.place("argon-120")
        shown = self.mdrun("-deffnm md -nsteps 0 -npme 0 -dd 1 1 1 -pme GPU -reprod -notunepme")
        notes = [line for line in shown.splitlines() if line.startswith("Note")]
        self.assertEqual(len(notes), 1, shown)
        self.assertIn("-npme -dd -pme", notes[0])
        self.assertIn("-npme -dd -pme", self.text("md.log"))

    def test_file_names(self) -> None:
        self.place("argon-120", "topol.tpr")
        self.mdrun("-nsteps 0")
        defaults = {"md.log", "ener.edr", "traj.trr", "traj_comp.xtc", "confout.gro", "state.cpt"}
        self.assertEqual(self.names(), {"topol.tpr", *defaults})
        self.mdrun("-nsteps 0 -s topol -deffnm 0.5 -o full -x small.xtc -e -noconfout")
        self.assertEqual(
            self.names() - defaults, {"topol.tpr", "0.5.log", "0.5.edr", "full.trr", "small.xtc"}
        )

    def test_quiet(self) -> None:
        self.place("argon-120")
        self.assertEqual(self.mdrun("-deffnm md -nsteps 10 -quiet -pin on"), "")

    def test_progress_is_plain_in_a_batch_log(self) -> None:
        self.place("argon-120")
        shown = self.mdrun("-deffnm md -nsteps 300 -v -stepout 100")
        lines = re.findall(r"(?m)^step (\d+) of 300, [\d.]+ ns/day, [\d.]+ K, \S+ left$", shown)
        self.assertEqual(lines, ["100", "200", "300"])
        self.assertNotIn("\033", shown)

    def test_progress_is_one_line_on_a_terminal(self) -> None:
        self.place("argon-120")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        command = [*MDRUN, "-deffnm", "md", "-nsteps", "200", "-stepout", "100"]
        environment = {**os.environ, "TERM": "xterm"}
        subprocess.run(command, cwd=self.folder, stderr=theirs, env=environment, check=True)
        shown = b""
        while b"Performance" not in shown:
            shown += os.read(ours, 4096)
        self.assertRegex(shown, rb"\rstep 100 of 200[^\n]*\rstep 200 of 200")

    def test_closed_streams_do_not_reach_the_files(self) -> None:
        self.place("argon-120")
        self.mdrun("-s md -deffnm open -nsteps 50")
        closing = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
        self.execute([*closing, *MDRUN, "-deffnm", "md", "-nsteps", "50"])
        self.assert_same_outputs("md", "open")

    def test_a_closed_pipe_does_not_end_the_run(self) -> None:
        self.place("argon-120")
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        command = [*MDRUN, "-deffnm", "md", "-nsteps", "10"]
        subprocess.run(command, cwd=self.folder, stderr=writing, check=True)
        self.assertIn("md.gro", self.names())
