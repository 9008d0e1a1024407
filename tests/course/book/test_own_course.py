"""A lecturer's own course: chapters left out, a chapter added, and solutions withheld."""

import re
import shutil
import subprocess
from html import unescape

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import expect
from seen import PHONE

from tsbook.course import SOURCES, CourseError
from tsbook.course.book import build, execution, labels, notebooks, pages, selection
from tsbook.course.teaching.release import release

TITLE = "Stats 301: R&D, 100% forecasts"
CHAPTER = """\
(ch-NN)=
# Topic NN

```{code-cell} ipython3
import matplotlib.pyplot as plt
```

(sec-NN-idea)=
## Idea NN

$$
a = b
$$ (eq-NN-same)

```{prf:theorem} Sameness
:label: thm-NN-same

They are equal.
```

```{code-cell} ipython3
---
mystnb:
  figure:
    name: fig-NN-line
    caption: A line, as in {numref}`fig-02-line`.
  image: {alt: A line.}
---
plt.plot([1, NN0 / 2]);
```

<!-- slide: References
REFERENCES
-->

REFERENCES

```{exercise} Try
:label: ex-NN-try

Show it.
```

```{solution-start} ex-NN-try
:class: dropdown
```

The proof is secretNN, or {eval}`6 * 7`.

```{code-cell} ipython3
print("secretNN")
plt.plot([NN0, 1, 2]);
```

```{solution-end}
```

## After NN
"""
REFERENCES = (
    "{numref}`ch-NN`, {numref}`sec-NN-idea`, {eq}`eq-NN-same`, {prf:ref}`thm-NN-same`, "
    "{numref}`fig-NN-line`, {numref}`ex-NN-try`"
)
READINGS = "Chapter N", "Section N.1", "(N.1)", "Theorem N.1", "Fig. N.1", "Exercise N.1"
TO_KEPT = ", ".join(READINGS).replace("N", "4")
TO_DROPPED = ", ".join(f"{reading} of the full book" for reading in READINGS).replace("N", "2")
OWN = """\
# Local sales

```{note}
A plain note.
```

:::{warning} A warning
in a colon fence, with {math}`x^2` and `code`.
:::

```{code-cell} python
## A comment, not a section
from pathlib import Path
total = sum(map(int, Path("data/sales.csv").read_text().split()))
```

(totals)=
## Totals

The total is {eval}`total`. See {numref}`totals`, {eq}`sum` and {numref}`prices`.

```{math}
:label: sum
s = x + y
```

```{table} Prices
:name: prices

| Item | Price |
| --- | --- |
| Tea | 2 |
```

```{prf:example}
An example with no label.
```

```{exercise}
:label: first
Add them.
```

````{solution} first
The sum is secret26.
````

```{exercise}
An exercise with no label.
```
"""
APPENDIX = """\
# Words

See [Chapter 2](../02-topic.md), [its idea](../02-topic.md), {doc}`../02-topic`
and {numref}`Part %s <sec-02-idea>`.
"""
TOC = """\
format: jb-book
root: book/index
parts:
  - caption: Part I. Dropped
    numbered: 2
    chapters:
      - file: book/02-topic
  - caption: Part II. Kept
    numbered: 2
    chapters:
      - file: book/04-topic
      - file: book/26-sales
  - caption: Appendices
    chapters:
      - file: book/appendix/words
"""
ASSIGNMENT = """\
# Assignment

*Chapters NEEDED. One hour.*

```{code-cell} ipython3
:nbgrader: {grade_id: setup, locked: true}

x = 1
```
"""


def edit(path, old, new):
    text, count = re.subn(old, new, path.read_text(encoding="utf-8"))
    assert count
    path.write_text(text, encoding="utf-8")


def withhold(root, value):
    edit(root / "_config.yml", r"(?m)^withhold_solutions:.*", f"withhold_solutions: {value}")


def drop_chapter_2(root):
    edit(root / "_toc.yml", r".*02-topic\n", "")


def shown(file):
    html = file.read_text(encoding="utf-8")
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def prose(file):
    markdown = "\n".join(cell.source for cell in nbformat.read(file, 4).cells)
    return re.sub(r"\[(.*?)\]\(\S*\.ipynb.*?\)", r"\1", markdown)


