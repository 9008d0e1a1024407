"""The Sphinx extension for what the web pages need: local mathematics, downloads and links."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import FileSystemBytecodeCache
from sphinx.application import Sphinx
from sphinx.config import Config

from .. import CourseError
from ..book import beside, notebooks
from ..maths import copy_mathjax
from ..saving import notebook_text, replace_file
from . import extension

GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
LAUNCH_BRANCH = "launch-notebooks"  # written by .github/workflows/book.yml


def repository(config: Config) -> str:
    """The book's owner/name on GitHub, or "" until `repository: url:` is set."""
    url = config.html_theme_options.get("repository_url") or ""
    match = GITHUB.fullmatch(url)
    if url and not match:
        raise CourseError(f"repository: url: must be like https://github.com/owner/name, not {url}")
    return match[1] if match else ""


def keep_compiled_templates(app: Sphinx) -> None:
    """Compiling the theme would take a tenth of each rebuild."""
    if app.builder.format == "html":
        templates: Any = app.builder.templates
        templates.environment.bytecode_cache = FileSystemBytecodeCache()


def mend_page(app: Sphinx, name: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    """Put right what the theme and the extensions write."""
    # Jupyter Book always loads Thebe, whose script fails when run twice, and the 60 kB of
    # sphinx-design, which only a page with its cards or tabs needs.
    has_design = re.search(r'class="[^"]*\bsd-', context.get("body", ""))
    unused = re.compile("thebe" if has_design else "thebe|sphinx-design")
    for kind in "script_files", "css_files":
        context[kind] = [
            file for file in context[kind] if not unused.search(f"{file.filename}{file.attributes}")
        ]
    if doctree is None:
        return
    body = context["body"].replace(
        'role="doc-biblioentry"', 'role="listitem"'
    )  # as its list requires
    # Otherwise a line can break between a formula and its full stop.
    context["body"] = re.sub(r"\\\)</span>([,.;:?)]+)", r"\\)\1</span>", body)


def add_links(app: Sphinx, name: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    """Write the page's notebook, and link it under the title with the ways to launch or edit it."""
    if doctree is None:
        return
    page, links, repo = Path(app.env.doc2path(name)), {}, repository(app.config)
    if name in extension.RESULTS and name != app.config.root_doc:
        file = f"{page.stem}.ipynb"
        notebook = notebooks.for_readers(page, extension.finished(app, name), Path(app.srcdir))
        replace_file(Path(app.outdir, "notebooks", file), notebook_text(notebook))
        links["Download the notebook"] = context["pathto"](f"notebooks/{file}", True)
        for path, content in beside.used_by(notebook, page).items():
            replace_file(Path(app.outdir, "notebooks", path), content)
            links[f"Download {escape(path)}"] = context["pathto"](f"notebooks/{path}", True)
            if repo:
                replace_file(Path(app.outdir).parent / "launch" / path, content)
        if repo:
            install = f'%pip install -q "tsbook-course @ git+https://github.com/{repo}"'
            notebook.cells.insert(0, nbformat.v4.new_code_cell(install, id="install"))
            replace_file(Path(app.outdir).parent / "launch" / file, notebook_text(notebook))
            links["Open in Colab"] = (
                f"https://colab.research.google.com/github/{repo}/blob/{LAUNCH_BRANCH}/{file}"
            )
            links["Open in Binder"] = (
                f"https://mybinder.org/v2/gh/{repo}/{LAUNCH_BRANCH}?labpath={file}"
            )
    if repo:
        links["Suggest an edit"] = f"https://github.com/{repo}/edit/main/{name}.md"
    anchors = "".join(
        f'<a href="{escape(url)}"{" download" * ("://" not in url)}>{text}</a>'
        for text, url in links.items()
    )
    context["body"] = context["body"].replace(
        "</h1>", f'</h1><p class="page-links">{anchors}</p>', bool(links)
    )


def finish_site(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        static = Path(app.outdir, "_static")
        copy_mathjax(static / "mathjax")
        # The theme's style sheet draws the same icons from a font, without these 1.5 MB.
        (static / "scripts" / "fontawesome.js").write_text("")


def pack_downloads(app: Sphinx, error: Exception | None) -> None:
    """Copy each notebook into a script, which book.js can load and save even from the disk."""
    if error is None and app.builder.format == "html":
        for stale in Path(app.outdir).glob("*/*.ipynb.js"):
            stale.unlink()
        for notebook in Path(app.outdir).glob("*/*.ipynb"):
            arguments = json.dumps([notebook.name, notebook.read_text(encoding="utf-8")])
            replace_file(notebook.with_suffix(".ipynb.js"), f"saveFile(...{arguments});\n")


def setup(app: Sphinx) -> dict[str, Any]:
    for part in "figures", "front", "handouts", "search":
        app.setup_extension(f"{__package__}.{part}")
    app.connect("builder-inited", keep_compiled_templates)
    app.connect("html-page-context", mend_page, priority=900)
    app.connect("html-page-context", add_links, priority=900)
    app.connect("build-finished", finish_site)
    app.connect("build-finished", pack_downloads, priority=900)
    return {"parallel_read_safe": True}
