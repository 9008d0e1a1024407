"""Reading the assignments' sources, and making the students' copies from them."""

import copy
import re
from pathlib import Path

from nbformat import NotebookNode

from .. import KERNEL, CourseError
from ..saving import digest, notebook_text, write_if_new

FORMAT = 1  # of students' copies, marks.csv and stored results: see docs/assignments.md
UNMARKED = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
MARKER = re.compile(r"(?im)^\W*(begin|end)[ _-]*(solution|hidden|mark[ _-]*scheme).*")


def source_files(folder: Path) -> dict[str, Path]:
    files = {path.stem: path for path in sorted(folder.glob("*.md")) if path.stem != "README"}
    if not files:
        raise CourseError(f"There are no assignments (.md files) in {folder}.")
    return files


def read_source(path: Path) -> NotebookNode:
    """An assignment with its solutions, and with nbgrader's metadata filled in and checked."""
    import jupytext

    try:
        from nbgrader.nbgraderformat import MetadataValidator
    except ImportError as error:
        raise CourseError("Assignments need the teach extra: pip install '.[teach]'") from error
    try:
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), "md:myst")
        for number, cell in enumerate(notebook.cells):
            # A misspelt key would hand a model answer to the students.
            if unknown := set(cell.metadata) - {"nbgrader", "tags"}:
                raise ValueError(f"unknown cell metadata {sorted(unknown)}")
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
    notebook.metadata = {"kernelspec": KERNEL}
    notebook.nbformat_minor = 5
    return notebook


def role(cell: NotebookNode) -> str:
    """What a cell is: `test`, `hand` (marked by hand), `answer`, `setup` or `plain`."""
    flags = cell.metadata.get("nbgrader", {})
    if flags.get("task") or (flags.get("grade") and flags.get("solution")):
        return "hand"
    roles = {"grade": "test", "solution": "answer", "locked": "setup"}
    return next((name for flag, name in roles.items() if flags.get(flag)), "plain")


def student_copy(name: str, source: NotebookNode) -> NotebookNode:
    from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions, LockCells

    notebook = copy.deepcopy(source)
    try:
        for step in ClearSolutions, ClearHiddenTests, ClearMarkScheme, LockCells:
            step().preprocess(notebook, {})
    except RuntimeError as error:
        raise CourseError(f"{name}: {error}") from error
    for cell in notebook.cells:
        cell.source = cell.source.rstrip()
        if stray := MARKER.search(cell.source):
            raise CourseError(f"{name}: the marker {stray[0].strip()!r} is misspelt or misplaced.")
    notebook.metadata.tsbook = {
        "format": FORMAT,
        "assignment": name,
        "edition": digest("\n".join(cell.source for cell in notebook.cells)),
        "tests": {cell.id: digest(cell.source) for cell in notebook.cells if role(cell) == "test"},
    }
    return notebook


def student_notebooks(folder: Path) -> dict[str, NotebookNode]:
    """Every assignment in `folder` without its solutions, rubrics and hidden tests, by name."""
    files = source_files(folder)
    return {name: student_copy(name, read_source(path)) for name, path in files.items()}


def release(folder: Path, out: Path) -> None:
    """Write the students' copies of the assignments in `folder`, with their data."""
    for name, notebook in student_notebooks(folder).items():
        write_if_new(out / f"{name}.ipynb", notebook_text(notebook).encode())
    for path, content in data_files(folder).items():
        write_if_new(out / path, content)


def data_files(folder: Path) -> dict[Path, bytes]:
    """The files in `folder/data`, which students and tests both read as `data/NAME`."""
    paths = sorted(path for path in (folder / "data").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}
