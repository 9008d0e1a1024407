"""A column of text, with its cells sorted into shapes.

A million cells have a handful of shapes ("12.5" and "30.1" are both "00.0"). So a pattern is
matched once a shape, not once a cell, and the cells of a shape are converted all at once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

BETWEEN = "\r"  # joins the cells of a column; within a cell, a line break is always "\n"
ZEROS = bytes.maketrans(b"123456789", b"000000000")


def shape_of(text: str) -> str:
    """The text with every digit turned to 0."""
    return text.encode().translate(ZEROS).decode()


@dataclass
class Cells:
    """Indexed like an array of strings, but kept as one run of bytes."""

    letters: bytes
    starts: np.ndarray  # where each cell starts among the letters
    codes: np.ndarray  # which of the shapes each cell has
    shapes: list[bytes]

    @classmethod
    def of(cls, joined: str) -> "Cells":
        letters, between = (joined + BETWEEN).encode(), BETWEEN.encode()
        every_shape = letters.translate(ZEROS).split(between)
        codes, shapes = pd.factorize(np.fromiter(every_shape, object, len(every_shape) - 1))
        widths = np.array([len(shape) + 1 for shape in shapes])[codes]
        return cls(letters, widths.cumsum() - widths, codes, list(shapes))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        """The text of one row, or the Cells of an array of rows."""
        starts, codes = self.starts[rows], self.codes[rows]
        if isinstance(rows, np.ndarray):
            return Cells(self.letters, starts, codes, self.shapes)
        return self.letters[starts : starts + len(self.shapes[codes])].decode()

    def judged(self, judge: Callable[[str], int]) -> np.ndarray:
        """For each cell, what `judge` says of its shape."""
        return np.array([judge(shape.decode()) for shape in self.shapes])[self.codes]

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Which cells have a shape that passes the test."""
        return self.judged(lambda shape: bool(test(shape)))

    def equal(self, text: str) -> np.ndarray:
        """Which cells hold this text, spaces around it aside."""
        found = self.where(lambda shape: shape.strip() == shape_of(text))
        alike = np.flatnonzero(found)
        for _, rows, texts in self[alike].by_shape():
            found[alike[rows]] = np.strings.find(texts, text.encode()) >= 0
        return found

    def by_shape(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each shape as it first appears, its rows, and their bytes, each ending in BETWEEN."""
        numbers, codes = pd.factorize(self.codes)
        groups = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
        for code, rows in zip(codes, groups, strict=False):  # with no cells, one group is empty
            width = len(self.shapes[code]) + 1
            count = len(self.letters) - width + 1
            from_each_letter = np.ndarray(count, f"S{width}", self.letters, strides=(1,))
            yield self.shapes[code].decode(), rows, from_each_letter[self.starts[rows]]
