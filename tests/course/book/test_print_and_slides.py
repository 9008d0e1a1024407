"""The PDF and the decks."""

import re
import subprocess

import pytest
from playwright.sync_api import expect
from seen import words_in_the_margin

from tsbook.course import SOURCES
from tsbook.course.book import build, pages

OVERFLOWING = """() => {
    document.querySelectorAll('details').forEach(e => e.open = true);
    document.querySelectorAll('fieldset + div').forEach(feedback => {
        const longestFirst = (a, b) => b.textContent.length - a.textContent.length;
        [...feedback.children].sort(longestFirst)[0].hidden = false;
    });
    return [...document.querySelectorAll('main > section')].filter(slide => {
        const edge = slide.getBoundingClientRect();
        const parts = slide.querySelectorAll('p, li, img, pre, table, figcaption, mjx-math');
        return [...parts].map(part => part.getBoundingClientRect())
            .some(box => box.right > edge.right - 30 || box.bottom > edge.bottom - 20);
    }).map(slide => slide.textContent.slice(0, 60));
}"""


@pytest.fixture(scope="module")
def decks(built):
    return build.slides(SOURCES, built).parent


@pytest.mark.parametrize("chapter", [page.stem for page in pages.chapters(SOURCES)])
def test_nothing_overflows_a_slide(decks, tab, chapter):
    page = tab.open((decks / f"{chapter}.html").as_uri())
    assert page.locator("main > section").count() >= 15
    assert page.locator("mjx-merror, [mathcolor=red]").count() == 0
    assert not re.findall(r"\$\$|\\[(\[]|\{\w+\}`", page.locator("main").text_content())
    assert page.evaluate(OVERFLOWING) == []


def test_a_deck_turns_by_keyboard(decks, visit):
    page = visit((decks / "01-random-walks.html").as_uri())
    page.keyboard.press("ArrowRight")
    expect(page.locator("section:visible figcaption")).to_contain_text("Fig. 1.1")


def test_the_pdf_is_complete_and_nothing_is_clipped(built, program):
    program("xelatex")
    command = [program("pdftotext"), build.pdf(SOURCES, built), "-"]
    text = subprocess.check_output(command, encoding="utf-8")
    log = (built / "latex" / "tsbook.log").read_text(encoding="utf-8", errors="replace")
    assert not re.findall(r"Missing character.*|There were undefined references", log)
    # Ten points is a seventh of the margin.
    overfull = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt too \w+\)(.*)", log)
    assert [where for points, where in overfull if float(points) > 10] == []
    assert words_in_the_margin(built / "tsbook.pdf") == []
    chapters, back = re.split(r"\fSolutions\s+(?=Solution to)", text, maxsplit=1)
    exercises = set(re.findall(r"Exercise (\d+\.\d+) \(", chapters))
    sources = "".join(page.read_text(encoding="utf-8") for page in pages.chapters(SOURCES))
    assert len(exercises) == sources.count("```{exercise}")
    assert set(re.findall(r"Solution to Exercise (\d+\.\d+)", back)) == exercises
    assert "Contents" in chapters and re.search(r"white noise, \d+", back)
