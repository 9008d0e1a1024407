"""The Sphinx extension that has Pagefind index the book by section, in place of Sphinx's search.

A page opened from the disk may load a script but may not fetch a file, so Pagefind's files are
packed into one script. Only the search page loads it.
"""

import base64
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from pagefind_bin import get_executable
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

from ..book import labels
from ..saving import replace_file

NEEDED = "pagefind.js", "pagefind-entry.json", "wasm.en.*", "*.pf_meta", "*/*.pf_*"
NOT_PROSE = nodes.Invisible, nodes.raw, nodes.literal_block, nodes.doctest_block, nodes.image
NOT_TAUGHT = {"cell_input", "needs", "toctree-wrapper", "chapter-map"}  # classes
DEFINITION = re.compile(r"<b [^>]*>([^<]*)</b>(?: \((\w+)\))?")
CLOSING_SECTIONS = "Summary", "Exercises", "Further reading"
SYMBOLS = tex2unichar.mathalpha | tex2unichar.mathbin | tex2unichar.mathrel | tex2unichar.mathord
SCRIPTS = {
    "_": dict(zip("0123456789hijkmnpst", "₀₁₂₃₄₅₆₇₈₉ₕᵢⱼₖₘₙₚₛₜ", strict=True)),
    "^": dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True)),
}


def formula_text(tex: str) -> str:
    r"""A simple formula in plain characters. Any other is left out, since it could be misread.

    >>> formula_text(r"\sigma^2 x_t"), formula_text(r"\frac{1}{n}")
    ('σ² xₜ', '…')
    """
    text = re.sub(r"\\([A-Za-z]+)", lambda name: SYMBOLS.get(name[1], name[0]), tex)
    text = re.sub(r"([_^])(\w)", lambda script: SCRIPTS[script[1]].get(script[2], "_"), text)
    return "…" if re.search(r"[\\{}_^]", text) else text


def _is_titled(node: nodes.Node) -> bool:
    """Whether it is a section of the text. The body of a definition is a section with no title."""
    return isinstance(node, nodes.section) and isinstance(node.next_node(), nodes.title)


def _prose(node: nodes.Node) -> str:
    """The words of a node as HTML, without its code, and without what has an entry of its own."""
    if isinstance(node, nodes.Text):
        return escape(node.astext())
    assert isinstance(node, nodes.Element)
    if isinstance(node, (*NOT_PROSE, addnodes.desc, solution_node)) or _is_titled(node):
        return ""
    if NOT_TAUGHT.intersection(node["classes"]):
        return ""
    if isinstance(node, nodes.math):
        return escape(formula_text(node.astext()))
    if isinstance(node, nodes.math_block):
        return " … "
    inside = "".join(map(_prose, node.children))
    if isinstance(node, nodes.strong):  # in a chapter, this is where a term is defined
        return f'<b data-pagefind-weight="10">{inside}</b>'
    return inside if isinstance(node, nodes.Inline) else f" {inside} "


def _defined(prose: str) -> str:
    """Tags for the terms in bold and their abbreviations. These keep their case: VaR is not VAR."""
    tags = ""
    for term, abbreviation in DEFINITION.findall(" ".join(prose.split())):
        for name in filter(None, [*re.split(r" ?[()]", term), abbreviation]):
            tags += f'<meta data-pagefind-filter="defines[content]" content="{name}">'
    return tags


def _entries(doctree: nodes.document) -> Iterator[tuple[str, str, str]]:
    """The anchor, title and prose of each section, and of each entry in the reference."""
    for section in doctree.findall(nodes.section):
        if section["ids"] and _is_titled(section):
            yield section["ids"][0], _prose(section[0]), "".join(map(_prose, section[1:]))
    for entry in doctree.findall(addnodes.desc):
        if entry[0]["ids"]:
            yield entry[0]["ids"][0], escape(entry[0]["ids"][0]), _prose(entry[-1])


