"""Checking several series that are to be modelled together."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._core.checks import Data, as_timed
from .._core.timeline import Timeline, label


def as_system(columns: Iterable[tuple[Any, Data]]) -> tuple[pd.DataFrame, Timeline]:
    """Named series as one table: floats at the same times, with no gap and no redundant column."""
    checked: dict[str, pd.Series] = {}
    for name, column in columns:
        if str(name) in checked:
            raise ValueError(f"Two series are called {name!r}. Give each a name of its own.")
        checked[str(name)], timeline = as_timed(column, repr(name), varying=True, weekly=False)
    if len(checked) < 2:
        raise ValueError("This needs two or more series. Pass a DataFrame with a column for each.")
    first, *others = checked
    for name in others:
        if not checked[name].index.equals(checked[first].index):
            raise ValueError(
                f"{first!r} has {_span(checked[first])}, but {name!r} has {_span(checked[name])}. "
                "Put them at the same times, and keep only those that they share, as in "
                "pd.concat([a, b], axis=1).dropna()."
            )
    table = pd.DataFrame(checked)
    # What is left of each standardised column, once the earlier ones have explained all they can.
    unexplained = abs(np.linalg.qr(standardised(table)).R.diagonal())
    if len(table) > table.shape[1] and unexplained.min() < 1e-8:
        raise ValueError(
            f"{table.columns[(unexplained < 1e-8).argmax()]!r} is a linear function of the other "
            "series, so it adds nothing. Drop it."
        )
    return table, timeline


def standardised(table: pd.DataFrame) -> np.ndarray:
    """Columns with mean 0 and variance 1, so that no choice of units can cost precision."""
    values = table.to_numpy()
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def require_rows(rows: int, lags: int, coefficients: int, spare: int) -> None:
    """Refuse more lags than the data can bear."""
    needed = lags + coefficients + spare
    if rows < needed:
        raise ValueError(
            f"Too many lags: each equation has {coefficients} coefficients, which takes at least "
            f"{needed} rows, and there are {rows}. Use fewer lags or fewer series."
        )


def _span(series: pd.Series) -> str:
    return f"{len(series)} values from {label(series.index[0])} to {label(series.index[-1])}"
