"""The seasonal plot: one line for each year, week or day of a series."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib import colors, ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from .._core.checks import Data, as_choice, as_timed
from .._core.steps import DAY, WEEK, months_per_step
from .._core.timeline import Timeline, day_numbers, time_of_day
from .style import panel, times, value_label

Period = Literal["day", "week", "year"]

LONGEST_STEP = {"day": DAY / 2, "week": WEEK / 2, "year": 200 * DAY}
MAX_LINES = 10_000
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def seasons(
    y: Data, period: Period | None = None, *, ylabel: str | None = None, ax: Axes | None = None
) -> Axes:
    """One line for each "year", "week" or "day", darker for earlier ones.

    By default the period is a year for daily and longer steps. For shorter steps it is a week,
    which shows the daily pattern too, or a day if the series spans less than two weeks.
    Weeks start on Monday, and times are those of the clock in the index's time zone.

    >>> from tsbook import load
    >>> len(seasons(load("airline_passengers")).lines)
    12
    >>> seasons(load("victoria_electricity_hourly")["demand_mw"][:72], "day").get_xlabel()
    'hour of the day'
    """
    series, timeline = as_timed(y, gaps=True)
    period = _checked_period(period, series.index, timeline)
    dates = times(series.index)
    cycle, position = _place_in_cycle(dates, period, timeline)
    lines = pd.Series(series.to_numpy(), position).groupby(cycle)
    if lines.ngroups > MAX_LINES:
        raise ValueError(
            f"y spans {lines.ngroups:,} {period}s, more than the limit of {MAX_LINES:,} lines. "
            "Plot a part of it, or use a longer period."
        )
    ax = panel(ax)
    shades = ScalarMappable(colors.Normalize(cycle[0], cycle[-1]), "cividis")
    for number, values in lines:
        ax.plot(values.index, values.to_numpy(), color=shades.to_rgba(number), linewidth=1)
    _label_positions(ax, period)
    ax.set_ylabel(value_label(series, ylabel))

    if lines.ngroups == 1:
        ax.set_title(_cycle_name(cycle[0], period), loc="left")
    elif period == "year":
        ax.figure.colorbar(shades, ax=ax, label="year", ticks=ticker.MaxNLocator(5, integer=True))
    else:
        starts = np.unique(cycle)
        ticks = starts[np.unique(np.linspace(0, len(starts) - 1, 4).astype(int))]
        bar = ax.figure.colorbar(shades, ax=ax)
        bar.set_ticks(ticks.tolist(), labels=[_cycle_name(tick, period) for tick in ticks])
    return ax


def _checked_period(period: Period | None, index: pd.Index, timeline: Timeline) -> Period:
    """The caller's period or the default, if each cycle holds two steps or more."""
    step = timeline.step_length
    if step is None or step > LONGEST_STEP["year"]:
        raise ValueError("A seasonal plot needs dates less than a year apart. Index y by date.")
    if period is None:
        if step > LONGEST_STEP["day"]:
            return "year"
        return "day" if len(index) < 2 * (timeline.week or WEEK / step) else "week"
    as_choice(period, "period", tuple(LONGEST_STEP))
    if step > LONGEST_STEP[period]:
        raise ValueError(f"y has fewer than two values in a {period}. Use a longer period.")
    return period


def _place_in_cycle(
    dates: pd.DatetimeIndex, period: Period, timeline: Timeline
) -> tuple[np.ndarray, np.ndarray]:
    """Each time's cycle (its year, or its first day counted from 1970) and its place within it."""
    part_of_day = (time_of_day(dates) / DAY).to_numpy()
    if period == "year":
        if months_per_step(timeline.step):
            return dates.year.to_numpy(), dates.month.to_numpy()
        days = dates.day_of_year.to_numpy() - 1 + part_of_day
        return dates.year.to_numpy(), 1 + 12 * days / 365.25
    day = day_numbers(dates)
    if period == "day":
        return day, 24 * part_of_day
    weekday = dates.day_of_week.to_numpy()
    return day - weekday, weekday + part_of_day


def _label_positions(ax: Axes, period: Period) -> None:
    if period == "year":
        ax.set_xticks(range(1, 13), list("JFMAMJJASOND"))
        ax.set_xlabel("month")
    elif period == "week":
        ax.set_xticks(range(7), WEEKDAYS)
        ax.set_xlabel("day of the week")
    else:
        ax.set_xticks(range(0, 25, 6))
        ax.set_xlabel("hour of the day")


def _cycle_name(cycle: int, period: Period) -> str:
    return str(cycle if period == "year" else np.datetime64(int(cycle), "D"))
