"""The layout of a sheet: which row is the header, and which columns hold dates and values."""

import re
import unicodedata
from collections.abc import Sequence
from operator import add, itemgetter

import numpy as np

from .cells import BETWEEN, Cells, shape_of
from .dates import MONTHS, date_parts
from .numbers import marks_that_fit
from .sheets import TOP_ROWS, Row, Sheet

Column = str | int

DATE_WORD = re.compile(
    r"(.*[\W_])?(dat(e|um)|time|zeit|fecha|period|year|yr|jahr|année|año|month|yyyymm|day\b|week\b)"
)
FROM_TO = re.compile(r".*(from|von|start|begin|début|desde).*\n.*(to|bis|end|fin|hasta).*")
# Each part of a split date: what its column is called, and how it is added to the parts before.
SPLIT = {
    "year": (r"year|yr|yyyy|jahr|année|año", "{}"),
    "quarter": (r"quarter|qtr|quartal", "-q{}"),
    "month": (r"month|mon?|mm|monat|mois|mes", "-{}"),
    "day": (r"day|dy|dd|tag|jour|día", "-{}"),
    "ordinal": (r"doy|day of year", "-{:0>3}"),
    "week": (r"week|woche", "-w{}"),
    "hour": (r"hour|hr|hh|stunde", " {}"),
    "minute": (r"minute", ":{}"),
}
WAYS_TO_A_DAY = [["month", "day"], ["ordinal"], ["week"], ["month"], ["quarter"], []]


