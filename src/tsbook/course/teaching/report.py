"""What is made from the stored results: grades.csv, rows of marks.csv, and the pages."""

import csv
import io
import itertools
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ..saving import replace_file
from .feedback import PAGE, mathjax
from .marks import MarksFile, as_text
from .release import role
from .results import Result, page_name
from .submissions import as_notebook


def problems(result: Result) -> list[str]:
    """What stopped cells and tests from running. An answer that is merely wrong needs no note."""
    found = []
    for number, cell in enumerate(result.cells, 1):
        name = cell["id"] or f"cell {number}"
        if cell["error"] and not cell["error"].startswith("NotImplementedError"):
            found.append(f"{name}: {cell['error'][:100]}")
        if any(kind == "cut" for kind, _ in cell["outputs"]):
            found.append(f"{name}: output too large, so cut")
    for name, test in result.tests.items():
        if re.search("timed out|crashed|too large|MemoryError|not run:|grader", test["failure"]):
            found.append(f"{name}: {test['failure'][:100]}")
    return found[:8] + [f"and {len(found) - 8} more"] * (len(found) > 8)


def question_labels(source: NotebookNode) -> dict[str, str]:
    """Each scored cell, in order, with the number of its step: `1b drift-test`."""
    labels, step = {}, ""
    for cell in source.cells:
        step = [step, *re.findall(r"(?m)^\*\*(\w+) \([\d.]+ points?\)", cell.source)][-1]
        if role(cell) in ("test", "hand"):
            labels[cell.id] = f"{step} {cell.id}".strip()
    return labels


def report_student(
    result: Result, marks: MarksFile, labels: dict[str, str], edition: str, out: Path
) -> dict[str, Any]:
    """Write a student's page, and return their row of grades.csv."""
    page, notes = f"{page_name(result.student)}.html", result.notes + problems(result)
    if result.source != edition:
        notes.append("graded before the assignment was last edited, and not in this batch")
    points = {name: 0 if test["failure"] else test["out_of"] for name, test in result.tests.items()}
    automatic, unmarked, comments = sum(points.values()), 0, {}
    for name, question in result.hand.items():
        mark = marks.find(page, name, question["answer"])
        points[name], comments[name] = (mark.points, mark.comment) if mark else ("", "")
        unmarked += mark is None or mark.answer != question["answer"]
        if mark and mark.answer != question["answer"]:
            notes.append(f"{name} has changed since it was marked")
    total = round(sum(value or 0 for value in points.values()), 6)
    scores: dict[str, Any] = {name: None for name in labels if name in points}  # in their order
    for name, item in (result.tests | result.hand).items():
        earned = "not yet marked," if points[name] == "" else f"{points[name]:g}"
        scores[name] = item | {
            "label": labels.get(name, name),
            "text": f"{earned} out of {item['out_of']:g}",
            "comment": comments.get(name),
        }
    most = sum(score["out_of"] for score in scores.values())
    summary = f"Total: {total:g} out of {most:g}."
    summary += f" Answers still to be marked by hand: {unmarked}." if unmarked else ""
    title = f"{result.student}: {result.assignment}"
    html = PAGE.render(title=title, summary=summary, notes=notes, scores=scores, cells=result.cells)
    replace_file(out / "feedback" / page, html)
    row = {"student": result.student, "total": total, "out_of": most}
    row |= {"automatic": automatic, "by_hand": round(total - automatic, 6), "unmarked": unmarked}
    row |= {"notes": " | ".join(notes), "page": page}
    return row | {f"q:{name}": value for name, value in points.items()}


def write_grades(rows: list[dict[str, Any]], out: Path) -> None:
    path, last_written = out / "grades.csv", out / "results" / "grades.last"
    ours = last_written.read_bytes() if last_written.exists() else b""
    if path.exists() and path.read_bytes() != ours:
        names = (out / f"grades-edited-{number}.csv" for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"{path} had been edited, and is kept as {kept}. Only marks.csv is read.")
    table = io.StringIO()
    writer = csv.DictWriter(table, list({column: None for row in rows for column in row}))
    writer.writeheader()
    writer.writerows({column: as_text(value) for column, value in row.items()} for row in rows)
    for target in path, last_written:
        replace_file(target, "\N{BYTE ORDER MARK}" + table.getvalue())  # tells Excel it is UTF-8


def write_rubric(source: NotebookNode, labels: dict[str, str], out: Path) -> None:
    scores = {
        cell.id: {"label": labels[cell.id], "text": f"out of {cell.metadata.nbgrader.points:g}"}
        for cell in source.cells
        if role(cell) == "hand"
    }
    cells = as_notebook(source).cells
    for cell in cells:
        cell.source = cell.source.replace("=== BEGIN MARK SCHEME ===", "**Mark scheme**")
        cell.source = cell.source.replace("=== END MARK SCHEME ===", "")
    title = "Solutions and rubrics, for markers"
    page = PAGE.render(title=title, scores=scores, cells=cells, folder="feedback/")
    replace_file(out / "rubric.html", page)


def write_reports(results: list[Result], source: NotebookNode, edition: str, out: Path) -> None:
    blanks: list[dict[str, Any]] = [
        {"student": result.student, "page": f"{page_name(result.student)}.html", "question": name}
        | question
        for result in results
        for name, question in result.hand.items()
    ]
    out_of = {(row["page"], row["question"]): row["out_of"] for row in blanks}
    marks = MarksFile(out / "marks.csv").read(out_of)
    marks.add(blanks)
    labels = question_labels(source)
    rows = [report_student(result, marks, labels, edition, out) for result in results]
    write_grades(rows, out)
    write_rubric(source, labels, out)
    replace_file(out / "feedback" / "mathjax.js", mathjax())
    print(f"Wrote {out / 'grades.csv'}. Students: {len(rows)}.", end=" ")
    print(f"With a note: {sum(bool(row['notes']) for row in rows)}.")
    if unmarked := sum(row["unmarked"] for row in rows):
        print(f"Answers to mark by hand: {unmarked}. Fill in {marks.path}, then run this again.")
