"""The Sphinx extension that ends each chapter's web page with its Practice."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from ..book import execution
from ..saving import digest, replace_file

SECTION = """\
## Practice

These are questions of the kind that an exam asks. Work them with a pencil and a calculator.

```{practice}
```
"""
WRITER = Path(execution.__file__).with_name("practice.py")


def bank_file(app: Sphinx, name: str) -> Path:
    return Path(app.srcdir, "questions", f"{Path(name).name}.py")


def changed_banks(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """The pages whose questions, or the code that draws them, have changed."""
    code = repr([env.tsbook_surroundings, WRITER.read_bytes()])
    files = {name: bank_file(app, name) for name in env.found_docs}
    before = getattr(env, "tsbook_practice", {})
    env.tsbook_practice = {
        name: digest(repr([code, file.read_bytes()]))
        for name, file in files.items()
        if file.exists() and app.builder.format == "html"
    }
    return [name for name in files if before.get(name) != env.tsbook_practice.get(name)]


def add_section(app: Sphinx, name: str, source: list[str]) -> None:
    if name in app.env.tsbook_practice:  # type: ignore[attr-defined]
        notebook = nbformat.v4.reads(source[0])
        notebook.cells.append(nbformat.v4.new_markdown_cell(SECTION))
        lines = notebook.metadata.source_map
        lines.append(lines[-1])  # MyST-NB wants a line number for every cell
        source[0] = nbformat.v4.writes(notebook)


class Practice(SphinxDirective):
    """The page's questions. They are kept, so that rewording a chapter draws nothing."""

    def run(self) -> list[nodes.Node]:
        env: Any = self.env
        file = bank_file(env.app, env.docname)
        folder = Path(env.doctreedir, "practice")
        kept = folder / f"{file.stem}.{env.tsbook_practice[env.docname]}.html"
        if not kept.exists():
            from ..book.practice import practice_html

            for old in folder.glob(f"{file.stem}.*.html"):
                old.unlink()
            replace_file(kept, practice_html(file))
        # Sphinx loads MathJax only on a page where it sees a formula.
        formula = nodes.math("", "")
        return [formula, nodes.raw("", kept.read_text(encoding="utf-8"), format="html")]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("practice", Practice)
    app.connect("env-get-outdated", changed_banks, priority=600)
    app.connect("source-read", add_section, priority=900)  # after the notebook is supplied
    app.add_js_file("practice.js")
    app.add_css_file("practice.css")
    return {"parallel_read_safe": True}
