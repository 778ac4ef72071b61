"""Runs the binary that the variable POREPINN names, in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("POREPINN", ROOT / "target/release/porepinn")).resolve()


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def porepinn(cls, *arguments):
        subprocess.run([BINARY, "--quiet", *arguments], cwd=cls.folder, check=True)

    @classmethod
    def solve(cls, case, out, *arguments):
        cls.porepinn("run", case, "--out", out, "--tolerance", "1e-4", "--time-limit", "300", *arguments)
