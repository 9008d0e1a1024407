"""Numbers from text, with either decimal mark."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .cells import Cells

Replacements = Mapping[Any, float | None]

MISSING = re.compile(r"[-–—.…*:?]*|#?n[/.]?a\.?|nan|null|none|nd|missing|#nv|<na>", re.I)
SPACERS = " '’\u00a0\u2009\u202f"
UNITS = "$€£¥%"
CODES = [float("9" * whole + "." + "9" * part) for whole in range(1, 9) for part in range(4)]
CODES += [7777, 8888, 32767, 32768, 1e20, 1e30, 9.96921e36]


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    mark, unit = f"[{thousands}{SPACERS}]", f"[{UNITS}{SPACERS}]*"
    whole = rf"(?:\d+|(?!0)\d{{1,3}}(?:{mark}\d{{2,3}})*{mark}\d{{3}})"
    digits = rf"{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+|\d+(?:[.,]\d*)?[eE][-+]?\d+"
    return re.compile(rf"(?:[-+−]?{unit}|{unit}[-+−])(?:{digits}){unit}", re.A)


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def marks_that_fit(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number: both for 12 and 1.234, none for text."""
    return {mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell.strip())}


def read_numbers(
    cells: Cells, decimal: str | None, elsewhere: Callable[[], set[str]], replace: Replacements
) -> np.ndarray:
    """Floats, NaN where missing. `elsewhere` gives the decimal marks that the file shows."""
    found = {old: cells.equal(str(old)) for old in replace}
    missing = cells.where(lambda shape: MISSING.fullmatch(shape.strip()))
    written = ~missing & (sum(found.values()) == 0)
    values = np.full(len(cells), np.nan)
    values[written] = _floats(cells[written], decimal, elsewhere)
    for old in replace:
        if not isinstance(old, str) or re.fullmatch(r"-?\d+(\.\d+)?", old):
            found[old] |= values == float(old)
    _refuse_codes(values[written & (sum(found.values()) == 0)])
    for old, new in replace.items():
        values[found[old]] = new
    return values


def _floats(cells: Cells, decimal: str | None, elsewhere: Callable[[], set[str]]) -> np.ndarray:
    groups = list(cells.by_shape())
    # Cells of one shape differ only in a leading zero (0,125 is no thousand), which sorts first.
    examples = [
        cells[rows[i]] for _, rows, texts in groups for i in (texts.argmin(), texts.argmax())
    ]
    thousands = ",.".replace(_decimal_mark(examples, decimal, elsewhere), "")
    units = {"".join(set(cell) & set(UNITS)): cell for cell in examples}
    if len(units.keys() - {""}) > 1 or units.keys() == {"", "%"}:
        raise ValueError(f"The column mixes units, as in {list(units.values())}. Use one of them.")

    values = np.empty(len(cells))
    for shape, rows, texts in groups:
        dropped = SPACERS + UNITS + ("" if "e" in shape.lower() else thousands)
        text = texts.tobytes().decode().translate(str.maketrans(",−", ".-", dropped))
        values[rows] = np.array(text.split(), float)
    return values


def _decimal_mark(
    examples: list[str], decimal: str | None, elsewhere: Callable[[], set[str]]
) -> str:
    marks = {decimal} if decimal else set(NUMBER)
    for cell in examples:
        if not (fitting := marks_that_fit(cell)):
            raise ValueError(
                f"The cell {cell.strip()[:60]!r} is not a number. Say what it stands for, as in "
                f"replace={{{cell.strip()[:60]!r}: 0}}, with None for a missing value."
            )
        if not marks & fitting:
            raise ValueError(
                f"The cell {cell!r} does not fit the decimal mark {min(marks)!r} of "
                f"{'decimal=' if decimal else 'other cells'}. Correct it, or give its value with "
                "replace=."
            )
        marks &= fitting
    unclear = [cell for cell in examples if re.search("[.,]", cell) and "e" not in cell.lower()]
    if len(marks) == 1 or not unclear:
        return max(marks)
    if len(marks := elsewhere()) == 1:
        return max(marks)
    raise ValueError(
        f"The mark in {unclear[0]!r} could be a decimal mark or separate thousands. Say which "
        'is the decimal mark with decimal="." or decimal=",".'
    )


def _refuse_codes(values: np.ndarray) -> None:
    """Refuse a run of nines, or the like, that stands apart from the other values."""
    suspect = np.isin(np.abs(values), CODES)
    others = values[~suspect]
    for code in np.unique(values[suspect]):
        low, high = (others.min(), others.max()) if len(others) else (code, code)
        far_out = abs(code) >= 99 and max(low - code, code - high) > high - low
        apart = far_out or code <= -9999 or code < 0 <= low or code < min(low, -98)
        apart |= code == -999 and (values == code).mean() > 0.01
        if apart:
            raise ValueError(
                f"The value {code:.12g} looks like a code for a missing value. If it is, pass "
                f"replace={{{code:.12g}: None}}; if it is real, "
                f"replace={{{code:.12g}: {code:.12g}}}."
            )
