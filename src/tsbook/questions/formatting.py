"""Drawing tidy numbers, and writing them as a person would."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")


def pick(rng: np.random.Generator, items: Iterable[Item]) -> Item:
    """One of the items, as it is: a tuple stays a tuple, and an int a Python int."""
    listed = list(items)
    return listed[rng.integers(len(listed))]


def number(value: float, decimals: int = 4, *, zeros: bool = False) -> str:
    """A value rounded as by hand, with halves going up, and with no trailing zeros unless asked.

    >>> number(0.1 + 0.2), number(2.675, 2), number(-0.0001, 2, zeros=True)
    ('0.3', '2.68', '0.00')
    """
    rounded = Decimal(f"{value:.10f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    text = f"{rounded if rounded else abs(rounded):f}"
    return text if zeros or "." not in text else text.rstrip("0").rstrip(".")


def signed(value: float, decimals: int = 4) -> str:
    """A term to add to a sum.

    >>> f"x {signed(-0.5)} y"
    'x - 0.5 y'
    """
    return f"{'-' if value < 0 else '+'} {number(abs(value), decimals)}"


def commas(values: Iterable[float], decimals: int = 4) -> str:
    """Numbers with commas between them.

    >>> commas([0.5, -2 / 3], 2)
    '0.5, -0.67'
    """
    return ", ".join(number(value, decimals) for value in values)


def listed(values: Iterable[float]) -> str:
    """Numbers for a sentence. Each is mathematics on its own, so a line can break between them.

    >>> listed([1, -2])
    '$1$, $-2$'
    """
    return ", ".join(f"${number(value)}$" for value in values)


def polynomial(coefficients: Iterable[float], symbols: Iterable[str]) -> str:
    """A sum of terms, with no zero terms and no coefficients of 1.

    >>> polynomial([1, -0.5, 0, -1], ["", "B", "B^2", "B^3"])
    '1 - 0.5 B - B^3'
    """
    terms = []
    for coefficient, symbol in zip(coefficients, symbols, strict=True):
        if symbol and abs(coefficient) == 1:
            terms.append(f"{signed(coefficient)[0]} {symbol}")
        elif coefficient:
            terms.append(f"{signed(coefficient)} {symbol}".rstrip())
    text = " ".join(terms) or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def aligned(*rows: str) -> str:
    """Displayed equations, one to a row, lined up at the & in each."""
    return "\n\n$$\\begin{aligned}" + r" \\ ".join(rows) + "\\end{aligned}$$\n\n"


def table(rows: Mapping[str, Sequence[Any]], decimals: int = 4, *, zeros: bool = False) -> str:
    """A Markdown table with a named row for each entry. The first row is the heading."""

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return value
        return number(value, decimals, zeros=zeros).replace("-", "−")

    heading, *body = ([name, *map(cell, values)] for name, values in rows.items())
    rule = ["---", *["--:"] * (len(heading) - 1)]
    return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *body]) + "\n\n"
