"""Reading a student's notebook without trusting it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import v4

from .. import CourseError
from .sources import FORMAT

MAX_BYTES, MAX_CELLS, MAX_SOURCE, MAX_TEXT = 50 * 2**20, 1000, 2 * 2**20, 20_000
STUB = re.compile(r"YOUR CODE HERE\s+raise NotImplementedError|^\s*(YOUR ANSWER HERE)?\s*$")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
RICH_TEXT = "text/markdown", "text/html", "text/latex"
IMAGES = "image/png", "image/jpeg", "image/gif", "image/svg+xml"


@dataclass
class Cell:
    id: str  # nbgrader's grade_id, if it has one
    kind: str
    source: str
    outputs: list[tuple[str, str]]  # a media type and its content
    saved: bool = True  # the outputs are the student's own, not from our run
    error: str = ""

    @property
    def is_blank(self) -> bool:
        return bool(STUB.search(self.source.strip())) and not self.has_attachment

    @property
    def has_attachment(self) -> bool:
        return self.kind == "markdown" and bool(self.outputs)


@dataclass
class Notebook:
    cells: list[Cell] = field(default_factory=list)
    assignment: str = ""
    edition: str = ""
    tests: dict[str, str] = field(default_factory=dict)  # a digest of each test as handed out
    secret: str = ""  # the fingerprint of the one that it was released with


def as_cells(stored: list[dict[str, Any]]) -> list[Cell]:
    """The cells whose fields were stored as JSON."""
    return [Cell(**fields) for fields in stored]


def displayed(bundles: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """The picture, or else the text, in each of Jupyter's outputs."""
    outputs = []
    for bundle in bundles[:100]:
        # Plain text is the safest, unless it is only an object's name: <Styler at 0x7f...>.
        is_name = str(bundle.get("text/plain", "<")).startswith("<")
        kinds = IMAGES + RICH_TEXT if is_name else IMAGES
        kind = next((kind for kind in kinds if kind in bundle), "text/plain")
        content = COLOUR_CODE.sub("", str(bundle.get(kind, "")))
        if kind not in IMAGES and len(content) > MAX_TEXT:
            outputs += [(kind, content[:MAX_TEXT]), ("cut", "The rest of this output is cut.")]
        elif content:
            outputs.append((kind, content))
    return outputs


def as_notebook(node: Any) -> Notebook:
    stamp = node.metadata.get("tsbook", {})
    if stamp.get("format", FORMAT) > FORMAT:
        raise CourseError("it comes from a later tsbook: upgrade yours")
    if len(node.cells) > MAX_CELLS or sum(len(cell.source) for cell in node.cells) > MAX_SOURCE:
        raise CourseError(f"it has over {MAX_CELLS} cells, or over 2 MB of code and text")
    names = str(stamp.get("assignment", "")), str(stamp.get("edition", ""))
    notebook = Notebook([], *names, dict(stamp.get("tests", {})), str(stamp.get("secret", "")))
    # Some editors drop the cells' metadata. A released cell's own id is its grade_id too.
    stripped = not any("nbgrader" in cell.metadata for cell in node.cells)
    for cell in node.cells:
        flags, source = cell.metadata.get("nbgrader", {}), str(cell.source)
        saved = cell.get("outputs", [])
        bundles = [output.get("data", {"text/plain": output.get("text", "")}) for output in saved]
        outputs = displayed([*bundles, *cell.get("attachments", {}).values()])
        name = str(cell.get("id", "") if stripped else flags.get("grade_id", ""))[:64]
        notebook.cells.append(Cell(name, str(cell.cell_type), source, outputs))
    return notebook


def read_notebook(path: Path) -> Notebook:
    if path.is_symlink() or not path.is_file():  # a link could point at a solution
        raise CourseError("it is a link, not a file")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"it is over {MAX_BYTES // 2**20} MB")
    try:
        return as_notebook(v4.to_notebook(json.loads(path.read_bytes())))
    except CourseError:
        raise
    except Exception as error:  # anything at all may be in the file
        raise CourseError(f"it is corrupt, or not a notebook ({type(error).__name__})") from error
