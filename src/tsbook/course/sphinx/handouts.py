"""The Sphinx extension that lists the assignments, and puts their practice copies on the site.

Drawing every student's data is slow. So `tsbook release` does it in another process while Sphinx
works, and its copies are kept until an input changes.
"""

import io
import re
import shutil
import sys
from html import escape
from multiprocessing import Process
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

from .. import cli
from ..book.selection import chapters_lacking
from ..saving import digest
from ..teaching import sources

DIRECTIVE = re.compile(r"^[`:]{3,}\{assignments\}", re.MULTILINE)
ERRORS = "errors.txt"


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


def _release(source: Path, folder: Path) -> None:
    """In a process of its own, which says nothing unless it fails."""
    import matplotlib

    matplotlib.use("agg")  # a forked process may have chosen a backend that opens windows
    sys.stdout = io.StringIO()
    sys.stderr = (folder / ERRORS).open("w", encoding="utf-8")
    cli.main(["release", str(folder), "--source", str(source), "--skip-checks"])


class Copies:
    """The practice copies of one build."""

    kept: Path | None = None
    releasing: Process | None = None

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
        (fresh / ERRORS).touch()
        self.releasing = Process(target=_release, args=(root / "assignments", fresh))
        self.releasing.start()
        return listing

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if self.kept is None:
            return
        # If this raises, Sphinx calls it once more, with the error.
        releasing, self.releasing = self.releasing, None
        if releasing:
            if error:
                releasing.kill()
            releasing.join()
            fresh = self.kept.with_name("unfinished")
            if releasing.exitcode == 0:
                fresh.rename(self.kept)
            elif not error:
                complaint = (fresh / ERRORS).read_text(encoding="utf-8")
                silence = f"Its code ended Python, with the exit code {releasing.exitcode}."
                raise AssignmentFailed(complaint.removeprefix("tsbook: ") or silence)
        for copy in self.kept.glob("*.ipynb"):
            Path(app.outdir, "assignments").mkdir(exist_ok=True)
            shutil.copyfile(copy, Path(app.outdir, "assignments", copy.name))


def setup(app: Sphinx) -> dict[str, Any]:
    copies = Copies()
    app.add_directive("assignments", Assignments)
    app.connect("env-get-outdated", copies.start, priority=900)  # once the pages have run
    app.connect("build-finished", copies.finish)
    return {"parallel_read_safe": True}
