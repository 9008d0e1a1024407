"""The built site's links, figures and downloads, read from its files."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from seen import CHAPTERS, PAGES

from tsbook.course import SOURCES
from tsbook.course.book import labels, pages
from tsbook.course.teaching.sources import source_files


@cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_no_link_is_broken(built):
    documents = {(built / "html" / name).resolve(): soup(built / "html" / name) for name in PAGES}
    anchors = {
        path: {"", *(tag["id"] for tag in html.find_all(id=True))}
        for path, html in documents.items()
    }
    broken = []
    for path, html in documents.items():
        for tag in [*html.find_all("a", href=True), *html.find_all("img", src=True)]:
            link = urlsplit(tag.get("href") or tag["src"])
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                if not target.exists() or link.fragment not in anchors.get(target, [""]):
                    broken.append((path.name, link.geturl()))
    assert broken == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_figures_have_captions_and_alt_text(built, chapter):
    html = soup(built / "html" / "book" / f"{chapter}.html")
    figures = html.select("article img:not(.practice img)")  # a question's text describes its own
    assert len(figures) >= 8
    for image in figures:
        assert image.find_parent("figure").figcaption.select_one(".caption-text").text
    for image in html.select("article img"):
        assert len(image["alt"].split()) >= 5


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
    html = soup(built / "html" / "book" / f"{source.stem}.html")
    by_id = {tag["id"]: tag for tag in reversed(html.find_all(id=True))}
    for name, label in labels.on_page(source).items():
        element = by_id.get(f"equation-{name}") or by_id[name]
        if label.kind in ("Chapter", "Section"):
            shown = (element if element.name == "section" else element.parent).find(["h1", "h2"])
            assert shown.text.startswith(f"{label.number}. ")
        else:
            shown = element.select_one(".eqno, .caption-number")
            assert shown.text.strip("()#¶ ") == label.text.strip("()")


def test_every_assignment_has_its_practice_copy(built):
    handouts = (built / "html" / "assignments").glob("*.ipynb")
    assert {file.stem for file in handouts} == set(source_files(SOURCES / "assignments"))


def test_launch_links_show_only_with_a_repository(built):
    is_set = 'url: ""' not in (SOURCES / "_config.yml").read_text(encoding="utf-8")
    links = soup(built / "html" / "book" / f"{CHAPTERS[0]}.html").select(".page-links a")
    assert len(links) == (4 if is_set else 1)
