"""Reading a small course that has every awkward thing once, and that left out a chapter."""

import io
import re
import shutil
import subprocess

import pytest
from accessibility import SIMPLIFY
from PIL import Image, ImageStat
from playwright.sync_api import expect
from seen import CUT_OFF_WITH_NO_CUE, PHONE, SETTLE, UNFOLD, words_in_the_margin

from tsbook.course import SOURCES
from tsbook.course.book import build

pytestmark = pytest.mark.xdist_group("reading")

SENTENCE = "A sentence about the variance $\\sum_{j=0}^n x_j^2$ fills the page. "
FILLER = SENTENCE * 12 + "\n\n"
HEADER = "---\nkernelspec: {display_name: Python 3, language: python, name: python3}\n---\n\n"


def terms(count):
    return " + ".join(["x_t"] * count)


def figure(name, caption, code):
    settings = f"  figure:\n    name: {name}\n    caption: {caption}\n  image: {{alt: A line.}}"
    return f"```{{code-cell}} ipython3\n---\nmystnb:\n{settings}\n---\n{code}\n```\n\n"


DRAW = "plt.plot([1, 2])\nplt.show()"
SLIDER = 'plot.slider(lambda a: plt.plot([0, a]), [1, 2, 3], label="a", alt="A line")'
FIRST = f"""(ch-01)=
# Risk

```{{code-cell}} ipython3
import matplotlib.pyplot as plt
from tsbook import plot
plot.use_style()
```

{FILLER * 2}{figure("fig-01-line", "A line.", DRAW)}{figure("fig-01-black", "A black line.", DRAW)}
{figure("fig-01-slider", "A slider.", SLIDER)}
{FILLER}## Wide things

$$
{terms(9)}
$$ (eq-01-shrinks)

```{{admonition}} Folded
:class: dropdown

$$
{terms(18)}
$$ (eq-01-scrolls)
```

In a line, ${terms(20)}$.

| {" | ".join(["heteroscedasticity"] * 4)} |
| --- | --- | --- | --- |
| 1 | 2 | 3 | 4 |

{FILLER * 3}(sec-01-loss)=
## Large losses

The **value at risk** (VaR) is a quantile of $\\sigma^2$, and not $\\frac{{1}}{{n}}$.

```{{code-cell}} ipython3
import math
print("long" + "o" * 200)
```

{FILLER * 3}"""
THIRD = """(ch-03)=
# Systems

```{needs}
{numref}`sec-01-loss`
```

## The VAR, and VAR forecasts

A **vector autoregression** (VAR) is not the value at risk.

""" + "".join(
    f"```{{admonition}} Box {n}\nOpening. {SENTENCE * n}\n\nClosing.\n```\n\n"
    for n in [12, 3, 7, 11, 5, 9] * 3
)
FRONT = """# {{ title }}

```{route} Systems
:to: 2 3

For some.
```

```{route} Left out
:to: 2
```

```{chapter-map}
```
"""
CONTENTS = """format: jb-book
root: book/index
parts:
- {caption: Part I. All, numbered: 2, chapters: [file: book/01-risk, file: book/03-systems]}
- {caption: Appendices, chapters: [file: book/appendix/terms]}
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    shutil.copytree(SOURCES / "book", root / "book", ignore=shutil.ignore_patterns("*.md"))
    settings = (SOURCES / "_config.yml").read_text(encoding="utf-8")
    files = {
        "_config.yml": re.sub(r"(?m)^title:.*", "title: Risk & Rain", settings),
        "_toc.yml": CONTENTS,
        "book/index.md": FRONT,
        "book/01-risk.md": HEADER + FIRST,
        "book/02-left-out.md": HEADER + "(ch-02)=\n# Left out\n",
        "book/03-systems.md": HEADER + THIRD,
        "book/appendix/terms.md": "# Terms\n\n## Value at risk\n\nValue at risk is VaR.\n",
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def site(course):
    return build.html(course, course / "_build").parent.as_uri()


def brightness(locator):
    return ImageStat.Stat(Image.open(io.BytesIO(locator.screenshot())).convert("L")).mean[0]


def top(locator):
    return locator.bounding_box()["y"]


def test_on_a_phone_formulas_and_tables_fit_or_say_that_they_scroll(site, visit):
    page = visit(f"{site}/book/01-risk.html", **PHONE)
    page.evaluate(UNFOLD)
    expect(page.locator("#equation-eq-01-scrolls .too-wide")).to_be_visible()
    expect(page.locator("#wide-things .too-wide")).to_have_count(3)  # with the line and the table
    assert page.evaluate(CUT_OFF_WITH_NO_CUE) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    shrunk = page.locator("#equation-eq-01-shrinks mjx-math")
    page_column = page.locator("#wide-things").bounding_box()["width"]
    narrow = shrunk.bounding_box()["width"]
    page.set_viewport_size({"width": 1280, "height": 700})
    expect(page.locator("#equation-eq-01-scrolls .too-wide")).to_have_count(0)
    assert narrow <= page_column < shrunk.bounding_box()["width"]

    # The tests of the book's own pages rely on boxes that shrink and scroll as the formulas do.
    page.evaluate(SIMPLIFY)
    page.set_viewport_size(PHONE["viewport"])
    page.evaluate(SETTLE)
    expect(page.locator("#wide-things .too-wide")).to_have_count(3)
    assert shrunk.inner_text() == "x"
    assert shrunk.bounding_box()["width"] == pytest.approx(narrow, abs=2)


def test_figures_have_sizes_suit_the_dark_theme_and_enlarge(site, visit):
    page = visit(f"{site}/book/01-risk.html", color_scheme="dark", **PHONE)
    assert page.locator("article img[width='910'][height='390']").count() == 5
    assert brightness(page.locator("#fig-01-line img")) < 50
    assert brightness(page.locator("#fig-01-black img")) > 150
    page.locator("#fig-01-slider input").press("End")
    page.locator("#fig-01-slider img:visible").tap()
    enlarged = page.locator("dialog img")
    expect(enlarged).to_have_attribute("alt", "A line, at a = 3")
    assert enlarged.bounding_box()["width"] >= 700  # where ten points of seven inches are 14 px
    page.get_by_role("button", name="Close").tap()
    expect(enlarged).to_be_hidden()


def test_the_drawer_a_link_and_back_each_show_the_right_place(site, visit):
    page = visit(f"{site}/book/01-risk.html", **PHONE)
    heading = page.locator("h2", has_text="Large losses")
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog a", has_text="Large losses").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(heading).to_be_in_viewport()
    page.evaluate("scrollBy(0, -150)")
    page.wait_for_timeout(300)
    before = top(heading)
    page.goto(f"{site}/book/03-systems.html")
    page.go_back()
    page.evaluate("MathJax.startup.promise.then(() => new Promise(done => setTimeout(done, 500)))")
    assert top(heading) == pytest.approx(before, abs=30)
    page.goto(f"{site}/book/03-systems.html")
    page.locator(".needs a").tap()
    page.wait_for_url("**/01-risk.html#*")
    page.evaluate("MathJax.startup.promise.then(() => new Promise(done => setTimeout(done, 500)))")
    assert 0 < top(heading) < 200


def test_a_formulas_menu_offers_only_what_the_site_has(site, visit):
    page = visit(f"{site}/book/01-risk.html")
    page.evaluate("""localStorage['MathJax-Menu-Settings'] = '{"renderer": "SVG"}'""")
    page.reload()
    page.locator("#equation-eq-01-shrinks mjx-math").click(button="right")
    page.get_by_role("menuitem", name="Math Settings").hover()
    expect(page.get_by_text("Zoom Trigger")).to_be_visible()
    for item in "Accessibility", "Math Renderer":
        expect(page.get_by_text(item)).to_be_hidden()


def test_search_opens_the_section_that_teaches_and_forgives_a_typo(site, visit):
    page = visit(f"{site}/search.html")
    field = page.locator(".bd-search-container input")
    links = page.locator("#search-results a")
    for typed, title in [
        ("VAR", "The VAR, and VAR forecasts"),
        ("VaR", "Large losses"),
        ("vector autoregresion", "The VAR, and VAR forecasts"),
        ("value at rsik", "Large losses"),
    ]:
        field.fill(typed)
        expect(page.locator("#search-status")).to_contain_text(typed, timeout=30_000)
        assert links.first.inner_text() == title
    assert links.first.get_attribute("href") == "book/01-risk.html#large-losses"
    assert links.last.get_attribute("href") == "book/appendix/terms.html#value-at-risk"
    excerpt = page.locator("#search-results li p").first.inner_text()
    assert "a quantile of σ², and not …" in excerpt and "import" not in excerpt
    magnifier = page.locator(".bd-search-container .fa-magnifying-glass").bounding_box()
    indent = field.evaluate("field => parseFloat(getComputedStyle(field).paddingLeft)")
    assert magnifier["x"] + magnifier["width"] <= field.bounding_box()["x"] + indent
    field.fill("zebras")
    expect(page.locator("#search-status")).to_contain_text("No results")


def test_a_notebook_downloads_from_the_disk(course, site, visit):
    page = visit(f"{site}/book/01-risk.html")
    with page.expect_download() as download:
        page.get_by_text("Download the notebook").click()
    assert download.value.suggested_filename == "01-risk.ipynb"
    original = course / "_build" / "html" / "notebooks" / "01-risk.ipynb"
    assert download.value.path().read_bytes() == original.read_bytes()


def test_the_front_page_follows_the_title_and_the_listed_chapters(site, visit):
    page = visit(f"{site}/book/index.html")
    expect(page.locator("article h1")).to_contain_text("Risk & Rain")
    expect(page.locator(".route :is(dt, p)")).to_have_text(
        ["Systems", "For some.", "Chapters 1, 3."]
    )
    expect(page.locator(".chapter-map li")).to_have_text(["1. Risk", "3. Systems needs 1"])
    assert page.locator(".chapter-map path:not(.dot)").count() == 1


def test_a_decks_keys_turn_it_after_a_control_is_used(course, visit):
    folder = build.slides(course, course / "_build").parent
    assert not (folder / "02-left-out.html").exists()
    page = visit((folder / "01-risk.html").as_uri())
    expect(page.locator(".opening")).to_contain_text("Risk & Rain")
    position = page.locator("nav output")
    page.keyboard.press("End")
    page.locator("input").click()
    page.keyboard.press("ArrowLeft")
    expect(position).to_have_text("3 / 4")
    page.get_by_label("Previous slide").click()
    page.wait_for_function("document.activeElement == document.body")
    page.keyboard.press("Space")
    expect(position).to_have_text("3 / 4")
    page.keyboard.press("ArrowRight")
    page.locator("input").press("ArrowUp")
    expect(page.locator("img:visible")).to_have_attribute("alt", "A line, at a = 3")
    page.keyboard.press("ArrowLeft")
    expect(position).to_have_text("3 / 4")


def test_printed_pages_are_full_and_no_title_is_parted_from_its_text(course, program):
    program("xelatex")
    pdf = build.pdf(course, course / "_build")
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", pdf, "-"], encoding="utf-8")
    pages = [re.findall(r'yMax="([\d.]+)">(.*)</word>', page) for page in boxes.split("<page ")]
    # The text ends 768 points down an A4 page; the page number is below it.
    bodies = [[(float(y), word) for y, word in page if float(y) < 775] for page in pages]
    for marker in "fills", "Box":
        run = [body for body in bodies if marker in (word for _, word in body)]
        assert len(run) >= 3
        assert all(max(body)[0] > 660 for body in run[:2])
    for body in bodies:
        words = [word for _, word in body]
        assert words.count("Box") == words.count("Opening.")
    assert words_in_the_margin(pdf) == []
    assert sum(word.count("o") for body in bodies for _, word in body if "ooo" in word) >= 200
