"""Settings that make the libraries faster. They act on the whole process of a command."""

import gc
import sys
from typing import Any


def do_without(*modules: str) -> None:
    """Make these slow, optional imports fail at once, as if they were not installed."""
    for module in modules:
        sys.modules.setdefault(module, None)  # type: ignore[arg-type]


def tune_for_many_notebooks() -> None:
    # Sphinx and nbgrader load a million small objects, and searching them for cycles is slow.
    gc.set_threshold(1_400_000, 0, 0)  # each search then covers the older objects too

    from nbformat import validate
    from nbformat.v4 import nbbase, nbformat_minor

    def validate_new(node: Any, ref: str | None = None) -> None:
        """nbformat checks each new cell, but its fast validator takes only whole notebooks."""
        if ref in ("code_cell", "markdown_cell"):
            notebook = {"nbformat": 4, "nbformat_minor": nbformat_minor, "metadata": {}}
            node, ref = notebook | {"cells": [node]}, None
        validate(node, ref=ref, version=4)

    nbbase.validate = validate_new
