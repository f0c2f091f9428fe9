"""The docs' commands and Python blocks run, and the tutorials show what they print."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A block fenced as `sh template` installs something, or needs the reader's own files.
BLOCK = re.compile(r"^```(sh|python|text)( template)?\n(.*?)^```", re.MULTILINE | re.DOTALL)
DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run(folder, *args):
    done = subprocess.run(args, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, (args, done.stderr)
    return done.stdout + done.stderr


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.stem)
def test_a_doc_works_as_written(doc, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script, printed, stale = "", "", []
    for language, is_template, block in BLOCK.findall(doc.read_text(encoding="utf-8")):
        if language == "sh":
            printed = "" if is_template else run(tmp_path, "sh", "-ec", block)
        elif language == "python":
            script += block
        elif printed and re.match("README|tutorial", doc.name):
            lines = (line.strip().removesuffix("...") for line in block.splitlines())
            stale += [(block, printed)] * any(line not in printed for line in lines)
    assert not stale, "\n".join(f"shown:\n{block}printed:\n{text}" for block, text in stale)
    if script:
        (tmp_path / "blocks.py").write_text(script, encoding="utf-8")
        run(tmp_path, sys.executable, "blocks.py")
