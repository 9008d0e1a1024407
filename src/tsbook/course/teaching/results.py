"""What is stored of each student's run, so that reports can be made again without it."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import CourseError
from ..saving import digest
from .release import FORMAT


@dataclass
class Result:
    """One student's file in `results/`. docs/assignments.md describes the fields."""

    student: str
    assignment: str
    source: str
    inputs: str
    notes: list[str]
    tests: dict[str, dict[str, Any]] = field(default_factory=dict)
    hand: dict[str, dict[str, Any]] = field(default_factory=dict)
    cells: list[dict[str, Any]] = field(default_factory=list)
    format: int = FORMAT


def read_results(out: Path) -> list[Result]:
    results = []
    for path in (out / "results").glob("*.json"):
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise CourseError(f"{path} comes from a later tsbook. Upgrade yours.")
            results.append(Result(**fields))
        except (ValueError, TypeError, KeyError) as error:
            raise CourseError(f"{path} is damaged. Delete it, and grade again.") from error
    return sorted(results, key=lambda result: result.student.casefold())


def page_name(student: str) -> str:
    """A name for the student that no file system or spreadsheet will alter."""
    letters = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z0-9]+", letters))[:40] or "student"
    return f"{words}-{digest(unicodedata.normalize('NFC', student))[:8]}"