def files_with(words, folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.name for file in files if words.encode() in file.read_bytes()}


@pytest.fixture
def course(small_book):
    book = small_book / "book"
    for page in pages.chapters(small_book):
        page.unlink()
    references = ". ".join(REFERENCES.replace("NN", number) for number in ("02", "04"))
    for number in "02", "04":
        text = CHAPTER.replace("NN0", f"{int(number)}0").replace("NN", number)
        (book / f"{number}-topic.md").write_text(text.replace("REFERENCES", references))
    (book / "26-sales.md").write_text(OWN)
    (book / "data").mkdir(exist_ok=True)
    (book / "data" / "sales.csv").write_text("20\n22\n")
    (book / "data" / "marks.csv").write_text("private")
    (book / "appendix").mkdir(exist_ok=True)
    (book / "appendix" / "words.md").write_text(APPENDIX)
    (small_book / "_toc.yml").write_text(TOC)
    edit(small_book / "_config.yml", r"(?m)^title:.*", f'title: "{TITLE}"')
    (small_book / "assignments").mkdir()
    for name, needed in ("early", "2 and 4"), ("late", "4"):
        source = ASSIGNMENT.replace("NEEDED", needed)
        (small_book / "assignments" / f"{name}.md").write_text(source)
    return small_book


def list_assignments(root):
    (root / "book" / "index.md").write_text("# Small\n\n```{assignments}\n```\n")


def test_a_course_cut_from_a_built_book_is_right_in_all_four_forms(course, program, tmp_path):
    list_assignments(course)
    out = course / "_build"
    site = build.html(course, out).parent
    decks = build.slides(course, out).parent
    assert {"04-topic.html", "04-topic.ipynb"} <= files_with("secret04", site)
    assert files_with("secret26", site) and (site / "assignments" / "early.ipynb").exists()
    assert len(list(site.glob("_images/*"))) == 4
    (site / "notebooks" / "mine.ipynb").write_text("mine")

    drop_chapter_2(course)
    withhold(course, "[4, 26]")
    build.html(course, out)
    text = shown(site / "book" / "04-topic.html")
    assert f"{TO_DROPPED}. {TO_KEPT}" in text and TITLE in text
    assert all(part in text for part in ("4. Topic 04", "4.2. After 04", "26. Local sales"))
    assert (
        "See Chapter 2 of the full book, its idea, Chapter 2 of the full book "
        "and Part 2.1 of the full book." in shown(site / "book" / "appendix" / "words.html")
    )
    own = "The total is 42. See Section 26.1, (26.1) and Table 26.1."
    numbered = own, "Example 26.1", "Exercise 26.2"
    assert all(part in shown(site / "book" / "26-sales.html") for part in numbered)
    assert 'href="../notebooks/data/sales.csv"' in (site / "book" / "26-sales.html").read_text()
    assert not files_with("secret04", site) | files_with("secret26", site)
    assert all("secret" not in index.read_text() for index in site.glob("search*.js"))
    assert len(list(site.glob("_images/*"))) == 1
    assert [file.name for file in site.glob("assignments/*.ipynb")] == ["late.ipynb"]
    assert (site / "notebooks" / "mine.ipynb").read_text() == "mine"

    build.slides(course, out)
    assert f"{TO_DROPPED}. {TO_KEPT}" in shown(decks / "04-topic.html")
    assert TITLE in shown(decks / "26-sales.html")

    notebooks.write_notebooks(tmp_path / "mine", course)
    for folder in tmp_path / "mine", site / "notebooks":
        assert f"{TO_DROPPED}. {TO_KEPT}" in prose(folder / "04-topic.ipynb")
        text = prose(folder / "26-sales.ipynb")
        assert all(part in text for part in numbered) and "**Note**\n\nA plain note." in text
        assert "**Warning**\n\nA warning\nin a colon fence, with $x^2$ and `code`." in text
        assert [file.name for file in folder.glob("data/*")] == ["sales.csv"]
        assert not files_with("secret", folder)
    for folder in site, decks, tmp_path / "mine":
        assert not list(folder.rglob("02-topic*")) and not files_with("02-topic", folder)

    written = (site / "book" / "04-topic.html").stat().st_mtime_ns
    edit(course / "book" / "26-sales.md", "A plain note", "A short note on {numref}`fig-04-line`")
    build.html(course, out)
    assert "A short note on Fig. 4.1" in shown(site / "book" / "26-sales.html")
    assert (site / "book" / "04-topic.html").stat().st_mtime_ns == written

    program("xelatex")
    command = [program("pdftotext"), build.pdf(course, out), "-"]
    text = " ".join(subprocess.check_output(command, encoding="utf-8").split())
    assert f"{TO_DROPPED}. {TO_KEPT}" in text and TITLE in text
    assert all(part in text for part in (*numbered, "Part II Kept", "A short note"))
    assert "secret" not in text and "Solution" not in text


