"""Settling the calendar: which times are steps, which are gaps, and which are closed.

A weekday that never has a value is not a step. That leaves two ways to read a holiday in a working
week. As a gap, it keeps each weekday at its place in the week, which a weekly season needs. Closed
up, it makes the next open day one step later, which is how returns are defined ("trading time").
"""

from contextlib import suppress
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas import offsets
from scipy import special

from .steps import DAY, Step, duration, step, step_length, usual_step
from .timeline import EVERY_DAY, Timeline, day_numbers, time_of_day

Calendar: TypeAlias = Literal["trading", "working", "daily"] | None

CALENDARS = (None, "trading", "working", "daily")
LONGEST_CLOSURE = 14 * DAY  # a longer wait between two values is a gap, even in trading time
RARE = 0.2  # a weekday is rare if it has under this share of the fullest weekday's values


def settle(
    series: pd.Series, name: str, calendar: Calendar, weekly: bool | None
) -> tuple[pd.Series, Timeline]:
    """A sorted series with one row for each step of time, and its timeline.

    `weekly` says whether the caller models a weekly season. If it is None, the values decide.
    """
    if not isinstance(series.index, pd.DatetimeIndex):
        if calendar:
            raise ValueError(f"calendar={calendar!r} needs dates, and {name} has none. Omit it.")
        return _on_grid(series, Timeline(step(series.index)), name)
    known = series.dropna() if series.hasnans else series
    if calendar == "trading":
        return known, _rows_as_steps(known.index)

    timeline = Timeline(step(series.index))
    length = duration(timeline.step)
    if calendar == "daily":
        if length != DAY:
            raise ValueError(f"calendar='daily' needs daily dates, and {name} has none. Omit it.")
        return series.asfreq("D"), Timeline(offsets.Day())
    freq = series.index.freq
    is_complete = isinstance(freq, offsets.Day | offsets.Tick) and known is series
    if length > DAY or is_complete:
        return _on_grid(series, timeline, name)

    open_days, regular_days = _weekdays(known.index, freq, skips=1 if calendar else 2)
    if len(regular_days) < 2:  # weekly values, which are not a working week
        return _on_grid(series, timeline, name)
    if length < DAY:
        keeps_hours = calendar == "working" or isinstance(freq, offsets.BusinessHour)
        hours = _opening_hours(known.index, length) if keeps_hours else ()
        if open_days != EVERY_DAY or hours:
            timeline = Timeline(pd.tseries.frequencies.to_offset(length), open_days, hours)
        return _on_grid(series, timeline, name)

    on_grid, timeline = _on_grid(series, Timeline(offsets.Day(), open_days), name)
    if calendar == "working" or regular_days == EVERY_DAY:
        return on_grid, timeline
    if weekly or (weekly is None and _has_weekly_pattern(known)):
        return on_grid, timeline
    return _closed_up(on_grid, regular_days), Timeline(offsets.Day(), regular_days, trading=True)


def keeps_holidays(index: pd.Index) -> bool:
    """Whether an index lists every open day of its own week, as that of a fit's residuals does."""
    freq = index.freq if isinstance(index, pd.DatetimeIndex) else None
    return isinstance(freq, offsets.CustomBusinessDay) and not freq.holidays


def skips_weekdays(dates: pd.Index) -> bool:
    """Whether these are daily dates that leave out some day of every week."""
    if not isinstance(dates, pd.DatetimeIndex) or step_length(dates) != DAY:
        return False
    return _weekdays(dates, dates.freq, skips=2)[0] != EVERY_DAY


def _weekdays(
    dates: pd.DatetimeIndex, freq: Step | None, skips: int
) -> tuple[tuple[int, ...], ...]:
    """The days of the week that are open, and those of them that are not rare.

    A day is closed once it has been skipped `skips` times and never had a value. One skipped
    Sunday could be a lost value, so it takes two unless the user has said that there are closures.
    """
    days = np.unique(day_numbers(dates))
    thursday = 3  # day 0 is 1 January 1970
    filled = np.bincount((days + thursday) % 7, minlength=7)
    first_chances = days[0] + (np.arange(7) - thursday - days[0]) % 7
    unproven = first_chances + 7 * (skips - 1) > days[-1]
    if isinstance(freq, offsets.CustomBusinessDay):
        unproven &= freq.calendar.weekmask
    elif isinstance(freq, offsets.BusinessDay | offsets.BusinessHour):
        unproven[5:] = False
    is_open = (filled > 0) | unproven
    is_regular = (filled >= RARE * filled.max()) | unproven
    return tuple(np.flatnonzero(is_open).tolist()), tuple(np.flatnonzero(is_regular).tolist())


