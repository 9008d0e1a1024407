"""Notes on whose work a notebook may be. They are for a person to read, and change no score."""

import keyword
import re
from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import Indel

from ...coursework import plain_id
from .mishaps import added_cells
from .results import Result
from .sources import Assignment
from .submissions import Cell, as_cells, as_notebook

SOLUTION = "the model solution"
ALL_CODE = "the code as a whole"
# The fewest tokens that are compared, and the share of them that must agree in order. Right
# answers to a small step do coincide, so one cell of code must be long and almost the same.
LIMITS = {"markdown": (30, 0.8), "code": (100, 0.95), ALL_CODE: (300, 0.9)}
MAX_TOKENS = 5000
MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


def tokens(cell: Cell, given_lines: set[str]) -> list[str]:
    """What the student wrote. In code, comments are dropped and all variables are alike."""
    text = cell.source.partition("=== BEGIN MARK SCHEME")[0]
    text = "\n".join(line for line in text.splitlines() if line.strip() not in given_lines)
    if cell.kind != "code":
        return re.findall(r"[^\W\d_]{2,}", re.sub(r"(?s)\$+.*?\$+", "", text).casefold())
    found = re.findall(r"\.?\w+|\S", re.sub("#.*", "", text))
    return ["x" if word.isidentifier() and not keyword.iskeyword(word) else word for word in found]


def passages(cells: list[Cell], assignment: Assignment) -> dict[tuple[str, str], list[str]]:
    """The tokens of each answer, by its name and kind."""
    given = {line.strip() for cell in assignment.copy.cells for line in cell.source.splitlines()}
    answers = assignment.ids("answer", "hand")
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for cell, added in zip(cells, added_cells(cells, assignment), strict=True):
        if added or cell.id in answers:
            words = tokens(cell, given)
            kind = "code" if cell.kind == "code" else "markdown"
            found[f"the added {kind}" if added else cell.id, kind] += words
            if kind == "code":
                found[ALL_CODE, ALL_CODE] += words
    return {
        key: words[:MAX_TOKENS] for key, words in found.items() if len(words) >= LIMITS[key[1]][0]
    }


def likeness_notes(results: list[Result], edition: dict[str, Assignment]) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = defaultdict(list)
    authors: dict[tuple[str, str], list[tuple[str, list[str]]]] = defaultdict(list)
    for assignment in {each.edition: each for each in edition.values()}.values():
        answers = assignment.ids("answer", "hand")
        model = [cell for cell in as_notebook(assignment.source).cells if cell.id in answers]
        for key, words in passages(model, assignment).items():
            authors[key].append((SOLUTION, words))
    for result in results:
        cells = as_cells(result.cells)
        if any(MARKER.search(cell.source) for cell in cells):
            notes[result.student].append(f"has the markers of {SOLUTION}, such as BEGIN SOLUTION")
        for key, words in passages(cells, edition[result.student]).items():
            authors[key].append((result.student, words))
    alike: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (name, kind), written in authors.items():
        texts = [words for _, words in written]
        shares = process.cdist(
            texts, texts, scorer=Indel.normalized_similarity, score_cutoff=LIMITS[kind][1]
        )
        for first, second in zip(*shares.nonzero(), strict=True):
            if written[first][0] not in (SOLUTION, written[second][0]):
                alike[written[first][0]][written[second][0]].append(name)
    for student, others in alike.items():
        closest = sorted(others, key=lambda other: (other != SOLUTION, -len(others[other]), other))
        for other in closest[:3]:
            notes[student].append(f"unusually like {other} in {', '.join(others[other])}")
        if len(closest) > 3:
            notes[student].append(f"and like {len(closest) - 3} more")
    return notes


def id_notes(results: list[Result], listed: dict[str, set[str]]) -> dict[str, list[str]]:
    """Notes on notebooks made for another id. `listed` has the ids in the class list."""
    known = {student: set(ids) for student, ids in listed.items()}
    for result in results:
        parts = [result.student, *re.split(r"[_\s]", result.student)]
        known.setdefault(result.student, set()).update(map(plain_id, parts))
    typed = {result.student: result.student_id for result in results if result.student_id}
    # The class may have been told to type an id that neither the files nor the list hold.
    checkable = 2 * sum(text in known[student] for student, text in typed.items()) > len(typed)
    notes: dict[str, list[str]] = defaultdict(list)
    for student, text in typed.items():
        if text not in known[student]:
            if owners := [other for other, ids in known.items() if text in ids]:
                notes[student].append(f"made for the id {text}, which is that of {owners[0]}")
            elif checkable:
                notes[student].append(f"made for the id {text}, which is not listed as theirs")
        if others := [other for other in typed if typed[other] == text and other != student]:
            notes[student].append(f"the id {text} was also typed by {', '.join(others[:3])}")
    return notes
