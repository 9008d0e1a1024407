"""Every assignment, graded as a student's would be. Select one with, say, `-k 01-dependence`."""

import ast
import re
import tomllib
from contextlib import closing, contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path

import nbformat
import pytest
from classroom import Warm, needs_sandbox, solved

from tsbook.course import SOURCES
from tsbook.course.teaching import checks
from tsbook.course.teaching.judge import Names, judge
from tsbook.course.teaching.own_data import PUBLIC_SECRET, authors_code, set_up
from tsbook.course.teaching.sandbox import Sandbox
from tsbook.course.teaching.session import Session
from tsbook.course.teaching.sources import read_assignment, read_source, role, student_copy
from tsbook.course.teaching.submissions import as_notebook

FOLDER = SOURCES / "assignments"
NAMES = sorted(path.stem for path in FOLDER.glob("[0-9][0-9]-*.md"))
SANDBOX = Sandbox(FOLDER, seconds=180)  # a busy machine is no fault of the assignment's


@cache
def assignment_of(name):
    return read_assignment(FOLDER / f"{name}.md")


def source_of(name):
    return deepcopy(assignment_of(name).source)


def attempts(name):
    path = Path(__file__).with_name("mistakes") / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["attempt"] if path.exists() else []


def failures(name, notebook, student_id="example", with_truth=True):
    assignment = assignment_of(name)
    given = set_up(assignment, student_id, PUBLIC_SECRET)
    notebook = as_notebook(notebook)
    for cell in notebook.cells:
        if cell.id in given.draws:
            cell.source = given.draws[cell.id].for_grading(with_truth)
    verdicts = judge(notebook, assignment, given, Warm(FOLDER, seconds=180))
    return {test: why for test, why in verdicts.items() if why}


def points(cells):
    return sum(cell.metadata.nbgrader.points for cell in cells)


def own(cells):
    return [cell for cell in cells if "own-data" in cell.metadata.get("tags", [])]


def ids(source, kind):
    return {cell.id for cell in source.cells if role(cell) == kind}


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.md")))
def test_the_copy_is_plain_and_gives_nothing_away(name):
    source = source_of(name)
    copy = student_copy(name, source)
    nbformat.validate(copy)
    assert copy == student_copy(name, read_source(FOLDER / f"{name}.md"))
    originals = [cell for cell in source.cells if role(cell) != "for-marker"]
    for cell, original in zip(copy.cells, originals, strict=True):
        secret = r"(?s)BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END [A-Z]"
        assert not any(text in cell.source for text in re.findall(secret, original.source))
        if cell.cell_type == "markdown":
            assert not re.search(r"\{[a-z:]+\}`|```\{|:::|(?m:^\(.*\)=$)", cell.source), "MyST"
            if cell.metadata.get("nbgrader", {}).get("solution"):
                assert cell.source == "YOUR ANSWER HERE"
                assert not re.search(r"(?m)^#+ |\(\d+ points?\)", original.source), "lacks a +++"


@pytest.mark.parametrize("name", NAMES)
def test_points_rubrics_and_attempts_are_complete(name):
    source = source_of(name)
    text = "\n".join(cell.source for cell in student_copy(name, source).cells)
    tests, hand = ([c for c in source.cells if role(c) == kind] for kind in ("test", "hand"))
    total = points(tests + hand)
    assert f"{total} points: {points(tests)} from tests and {points(hand)} marked" in text
    assert 3 * points(own(tests + hand)) >= total, "a third of the points are for own data"
    assert not own(hand) or ids(source, "for-marker"), "give the marker each student's answer"
    for test in tests:
        assert 'print("Passed.' in test.source, f"{test.id}: say what a pass does not prove"
        assert not re.search(r"(all|is)close", test.source), f"{test.id}: compare with agrees"
    assert sum(map(int, re.findall(r"\((\d+) points?\)", text))) == total
    for cell in source.cells:
        assert role(cell) != "hand" or re.search("MARK SCHEME|# Rubric", cell.source), cell.id
        assert role(cell) != "test" or "BEGIN HIDDEN TESTS" in cell.source, cell.id
    lost = [set(attempt["loses"]) for attempt in attempts(name)]
    assert set() in lost, "add an attempt by other correct methods, which loses nothing"
    assert set().union(*lost) == ids(source, "test"), "each test must catch some mistake"


@pytest.fixture(scope="module")
def running_again(tmp_path_factory):
    """In place of `running`. One Python in the sandbox imports the libraries for all solutions."""
    with closing(Session(SANDBOX, str(tmp_path_factory.mktemp("scratch")))) as session:
        session.remember("empty")

        @contextmanager
        def running(assignment, _):
            with session.step():
                session.ask("recall", "empty")
            with authors_code(assignment):
                yield session

        yield running


@needs_sandbox
@pytest.mark.parametrize("name", NAMES)
def test_the_solution_passes_and_junk_fails(name, running_again, monkeypatch):
    monkeypatch.setattr(checks, "running", running_again)
    source, asked, ask = source_of(name), set(), Names.__missing__
    monkeypatch.setattr(Names, "__missing__", lambda self, key: asked.add(key) or ask(self, key))
    assert checks.faults(assignment_of(name), SANDBOX) == []

    # Any other name that a test took from the student would be theirs to forge.
    answers = [c.source for c in source.cells if c.cell_type == "code" and role(c) != "test"
               and c.metadata.get("nbgrader", {}).get("solution")]  # fmt: skip
    nodes = list(ast.walk(ast.parse("\n".join(answers))))
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    defined |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    assert asked - set(__builtins__) <= defined, "define these in a locked cell"


@needs_sandbox
@pytest.mark.parametrize("name", NAMES)
def test_the_blank_copy_earns_nothing(name):
    source = source_of(name)
    assert set(failures(name, student_copy(name, source))) == ids(source, "test")


@needs_sandbox
@pytest.mark.parametrize(
    "name", [n for n in NAMES if "[draw]" in (FOLDER / f"{n}.md").read_text("utf-8")]
)
def test_the_public_solution_is_not_enough(name):
    assignment = assignment_of(name)
    failed = failures(name, solved(name, assignment.source), with_truth=False)
    tests = own(assignment.cells("test"))
    assert 2 * points(test for test in tests if test.id in failed) >= points(tests) > 0


@needs_sandbox
@pytest.mark.parametrize(
    ("name", "attempt"),
    [pytest.param(n, a, id=f"{n}: {a['about']}") for n in NAMES for a in attempts(n)],
)
def test_an_attempt_loses_exactly_the_right_points(name, attempt):
    source = source_of(name)
    notebook = solved(name, source, attempt.get("answers"))
    cells = {cell.id: cell for cell in notebook.cells}
    for cell, old, new in attempt.get("edits", []):
        assert old in cells[cell].source
        cells[cell].source = cells[cell].source.replace(old, new)
    failed = failures(name, notebook, student_id=attempt["about"])
    assert set(failed) == set(attempt["loses"]), failed
    for test in attempt.get("warned", []):
        assert not failed[test].startswith("A hidden"), f"the visible part of {test} lets it pass"
    assert not [why for why in failed.values() if "NameError" in why], "the attempt does not run"
