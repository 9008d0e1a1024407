"""How a series moves through time: its step, its season and the times that come next."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas import offsets

from .steps import DAY, WEEK, YEAR, Step, duration

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)  # Monday is 0, as in pandas


@dataclass(frozen=True)
class Timeline:
    """The calendar of one series. It is settled once, on input, and a fit keeps it."""

    step: Step
    open_days: tuple[int, ...] = EVERY_DAY
    open_times: tuple[pd.Timedelta, ...] = ()  # of the day; empty unless there are opening hours
    trading: bool = False  # each row is a step, even if a holiday came before it

    @property
    def step_length(self) -> pd.Timedelta | None:
        """How long one step lasts; None without dates."""
        return duration(self.step) if isinstance(self.step, offsets.BaseOffset) else None

    @property
    def period(self) -> int:
        """Steps in a day for hours, in a week for days, in a year for longer steps; otherwise 1."""
        length = self.step_length
        if length is None:
            return 1
        if length == DAY:
            return 1 if self.trading else len(self.open_days)
        if length == WEEK:
            return 52
        if self.open_times:
            return len(self.open_times)
        cycle = DAY if length < DAY else YEAR
        return 1 if cycle % length else cycle // length

    @property
    def week(self) -> int | None:
        """Steps in a week, for a series with several steps in a day; otherwise None."""
        length = self.step_length
        if length is None or length >= DAY or self.period == 1:
            return None
        return self.period * len(self.open_days)

    @property
    def has_closures(self) -> bool:
        """Whether some days of the week, or some times of the day, are not steps."""
        return self.open_days != EVERY_DAY or bool(self.open_times)

    def between(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """Every step from one date to another, holidays included."""
        if self.has_closures and self.step_length == DAY:
            weekmask = "".join("1" if day in self.open_days else "0" for day in EVERY_DAY)
            open_day = offsets.CustomBusinessDay(weekmask=weekmask)
            return pd.date_range(first, last, freq=open_day, unit=first.unit)
        dates = pd.date_range(first, last, freq=self.step, unit=first.unit)
        if self.open_days != EVERY_DAY:
            dates = dates[dates.day_of_week.isin(self.open_days)]
        if self.open_times:
            dates = dates[time_of_day(dates).isin(self.open_times)]
        return dates

    def after(self, index: pd.Index, steps: int) -> pd.Index:
        """The next `steps` times after an index: dates, years or row numbers."""
        last = index[-1]
        step: Any = self.step
        if isinstance(index, pd.PeriodIndex):
            return pd.period_range(last + 1, periods=steps, name=index.name)
        if isinstance(step, float):
            return pd.Index(last + step * np.arange(1, steps + 1), name=index.name)
        if not isinstance(index, pd.DatetimeIndex):
            return pd.RangeIndex(last + step, last + step * steps + 1, step, name=index.name)
        if self.has_closures:
            weeks = steps // (self.week or len(self.open_days)) + 2
            dates = self.between(last, last + pd.DateOffset(weeks=weeks))
            return dates[dates.searchsorted(last, "right") :][:steps].rename(index.name)
        # A holiday may have moved the last date off its place, such as the end of the month.
        place = min(step.rollback(last), step.rollforward(last), key=lambda date: abs(date - last))
        return pd.date_range(
            place + step, periods=steps, freq=step, name=index.name, unit=index.unit
        )

    def describe(self, series: pd.Series) -> str:
        """The size, span and gaps of a series on this timeline, for a printed result."""
        index = series.index
        missing = int(np.isnan(series.to_numpy()).sum())
        text = f"{len(series) - missing} values"
        if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index[0] > 1:
            text += f", {label(index[0])} to {label(index[-1])}"
        if self.trading:
            text += ", in trading time"
            if self.step_length == DAY:
                closed = self.between(index[0], index[-1]).normalize().difference(index.normalize())
                text += f" ({len(closed)} blank weekdays closed up)"
        elif self.open_days != EVERY_DAY:
            text += f", {len(self.open_days)} days a week"
        return text + (f", {missing} missing" if missing else "")


def time_of_day(dates: pd.DatetimeIndex) -> pd.TimedeltaIndex:
    """The time since midnight, by the wall clock."""
    wall = dates.tz_localize(None)
    return wall - wall.normalize()


def day_numbers(dates: pd.DatetimeIndex) -> np.ndarray:
    """The days since 1 January 1970, by the wall clock."""
    return dates.tz_localize(None).to_numpy().astype("datetime64[D]").astype(int)


def label(time: object) -> str:
    """A time as a message or a title should show it."""
    return str(time).removesuffix(" 00:00:00")
