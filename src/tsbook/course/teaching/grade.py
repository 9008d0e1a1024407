"""A grading run: add the batch to what was received, score in parallel, store the results."""

import copy
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from .. import CourseError
from ..saving import digest, replace_file
from .checks import model_notebook
from .gradebook import Gradebook
from .judge import judge, run_notebook, running
from .mishaps import answer_versions, repair, supply_data, without_data
from .own_data import EXAMPLE_ID, PUBLIC_SECRET, fingerprint, for_marker, set_up, typed_id
from .received import Received, Upload, choose, edition_of, read_batch, read_received
from .report import model_path, write_reports
from .results import Result, page_name, read_results
from .sandbox import Sandbox
from .sources import DATA_SOURCE, Assignment, edition_files, known_name, read_source
from .submissions import Notebook, as_cells, as_notebook
from .workers import run_all


def commonest_assignment(batch: dict[str, list[Upload]], known: list[str], earlier: str) -> str:
    votes = Counter(
        name
        for uploads in batch.values()
        for name in {upload.notebook.assignment for upload in uploads if upload.notebook}
        if name in known
    )
    leaders = [name for name in votes if votes[name] == max(votes.values())] or known
    if earlier in leaders:
        return earlier
    if len(leaders) > 1:
        raise CourseError(
            f"Say which to grade with --assignment: {', '.join(sorted(leaders))}. "
            "For assignments of your own, give their folder with --source."
        )
    return leaders[0]


def check_secret(notebooks: list[Notebook], secret: str) -> None:
    """Refuse to grade a class on data that it was never given."""
    votes = Counter(notebook.secret for notebook in notebooks)
    ours = votes.pop(fingerprint(secret), 0)
    del votes[""], votes[fingerprint(PUBLIC_SECRET)]
    if max(votes.values(), default=0) > ours:
        raise CourseError(
            "Most of these copies were released with a secret that you have not given. "
            "Name the same file as you did for `tsbook release`: --secret FILE."
        )


def stored_cells(notebook: Notebook, assignment: Assignment) -> list[dict[str, Any]]:
    return [asdict(cell) for cell in without_data(notebook.cells, assignment, DATA_SOURCE)]


def score(
    result: Result,
    notebook: Notebook,
    assignment: Assignment,
    previous: Result | None,
    sandbox: Sandbox,
    secret: str,
    out: Path,
) -> None:
    """Fill in the result, and store it."""
    failures: dict[str, str] = {}
    if notebook.cells:
        result.notes += repair(notebook, assignment)
    if notebook.cells and assignment.cells("test", "draw"):
        if assignment.cells("draw"):
            result.student_id = typed_id(notebook.cells)
            if not result.student_id:
                result.notes.append("no student_id was typed, so the data are not the student's")
        given = set_up(assignment, result.student_id, secret)
        result.notes += supply_data(notebook, given, secret)
        result.for_marker = for_marker(assignment, given)
        if assignment.cells("test"):  # a project may read files that only the student has
            failures = judge(notebook, assignment, given, sandbox)
    for cell in assignment.cells("test"):
        points = cell.metadata.nbgrader.points
        result.tests[cell.id] = {"out_of": points, "failure": failures.get(cell.id, "Not run.")}
    versions = answer_versions(notebook.cells, assignment)
    if previous:
        # An unchanged answer keeps its digest, even if the questions around it were reworded.
        before = answer_versions(as_cells(previous.cells), assignment)
        for name in versions.keys() & previous.hand.keys():
            if before[name] == versions[name]:
                versions[name] = previous.hand[name]["answer"]
    for cell in assignment.cells("hand"):
        points = cell.metadata.nbgrader.points
        result.hand[cell.id] = {"out_of": points, "answer": versions[cell.id]}
    result.cells = stored_cells(notebook, assignment)
    path = out / "results" / f"{page_name(result.student)}.json"
    replace_file(path, json.dumps(asdict(result), indent=1))


def run_model(assignment: Assignment, sandbox: Sandbox, path: Path) -> None:
    """Store the solution's cells with their outputs, for the rubric."""
    notebook = as_notebook(assignment.source)
    if assignment.cells("test"):
        given = set_up(assignment, EXAMPLE_ID, PUBLIC_SECRET)
        notebook = model_notebook(assignment, given)
        with running(assignment, sandbox) as session:
            run_notebook(notebook, assignment, given, session)
    replace_file(path, json.dumps(stored_cells(notebook, assignment)))


def grade(
    folder: Path,
    out: Path,
    sandbox: Sandbox,
    *,
    name: str | None = None,
    jobs: int = 1,
    layout: str | None = None,
    secret: str = PUBLIC_SECRET,
    gradebook: Gradebook | None = None,
) -> None:
    """Grade the submissions in `folder` together with all that `out` has had before."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise CourseError(f"Choose an --out folder that is not inside {folder}.")
    files = edition_files(sandbox.assignments)
    stored = {result.student: result for result in read_results(out)}
    received = read_received(out)
    batch = read_batch(folder, layout, received)
    earlier = next((result.assignment for result in stored.values()), "")
    name = known_name(name, files) if name else commonest_assignment(batch, list(files), earlier)
    if earlier not in ("", name):
        raise CourseError(
            f"{out} holds the grades of {earlier}, not {name}. "
            f"Choose another --out, or give --assignment {earlier}."
        )
    editions = [Assignment(name, read_source(path), sandbox.assignments) for path in files[name]]

    for student, uploads in batch.items():
        received.setdefault(student, Received(student)).add(uploads)
        if student in stored and stored[student].format == 1:
            received[student].add_result(stored[student])
    chosen = {student: choose(received[student], editions) for student in sorted(received)}
    check_secret([notebook for notebook, _ in chosen.values()], secret)
    edition = {student: edition_of(book, editions) for student, (book, _) in chosen.items()}
    for student in stored.keys() - chosen.keys():
        cells = as_cells(stored[student].cells)
        edition[student] = edition_of(Notebook(cells, edition=stored[student].edition), editions)
    # One who handed in no notebook is marked on the edition that the class had.
    empty = [student for student, (notebook, _) in chosen.items() if not notebook.cells]
    used = [each for student, each in edition.items() if student not in empty]
    usual = max(editions, key=lambda each: sum(each is other for other in used))
    edition |= dict.fromkeys(empty, usual)

    limits = sandbox.seconds, sandbox.megabytes, sandbox.trusted, fingerprint(secret)
    work: dict[str, Callable[[], None]] = {}
    for student, (notebook, notes) in chosen.items():
        assignment, previous = edition[student], stored.get(student)
        result = Result(student, name, assignment.version, "", notes, edition=assignment.edition)
        result.layout = received[student].latest.layout
        result.feedback_name = received[student].feedback_name
        result.inputs = digest(json.dumps([asdict(result), asdict(notebook), limits]))
        if not previous or previous.inputs != result.inputs:
            task = result, copy.deepcopy(notebook), assignment, previous, sandbox, secret, out
            work[student] = partial(score, *task)
    print(f"{name}: {len(work)} to grade, {len(chosen) - len(work)} unchanged.", flush=True)
    for assignment in [usual, *used]:
        if not (path := model_path(out, assignment)).exists():
            work[f"the solution/{assignment.edition}"] = partial(
                run_model, assignment, sandbox, path
            )
    if work and any(assignment.cells("test") for assignment in [usual, *used]):
        sandbox.check()
    for student in batch:
        received[student].save(out)
    if work:
        run_all(work, jobs, sandbox.megabytes)
    write_reports(read_results(out), edition, usual, out, gradebook)
