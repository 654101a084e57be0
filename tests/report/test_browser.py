"""The page as Chromium builds it, and the CSV, with names that look like markup and formulas."""

import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from campaigns import SPRINGS, UMBRELLA, CampaignCase
from harness import HALYARD, PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FOLDERS = ["<img src=x onerror=alert(1)>", "=1+1", "a\"b',&amp;<!--", "@SUM(A1)\n<script>"]
GROUPS = ["</title></svg><u>", "-2+3"]
OUR_ELEMENTS = set(
    "html head meta title style body h1 h2 h3 p nav a div ul li small section dl dt dd figure "
    "figcaption span b i svg path g text details summary table tbody tr th td".split()
)


class Page(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.texts: list[str] = []
        self.feed(markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


class HostileNames(CampaignCase):
    def setUp(self) -> None:
        super().setUp()
        self.system(SPRINGS, f"[ {GROUPS[0]} ]\n1 2\n[ {GROUPS[1]} ]\n3 4\n")
        groups = {
            "tc-grps": " ".join(GROUPS),
            "tau-t": "0.2 0.2",
            "ref-t": "300 300",
            "nsteps": 2000,
        }
        self.mdrun(self.windows("t", "pull-coord1-init", [0, 0.1, 0.2, 0.9], UMBRELLA | groups))
        for i, name in enumerate(FOLDERS):
            (self.folder / f"t/{i}").rename(self.folder / "t" / name)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_in_a_browser(self) -> None:
        self.execute([HALYARD, "report", "t"])
        # Root, as in a container, cannot start Chromium's sandbox.
        options = [
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            "--enable-logging=stderr",
        ]
        browser = subprocess.run(
            [
                str(CHROMIUM),
                *options,
                f"--user-data-dir={self.folder}/profile",
                "--dump-dom",
                (self.folder / "t/report.html").as_uri(),
            ],
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=True,
        )
        # That is where it would complain of a broken plot, or of a request that the policy blocked.
        self.assertNotIn("CONSOLE", browser.stderr)
        page = Page(browser.stdout)
        self.assertLessEqual({tag for tag, _ in page.elements}, OUR_ELEMENTS)
        anchors = {f"#{attributes.get('id')}" for _, attributes in page.elements}
        for _, attributes in page.elements:
            self.assertIn(attributes.get("href", "#problems"), anchors)
            self.assertFalse([name for name in attributes if name.startswith(("on", "src"))])
        for name in [f"{folder}/md".replace("\n", "\ufffd") for folder in FOLDERS] + GROUPS:
            self.assertIn(name, page.texts)
        self.assertEqual(
            sum(tag == "svg" for tag, _ in page.elements), self.text("t/report.html").count("<svg")
        )
        self.assertIn("Neighbouring windows barely overlap", page.texts)

    def test_in_a_spreadsheet(self) -> None:
        table = self.report("t")
        self.assertLessEqual({"'=1+1/md", f"{FOLDERS[2]}/md"}, {row.source for row in table})
        self.assertEqual(len(table.find(f"Temperature of {GROUPS[0]}")), 4)
        for row in table:
            for text in (row.source, row.quantity, row.series, row.unit, row.note):
                self.assertFalse(text.lstrip().startswith(("=", "+", "-", "@")), text)
