"""`tsbook grade` beside `nbgrader autograde`: `python -m benchmarks grading [COUNT]`."""

import csv
import os
import shutil
import tempfile
from pathlib import Path

import nbformat

from tsbook.course import SOURCES
from tsbook.course.teaching.release import read_source, student_copy

from .commands import clocked, row
from .harness import report

NAME = "01-dependence"


def save(notebook: nbformat.NotebookNode, folder: Path) -> None:
    (folder / NAME).mkdir(parents=True)
    nbformat.write(notebook, folder / NAME / f"{NAME}.ipynb")


def points(path: Path, student: str, score: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig") as file:
        return {row[student]: float(row[score]) for row in csv.DictReader(file)}


def run(count: str = "100") -> None:
    source = read_source(SOURCES / "assignments" / f"{NAME}.md")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save(source, folder / "source")
        (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'benchmark'")
        clocked(folder, "nbgrader", "generate_assignment", NAME)
        for student in range(int(count)):
            notebook = student_copy(NAME, source)
            for cell, model in zip(notebook.cells, source.cells, strict=True):
                answered = student % 2 == 0 or cell.id != "yearly-error"  # half leave one out
                if answered and model.metadata.get("nbgrader", {}).get("solution"):
                    cell.source = model.source
            notebook.cells.append(nbformat.v4.new_code_cell(f"# Student {student}"))
            save(notebook, folder / "submitted" / f"s{student}")
        for student in range(tenth := max(1, int(count) // 10)):
            shutil.copytree(folder / "submitted" / f"s{student}", folder / "few" / f"s{student}")
        few = clocked(folder, "tsbook", "grade", "few", "--out", "few-graded")
        ours = clocked(folder, "tsbook", "grade", "submitted", "--out", "graded")
        again = clocked(folder, "tsbook", "grade", "submitted", "--out", "graded")
        theirs = clocked(folder, "nbgrader", "autograde", NAME)
        clocked(folder, "nbgrader", "export")
        our_points = points(folder / "graded" / "grades.csv", "student", "automatic")
        same = our_points == points(folder / "grades.csv", "student_id", "score")
    rows = row(f"grade {tenth}", few, {})
    rows += row(f"grade {count}", ours, {"nbgrader autograde": theirs}, same=same)
    rows += row("grade again, as after hand marking", again, {})
    report(f"Grading (wall clock, {os.cpu_count()} cores)", rows)
