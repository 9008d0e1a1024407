"""What this copy of the book is: its name in _config.yml, and the chapters that _toc.yml lists."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from . import labels, selection


@dataclass(frozen=True)
class Chapter:
    page: Path
    title: str
    needs: list[int]  # the numbers of the chapters in its needs box, listed or not


def course_title(root: Path) -> str:
    return str(yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))["title"])


def chapters(root: Path) -> dict[int, Chapter]:
    """The listed chapters by number."""
    known = labels.in_book(root)
    found = {}
    for page in selection.chapters(root):
        number = int(labels.chapter_number(page))
        homes = {Path(known[name].page) for name in labels.needed_by(page) if name in known}
        needs = {int(labels.chapter_number(home)) for home in homes} - {number}
        lines = page.read_text(encoding="utf-8").splitlines()
        titles = (line.removeprefix("# ") for line in lines if line.startswith("# "))
        title = next(titles, page.stem)
        found[number] = Chapter(page, title, sorted(needs))
    return found


def with_needs(goals: list[int], book: dict[int, Chapter]) -> list[int]:
    """Those of the goals that the book has, with all that they need, directly or not."""
    reached = set()
    waiting = list(goals)
    while waiting:
        number = waiting.pop()
        if number in book and number not in reached:
            reached.add(number)
            waiting += book[number].needs
    return [number for number in book if number in reached]
