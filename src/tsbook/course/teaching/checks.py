"""Trying an assignment before students do: its solution must pass, and junk must not."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from nbformat import NotebookNode

from ...coursework import agrees
from .. import CourseError
from .judge import Names, run_hidden, run_notebook, run_whole, running, split_test
from .own_data import EXAMPLE_ID, PUBLIC_SECRET, Given, for_marker, set_up
from .sandbox import Sandbox
from .session import Remote, Session
from .sources import ID_CELL, Assignment, role
from .submissions import Notebook, as_notebook

SECONDS = 180  # for a cell: a busy machine is no fault of the assignment's
OTHER_STUDENTS = 8  # enough that a choice between two answers is seldom the same for all


def filled(value: Any, number: float) -> Any:
    """Something of the value's form, with the same number in every place."""
    match value:
        case tuple() | list():
            return type(value)(filled(part, number) for part in value)
        case dict():
            return {key: filled(part, number) for key, part in value.items()}
        case pd.Series() | pd.DataFrame():
            return value.map(lambda _: number)
        case np.ndarray():
            return np.full(value.shape, number)
    return number


def emptied(value: Any, shape: tuple[int, ...]) -> Any:
    """An empty array in place of each of a function's results."""
    if isinstance(value, dict):
        return dict.fromkeys(value, np.empty(shape))
    return (np.empty(shape),) * len(value) if isinstance(value, tuple) else np.empty(shape)


JUNK: dict[str, Callable[[Any], Any]] = {
    "an empty array": lambda _: np.empty(0),
    "an empty column": lambda _: np.empty((0, 1)),
    "empty parts": partial(emptied, shape=(0,)),
    "empty columns": partial(emptied, shape=(0, 1)),
    "NaN": partial(filled, number=np.nan),
    "zeros": partial(filled, number=0.0),
    "the constant 0.5": partial(filled, number=0.5),
    "the single number 0": lambda _: 0.0,
    "the single number 1": lambda _: 1.0,
}


class Impostor:
    """Stands in for the solution's function or fit, and spoils what that gives."""

    def __init__(self, real: Remote, spoil: Callable[[Any], Any], calls: dict[Any, Any]) -> None:
        self._real = real
        self._spoil = spoil
        self._calls = calls

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            key = self._real._number, pickle.dumps((args, kwargs))
        except Exception:  # a test's own function cannot be pickled, so the call is not saved
            return self._wrap(self._real(*args, **kwargs))
        if key not in self._calls:
            self._calls[key] = self._real(*args, **kwargs)
        return self._wrap(self._calls[key])

    def __getitem__(self, key: Any) -> Any:
        return self._wrap(self._real[key])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._wrap(getattr(self._real, name))

    def _wrap(self, value: Any) -> Any:
        if isinstance(value, Remote):
            return Impostor(value, self._spoil, self._calls)
        return self._spoil(value)


class Trial:
    """One test, run on answers that are made from the solution's."""

    def __init__(self, test: NotebookNode, given: Given, session: Session) -> None:
        self.visible, self.hidden = split_test(test)
        self.given = given
        self.session = session
        self.answers: dict[str, Any] = {}
        self.calls: dict[Any, Any] = {}

    def passes(self, junk: Callable[[Any], Any], knows_visible: bool) -> bool:
        """Whether junk passes, though it differs from the solution's answer.

        With `knows_visible`, variables are right, and so are functions on the visible examples.
        """
        honest = knows_visible
        spoilt = False

        def spoil(value: Any) -> Any:
            nonlocal spoilt
            if honest:
                return value
            spoilt |= not _same(junk(value), value)
            return junk(value)

        def fetch(name: str) -> Any:
            if name not in self.answers:
                self.answers[name] = self.session.ask("name", name)
            if isinstance(answer := self.answers[name], Remote):
                return Impostor(answer, spoil, self.calls)
            return answer if knows_visible else spoil(answer)

        names = Names(self.given.names, fetch)
        try:
            with self.session.step():
                exec(self.visible, names)
                honest = False
                exec(self.hidden, names)
        except Exception:
            return False
        return spoilt

    def faults(self) -> list[str]:
        found = [about for about, junk in JUNK.items() if self.passes(junk, False)]
        self.calls.clear()
        self.passes(lambda value: value, True)
        all_calls = len(self.calls)
        visible_results = self._visible_results()
        if visible_results and all_calls == len(visible_results):
            return [*found, "the visible example, hard-coded"]
        others = JUNK | {"its result again": lambda _: visible_results[-1]}
        return found + [
            f"the visible example hard-coded, and otherwise {about}"
            for about, junk in others.items()
            if about not in found and self.passes(junk, True)
        ]

    def _visible_results(self) -> list[Any]:
        """What the solution's functions return for the visible examples."""
        calls: dict[Any, Any] = {}

        def fetch(name: str) -> Any:
            answer = self.answers[name]
            is_function = isinstance(answer, Remote)
            return Impostor(answer, lambda value: value, calls) if is_function else answer

        with self.session.step():
            exec(self.visible, Names(self.given.names, fetch))
        return list(calls.values())


