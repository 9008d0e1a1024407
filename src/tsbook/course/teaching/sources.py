"""Reading the assignments' sources, and making the students' copies from them."""

import copy
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode, from_dict, v4

from .. import KERNEL, CourseError
from ..saving import digest

FORMAT = 2  # of students' copies, marks.csv and stored results: see docs/assignments.md
UNMARKED = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
MARKER = re.compile(r"(?im)^\W*(begin|end)[ _-]*(solution|hidden|mark[ _-]*scheme).*")
ID_CELL = "student-id"
ID_SOURCE = """# Type your student id between the quotation marks. It picks your own data.
student_id = \"\""""
DATA_SOURCE = "# Your own data."  # stands for the data in editions, results and pages
TAGS = "draw", "for-marker", "own-data"


def source_files(folder: Path) -> dict[str, Path]:
    files = {path.stem: path for path in sorted(folder.glob("*.md")) if path.stem != "README"}
    if not files:
        raise CourseError(f"There are no assignments (.md files) in {folder}.")
    return files


def read_source(path: Path) -> NotebookNode:
    """An assignment with its solutions, and with nbgrader's metadata filled in and checked."""
    import jupytext
    from nbgrader.nbgraderformat import MetadataValidator

    try:
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), "md:myst")
        for number, cell in enumerate(notebook.cells):
            # A misspelt key would hand a model answer to the students.
            if unknown := set(cell.metadata) - {"nbgrader", "tags"}:
                raise ValueError(f"unknown cell metadata {sorted(unknown)}")
            for tag in set(cell.metadata.get("tags", [])) - set(TAGS):
                if meant := get_close_matches(tag.lower(), TAGS, cutoff=0.75):
                    raise ValueError(f"the tag {tag} should be {meant[0]}")
            if "def draw(rng" in cell.source and role(cell) == "plain":
                raise ValueError("a cell that defines draw(rng) needs the tag draw")
            if role(cell) == "draw" and not cell.metadata.get("nbgrader", {}).get("locked"):
                raise ValueError("a cell with the tag draw needs a grade_id and locked: true")
            cell.id = f"cell-{number}"
            if given := cell.metadata.get("nbgrader"):
                scored = "points" in given and not given.get("task")
                cell.metadata.nbgrader = UNMARKED | {"grade": scored} | given
                cell.id = given.get("grade_id", "")
                if not re.fullmatch(r"[a-z][a-z0-9_-]{,63}", str(cell.id)):
                    raise ValueError(f"{given} needs a grade_id in lower case, such as acf-test")
        MetadataValidator().validate_nb(notebook)
    except Exception as error:  # jupytext, YAML and nbgrader each have their own kinds
        raise CourseError(f"{path}: {getattr(error, 'message', error)}") from error
    roles = [role(cell) for cell in notebook.cells]
    if "draw" in roles:
        metadata = {"nbgrader": UNMARKED | {"grade_id": ID_CELL}, "deletable": False}
        asking = v4.new_code_cell(ID_SOURCE, id=ID_CELL, metadata=from_dict(metadata))
        notebook.cells.insert(roles.index("draw"), asking)
    notebook.metadata = {"kernelspec": KERNEL}
    notebook.nbformat_minor = 5
    return notebook


def role(cell: NotebookNode) -> str:
    """A cell is `test`, `hand` (-marked), `answer`, `setup`, `draw`, `for-marker` or `plain`."""
    for tag in "draw", "for-marker":
        if tag in cell.metadata.get("tags", []):
            return tag
    flags = cell.metadata.get("nbgrader", {})
    if flags.get("task") or (flags.get("grade") and flags.get("solution")):
        return "hand"
    roles = {"grade": "test", "solution": "answer", "locked": "setup"}
    return next((name for flag, name in roles.items() if flags.get(flag)), "plain")


def student_copy(name: str, source: NotebookNode) -> NotebookNode:
    """The assignment without its secrets. `release.handout` then puts in the students' data."""
    from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions, LockCells

    notebook = copy.deepcopy(source)
    notebook.cells = [cell for cell in notebook.cells if role(cell) != "for-marker"]
    try:
        for step in ClearSolutions, ClearHiddenTests, ClearMarkScheme, LockCells:
            step().preprocess(notebook, {})
    except RuntimeError as error:
        raise CourseError(f"{name}: {error}") from error
    for cell in notebook.cells:
        cell.source = DATA_SOURCE if role(cell) == "draw" else cell.source.rstrip()
        if stray := MARKER.search(cell.source):
            raise CourseError(f"{name}: the marker {stray[0].strip()!r} is misspelt or misplaced.")
    notebook.metadata.tsbook = {
        "format": FORMAT,
        "assignment": name,
        "edition": digest("\n".join(cell.source for cell in notebook.cells)),
        "tests": {cell.id: digest(cell.source) for cell in notebook.cells if role(cell) == "test"},
    }
    return notebook


def data_files(folder: Path) -> dict[Path, bytes]:
    """The files in `folder/data`, which students and tests both read as `data/NAME`."""
    paths = sorted(path for path in (folder / "data").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@dataclass
class Assignment:
    """One edition of an assignment."""

    name: str
    source: NotebookNode
    folder: Path  # holds `data`

    @cached_property
    def copy(self) -> NotebookNode:
        return student_copy(self.name, self.source)

    @property
    def edition(self) -> str:
        return self.copy.metadata.tsbook.edition

    @cached_property
    def version(self) -> str:
        """Unlike the edition, this changes with the hidden tests, the points and the data."""
        return digest(json.dumps(self.source) + repr(data_files(self.folder)))

    def cells(self, *roles: str) -> list[NotebookNode]:
        return [cell for cell in self.source.cells if role(cell) in roles]

    def ids(self, *roles: str) -> set[str]:
        return {cell.id for cell in self.cells(*roles)}


def read_assignment(path: Path) -> Assignment:
    return Assignment(path.stem, read_source(path), path.parent)


def edition_files(folder: Path) -> dict[str, list[Path]]:
    """Each assignment's present source, followed by those kept for copies of earlier editions."""
    files = {name: [path] for name, path in source_files(folder).items()}
    for path in sorted(folder.glob("earlier/*/*.md"), reverse=True):
        files.setdefault(path.stem, []).append(path)
    return files


def known_name(name: str, known: Collection[str]) -> str:
    """The assignment that a user means by its name or its file's."""
    if Path(name).stem not in known:
        raise CourseError(f"No assignment is called {name}. There are: {', '.join(known)}.")
    return Path(name).stem
