"""Taking the solutions out of a chapter, before any form of the book is made from it."""

import re
from pathlib import Path

from nbformat import NotebookNode

from .. import CourseError
from . import labels, selection

WHOLE = re.compile(
    r"^ *(`{3,}|:{3,}|~{3,}) *\{solution\}(?s:.*?)^ *\1[`:~]* *$\n?", re.MULTILINE | re.IGNORECASE
)
GATE = re.compile(
    r"^ *(`{3,}|:{3,}|~{3,}) *\{solution-(?P<side>start|end)\}(?s:.*?)^ *\1[`:~]* *$\n?",
    re.MULTILINE | re.IGNORECASE,
)
EXERCISES = re.compile(r"^#+ Exercises$", re.MULTILINE)
NOTICE = "Your lecturer has withheld the solutions to these exercises."


def as_published(page: Path, notebook: NotebookNode) -> NotebookNode:
    """The page's notebook, without its solutions if _config.yml withholds them."""
    if not (labels.chapter_number(page) and page in selection.withheld(page.parents[1])):
        return notebook
    kept = []
    lines = []  # where each cell starts in the source, for Sphinx's messages
    inside = False
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        if cell.cell_type == "markdown":
            prose, inside = _outside_solutions(cell.source, inside)
            cell.source = EXERCISES.sub(rf"\g<0>\n\n{NOTICE}", prose)
            is_kept = bool(cell.source.strip())
        else:
            is_kept = not inside
        if is_kept:
            kept.append(cell)
            lines.append(line)
    if inside:
        raise CourseError(f"{page.name} has a {{solution-start}} with no {{solution-end}}.")
    notebook.cells = kept
    notebook.metadata.source_map = lines
    return notebook


def _outside_solutions(prose: str, inside: bool) -> tuple[str, bool]:
    """The text outside solutions, and whether a solution is still open at its end."""
    prose = WHOLE.sub("", prose)
    kept = ""
    position = 0
    for gate in GATE.finditer(prose):
        if not inside:
            kept += prose[position : gate.start()]
        inside = gate["side"].lower() == "start"
        position = gate.end()
    return kept + ("" if inside else prose[position:]), inside
