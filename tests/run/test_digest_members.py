"""The table by which inputs are compared names every member that the headers declare."""

import re
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"


def without_comments(path: Path) -> str:
    return re.sub(r"(?s)/\*.*?\*/", "", path.read_text())


def declared_members(headers: str, struct: str) -> set[str]:
    (body,) = re.findall(rf"typedef struct(?: \w+)? \{{([^{{}}]*)\}} {struct};", headers)
    return set(re.findall(r"(\w+)\)?[,;]", re.sub(r"\[[^]]*\]", "", body)))


class Members(unittest.TestCase):
    def test_none_is_forgotten(self) -> None:
        headers = "".join(map(without_comments, (SOURCES / "system").glob("*.h")))
        fields = "".join(map(without_comments, (SOURCES / "system/fields").glob("*.c")))
        tables = re.findall(r"(?s)#define OWNER (\w+).*?\[\] = \{(.*?)\n\};", fields)
        self.assertEqual(len(tables), fields.count("= TABLE("))
        for struct, entries in tables:
            with self.subTest(struct):
                listed = set(re.findall(r"\b[A-Z]+\((\w+)", entries))
                self.assertEqual(declared_members(headers, struct), listed)
