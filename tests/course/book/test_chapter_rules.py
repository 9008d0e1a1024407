"""Every chapter keeps the rules, and each rule finds the fault that it is for."""

import chapter_rules as rules
import pytest

from tsbook.course import SOURCES
from tsbook.course.book import execution, pages

every_chapter = pytest.mark.parametrize("page", pages.chapters(SOURCES), ids=lambda p: p.stem)


@every_chapter
@pytest.mark.parametrize("rule", rules.STATIC, ids=lambda rule: rule.__name__)
def test_a_chapter_keeps_the_rule(page, rule):
    assert list(rule(page)) == []


@pytest.fixture(scope="module")
def results(built):
    return execution.execute(pages.chapters(SOURCES), built / "executed")


@every_chapter
def test_no_cell_changes_what_an_earlier_cell_made(results, page):
    assert list(rules.changed_values(page, results[page])) == []


def cell(code, tag=""):
    return f"```{{code-cell}} ipython3\n:tags: [{tag}]\n\n{code}\n```\n\n"


def solution(label, code):
    return f"```{{solution-start}} {label}\n```\n\n{cell(code)}```{{solution-end}}\n```\n\n"


def page_with(book, text):
    page = book / "book" / "01-one.md"
    page.write_text(f"{page.read_text(encoding='utf-8')}\n{text}", encoding="utf-8")
    return page


NAMES = rules.names_keep_their_meaning
SOLUTIONS = rules.solutions_need_only_visible_code
COMMENT = "<!-- slide: Reading\n- It is small.\n-->\n\n"


@pytest.mark.parametrize(
    "rule, text, faults",
    [
        (NAMES, cell("print(x)") + cell("x = 3"), 1),
        (NAMES, cell("x += 1"), 1),
        (NAMES, cell("def f():\n    return x") + cell("f()") + cell("for x in 1, 2: pass"), 1),
        (NAMES, cell("f = lambda: k\nk = 1") + cell("f()") + cell("k = 2"), 1),
        (NAMES, cell("k = 1\nprint(k)") + cell("k = 2\nprint(k)"), 0),
        (NAMES, cell("print(x)") + cell("[x for x in (1, 2)]\ndef f(x):\n    return x"), 0),
        (SOLUTIONS, cell("k = 1", "hide-input") + solution("a", "k"), 1),
        (SOLUTIONS, cell("k = 1", "hide-input") + cell("j = k") + solution("a", "j"), 1),
        (SOLUTIONS, solution("a", "k = 1") + solution("b", "k"), 1),
        (SOLUTIONS, solution("a", "k = x") + solution("b", "k = 2\nk"), 0),
        (rules.numbers_are_generated, "See chapter\n4, Section 2.1 and [this](02-two.md).", 3),
        (rules.numbers_are_generated, "Sections 9.1 and 9.2 of {cite:t}`hyndman2021`.", 0),
        (rules.labels_name_their_chapter, "(sec-02-a)=\n## A\n\n(sec-01-b)=\n### B\n", 3),
        (rules.the_opening_says_what_is_needed, "", 1),
        (rules.the_opening_says_what_is_needed, "```{needs}\n{numref}`ch-02`\n```\n", 1),
        (rules.the_opening_says_what_is_needed, "```{needs}\nRegression.\n```\n", 0),
        (rules.slides_stand_alone, cell("x", "slide") + "## Next\n\n" + COMMENT, 1),
        (rules.slides_stand_alone, cell("x", "slide") + COMMENT, 0),
        (rules.slides_stand_alone, COMMENT + COMMENT, 1),
    ],
)
def test_a_rule_finds_its_fault_and_no_other(small_book, rule, text, faults):
    assert len(list(rule(page_with(small_book, text)))) == faults


def test_a_shared_generator_and_an_edited_table_are_found(small_book):
    start = "import numpy as np, pandas as pd\nrng = np.random.default_rng(1)\n"
    start += "table = pd.DataFrame({'a': [1.0, np.nan]})\ndef draw():\n    return rng.normal()"
    later = ["draw()", "table['b'] = 2", "table.sum()", "rng = np.random.default_rng(2)\ndraw()"]
    page = page_with(small_book, "".join(map(cell, [start, *later])))
    faults = list(rules.changed_values(page, execution.execute([page], small_book / "cache")[page]))
    assert len(faults) == 2
    assert "cell 4 changes `rng`" in faults[0] and "cell 5 changes `table`" in faults[1]
