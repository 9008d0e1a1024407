"""The Sphinx extension for the printed book: its parts, its index and its solutions."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import texescape
from sphinx_exercise.nodes import solution_node

LONG_WORD = re.compile(r"\S{40}")


def index_terms(app: Sphinx, doctree: nodes.document) -> None:
    """In a chapter, bold marks a term where it is defined."""
    if not Path(app.env.docname).name[:2].isdigit():
        return
    for number, term in enumerate(list(doctree.findall(nodes.strong))):
        if term.next_node(nodes.math) is None:
            anchor, words = f"index-term-{number}", " ".join(term.astext().split())
            entry = addnodes.index(entries=[("single", words, anchor, "", None)], inline=True)
            term.replace_self([entry, nodes.target(ids=[anchor]), term.deepcopy()])


def escape_title(app: Sphinx, *_: Any) -> None:
    """Jupyter Book hands TeX the course's name as it was typed, where & or % would be markup."""
    if app.builder.name == "latex":
        app.config.latex_documents = [
            (start, file, texescape.escape(title), texescape.escape(author), *rest)
            for start, file, title, author, *rest in app.config.latex_documents
        ]


def arrange_for_print(app: Sphinx, doctree: nodes.document, _: str) -> None:
    if app.builder.name == "latex":
        _mark_parts(app, doctree)
        _drop_plotting_code(doctree)
        _wrap_long_words(doctree)
        _unbox_proofs(doctree)
        _link_exercises(app, doctree)
        _move_solutions(app, doctree)


def _mark_parts(app: Sphinx, doctree: nodes.document) -> None:
    first_pages = {part.items[0]: part for part in app.config.external_site_map.root.subtrees}
    for page in list(doctree.findall(addnodes.start_of_file)):
        if part := first_pages.get(page["docname"]):
            command = "bookpart" if part.numbered else "appendixpart"
            page.insert(0, _tex(rf"\{command}{{{part.caption.split('. ')[-1]}}}"))


def _drop_plotting_code(doctree: nodes.document) -> None:
    for cell in list(doctree.findall(lambda node: _has_class(node, "tag_hide-input"))):
        if cell.next_node(nodes.figure):
            for code in list(cell.findall(lambda node: _has_class(node, "cell_input"))):
                code.parent.remove(code)


def _wrap_long_words(doctree: nodes.document) -> None:
    """TeX breaks a line of code at a space. Letting it break every block anywhere is slow."""
    for code in list(doctree.findall(nodes.literal_block)):
        if LONG_WORD.search(code.astext()):
            start = _tex(r"\begingroup\sphinxsetup{verbatimforcewraps}")
            code.parent.replace(code, [start, code, _tex(r"\endgroup")])


def _unbox_proofs(doctree: nodes.document) -> None:
    """A proof has no title, so its box would open with an empty bar."""
    for proof in list(doctree.findall(nodes.admonition)):
        if "proof" in proof["classes"]:
            proof.parent.replace(proof, [*proof.children, _tex(r"\proofends")])


def _link_exercises(app: Sphinx, doctree: nodes.document) -> None:
    """sphinx-exercise gives a TeX link only to the references within an exercise's own page."""
    for reference in list(doctree.findall(addnodes.number_reference)):
        label = reference.get("refuri", "").partition("#")[2]
        if label in getattr(app.env, "sphinx_exercise_registry", {}):
            link = rf"\hyperref[exercise:{label}]{{{reference.astext()}}}"
            reference.parent.replace(reference, nodes.raw("", link, format="latex"))


def _move_solutions(app: Sphinx, doctree: nodes.document) -> None:
    solutions = list(doctree.findall(solution_node))
    if solutions:  # they may all be withheld
        doctree += _tex(r"\solutionschapter")
    for solution in solutions:
        page, label = solution["docname"], solution["target_label"]
        number = ".".join(map(str, app.env.toc_fignumbers[page]["exercise"][label]))
        solution.parent.replace(solution, _tex(rf"\solutionlink{{{number}}}"))
        doctree += _tex(rf"\solutionheading{{{number}}}")
        # Sphinx names a label after the page it is writing, so say which page this came from.
        doctree += addnodes.start_of_file("", *solution.children[1:], docname=page)


def _tex(command: str) -> nodes.raw:
    return nodes.raw("", f"\n{command}\n", format="latex")


def _has_class(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Element) and name in node["classes"]


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", index_terms, priority=400)
    app.connect("env-before-read-docs", escape_title)
    app.connect("doctree-resolved", arrange_for_print)
    return {"parallel_read_safe": True}
