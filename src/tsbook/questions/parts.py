"""One draw of a question: its text, its parts, their answers and their worked solutions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .formatting import number

Step = tuple[int, str]  # the marks for one step of the method, and that step worked out


class Redraw(Exception):
    """These numbers make a poor question, so others are drawn."""


def require(condition: Any) -> None:
    """Draw again unless the condition holds. Use it to rule out degenerate or borderline cases."""
    if not condition:
        raise Redraw


@dataclass(frozen=True)
class Number:
    """A part whose answer is a number, asked for to `decimals` places.

    An answer within `tolerance` is right; by default that is one unit in the last place, which
    allows for rounding on the way. `slips` pairs each known wrong answer with its hint.
    `check` finds the answer by a second route, for the tests.
    """

    prompt: str
    answer: float
    steps: Sequence[Step]
    decimals: int = 2
    tolerance: float | None = None
    slips: Sequence[tuple[float, str]] = ()
    check: Callable[[], float] | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.answer):
            raise ValueError(f"The answer to {self.prompt!r} is {self.answer}. Use require().")
        # A slip that gives the right answer would be marked right.
        require(all(abs(wrong - self.answer) > 2 * self.margin for wrong, _ in self.slips))
        # An answer that is nearly zero could be had without any working.
        require(self.answer == 0 or abs(self.answer) > 2 * self.margin)

    @property
    def margin(self) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return 10.0**-self.decimals if self.decimals else 0.5

    @property
    def instruction(self) -> str:
        if not self.decimals:
            return "Give a whole number."
        return f"Give {self.decimals} decimal place{'s' * (self.decimals > 1)}."

    @property
    def shown(self) -> str:
        return f"${number(self.answer, self.decimals, zeros=True)}$"


@dataclass(frozen=True)
class Choice:
    """A part whose answer is one of the `options`, each mapped to a hint for one who picks it.

    The right option's hint may be empty. `check` finds the answer by a second route, for the tests.
    """

    prompt: str
    options: Mapping[str, str]
    answer: str
    steps: Sequence[Step]
    check: Callable[[], str] | None = None

    def __post_init__(self) -> None:
        if self.answer not in self.options:
            raise ValueError(f"answer={self.answer!r} is not among {list(self.options)}.")

    @property
    def shown(self) -> str:
        return self.answer


def yes_or_no(
    prompt: str,
    answer: bool,
    steps: Sequence[Step],
    *,
    hint: str | Mapping[str, str] = "",
    rule: str = "",
    words: tuple[str, str] = ("Yes", "No"),
    check: Callable[[], bool] | None = None,
) -> Choice:
    """A `Choice` of two `words`, whose `answer` and `check` are true for the first.

    `hint` follows a wrong choice, and may map each word to its own. `rule` follows either choice.

    >>> yes_or_no("Is 7 even?", 7 % 2 == 0, [], hint="Divide it by 2.").options
    {'Yes': 'Divide it by 2.', 'No': ''}
    """
    yes, no = words
    right = yes if answer else no
    wrong = no if answer else yes
    own_hint = hint if isinstance(hint, str) else hint[wrong]
    options = dict.fromkeys(words, rule)
    options[wrong] = f"{own_hint} {rule}".strip()
    check_in_words = None if check is None else lambda: yes if check() else no
    return Choice(prompt, options, right, steps, check_in_words)


Part = Number | Choice


@dataclass(frozen=True)
class Figure:
    """A picture, which `draw(data)` makes as a new matplotlib figure. `alt` says what it shows."""

    draw: Callable[[Any], object]
    data: Any
    alt: str


@dataclass(frozen=True)
class Question:
    """Text in Markdown with $mathematics$, and its parts. `tables` names those that it needs."""

    text: str
    parts: Sequence[Part]
    figure: Figure | None = None
    tables: Sequence[str] = ()

    @property
    def marks(self) -> int:
        return sum(marks_for(part) for part in self.parts)

    @property
    def fingerprint(self) -> str:
        """All that the student is given, so that equal draws can be recognised."""
        data = None if self.figure is None else np.asarray(self.figure.data).round(6).tolist()
        return repr([self.text, [part.prompt for part in self.parts], data])


def marks_for(part: Part) -> int:
    return sum(marks for marks, _ in part.steps)
