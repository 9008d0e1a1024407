"""The unit of time in which periods are given."""

import pandas as pd

from .._core.checks import as_choice
from .._core.steps import DAY, WEEK, YEAR
from .._core.timeline import Timeline

UNITS = {
    "year": YEAR,
    "quarter": YEAR / 4,
    "month": YEAR / 12,
    "week": WEEK,
    "day": DAY,
    "hour": pd.Timedelta(hours=1),
    "minute": pd.Timedelta(minutes=1),
    "second": pd.Timedelta(seconds=1),
}


def time_unit(index: pd.Index, timeline: Timeline, unit: str | None) -> tuple[float, str]:
    """The length of one step in the unit of time, and that unit's name."""
    as_choice(unit, "unit", (None, *UNITS))
    length = timeline.step_length
    if timeline.has_closures or (timeline.trading and length == DAY):
        step = 1.0
        own = "trading day" if length == DAY else "step"
    elif length is None:
        name = str(index.name).lower()
        step = (index[-1] - index[0]) / (len(index) - 1)
        unnamed = "step" if step == 1 else "time unit"
        own = name if name in UNITS else unnamed
    else:
        own = next((name for name in UNITS if not length % UNITS[name]), "second")
        step = length / UNITS[own]
    if unit is None:
        return step, own
    if own not in UNITS:
        raise ValueError(f"unit={unit!r} needs calendar dates, and y counts {own}s. Omit it.")
    return step * (UNITS[own] / UNITS[unit]), unit
