"""The manual's links lead somewhere, and the code that it quotes is the code that is built."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(unittest.TestCase):
    def test_links(self) -> None:
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
                target = page.parent / name if name else page
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_guide_quotes_the_source(self) -> None:
        guide = (ROOT / "docs/adding-a-method.md").read_text(encoding="utf-8")
        quotes = re.findall(r"(?s)`([\w/.-]+)`:\n\n```\w*\n(.*?)```", guide)
        self.assertEqual(2 * len(quotes), guide.count("```"))
        for name, code in quotes:
            with self.subTest(name):
                source = (ROOT / name).read_text(encoding="utf-8")
                self.assertIn(" ".join(code.split()), " ".join(source.split()))
