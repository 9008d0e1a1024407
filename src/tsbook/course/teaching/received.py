"""All that each student has handed in, over every batch, and the copy of it that counts.

Adding a batch is a union, and the choice looks only at the files. So the order in which batches
are graded, and how often, cannot change a result.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import CourseError
from ..saving import digest, replace_file
from .layouts import Owner, files_in, find_owners
from .results import Result, page_name, read_stored
from .sources import FORMAT, Assignment
from .submissions import Notebook, as_cells, read_notebook


@dataclass
class Upload:
    name: str
    layout: str = "plain"
    order: int = 0
    late: bool = False
    modified: float = 0
    notebook: Notebook | None = None
    problem: str = ""  # why a file that is named as a notebook cannot be read

    @cached_property
    def key(self) -> str:
        return digest(json.dumps(asdict(self) | {"modified": 0}))

    @property
    def text(self) -> tuple[str, ...]:
        return tuple(cell.source for cell in self.notebook.cells) if self.notebook else ()


@dataclass
class Received:
    student: str
    uploads: list[Upload] = field(default_factory=list)
    format: int = FORMAT

    def add(self, uploads: list[Upload]) -> None:
        # Copying a file makes it seem newer, so its earliest date is the one to keep.
        newest_first = sorted(self.uploads + uploads, key=lambda upload: -upload.modified)
        distinct = {upload.key: upload for upload in newest_first}
        self.uploads = sorted(distinct.values(), key=lambda upload: (upload.name, upload.key))

    def add_result(self, result: Result) -> None:
        """Format 1 kept no uploads, but a result has the cells of the notebook that was graded."""
        notebook = Notebook(as_cells(result.cells), result.assignment)
        upload = Upload("the copy graded earlier", late="late" in result.notes, notebook=notebook)
        if notebook.cells and upload.text not in [other.text for other in self.uploads]:
            self.add([upload])

    def save(self, out: Path) -> None:
        path = out / "results" / "received" / f"{page_name(self.student)}.json"
        replace_file(path, json.dumps(asdict(self)))

    @property
    def latest(self) -> Upload:
        """The last file, if the course system numbered them."""
        uploads = self.uploads or [Upload("")]
        return max(uploads, key=lambda upload: (upload.order, upload.layout != "plain"))

    @property
    def feedback_name(self) -> str:
        """The name under which the course system takes this student's page in a zip file."""
        if self.latest.layout == "moodle":
            return f"{self.student}_assignsubmission_file_feedback.html"
        name, _, user = self.student.rpartition("_")
        if self.latest.layout == "canvas" and self.latest.order and name != "anon":
            # Canvas takes the first two numbers for the ids, so the name must hold none.
            letters = re.sub(r"[\d_]", "", name) or "student"
            return f"{letters}_{user}_{self.latest.order}_feedback.html"
        return ""


def read_received(out: Path) -> dict[str, Received]:
    def build(student: str, uploads: list[dict[str, Any]], format: int) -> Received:
        for upload in uploads:
            if fields := upload["notebook"]:
                cells = as_cells(fields["cells"])
                upload["notebook"] = Notebook(**fields | {"cells": cells})
        return Received(student, [Upload(**upload) for upload in uploads])

    return {each.student: each for each in read_stored(out / "results" / "received", build)}


def read_upload(path: Path, owner: Owner) -> Upload:
    name = path.name.encode(errors="replace").decode()
    upload = Upload(name, owner.layout, owner.order, owner.late, path.lstat().st_mtime)
    named = ".ipynb" in name.lower()
    try:
        if named or path.suffix.lower() in ("", ".json", ".txt"):
            upload.notebook = read_notebook(path)
    except CourseError as error:
        upload.problem = str(error) if named else ""
    return upload


def read_batch(
    folder: Path, layout: str | None, earlier: dict[str, Received]
) -> dict[str, list[Upload]]:
    """Everything in `folder`, by student."""
    names = [upload.name for each in earlier.values() for upload in each.uploads if upload.order]
    batch: dict[str, list[Upload]] = {}
    for entry, owner in find_owners(folder, layout, names).items():
        uploads = batch.setdefault(owner.student.encode(errors="replace").decode(), [])
        uploads += [read_upload(path, owner) for path in files_in(entry)]
    return batch


def edition_of(notebook: Notebook, editions: list[Assignment]) -> Assignment:
    """The edition that the copy names or, failing that, the one that it has most cells of."""
    texts = {cell.source.rstrip() for cell in notebook.cells}

    def likeness(assignment: Assignment) -> tuple[bool, int]:
        shared = sum(cell.source in texts for cell in assignment.copy.cells)
        return assignment.edition == notebook.edition, shared

    return max(editions, key=likeness)


def _is_copy_of(notebook: Notebook, assignment: Assignment) -> bool:
    if notebook.assignment:
        return notebook.assignment == assignment.name
    # Some editors drop a notebook's metadata, but keep that of its cells.
    ids = assignment.ids("test", "hand", "answer", "setup")
    return 2 * len(ids & {cell.id for cell in notebook.cells}) >= len(ids)


def choose(received: Received, editions: list[Assignment]) -> tuple[Notebook, list[str]]:
    """The notebook to grade, which is empty if none will do, and notes on the choice."""
    uploads = received.uploads
    notes = [f"{each.name} cannot be read: {each.problem}" for each in uploads if each.problem]
    books = [(upload, upload.notebook) for upload in uploads if upload.notebook]
    copies = [pair for pair in books if any(_is_copy_of(pair[1], each) for each in editions)]
    others = [upload.name for upload in uploads if not (upload.notebook or upload.problem)]
    if not copies:
        notes += [
            f"{upload.name} is the wrong notebook: {book.assignment[:64] or 'not an assignment'}"
            for upload, book in books
        ]
        found = ", ".join(others[:10]) or "nothing"
        return Notebook(), notes or [f"no notebook was handed in (found {found})"]

    answers = {cell.id for each in editions for cell in each.cells("answer", "hand")}
    numbered = all(upload.order for upload, _ in copies)

    def answered(notebook: Notebook) -> int:
        return len({cell.id for cell in notebook.cells if not cell.is_blank} & answers)

    def preference(copy: tuple[Upload, Notebook]) -> tuple:
        upload, count = copy[0], answered(copy[1])
        sequence = upload.order if numbered else upload.late
        return count > 0, sequence, count, upload.modified, upload.key

    chosen, notebook = max(copies, key=preference)
    if chosen.late:
        notes.append("late")
    if not answered(notebook):
        notes.append("no answer cell was filled in")
    if (count := len({upload.text for upload, _ in copies})) > 1:
        which = chosen.name
        if sum(upload.name == which for upload, _ in copies) > 1:
            which += f" of {datetime.fromtimestamp(chosen.modified, UTC):%Y-%m-%d %H:%M} UTC"
        notes.append(f"{count} copies were handed in, and {which} was graded")
    others += [upload.name for upload, book in books if (upload, book) not in copies]
    others = [name for name in others if not re.search(r"_attempt_[\d-]+\.txt$", name)]  # receipts
    if others:
        notes.append(f"also handed in: {', '.join(others[:10])}")
    return notebook, notes