def _saved(app: Sphinx, name: str) -> Path:
    """Where a page's entries wait, since a build writes only the pages that changed."""
    return Path(app.doctreedir, "search", f"{name}.json")


def save_entries(app: Sphinx, name: str, _: str, __: dict[str, Any], doctree: Any) -> None:
    if doctree is None:
        return
    number = labels.chapter_number(Path(name))
    page = escape(app.env.titles[name].astext())
    place = f"Chapter {number}. {page}" if number else page
    documents = []
    for anchor, title, prose in _entries(doctree):
        title = title.strip()
        teaches = number and title not in CLOSING_SECTIONS
        kind = "teaching" if teaches else "review" if number else "reference"
        documents.append(
            f'<html lang="en"><head><meta data-pagefind-filter="kind:{kind}">'
            f'<meta data-pagefind-meta="place[content]" content="{place}">'
            f'<meta data-pagefind-meta="link[content]" content="{escape(name)}.html#{anchor}">'
            f"{_defined(prose) if teaches else ''}</head>"
            f"<body><h1>{title}</h1><p>{prose}</p></body></html>"
        )
    replace_file(_saved(app, name), json.dumps(documents))


class Index:
    """Pagefind starts once the edited pages have their entries, while Sphinx writes the rest."""

    def __init__(self) -> None:
        self.edited: set[str] = set()
        self.documents: list[str] = []
        self.files: Future[dict[str, str]] = Future()

    def note_edited(self, _: Sphinx, __: Any, names: list[str]) -> None:
        self.edited = set(names)

    def note_written(self, app: Sphinx, name: str, *_: Any) -> None:
        if self.edited == {name} and all(_saved(app, n).exists() for n in app.env.found_docs):
            self.start(app)
        self.edited.discard(name)

    def start(self, app: Sphinx) -> None:
        """Start Pagefind, unless it was started on the same entries."""
        saved = [_saved(app, name).read_bytes() for name in sorted(app.env.found_docs)]
        documents = [document for entries in saved for document in json.loads(entries)]
        if documents != self.documents or not documents:
            self.documents = documents
            self.files = ThreadPoolExecutor(1).submit(_pagefind, documents)

    def write(self, app: Sphinx, error: Exception | None) -> None:
        if error is not None or app.builder.format != "html":
            return
        self.start(app)
        prose = re.sub(r"<[^>]*>|&#?\w+;", " ", " ".join(self.documents)).lower()
        # The words by frequency, from which the search page corrects a typing error.
        words = [word for word, _ in Counter(re.findall(r"[^\W\d_]{3,}", prose)).most_common()]
        packed = json.dumps({"files": self.files.result(), "words": words})
        replace_file(Path(app.outdir, "search-index.js"), f"const INDEX = {packed};\n")


def _pagefind(documents: list[str]) -> dict[str, str]:
    """The files that Pagefind needs to search these documents, in base 64."""
    with tempfile.TemporaryDirectory() as folder:
        for position, document in enumerate(documents):
            Path(folder, f"{position}.html").write_text(document, encoding="utf-8")
        subprocess.run([get_executable(), "--site", folder, "--silent"], cwd=folder, check=True)
        made = Path(folder, "pagefind")
        return {
            file.relative_to(made).as_posix(): base64.b64encode(file.read_bytes()).decode()
            for pattern in NEEDED
            for file in sorted(made.glob(pattern))
        }


def replace_sphinx_search(app: Sphinx) -> None:
    if app.builder.format == "html":
        app.builder.search = False  # type: ignore[attr-defined]


def search_page(_: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    return [("search", {}, "search.html")]


def setup(app: Sphinx) -> dict[str, Any]:
    index = Index()
    app.connect("builder-inited", replace_sphinx_search)
    app.connect("html-page-context", save_entries)
    app.connect("env-before-read-docs", index.note_edited)
    app.connect("html-page-context", index.note_written, priority=600)
    app.connect("html-collect-pages", search_page)
    app.connect("build-finished", index.write, priority=950)
    return {"parallel_read_safe": True}