def test_a_chapter_with_practice_can_have_its_solutions_withheld(course):
    (course / "questions").mkdir()
    shutil.copy(next(SOURCES.glob("questions/01-*.py")), course / "questions" / "04-topic.py")
    edit(course / "book" / "04-topic.md", r"```\{exercise\}", "## Exercises\n\n```{exercise}")
    withhold(course, "all")
    site = build.html(course, course / "_build").parent
    text = shown(site / "book" / "04-topic.html")
    assert "Another one" in text and "has withheld the solutions" in text
    assert not files_with("secret0", site)


def test_a_lecturers_picture_keeps_its_shape_and_reaches_the_deck(course, visit):
    Image.new("RGB", (900, 300), "teal").save(course / "book" / "data" / "shop.png")
    picture = "```{figure} data/shop.png\n:name: shop\n:width: 70%\n\nThe shop.\n```\n"
    plot = "```{code-cell}\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);\n```\n"
    edit(course / "book" / "26-sales.md", r"\(totals\)=", f"{picture}\n{plot}\n(totals)=")
    site = build.html(course, course / "_build").parent
    deck = build.slides(course, course / "_build").parent / "26-sales.html"
    on_site = visit((site / "book" / "26-sales.html").as_uri(), **PHONE).locator("#shop img")
    page = visit(deck.as_uri())
    page.keyboard.press("ArrowRight")
    expect(page.locator("section:visible")).to_contain_text("Fig. 26.1 The shop.")
    for image in on_site, page.locator("img:visible"):
        box = image.bounding_box()
        assert box["width"] == pytest.approx(3 * box["height"], rel=0.02) and box["width"] > 200
    page.keyboard.press("ArrowRight")
    expect(page.locator("figure img:visible")).to_have_attribute("alt", "A plot")


def test_only_a_page_with_tabs_loads_what_they_need(course, visit):
    tabs = "".join(f"```{{tab-item}} {name}\nAbout {name}.\n```\n" for name in ("Tea", "Milk"))
    (course / "book" / "appendix" / "words.md").write_text(
        f"# Words\n\n````{{tab-set}}\n{tabs}````"
    )
    site = build.html(course, course / "_build").parent
    assert "sphinx-design" not in (site / "book" / "04-topic.html").read_text(encoding="utf-8")
    page = visit((site / "book" / "appendix" / "words.html").as_uri())
    expect(page.get_by_text("About Milk.")).to_be_hidden()
    page.get_by_text("Milk", exact=True).click()
    expect(page.get_by_text("About Milk.")).to_be_visible()


def test_the_cache_sees_a_file_beside_the_page_and_no_other(course, capsys):
    page = course / "book" / "26-sales.md"

    def total():
        finished = execution.finished(page, execution.execute([page], course / "cache")[page])
        return re.search(r"The total is (\d+)", finished.cells[-1].source)[1]

    assert total() == "42"
    capsys.readouterr()
    (course / "book" / "data" / "marks.csv").write_text("changed")
    assert total() == "42" and "Executing" not in capsys.readouterr().out
    (course / "book" / "data" / "sales.csv").write_text("1\n2\n")
    assert total() == "3"
    edit(page, r'"data/sales.csv"', '"data/sales" + ".csv"')
    with pytest.raises(CourseError, match="give the name in a comment"):
        total()


def test_a_faulty_assignment_stops_the_build_and_its_mended_copy_is_published(course, capsys):
    list_assignments(course)
    source = course / "assignments" / "late.md"
    build.html(course, course / "_build")
    edit(source, ":nbgrader:", ":nbgraded:")
    with pytest.raises(CourseError, match="build failed"):
        build.html(course, course / "_build")
    assert re.search(r"An assignment failed(?s:.*)late.*nbgraded", capsys.readouterr().err)
    edit(source, r":nbgraded:((?s:.*))x = 1", r":nbgrader:\1x = 12")
    site = build.html(course, course / "_build").parent
    assert "x = 12" in prose(site / "assignments" / "late.ipynb")


