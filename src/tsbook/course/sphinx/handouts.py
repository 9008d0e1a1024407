"""The Sphinx extension that lists the assignments, and puts their practice copies on the site.

Drawing every student's data is slow. So `tsbook release` does it in another process while Sphinx
works, and its copies are kept until an input changes.
"""

import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

from ..book.selection import chapters_lacking
from ..saving import digest
from ..teaching import sources

DIRECTIVE = re.compile(r"^[`:]{3,}\{assignments\}", re.MULTILINE)
TSBOOK = sys.executable, "-c", "from tsbook.course.cli import main; main()"


class AssignmentFailed(SphinxError):
    category = "An assignment failed"


def in_course(root: Path) -> list[Path]:
    """The sources of the assignments whose chapters are all listed."""
    files = sources.source_files(root / "assignments").values()
    return [file for file in files if not chapters_lacking(file)]


class Assignments(SphinxDirective):
    """A list that links the practice copy of each assignment."""

    def run(self) -> list[nodes.Node]:
        up = "../" * self.env.docname.count("/")
        listed = nodes.bullet_list()
        for source in in_course(Path(self.env.srcdir)):
            self.env.note_dependency(str(source))
            heading = re.search(r"(?m)^#+ (.+)", source.read_text(encoding="utf-8-sig"))
            title = nodes.Text(heading[1] if heading else source.stem)
            link = f'<a href="{up}assignments/{escape(source.stem)}.ipynb" download>'
            parts = nodes.raw("", link, format="html"), title, nodes.raw("", "</a>", format="html")
            listed += nodes.list_item("", nodes.paragraph("", "", *parts))
        return [listed]


def _inputs_digest(root: Path, surroundings: str) -> str:
    code = sorted(Path(sources.__file__).parent.glob("*.py"))
    files = {file.name: file.read_bytes() for file in [*code, *in_course(root)]}
    data = sources.data_files(root / "assignments")
    return digest(repr([surroundings, files, data]))


class Copies:
    """The practice copies of one build."""

    kept: Path | None = None
    releasing: subprocess.Popen | None = None

    def start(self, app: Sphinx, env: Any, *_: set[str]) -> list[str]:
        """Start on the copies if they are stale, and then have their list read again too."""
        if app.builder.format != "html":
            return []
        texts = {name: Path(env.doc2path(name)).read_text("utf-8") for name in env.found_docs}
        listing = [name for name, text in texts.items() if DIRECTIVE.search(text)]
        if not listing:
            return []
        root = Path(app.srcdir)
        self.kept = Path(app.doctreedir, "handouts", _inputs_digest(root, env.tsbook_surroundings))
        if self.kept.exists():
            return []
        shutil.rmtree(self.kept.parent, ignore_errors=True)
        fresh = self.kept.with_name("unfinished")
        fresh.mkdir(parents=True)
        source = root / "assignments"
        command = [*TSBOOK, "release", str(fresh), "--source", str(source), "--skip-checks"]
        self.releasing = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        return listing

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if self.kept is None:
            return
        # If this raises, Sphinx calls it once more, with the error.
        if self.releasing and self.releasing.returncode is None:
            if error:
                self.releasing.kill()
            complaint = self.releasing.communicate()[1]
            if self.releasing.returncode == 0:
                self.kept.with_name("unfinished").rename(self.kept)
            elif not error:
                raise AssignmentFailed(complaint.removeprefix("tsbook: "))
        for copy in self.kept.glob("*.ipynb"):
            Path(app.outdir, "assignments").mkdir(exist_ok=True)
            shutil.copyfile(copy, Path(app.outdir, "assignments", copy.name))


def setup(app: Sphinx) -> dict[str, Any]:
    copies = Copies()
    app.add_directive("assignments", Assignments)
    app.connect("env-get-outdated", copies.start, priority=900)  # once the pages have run
    app.connect("build-finished", copies.finish)
    return {"parallel_read_safe": True}
