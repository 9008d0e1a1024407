"""Scoring one notebook. Its cells run in the sandbox, and the tests run here, outside it."""

import builtins
import io
import json
import tempfile
import traceback
import warnings
from contextlib import chdir, closing, redirect_stdout, suppress
from typing import Any

from nbformat import NotebookNode

from .. import CourseError
from ..saving import digest
from .release import role
from .sandbox import Sandbox
from .session import Session, Stopped
from .submissions import Cell, Notebook, displayed

MAX_SHOWN = 20 * 2**20  # characters of output on one feedback page


class Names(dict):
    """A test's variables. What neither it nor the set-up defines is asked of the student."""

    session: Session

    def __missing__(self, name: str) -> Any:
        return vars(builtins)[name] if name in vars(builtins) else self.session.ask("name", name)


def set_up(source: NotebookNode) -> dict[str, Any]:
    """The grader's own copy of what the locked cells define."""
    names: dict[str, Any] = {"__name__": "__test__"}
    for cell in source.cells:
        if role(cell) == "setup" and cell.cell_type == "code":
            try:
                exec(cell.source, names)
            except Exception as error:
                raise CourseError(f"The assignment's cell {cell.id} fails: {error!r}") from error
    return names


def run_test(test: NotebookNode, given: dict[str, Any], session: Session) -> str:
    """Why the test fails, or an empty string."""
    names = Names(given)
    names.session = session
    try:
        with session.step():
            exec(compile(test.source, "<test>", "exec"), names)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno or 0 for frame in frames if frame.filename == "<test>"), 0)
        if "BEGIN HIDDEN TESTS" not in "".join(test.source.split("\n")[:line]):
            return f"{type(error).__name__}: {error}"[:500]
        # Only the author's own hint is passed on: other messages may give the answer away.
        hinted = isinstance(error, AssertionError) and frames[-1].filename == "<test>"
        return f"A hidden test failed. {error if hinted else type(error).__name__}"[:500].strip()
    return ""


def run_cell(cell: Cell, session: Session) -> None:
    """Replace the cell's saved outputs with fresh ones. If it fails, the saved ones stay."""
    try:
        error, bundles = json.loads(session.run_cell(cell.source))
        cell.error, outputs = str(error)[:500], displayed(bundles)
        if not (cell.error and cell.outputs):
            cell.outputs, cell.saved = outputs, False
    except (Stopped, Exception) as error:
        cell.error = f"{str(error) or type(error).__name__}"[:500]


def judge(notebook: Notebook, source: NotebookNode, sandbox: Sandbox) -> dict[str, str]:
    """Run the notebook, updating its cells. For each test: why it fails, or an empty string."""
    waiting = {cell.id: cell for cell in source.cells if role(cell) == "test"}
    failures: dict[str, str] = {}
    if not waiting:  # a project may read files that only the student has
        return failures
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        closing(Session(sandbox, scratch)) as session,
        chdir(sandbox.assignments),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        given, room = set_up(source), MAX_SHOWN

        def score(name: str) -> None:
            try:
                failures[name] = run_test(waiting.pop(name), given, session)
            except Stopped as stop:
                failures[name] = str(stop)

        for cell in notebook.cells:
            if cell.id in waiting:
                score(cell.id)
                # Later cells may use a name from the visible test, as they did in Jupyter.
                if session.process and digest(cell.source) == notebook.tests.get(cell.id):
                    with suppress(Stopped, Exception):
                        session.run_cell(cell.source)
                cell.outputs = []
            elif cell.kind == "code":
                run_cell(cell, session)
                room -= sum(len(content) for _, content in cell.outputs)
                if room < 0:
                    cell.outputs = [("cut", "Too much output to show.")]
        for name in list(waiting):
            score(name)
    return failures