def test_an_assignment_that_ends_python_stops_the_build(course, capsys):
    list_assignments(course)
    cell = "```{code-cell}\n:nbgrader: {grade_id: data, locked: true}\n:tags: [draw]\n"
    with (course / "assignments" / "late.md").open("a") as source:
        source.write(f"\n{cell}import os\nos._exit(3)\n```\n")
    with pytest.raises(CourseError, match="build failed"):
        build.html(course, course / "_build")
    assert re.search(r"An assignment failed(?s:.*)exit code 3", capsys.readouterr().err)


def test_release_leaves_out_an_assignment_unless_it_is_named(course, tmp_path, capsys):
    drop_chapter_2(course)
    release(course / "assignments", tmp_path / "out", None, None, False)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["late.ipynb"]
    assert "Left out early: _toc.yml does not list chapter 2" in capsys.readouterr().out
    release(course / "assignments", tmp_path / "out", "early", None, False)
    assert (tmp_path / "out" / "early.ipynb").exists()


@pytest.mark.parametrize(
    "words, chapters",
    [("7", {7}), ("9 and 10", {9, 10}), ("1, 3 and 23 to 25", {1, 3, 23, 24, 25})],
)
def test_an_assignment_names_its_chapters_in_words(tmp_path, words, chapters):
    (tmp_path / "a.md").write_text(ASSIGNMENT.replace("NEEDED", words))
    assert selection.chapters_needed(tmp_path / "a.md") == chapters


@pytest.mark.parametrize(
    "file", sorted(SOURCES.glob("assignments/[0-9]*.md")), ids=lambda f: f.stem
)
def test_each_of_the_books_assignments_names_its_chapters(file):
    assert selection.chapters_needed(file)


@pytest.mark.parametrize("value, count", [("[]", 0), ("4", 1), ("['04', 26]", 2), ("All", 3)])
def test_the_ways_to_withhold_solutions(course, value, count):
    withhold(course, value)
    assert len(selection.withheld(course)) == count


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("_config.yml", r"withhold_solutions:.*", "withhold_solutions: 2-4", "'2-4'.*a list"),
        ("_config.yml", r"withhold_solutions:.*", "withhold_solutions: [3]", "'3'.*a list"),
        ("_config.yml", r"withhold_solutions:", "withold_solution:", "should be withhold_sol"),
        ("_config.yml", r"(?m)^title:.*", "title: Stats: one", "_config.yml.*quotation marks"),
        ("_toc.yml", "26-sales", "sales", "Rename book/sales to book/27-sales.md"),
        ("_toc.yml", "26-sales", "04-sales", "same number.*27-"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_cure(course, file, old, new, message):
    for name in "sales", "04-sales":
        (course / "book" / f"{name}.md").write_text("# Sales\n")
    edit(course / file, old, new)
    with pytest.raises(CourseError, match=message):
        build.html(course, course / "_build")


def test_the_example_in_the_guide_is_not_run():
    assert not pages.has_code(SOURCES / "book" / "appendix" / "instructors.md")


def test_the_course_plans_teach_what_each_chapter_needs_first():
    guide = (SOURCES / "book" / "appendix" / "instructors.md").read_text(encoding="utf-8")
    known = labels.in_book(SOURCES)
    needs = {
        page.name[:2]: {known[name].page[:2] for name in labels.needed_by(page)}
        for page in pages.chapters(SOURCES)
    }
    plans = re.findall(
        r"(?m)^### (.*)\n\n(?:.+\n)+\n((?:\| .*\n)+)", guide.split("## Releasing")[0]
    )
    assert len(plans) >= 4
    first_course = re.findall(r"`ch-(\d\d)`", plans[0][1])
    for title, table in plans:
        taught = list(first_course) if "second course" in title else []
        for number in re.findall(r"`ch-(\d\d)`", table):
            assert needs.get(number, set()) <= set(taught), f"{title}: chapter {number}"
            taught.append(number)
