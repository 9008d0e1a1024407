"""What the teaching tests share: the sandbox, and students' notebooks."""

import csv
import os
import re
import shutil
from copy import deepcopy
from functools import cache
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest
import warm

from tsbook.course.cli import main
from tsbook.course.teaching.sandbox import RUNNER, Sandbox
from tsbook.course.teaching.sources import read_assignment, student_copy

FROZEN = Path(__file__).with_name("format-1")
needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap") and "CI" not in os.environ, reason="bubblewrap is not installed"
)


class Warm(Sandbox):
    """No sandbox, and a quick start. For our own solutions and attempts, not the grader's tests."""

    def start(self, scratch):
        if (self.assignments / "data").is_dir():
            shutil.copytree(self.assignments / "data", Path(scratch, "data"), dirs_exist_ok=True)
        return warm.start_runner(RUNNER, self.megabytes, scratch)


def solved(name, source, answers=None):
    """A student's copy with the model answers filled in, apart from `answers`."""
    return fill_in(student_copy(name, source), source, answers)


def fill_in(notebook, source, answers=None):
    cells = {cell.id: cell for cell in notebook.cells}
    for model in source.cells:
        if model.metadata.get("nbgrader", {}).get("solution"):
            cells[model.id].source = re.sub(
                r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCH).*", "", model.source
            )
    for cell, text in (answers or {}).items():
        cells[cell].source = text
    return notebook


@cache
def _tiny():
    return read_assignment(FROZEN / "source" / "tiny.md")


def tiny(**answers):
    """The tiny assignment, solved apart from `answers`."""
    return fill_in(deepcopy(_tiny().copy), _tiny().source, answers)


def hand_in(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else nbformat.writes(content), "utf-8")


def read_grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


CHECKED = set()


def check_once(sandbox, check=Sandbox.check):
    """Whether the sandbox can start does not change from one test to the next."""
    conditions = sandbox.trusted, sandbox.megabytes, os.environ["PATH"]
    if conditions not in CHECKED:
        check(sandbox)
        CHECKED.add(conditions)


def grade(folder, *options, source=FROZEN / "source"):
    """Grade `folder/in` into `folder/out`, and return the rows of grades.csv."""
    paths = [folder / "in", "--out", folder / "out", "--source", source]
    with patch.object(Sandbox, "check", check_once):
        main(["grade", *map(str, paths), "--jobs", "2", *options])
    return read_grades(folder / "out")
