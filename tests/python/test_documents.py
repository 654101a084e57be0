"""OpenMM's XML files: as users save them, damaged, and too large."""

import random
import re

import halyard
import openmm as mm
from common import ON, Case
from halyard.openmm import convert
from reference import langevin
from test_openmm_forms import POSITIONS, custom, pairs, restraint, system_with, tabulated


def system_text() -> str:
    maps = mm.CMAPTorsionForce()
    maps.addMap(2, [1, 2, 3, 4])
    maps.addTorsion(0, 0, 1, 2, 3, 1, 2, 3, 4)
    system = system_with(
        pairs(),
        maps,
        custom("Bond", "k*(r-0.1)^2", k=100),
        restraint("k*periodicdistance(x, y, z, x0, y0, z0)^2"),
        tabulated(pairs(), "acoef(type1, type2)/r^12"),
        mm.MonteCarloBarostat(1, 300),
    )
    system.addConstraint(5, 6, 0.15)
    system.setParticleMass(9, 0)
    site = mm.LocalCoordinatesSite([8, 7, 6], [1, 0, 0], [1, -1, 0], [0, -1, 1], [0.1, 0, 0])
    system.setVirtualSite(9, site)
    return str(mm.XmlSerializer.serialize(system))


class Documents(Case):
    def setUp(self) -> None:
        super().setUp()
        self.text = system_text()
        self.system, self.integrator = self.folder / "system.xml", self.folder / "integrator.xml"
        self.integrator.write_text(mm.XmlSerializer.serialize(langevin()))

    def open(self, data: bytes) -> halyard.Simulation:
        self.system.write_bytes(data)
        return halyard.Simulation.from_openmm(self.system, str(self.integrator), POSITIONS, **ON)

    def test_files_as_users_save_them(self) -> None:
        system = mm.XmlSerializer.deserialize(self.text)
        energy = halyard.Simulation.from_openmm(system, langevin(), POSITIONS, **ON).energy()
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            data = self.text.replace("\n", "\r\n").encode(encoding)
            self.assertEqual(self.open(data).energy(), energy)

    def test_bad_files_are_named(self) -> None:
        data = self.text.encode()
        for message, bad in {
            "is cut short": data[: len(data) // 2],
            "is not XML": b"",
            "holds a <Integrator>, not a <System>": self.integrator.read_bytes(),
            "has a DOCTYPE": b'<!DOCTYPE a [<!ENTITY b "c">]><System/>',
            "over 16 deep": b"<System>" + b"<a>" * 1000,
            "a megabyte without an element": b'<System a="' + b"0" * (3 << 20),
            "mass=nan in entry 0": data.replace(b'mass="12"', b'mass="nan"', 1),
            "bad 'mass' in entry 0": data.replace(b'mass="12"', b'mass="12,0"', 1),
            "not among the system's 40": data.replace(b'p2="1"', b'p2="40"', 1),
        }.items():
            with (
                self.subTest(message),
                self.assertRaisesRegex(halyard.Error, f"system.xml.*{message}"),
            ):
                self.open(bad)

    def test_a_huge_file_is_refused_unread(self) -> None:
        with self.system.open("wb") as file:
            file.truncate(2 << 30)
        with self.assertRaisesRegex(halyard.UnsupportedError, "limit of 1 GiB"):
            convert(self.system, self.integrator, POSITIONS)

    def test_mutations_give_a_system_or_an_error(self) -> None:
        chance = random.Random(3)
        lines = self.text.splitlines()
        kinds: dict[str, list[int]] = {}  # So that rare lines are chosen as often as common ones.
        for index, line in enumerate(lines):
            kinds.setdefault(re.sub('"[^"]*"', "", line), []).append(index)
        refused = 0
        for _ in range(150):
            index = chance.choice(chance.choice(list(kinds.values())))
            values = list(re.finditer('"[^"]*"', lines[index]))
            line = ""
            if values and chance.random() < 0.8:
                value = chance.choice(values)
                new = chance.choice(["0", "-1", "1e300", "1e-300", "0.5", "41", "inf", "", "x"])
                line = f'{lines[index][: value.start()]}"{new}"{lines[index][value.end() :]}'
            try:
                convert(
                    "\n".join([*lines[:index], line, *lines[index + 1 :]]),
                    self.integrator,
                    POSITIONS,
                )
            except halyard.Error:
                refused += 1
        self.assertGreater(refused, 50)