def plain(name: object) -> str:
    """A name without its letter case, spacing, comment sign or way of storing accents."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().lstrip("#").split())


def _date_score(shape: str) -> int:
    """2 for a shape that can only be a date, 1 for digits that might be one, otherwise 0."""
    if (digits := shape.removesuffix(".0")).isdigit():
        return int(len(digits) > 2)
    return 0 if not date_parts(shape) else 1 if re.fullmatch(r"0+\.0+", shape) else 2


def _extent(row: Sequence[object]) -> int:
    return max((j + 1 for j, cell in enumerate(row) if cell), default=0)


def _likeness_to_header(row: Row) -> tuple[int, bool]:
    words = [
        cell for cell in row if cell and not (marks_that_fit(cell) or date_parts(shape_of(cell)))
    ]
    return len(words), any(DATE_WORD.match(plain(word)) for word in words)


class Table:
    """A sheet whose header has been found. Columns are known by their position, `j`."""

    def __init__(self, sheet: Sheet) -> None:
        numbers = [i for i, row in enumerate(sheet.top) if any(row)]
        rows = [sheet.top[i] for i in numbers]
        cells = Cells.of(BETWEEN.join(map(BETWEEN.join, rows)))
        scores = cells.judged(_date_score).reshape(len(rows) or 1, -1)
        if not scores.any() or not any(_extent(row) > 1 for row in rows):
            raise ValueError(
                f"There is no table of dates and values in the first {TOP_ROWS} rows. It needs one "
                "row for each time, in columns separated by commas, semicolons or tabs. If it has "
                "that, save it as xlsx."
            )
        # The data start where the column most like dates first has two of them in a row.
        anchor = scores[:, scores.sum(axis=0).argmax()]
        dated = anchor >= np.median(anchor[anchor > 0])
        runs = dated & np.append(dated[1:], False)
        start = int((runs if runs.any() else dated).argmax())
        dated[:start] = False
        self.sheet, self.sample = sheet, [rows[i] for i in np.flatnonzero(dated)]
        self.date_scores = np.median(scores[dated], axis=0)
        width = _extent(list(map(any, zip(*self.sample, strict=True))))

        # The header is the row above them with the most words.
        above = [i for i in reversed(numbers[:start]) if _extent(sheet.top[i]) > 1]
        self.header = max(
            above, key=lambda i: _likeness_to_header(sheet.top[i][:width]), default=-1
        )
        self.names = sheet.top[self.header] if above else [""] * width
        self.labels = [self.names] + [sheet.top[i] for i in above if _extent(sheet.top[i]) >= width]
        self.columns = range(min(_extent(self.names) or width, width))

    def joined(self, j: int) -> str:
        """One column below the header."""
        text = self.sheet.column(j).split(BETWEEN, self.header + 1)[-1]
        if "\x1f" in text:
            raise ValueError("The file holds control characters. Save it again as CSV UTF-8.")
        return text

    def overflows(self, rows: np.ndarray) -> np.ndarray:
        """Which of these rows run past the header, as when a comma in a cell has no quotes."""
        lengths = self.sheet.lengths[self.header + 1 :][rows]
        allowed = self.sheet.lengths[self.header] if self.header >= 0 else 0
        too_long = lengths > max(allowed, lengths.min())
        for j in range(_extent(self.names) or len(self.columns), lengths.max()):
            too_long |= Cells.of(self.joined(j)).where(str.strip)[rows]
        return too_long

    def find(self, column: Column, argument: str) -> int:
        """The position of a column, by its name in any row of the header or by its number."""
        if isinstance(column, int) and 0 <= column < len(self.names):
            return column
        for row in self.labels:
            found = [j for j, name in enumerate(row) if name == column]
            found = found or [j for j, name in enumerate(row) if plain(name) == plain(column)]
            if len(found) > 1:
                raise ValueError(
                    f"Several columns are called {column!r}. Give {argument}= the position of "
                    f"one, counting from 0: {found}."
                )
            if found:
                return found[0]
        choices = self._listed(self.columns)
        raise ValueError(f"There is no column {column!r}. Give {argument}= one of {choices}.")

    def periods_across(self) -> list[int]:
        """The columns for the months or quarters, if each row is a year."""
        months = [j for j, name in enumerate(self.names) if plain(name).rstrip(".") in MONTHS]
        quarters = self._called(r"q[1-4]\.?", range(len(self.names)))
        return months if len(months) >= 12 else quarters if len(quarters) == 4 else []

    def value_column(self, dates: list[int]) -> int:
        """The only column of numbers."""
        free = [j for j in self.columns if j not in dates]
        free = self._called(".+", free) or free
        found = [j for j in free if any(marks_that_fit(row[j]) for row in self.sample)] or free
        if not found:
            raise ValueError("The table has dates but no values. Export it again.")
        if len(found) > 1:
            raise ValueError(
                f"Say which column to read: give column= one of {self._listed(found)}."
            )
        return found[0]

    def date_columns(
        self, date: Column | Sequence[Column] | None, values: list[int]
    ) -> dict[str, int]:
        """The position of each part of the date, in order. A whole date is the part "date"."""
        free = [j for j in self.columns if j not in values]
        named = {part: js[0] for part in SPLIT if (js := self._called(SPLIT[part][0], free))}
        if isinstance(date, Sequence) and not isinstance(date, str):
            given = [self.find(name, "date") for name in date]
            order = ["date", "hour", "minute"]
            if self._holding(r"\d{3,4}", given[:1]):
                way = [part for part in ("quarter", "ordinal", "week") if named.get(part) in given]
                order = ["year", *(way or ["month", "day"]), "hour", "minute"]
            if not 0 < len(given) <= len(order):
                raise ValueError("date= lists [year, month, day, hour, minute] or [date, time].")
            return dict(zip(order, given, strict=False))

        titled = self._called(f"{DATE_WORD.pattern}.*", free)
        found = [j for j in free if self.date_scores[j] == 2] or self._holding(r"\d{6,}", titled)
        if date is not None:
            parts = {"date": self.find(date, "date")}
        elif "year" in named and not found:
            way = next(way for way in WAYS_TO_A_DAY if named.keys() >= set(way))
            # Finding each by name refuses two tables side by side, each with a column "Year".
            parts = {part: self.find(self.names[named[part]], "date") for part in ["year", *way]}
        else:
            found = found or [j for j in titled if self.date_scores[j]]
            found = self._first_of_pair(found or self._holding(r"(1[5-9]|20)(\d\d)+", free[:1]))
            if len(found) != 1:
                raise ValueError(
                    f"{'Several columns hold' if found else 'No column seems to hold'} dates. Give "
                    f"date= one of {self._listed(found or free)}, or a list: [year, month, day]."
                )
            parts = {"date": found[0]}
        if len(set(map(itemgetter(*parts.values()), self.sample))) < len(self.sample):
            # The days repeat, so look for the time of day.
            if len(clocks := self._first_of_pair(self._holding(r"\d\d?:\d\d.*", free))) == 1:
                parts["hour"] = clocks[0]
            elif "hour" in named:
                parts |= {part: named[part] for part in ("hour", "minute") if part in named}
        return parts

    def date_cells(self, parts: dict[str, int]) -> Cells:
        """The dates as one column of text, such as "2024-3-1 7:00" from four columns."""
        (_, first), *others = parts.items()
        times = self.joined(first)
        if self._holding(r"\d+\.0", [first]):  # whole numbers that were saved as floats
            times = BETWEEN.join(time.removesuffix(".0") for time in times.split(BETWEEN))
        for part, j in others:
            cells, added = self.joined(j).split(BETWEEN), {}
            for cell in set(cells):
                text = cell.strip().lstrip("QqWw").removesuffix(".0")
                if part == "hour" and "minute" not in parts and text.isdigit():
                    text += ":00"
                added[cell] = text and SPLIT[part][1].format(text)
            times = BETWEEN.join(map(add, times.split(BETWEEN), map(added.get, cells)))
        return Cells.of(times)

    def decimal_marks(self, dates: list[int]) -> set[str]:
        """The decimal marks that the first rows leave no doubt about."""
        cells = {cell for row in self.sample for j, cell in enumerate(row) if j not in dates}
        cells = set({shape_of(cell): cell for cell in sorted(cells, reverse=True)}.values())
        marks = {min(fitting) for fitting in map(marks_that_fit, cells) if len(fitting) == 1}
        # Where commas separate the cells and no number has one, the point is the decimal mark.
        commas = any("," in cell and marks_that_fit(cell) for cell in cells)
        return marks or ({"."} if self.sheet.separator == "," and not commas else set())

    def _called(self, pattern: str, among: Sequence[int]) -> list[int]:
        return [j for j in among if re.fullmatch(pattern, plain(self.names[j]))]

    def _holding(self, pattern: str, among: list[int]) -> list[int]:
        """The columns in which most of the first cells match a pattern."""
        rows, fits = self.sample[:25], re.compile(pattern).fullmatch
        return [j for j in among if 2 * sum(bool(fits(row[j])) for row in rows) > len(rows)]

    def _first_of_pair(self, found: list[int]) -> list[int]:
        is_pair = FROM_TO.fullmatch("\n".join(plain(self.names[j]) for j in found))
        return found[:1] if is_pair else found

    def _listed(self, among: Sequence[int]) -> list[Column]:
        """Columns as a message should offer them: by name, if that is theirs alone."""
        names = self.names
        return [names[j] if names[j] and names.count(names[j]) == 1 else j for j in among[:40]]