def _same(junk: Any, value: Any) -> bool:
    try:
        return agrees(junk, value, rtol=0.05, equal_nan=True)  # a constant may happen to be right
    except (TypeError, ValueError):  # the value is not a table of numbers
        return repr(junk) == repr(value)


def model_notebook(assignment: Assignment, given: Given) -> Notebook:
    """The solution, ready to run. Unlike a student's notebook, it is told the truth."""
    notebook = as_notebook(assignment.source)
    for cell, original in zip(notebook.cells, assignment.source.cells, strict=True):
        if role(original) == "draw":
            cell.source = given.draws[cell.id].for_grading(with_truth=True)
        elif cell.id == ID_CELL:
            cell.source = f'student_id = "{EXAMPLE_ID}"'
    return notebook


def faults(assignment: Assignment, sandbox: Sandbox) -> list[str]:
    """All that is wrong with the assignment's solution and tests."""
    given = set_up(assignment, EXAMPLE_ID, PUBLIC_SECRET)
    for_marker(assignment, given)
    notebook = model_notebook(assignment, given)
    with running(assignment, sandbox) as session:
        failures = run_notebook(notebook, assignment, given, session)
        run_hidden(failures, assignment, given, session)
        found = [
            f"the solution fails in {cell.id or f'cell {number}'}: {cell.error}"
            for number, cell in enumerate(notebook.cells, 1)
            if cell.error
        ]
        found += [f"the solution fails {name}: {why}" for name, why in failures.items() if why]
        if found:
            return found
        other = cache(lambda n: set_up(assignment, f"other {n}", PUBLIC_SECRET).names)
        for test in assignment.cells("test"):
            with session.step():
                session.ask("recall", test.id)
            if junk := Trial(test, given, session).faults():
                found.append(f"{test.id} is passed by {'; by '.join(junk[:3])}")
            if "own-data" in test.metadata.get("tags", []) and all(
                not run_whole(test, other(n), session, test.id) for n in range(OTHER_STUDENTS)
            ):
                found.append(f"{test.id} is passed by the answer for another student's data")
    return found


def check_all(assignments: list[Assignment]) -> None:
    """Refuse unless each assignment that has tests is sound."""
    for assignment in assignments:
        assignment.copy  # noqa: B018 (a misspelt marker is reported before anything is run)
    tested = [assignment for assignment in assignments if assignment.cells("test")]
    if not tested:
        return
    sandbox = Sandbox(tested[0].folder, seconds=SECONDS)
    try:
        sandbox.check()
    except CourseError:  # only the instructor's own code will run
        sandbox = replace(sandbox, trusted=True)
    found = [f"  {each.name}: {fault}" for each in tested for fault in faults(each, sandbox)]
    if found:
        advice = (
            "Mend these, or use --skip-checks. To refuse junk, compare with "
            "tsbook.coursework.agrees, and give functions new inputs in a hidden test."
        )
        raise CourseError("\n".join(["Nothing was released.", *found, advice]))
