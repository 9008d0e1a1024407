"""The Sphinx extension for the front page: the course's name, its map and the routes through it."""

from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from ..book import contents
from ..book.contents import Chapter

TITLE = "{{ title }}"  # as a heading, this stands for the title in _config.yml
COLOURS = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"


def name_the_course(app: Sphinx, doctree: nodes.document) -> None:
    heading = doctree.next_node(nodes.title)
    if heading is not None and heading.astext() == TITLE:
        app.env.note_dependency(str(Path(app.srcdir, "_config.yml")))
        heading[:] = [nodes.Text(contents.course_title(Path(app.srcdir)))]


def changed_contents(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """The pages that show the chapters, if a chapter's title or needs, or their list, changed."""
    before = getattr(env, "tsbook_contents", None)
    env.tsbook_contents = contents.chapters(Path(app.srcdir))
    env.tsbook_showing_contents = getattr(env, "tsbook_showing_contents", set()) & env.found_docs
    return [] if env.tsbook_contents == before else list(env.tsbook_showing_contents)


class FromChapters(SphinxDirective):
    """A directive that shows the listed chapters."""

    def book(self) -> dict[int, Chapter]:
        env: Any = self.env
        env.tsbook_showing_contents.add(env.docname)
        return env.tsbook_contents

    def link(self, chapter: Chapter, text: str) -> nodes.Node:
        return addnodes.pending_xref(
            "",
            nodes.inline("", text),
            refdomain="std",
            reftype="doc",
            reftarget=f"/{self.env.path2doc(str(chapter.page))}",
            refexplicit=True,
        )


class ChapterMap(FromChapters):
    """Each chapter with those that it needs. On the web, curves beside the list join them."""

    def run(self) -> list[nodes.Node]:
        book = self.book()
        rows = nodes.bullet_list()
        for number, chapter in book.items():
            row = nodes.paragraph("", "", self.link(chapter, f"{number}. {chapter.title}"))
            if chapter.needs:
                needs = [f"{n}" if n in book else f"{n} (left out)" for n in chapter.needs]
                row += nodes.Text(" ")
                row += nodes.emphasis("", f"needs\N{NO-BREAK SPACE}{', '.join(needs)}")
            rows += nodes.list_item("", row)
        picture = nodes.raw("", _curves(book), format="html")
        return [nodes.container("", picture, rows, classes=["chapter-map"])]


def _curves(book: dict[int, Chapter]) -> str:
    """A picture one unit wide, with a unit of height for each row of the list."""
    middle = {number: row + 0.5 for row, number in enumerate(book)}
    curves = ""
    dots = ""
    for number, chapter in book.items():
        # A need that follows from another need gets no curve of its own.
        earlier = [n for need in chapter.needs if need in book for n in book[need].needs]
        implied = contents.with_needs(earlier, book)
        for need in chapter.needs:
            if need in book and need not in implied:
                bend = 1 - 1.3 * (abs(middle[number] - middle[need]) / len(book)) ** 0.5
                path = f"M1 {middle[need]}C{bend:.2f} {middle[need]} {bend:.2f} {middle[number]}"
                curves += f'<path d="{path} 1 {middle[number]}" stroke="{_colour(need)}"/>'
        dots += f'<path class="dot" d="M1 {middle[number]}v.001" stroke="{_colour(number)}"/>'
    frame = f'viewBox="0 0 1 {len(book)}" preserveAspectRatio="none" aria-hidden="true"'
    return f"<svg {frame}>{curves}{dots}</svg>"


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


class Route(FromChapters):
    """The chapters of `:to:` that are listed, and all they need. With none, it shows nothing."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {"to": directives.positive_int_list}

    def run(self) -> list[nodes.Node]:
        if "to" not in self.options:
            raise self.error("A route needs the numbers of its chapters, as in `:to: 8 10 12`.")
        book = self.book()
        route = contents.with_needs(self.options["to"], book)
        if not route:
            return []
        steps = nodes.paragraph("", "Chapters " if len(route) > 1 else "Chapter ")
        for number in route:
            steps += self.link(book[number], str(number))
            steps += nodes.Text("." if number == route[-1] else ", ")
        description = nodes.definition("", *self.parse_content_to_nodes(), steps)
        item = nodes.definition_list_item("", nodes.term("", self.arguments[0]), description)
        return [nodes.definition_list("", item, classes=["route"])]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("chapter-map", ChapterMap)
    app.add_directive("route", Route)
    app.connect("env-get-outdated", changed_contents)
    # Before Sphinx collects the title for the menu.
    app.connect("doctree-read", name_the_course, priority=100)
    return {"parallel_read_safe": True}
