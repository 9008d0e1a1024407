"""A grading run: choose each student's notebook, score them in parallel, store the results."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from .. import CourseError
from ..saving import digest, replace_file
from .judge import judge
from .release import data_files, read_source, role, source_files, student_copy
from .report import write_reports
from .results import Result, page_name, read_results
from .sandbox import Sandbox
from .submissions import Notebook, Submission, find_submissions, is_late, upload_number
from .workers import run_all


def commonest_assignment(submissions: dict[str, Submission], known: list[str]) -> str:
    votes = Counter(
        name
        for submission in submissions.values()
        for name in {book.assignment for book in submission.notebooks.values()}
        if name in known
    )
    leaders = [name for name in votes if votes[name] == max(votes.values())] or known
    if len(leaders) > 1:
        raise CourseError(
            f"Say which to grade with --assignment: {', '.join(sorted(leaders))}. "
            "For assignments of your own, give their folder with --source."
        )
    return leaders[0]


def choose(submission: Submission, copy: NotebookNode) -> tuple[Notebook, list[str]]:
    """The notebook to grade, which is empty if none will do, and notes on the choice."""
    name, ids = copy.metadata.tsbook.assignment, {c.id for c in copy.cells if role(c) != "plain"}
    books, notes = submission.notebooks, list(submission.unreadable)
    fitting = [
        path
        for path, book in books.items()
        # Some editors drop a notebook's metadata, but keep that of its cells.
        if book.assignment == name
        or (not book.assignment and 2 * len(ids & {cell.id for cell in book.cells}) >= len(ids))
    ]
    if not fitting:
        notes += [
            f"{path.name} is the wrong notebook: {book.assignment[:64] or 'not an assignment'}"
            for path, book in books.items()
        ]
        found = ", ".join(submission.others[:10]) or "nothing"
        return Notebook(), notes or [f"no notebook was handed in (found {found})"]

    def preference(path: Path) -> tuple:
        answered = books[path].answered
        return answered > 0, upload_number(path), answered, path.stat().st_mtime

    chosen = max(fitting, key=preference)
    notebook, stamp = books[chosen], copy.metadata.tsbook
    if is_late(chosen):
        notes.append("late")
    if stamp.tests and not notebook.answered:
        notes.append("no answer cell was filled in")
    if len(fitting) > 1:
        notes.append(f"{len(fitting)} copies were handed in, and {chosen.name} was graded")
    if notebook.edition not in ("", stamp.edition):
        notes.append("the assignment was edited after this copy was released")
    present = {cell.id: digest(cell.source) for cell in notebook.cells}
    for test, original in (notebook.tests or stamp.tests).items():
        if test in stamp.tests and present.get(test) != original:
            change = "edited" if test in present else "deleted"
            notes.append(f"{test} was {change}, so the original was run")
    return notebook, notes


def score(
    result: Result, notebook: Notebook, source: NotebookNode, sandbox: Sandbox, path: Path
) -> None:
    """Fill in the result, and store it at `path`."""
    failures = judge(notebook, source, sandbox) if notebook.cells else {}
    for cell in source.cells:
        points = cell.metadata.get("nbgrader", {}).get("points")
        if role(cell) == "test":
            result.tests[cell.id] = {"out_of": points, "failure": failures.get(cell.id, "Not run.")}
        elif role(cell) == "hand":
            # A task has no cell of its own for the answer, which may be anywhere.
            task = cell.metadata.nbgrader.task
            parts = [part for part in notebook.cells if task or part.id == cell.id]
            answer = [(part.source, part.kind == "markdown" and part.outputs) for part in parts]
            result.hand[cell.id] = {"out_of": points, "answer": f"v{digest(json.dumps(answer))}"}
    result.cells = [asdict(cell) for cell in notebook.cells]
    replace_file(path, json.dumps(asdict(result), indent=1))


def grade(folder: Path, out: Path, sandbox: Sandbox, name: str | None, jobs: int) -> None:
    """Grade the submissions in `folder`, keeping any result in `out` that still holds."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise CourseError(f"Choose an --out folder that is not inside {folder}.")
    files, submissions = source_files(sandbox.assignments), find_submissions(folder)
    stored = read_results(out)
    earlier = next((result.assignment for result in stored), None)
    name = Path(name).stem if name else commonest_assignment(submissions, list(files))
    if name not in files:
        raise CourseError(f"No assignment is called {name}. There are: {', '.join(files)}.")
    if earlier not in (None, name):
        raise CourseError(
            f"{out} holds the grades of {earlier}, not {name}. "
            f"Choose another --out, or give --assignment {earlier}."
        )
    source = read_source(files[name])
    copy = student_copy(name, source)
    edition = digest(json.dumps(source) + repr(data_files(sandbox.assignments)))

    limits = sandbox.seconds, sandbox.megabytes, sandbox.trusted
    unchanged = {(page_name(result.student), result.inputs) for result in stored}
    work: dict[str, Callable[[], None]] = {}
    for student, submission in submissions.items():
        notebook, notes = choose(submission, copy)
        page, inputs = page_name(student), digest(repr([notebook, notes, edition, limits]))
        if (page, inputs) not in unchanged:
            result, path = Result(student, name, edition, inputs, notes), f"results/{page}.json"
            work[student] = partial(score, result, notebook, source, sandbox, out / path)
    print(f"{name}: {len(work)} to grade, {len(submissions) - len(work)} unchanged.", flush=True)
    if work:
        if copy.metadata.tsbook.tests:
            sandbox.check()
        run_all(work, jobs, sandbox.megabytes)
    write_reports(read_results(out), source, edition, out)
