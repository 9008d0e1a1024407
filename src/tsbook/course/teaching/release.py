"""Writing the copies that students get."""

import copy
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from .. import CourseError
from ..book.selection import chapters_lacking
from ..saving import notebook_text, write_if_new
from .own_data import (
    EXAMPLE_ID,
    MAX_DATA,
    PUBLIC_SECRET,
    blaming,
    fingerprint,
    make_secret,
    read_secret,
    set_up,
)
from .sources import Assignment, data_files, known_name, read_assignment, source_files


def handout(assignment: Assignment, secret: str = PUBLIC_SECRET) -> NotebookNode:
    """The one copy for the whole class, with every student's data in it."""
    notebook = copy.deepcopy(assignment.copy)
    if not assignment.cells("draw"):
        return notebook
    draws = set_up(assignment, EXAMPLE_ID, secret).draws
    cells = [cell for cell in notebook.cells if cell.id in draws]
    for cell in cells:
        with blaming(assignment, cell.id):
            cell.source = draws[cell.id].for_handout()
        cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")  # Colab's word
    if sum(len(cell.source) for cell in cells) > MAX_DATA:
        raise CourseError(
            f"{assignment.name}: the class's data are over {MAX_DATA // 2**20} MB. "
            "Round the values that `draw` gives, or give fewer."
        )
    notebook.metadata.tsbook["secret"] = fingerprint(secret)
    return notebook


def _in_course(files: dict[str, Path]) -> Iterator[Path]:
    for name, path in files.items():
        if lacking := chapters_lacking(path):
            print(
                f"Left out {name}: _toc.yml does not list chapter {min(lacking)}. "
                f"To release it anyway, add --assignment {name}."
            )
        else:
            yield path


def release(
    folder: Path, out: Path, name: str | None, secret_file: Path | None, checked: bool
) -> None:
    """Write the students' copies of the assignments in `folder`, with their data."""
    files = source_files(folder)
    paths = [files[known_name(name, files)]] if name else _in_course(files)
    assignments = [read_assignment(path) for path in paths]
    for public in out, folder / "data":
        if secret_file and secret_file.resolve().is_relative_to(public.resolve()):
            raise CourseError(f"Keep the secret outside {public}, which students will get.")
    if checked:
        from .checks import check_all  # slow to import

        check_all(assignments)
    if secret_file and not secret_file.exists():
        make_secret(secret_file)
    secret = read_secret(secret_file)
    handouts = {assignment.name: handout(assignment, secret) for assignment in assignments}
    for name, notebook in handouts.items():
        write_if_new(out / f"{name}.ipynb", notebook_text(notebook).encode())
    for path, content in data_files(folder).items():
        write_if_new(out / path, content)
    if not secret_file and any(assignment.cells("draw") for assignment in assignments):
        print(
            "These are practice copies: anyone can work out the answers. For marks, use --secret."
        )
