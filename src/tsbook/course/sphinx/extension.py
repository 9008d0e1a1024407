"""The Sphinx extension that executes the pages, so that `jupyter-book build .` does it too."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from .. import CourseError
from ..book import execution, labels, pages, solutions
from ..saving import digest

RESULTS: dict[str, Path] = {}  # for each page with code, its file of results


class PageFailed(SphinxError):
    category = "A page failed"


def execute_pages(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """Bring the results up to date, and have Sphinx read again the pages whose results changed."""
    names = {Path(env.doc2path(name)): name for name in env.found_docs}
    paths = [page for page in sorted(names) if pages.has_code(page)]
    env.tsbook_surroundings = execution.surroundings_digest()
    try:
        cache = Path(app.doctreedir).parent / "executed"
        files = execution.execute(paths, cache, env.tsbook_surroundings)
    except CourseError as error:
        raise PageFailed(error) from None
    RESULTS.clear()
    RESULTS.update({names[page]: file for page, file in files.items()})
    before, env.tsbook_results = getattr(env, "tsbook_results", {}), dict(RESULTS)
    return [name for name, file in RESULTS.items() if before.get(name) != file]


def renumbered_pages(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """The pages that refer to a label whose number has changed, which Sphinx would leave stale."""
    known = labels.in_book(Path(app.srcdir))
    before = getattr(env, "tsbook_references", {})
    env.tsbook_references = {}
    for name in env.found_docs:
        source = Path(env.doc2path(name)).read_text(encoding="utf-8")
        env.tsbook_references[name] = [known.get(to) for to in labels.REFERENCE.findall(source)]
    return [name for name, now in env.tsbook_references.items() if before.get(name) != now]


def name_chapters(_: Sphinx, doctree: nodes.document) -> None:
    """Sphinx would call a chapter "Section 4"."""
    for reference in doctree.findall(addnodes.pending_xref):
        if reference["reftype"] == "numref" and reference["reftarget"].startswith("ch-"):
            reference["refexplicit"] = True
            reference.children = []
            reference += nodes.inline("", "Chapter %s")


def finished(app: Sphinx, name: str) -> nbformat.NotebookNode:
    page = Path(app.env.doc2path(name))
    if name in RESULTS:
        return execution.finished(page, RESULTS[name])
    return solutions.as_published(page, pages.read(page))


def supply_notebook(app: Sphinx, name: str, source: list[str]) -> None:
    """Hand MyST-NB the finished notebook in place of the page's text (see _config.yml)."""
    notebook = finished(app, name)
    for cell in notebook.cells:
        cell.source = pages.SLIDE.sub("", cell.source)
    source[0] = nbformat.v4.writes(notebook)


def builder_digest() -> str:
    """Sphinx would keep the pages that an earlier version of this code wrote."""
    folders = Path(__file__).parent, Path(pages.__file__).parent
    files = sorted(file for folder in folders for file in folder.glob("*.py"))
    return digest("".join(file.read_text(encoding="utf-8") for file in files))


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension(f"{__package__}.bibliography")
    app.setup_extension(f"{__package__}.course")
    app.setup_extension(f"{__package__}.saved_state")
    app.add_config_value("tsbook_builder", builder_digest(), "env")
    app.connect("env-get-outdated", execute_pages)
    app.connect("env-get-outdated", renumbered_pages)
    app.connect("doctree-read", name_chapters)
    app.connect("source-read", supply_notebook)
    return {"parallel_read_safe": True}
