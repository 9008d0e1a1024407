"""What a question for practice or an exam is made of. docs/questions.md shows how to write one."""

from .bank import Template, read_bank
from .formatting import aligned, commas, listed, number, pick, polynomial, signed, table
from .parts import Choice, Figure, Number, Question, require, yes_or_no

__all__ = [
    "Choice",
    "Figure",
    "Number",
    "Question",
    "Template",
    "aligned",
    "commas",
    "listed",
    "number",
    "pick",
    "polynomial",
    "read_bank",
    "require",
    "signed",
    "table",
    "yes_or_no",
]
