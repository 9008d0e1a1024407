"""The built site's links, figures and downloads, read from its files."""

import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from seen import CHAPTERS, PAGES
from selectolax.lexbor import LexborHTMLParser

from tsbook.course import SOURCES
from tsbook.course.book import labels, pages
from tsbook.course.teaching.own_data import PUBLIC_SECRET, set_up
from tsbook.course.teaching.sources import read_assignment, source_files

ASSIGNMENTS = source_files(SOURCES / "assignments")


def parsed(path):
    """With the questions that Practice has not shown yet, which a parser would leave out."""
    return LexborHTMLParser(re.sub(r"(</?)template\b", r"\1div", path.read_text(encoding="utf-8")))


def test_no_link_is_broken(built):
    anchors, links = {}, set()
    for name in PAGES:
        html = parsed(path := (built / "html" / name).resolve())
        anchors[path] = {"", *(tag.id for tag in html.css("[id]"))}
        links |= {(path, tag.attrs["href"]) for tag in html.css("a[href]")}
        links |= {(path, tag.attrs["src"]) for tag in html.css("img[src]")}
    assert len(links) > 100 * len(CHAPTERS)
    broken = []
    for path, address in links:
        if not (link := urlsplit(address)).scheme:
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not target.exists() or link.fragment not in anchors.get(target, [""]):
                broken.append((path.name, address))
    assert broken == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_figures_have_captions_and_alt_text(built, chapter):
    html = parsed(built / "html" / "book" / f"{chapter}.html")
    # A question's text describes its own figure.
    assert not html.css("article img:not(figure img, .practice img)")
    figures = html.css("article figure:not(.practice *):has(img)")
    assert sum(len(figure.css("img")) for figure in figures) >= 8
    for figure in figures:
        assert figure.css_first("figcaption .caption-text").text()
    for image in html.css("article img"):
        assert len(image.attrs["alt"].split()) >= 5


@pytest.mark.parametrize("source", pages.chapters(SOURCES), ids=CHAPTERS)
def test_the_download_is_plain_and_numbered_as_the_page_is(built, source):
    notebook = nbformat.read(built / "html" / "notebooks" / f"{source.stem}.ipynb", 4)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(
        r"\{[\w:-]+\}`|```\{|<!--|:label:|\b(?:eq|fig|ex|thm|def)-\d\d|\.md\)", prose
    )

    def code(notebook):
        return [cell.source for cell in notebook.cells if cell.cell_type == "code"]

    assert code(notebook) == code(pages.read(source))  # which the build ran in an empty folder
    html = parsed(built / "html" / "book" / f"{source.stem}.html")
    by_id = {tag.id: tag for tag in reversed(html.css("[id]"))}
    for name, label in labels.on_page(source).items():
        element = by_id.get(f"equation-{name}") or by_id[name]
        if label.kind in ("Chapter", "Section"):
            section = element if element.tag == "section" else element.parent
            assert section.css_first("h1, h2").text().startswith(f"{label.number}. ")
        else:
            shown = element.css_first(".eqno, .caption-number")
            assert shown.text().strip("()#¶ ") == label.text.strip("()")


def test_every_assignment_has_its_practice_copy(built):
    handouts = (built / "html" / "assignments").glob("*.ipynb")
    assert {file.stem for file in handouts} == set(ASSIGNMENTS)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_practice_copy_holds_the_data_that_the_grader_draws(built, name):
    copy = nbformat.read(built / "html" / "assignments" / f"{name}.ipynb", 4)
    nbformat.validate(copy)
    cells = {cell.id: cell.source for cell in copy.cells}
    for cell, draw in set_up(read_assignment(ASSIGNMENTS[name]), "s1", PUBLIC_SECRET).draws.items():
        assert draw.is_in(cells[cell])


def test_launch_links_show_only_with_a_repository(built):
    is_set = 'url: ""' not in (SOURCES / "_config.yml").read_text(encoding="utf-8")
    links = parsed(built / "html" / "book" / f"{CHAPTERS[0]}.html").css(".page-links a")
    assert len(links) == (4 if is_set else 1)
