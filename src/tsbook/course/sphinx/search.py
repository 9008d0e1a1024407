"""The Sphinx extension that has Pagefind index the book by section, in place of Sphinx's search.

A page opened from the disk may load a script but may not fetch a file, so Pagefind's files are
packed into one script. Only the search page loads it.
"""

import base64
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from pagefind_bin import get_executable
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

from .. import CourseError
from ..book import labels
from ..saving import digest, replace_file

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


def _documents(app: Sphinx, name: str, doctree: nodes.document) -> dict[str, bytes]:
    """A small HTML file for each of a page's entries, by its name."""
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
    return {f"{position}.html": document.encode() for position, document in enumerate(documents)}


class Index:
    """The entries are kept between builds, and the index is deleted whenever one changes.

    Pagefind starts once the edited pages have their entries, while Sphinx writes the rest.
    """

    def prepare(self, app: Sphinx, env: Any, edited: list[str]) -> None:
        self.entries = Path(app.doctreedir, "entries")
        self.file = Path(app.outdir, "search-index.js")
        self.edited = set(edited)
        self.making: Future[str] | None = None
        listed = set(map(digest, env.found_docs))
        for folder in self.entries.glob("*"):
            if folder.name not in listed:
                self._replace(folder, {})

    def note_page(self, app: Sphinx, name: str, _: str, __: Any, doctree: Any) -> None:
        if doctree is None:
            return
        folder = self.entries / digest(name)
        documents = _documents(app, name, doctree)
        if documents != {file.name: file.read_bytes() for file in folder.glob("*")}:
            self._replace(folder, documents)
        if self.edited == {name}:
            self._start()
        self.edited.discard(name)

    def _replace(self, folder: Path, documents: dict[str, bytes]) -> None:
        if self.making:  # it started too soon
            wait([self.making])
            self.making = None
        self.file.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        for name, document in documents.items():
            replace_file(folder / name, document)

    def _start(self) -> None:
        if not self.making and not self.file.exists():
            self.making = ThreadPoolExecutor(1).submit(_index, self.entries)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None and app.builder.format == "html":
            self._start()
            if self.making:
                replace_file(self.file, self.making.result())


def _index(entries: Path) -> str:
    """The script that holds Pagefind's files, in base 64, and the book's words."""
    with tempfile.TemporaryDirectory() as made:
        command = [get_executable(), "--site", entries, "--output-path", made, "--silent"]
        with subprocess.Popen(command, cwd=made) as pagefind:
            words = _words(entries)
        if pagefind.returncode:
            raise CourseError("The search index could not be made; the messages above say why.")
        files = {
            file.relative_to(made).as_posix(): base64.b64encode(file.read_bytes()).decode()
            for pattern in NEEDED
            for file in sorted(Path(made).glob(pattern))
        }
    return f"const INDEX = {json.dumps({'files': files, 'words': words})};\n"


def _words(entries: Path) -> list[str]:
    """The words by frequency, from which the search page corrects a typing error."""
    html = " ".join(file.read_text(encoding="utf-8") for file in sorted(entries.glob("*/*.html")))
    prose = re.sub(r"<[^>]*>|&#?\w+;", " ", html).lower()
    return [word for word, _ in Counter(re.findall(r"[^\W\d_]{3,}", prose)).most_common()]


def replace_sphinx_search(app: Sphinx) -> None:
    if app.builder.format == "html":
        app.builder.search = False  # type: ignore[attr-defined]


def search_page(_: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    return [("search", {}, "search.html")]


def setup(app: Sphinx) -> dict[str, Any]:
    index = Index()
    app.connect("builder-inited", replace_sphinx_search)
    app.connect("env-before-read-docs", index.prepare)
    app.connect("html-page-context", index.note_page, priority=100)
    app.connect("html-collect-pages", search_page)
    app.connect("build-finished", index.finish, priority=950)
    return {"parallel_read_safe": True, "parallel_write_safe": False}
