"""The built site, as a browser sees it."""

import math
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from accessibility import SIMPLIFY, serious_findings
from playwright.sync_api import expect
from seen import CHAPTERS, CUT_OFF_WITH_NO_CUE, PAGES, PHONE, SETTLE, UNFOLD

FAULTS = """() => {
    const last = selector => [...document.querySelectorAll(`article ${selector}`)].at(-1);
    last('img').removeAttribute('alt');
    last('section > p').style.color = '#bbb';
    last('a.reference:not([title])').textContent = '';
    document.querySelector('article section > p > a[href^="#equation"]').style.cssText =
        'color: #333; text-decoration: none';
    document.head.append(Object.assign(document.createElement('style'), {textContent:
        '.solution pre .kn, .solution pre .k { color: #ccc !important }'}));
}"""


@pytest.fixture
def styles(shared):
    return shared / "styles-tried.txt"


def count(page, selector):
    """A locator would first walk the whole page in search of shadow roots."""
    return page.evaluate("selector => document.querySelectorAll(selector).length", selector)


def assert_nothing_is_cut_off(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(CUT_OFF_WITH_NO_CUE) == []
    assert count(page, "div.math .too-wide") <= math.ceil(count(page, "div.math") / 10)


@pytest.mark.parametrize("name", [*PAGES, "search.html", "genindex.html"])
def test_a_page_is_whole_and_accessible(built, tab, styles, name):
    """A page that works from the disk, and asks only for the site's files, works from a server."""
    page = tab.open((built / "html" / name).as_uri())
    page.evaluate(SETTLE)
    if Path(name).stem in CHAPTERS:
        urls = {url for url in tab.requested if url.startswith("file:")}
        first_load = sum(Path(url2pathname(urlsplit(url).path)).stat().st_size for url in urls)
        assert 1e6 < first_load < 3e6
    page.evaluate(UNFOLD)
    assert count(page, "mjx-merror, [mathcolor=red], .math:not(:has(mjx-container))") == 0
    assert_nothing_is_cut_off(page)
    page.evaluate(SIMPLIFY)
    page.evaluate(SETTLE)
    assert page.evaluate("document.documentElement.dataset.theme") == "light"
    assert serious_findings(page, styles) == []

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE["viewport"])
    page.evaluate(SETTLE)
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    assert_nothing_is_cut_off(page)
    assert serious_findings(page, styles) == []


def test_the_accessibility_check_finds_faults_deep_in_a_chapter(served, visit, styles):
    page = visit(f"{served}book/01-random-walks.html")
    page.evaluate(UNFOLD)
    page.evaluate(SIMPLIFY)
    assert serious_findings(page, styles) == []  # so the page's own styles are now skipped
    page.evaluate(FAULTS)
    found = serious_findings(page, styles)
    assert {rule for rule, _ in found} >= {"color-contrast", "link-name", "link-in-text-block"}
    assert all(any(html.startswith(tag) for _, html in found) for tag in ("<img", "<p", "<span"))


@pytest.mark.parametrize(
    "words, chapter", [("Durbin-Watson", "07"), ("PACF", "05"), ("AIC", "06"), ("VaR", "12")]
)
def test_search_puts_the_section_that_teaches_a_term_first(built, visit, words, chapter):
    page = visit(f"{(built / 'html' / 'search.html').as_uri()}?q={words}")
    first = page.locator("#search-results a").first.get_attribute("href")
    assert re.fullmatch(rf"book/{chapter}-.*\.html#.+", first)


def test_a_slider_moves_by_keyboard_and_by_touch(built, served, visit):
    form = visit(f"{served}book/01-random-walks.html", **PHONE).locator(".tsbook-panels").first
    slider, frame = form.locator("input"), form.locator("img:visible")
    slider.press("Home")
    slider.press("ArrowRight")
    expect(frame).to_have_attribute("alt", re.compile(r"= 0\.02$"))
    expect(slider).to_have_attribute("aria-valuetext", "0.02")
    slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 10})
    expect(frame).to_have_attribute("alt", re.compile(r"= 0\.3$"))


def test_the_quiz_answers_each_choice(built, served, visit):
    quiz = visit(f"{served}book/05-signatures.html").locator(".tsbook-panels:has(fieldset)").first
    feedback, verdicts = quiz.locator("[data-panel]:visible"), []
    expect(feedback).to_have_count(0)
    for choice in quiz.locator("input").all():
        choice.check()
        verdicts.append(feedback.inner_text().split(".")[0])
    assert verdicts.count("Yes") == 1 and verdicts.count("No") == len(verdicts) - 1


def test_the_menu_opens_on_a_phone(built, served, visit):
    page = visit(f"{served}book/index.html", **PHONE)
    page.locator(".primary-toggle:visible").tap()
    expect(page.locator(".bd-sidenav a[href*='01-random']")).to_be_in_viewport()
