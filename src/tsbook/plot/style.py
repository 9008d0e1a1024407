"""The book's figure style, and what the pictures share."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

WIDTH = 7  # inches


def use_style() -> None:
    """Draw every later figure in the book's style. Nothing else in tsbook changes matplotlib.

    >>> with plt.rc_context():
    ...     use_style()
    ...     plt.rcParams["figure.figsize"]
    [7.0, 3.0]
    """
    plt.style.use(Path(__file__).with_name("book.mplstyle"))


def panel(ax: Axes | None) -> Axes:
    """The caller's axes, or those of a new figure."""
    return plt.subplots()[1] if ax is None else ax


def panels(ax: Any, layout: str, height: float) -> np.ndarray:
    """The caller's axes, or a new figure laid out as in plt.subplot_mosaic ("AA;BC")."""
    names = sorted(set(layout) - set(";."))
    if ax is None:
        mosaic = plt.subplot_mosaic(layout, figsize=(WIDTH, height), layout="constrained")[1]
        return np.array([mosaic[name] for name in names])
    if np.size(ax) != len(names):
        raise ValueError(f"This picture has {len(names)} panels. Pass that many axes as ax.")
    return np.ravel(ax)


def times(index: pd.Index) -> pd.Index:
    """An index that matplotlib can draw."""
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index


def value_label(series: pd.Series, given: str | None) -> str:
    """The caller's label, even an empty one; otherwise the series' name."""
    return str(series.name or "value") if given is None else given


def draw_series(ax: Axes, series: pd.Series, ylabel: str | None = None) -> None:
    """A series against time, with both axes labelled."""
    ax.plot(times(series.index), series.to_numpy(), linewidth=1)
    ax.set(xlabel=series.index.name or "time", ylabel=value_label(series, ylabel))