def _opening_hours(dates: pd.DatetimeIndex, length: pd.Timedelta) -> tuple[pd.Timedelta, ...]:
    """The times of day that have values, if the same few come round on several days."""
    times = time_of_day(dates).unique().sort_values()
    on_steps = not ((times - times[0]) % length).to_numpy().any() and not DAY % length
    repeated = len(dates) >= 2 * len(times)
    return tuple(times) if on_steps and repeated and len(times) < DAY / length else ()


def _rows_as_steps(dates: pd.DatetimeIndex) -> Timeline:
    """The timeline that uneven dates mostly follow, which dates the forecasts."""
    usual = usual_step(dates)
    length = duration(usual)
    if length > DAY:
        return Timeline(usual, trading=True)
    hours = _opening_hours(dates, length) if length < DAY else ()
    open_days = _weekdays(dates, dates.freq, skips=1)[1] if not DAY % length else EVERY_DAY
    return Timeline(usual, open_days, hours, trading=True)


def _has_weekly_pattern(known: pd.Series) -> bool:
    """Whether the weekday explains a clear share of the changes, by an F test on their ranks."""
    ranks = known.diff().iloc[1:].rank()
    by_weekday = ranks.groupby(ranks.index.day_of_week)
    df_between = by_weekday.ngroups - 1
    df_within = len(ranks) - by_weekday.ngroups
    if df_between < 1 or df_within < 1 or ranks.var() == 0:
        return False
    explained = min(by_weekday.transform("mean").var() / ranks.var(), 1)
    pvalue = special.betainc(df_within / 2, df_between / 2, 1 - explained)
    return bool(explained > 0.05 and pvalue < 0.001)


def _closed_up(on_grid: pd.Series, regular_days: tuple[int, ...]) -> pd.Series:
    """The values, with blank rows only where a closure was too long to count as one step."""
    dates = on_grid.index.tz_localize(None).to_numpy()
    is_known = on_grid.notna().to_numpy()
    waits = np.diff(dates[is_known], append=dates[-1])
    wait_at_row = waits[is_known.cumsum() - 1]
    in_gap = (wait_at_row > LONGEST_CLOSURE) & on_grid.index.day_of_week.isin(regular_days)
    kept = on_grid[is_known | in_gap]
    # With no frequency, the dates no longer claim to hold a row for every open day.
    return kept.set_axis(pd.DatetimeIndex(kept.index, freq=None))


def _on_grid(series: pd.Series, timeline: Timeline, name: str) -> tuple[pd.Series, Timeline]:
    """The series with a row for every step, blank where it has no value."""
    grid = _grid(series.index, timeline, most=2 * len(series) + 10)
    if grid is None:
        raise _uneven(name)
    if grid.equals(series.index):
        return series if grid is series.index else series.set_axis(grid), timeline
    on_grid = series.reindex(grid)
    if on_grid.count() < series.count():
        raise _uneven(name)
    return on_grid, timeline


def _grid(index: pd.Index, timeline: Timeline, most: int) -> pd.Index | None:
    """Every step from the first time to the last; None if there are more than `most`."""
    if isinstance(index, pd.RangeIndex) or len(index) < 2:
        return index
    first = index[0]
    last = index[-1]
    if isinstance(index, pd.PeriodIndex):
        periods = pd.period_range(first, last, name=index.name)
        return periods if len(periods) <= most else None
    length = timeline.step_length
    if length is None:
        if isinstance(timeline.step, float):
            return index if np.allclose(np.diff(index), timeline.step, rtol=0.02, atol=0) else None
        numbers = pd.RangeIndex(first, last + 1, timeline.step, name=index.name)
        return numbers if len(numbers) <= most else None

    if not timeline.has_closures and index.freq == timeline.step:
        return index
    open_share = len(timeline.open_days) / 7 * (len(timeline.open_times) * length / DAY or 1)
    if (last - first) / length * open_share > most:
        return None
    if length > DAY:  # pandas makes weeks and months one at a time, but checks them quickly
        with suppress(ValueError):
            return pd.DatetimeIndex(index, freq=timeline.step)
    return timeline.between(first, last).rename(index.name)


def _uneven(name: str) -> ValueError:
    return ValueError(
        f"The times of {name} are not evenly spaced, or over half of them are absent. Put them on "
        "a grid, as in .resample('MS').mean(). Or pass calendar='working' for values in opening "
        "hours, or calendar='trading' (or .to_numpy()) to count each row as one step."
    )
