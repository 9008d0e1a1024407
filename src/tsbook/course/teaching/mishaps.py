"""Putting right what editing does to a notebook, so that it costs no points or leaves a note."""

import json
from dataclasses import replace

from ..saving import digest
from .own_data import Given, fingerprint
from .sources import Assignment, role
from .submissions import Cell, Notebook


def repair(notebook: Notebook, assignment: Assignment) -> list[str]:
    """Mend the notebook's cells in place, and say what was wrong."""
    notes = []
    same_edition = notebook.edition in ("", assignment.edition)
    if not same_edition:
        notes.append("the assignment was edited after this copy was released")
    released = notebook.tests or assignment.copy.metadata.tsbook.tests
    position = 0  # just after the last of the handout's cells that was found
    for original in assignment.copy.cells:
        name, kind = original.id, role(original)
        if kind == "plain":
            continue
        found = [cell for cell in notebook.cells if cell.id == name]
        if kind == "test":
            notes += _repair_test(name, found, released.get(name))
        elif not found and kind in ("setup", "draw"):
            notes.append(f"{name} was missing, so the original was run")
            found = [Cell(name, original.cell_type, original.source, [])]
            notebook.cells.insert(position, found[0])
        elif not found:
            notes.append(f"the cell {name} is missing: look for the answer elsewhere")
        elif kind == "setup" and same_edition and found[0].source.rstrip() != original.source:
            notes.append(f"{name} was edited")
        for cell in found:
            if kind != "test" and (cell.kind == "code") != (original.cell_type == "code"):
                notes.append(f"{name} had become a {cell.kind} cell, and was changed back")
                cell.kind = original.cell_type
        if found:
            position = 1 + next(i for i, cell in enumerate(notebook.cells) if cell is found[0])
    return notes


def _repair_test(name: str, found: list[Cell], released: str | None) -> list[str]:
    """A copy of a cell has the same grade_id. The last intact one is the test; the rest are not."""
    intact = [cell for cell in found if digest(cell.source) == released]
    for cell in found:
        if cell is not (intact or found)[-1]:
            cell.id = ""
            cell.kind = "raw" if cell in intact else cell.kind  # shown, and not run out of turn
    if intact or released is None:  # a test that is newer than the copy cannot be in it
        return []
    return [f"{name} was {'edited' if found else 'deleted'}, so the original was run"]


def supply_data(notebook: Notebook, given: Given, secret: str) -> list[str]:
    """Give the notebook the data that the instructor's secret draws for its id."""
    cells = [cell for cell in notebook.cells if cell.id in given.draws]
    differs = not all(given.draws[cell.id].is_in(cell.source) for cell in cells)
    for cell in cells:
        cell.source = given.draws[cell.id].for_grading()
    if differs and notebook.secret not in ("", fingerprint(secret)):
        return ["this is a practice copy or another class's, and was graded on this class's data"]
    return ["the data in this copy are not those that it was graded on"] if differs else []


def without_data(cells: list[Cell], assignment: Assignment, stand_in: str) -> list[Cell]:
    """The cells, with this text in place of each that holds the students' data."""
    data = assignment.ids("draw")
    return [replace(cell, source=stand_in) if cell.id in data else cell for cell in cells]


def added_cells(cells: list[Cell], assignment: Assignment) -> list[bool]:
    """For each cell, whether the student added it."""
    ids = {cell.id for cell in assignment.copy.cells if "nbgrader" in cell.metadata}
    texts = {cell.source for cell in assignment.copy.cells}
    return [cell.id not in ids and cell.source.rstrip() not in texts for cell in cells]


def answer_versions(cells: list[Cell], assignment: Assignment) -> dict[str, str]:
    """For each hand-marked question, a digest of all that its marker is likely to read."""
    cells = without_data(cells, assignment, "")
    added = added_cells(cells, assignment)
    versions = {}
    for question in assignment.cells("hand"):
        own = {i for i, cell in enumerate(cells) if cell.id == question.id}
        if question.metadata.nbgrader.task:  # it has no cell for the answer, which may be anywhere
            read = set(range(len(cells)))
        else:
            everywhere = all(cells[i].is_blank for i in own)
            nearby = range(len(cells)) if everywhere else _neighbours(own, added)
            read = own | {i for i in nearby if added[i] and not cells[i].is_blank}
        parts = [cells[i] for i in sorted(read)]
        answer = [(part.source, part.kind == "markdown" and part.outputs) for part in parts]
        versions[question.id] = f"v{digest(json.dumps(answer))}"
    return versions


def _neighbours(own: set[int], added: list[bool]) -> list[int]:
    """The unbroken runs of added cells above and below the answer's."""
    found = []
    for start in own:
        for step in -1, 1:
            position = start + step
            while 0 <= position < len(added) and added[position]:
                found.append(position)
                position += step
    return found
