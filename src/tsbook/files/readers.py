"""The two readers: a user's file as a dated Series, or as a DataFrame."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal

import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import as_numbers, as_series
from .columns import read_columns
from .rules import Column, Rules


def read_series(
    path: str | os.PathLike[str],
    column: Column | None = None,
    *,
    date: Column | Sequence[Column] | None = None,
    date_format: str | None = None,
    dayfirst: bool | None = None,
    century: int | None = None,
    year: int | Literal["start", "end"] | None = None,
    repeated: Literal["first", "last", "mean", "sum"] | None = None,
    decimal: str | None = None,
    brackets: Literal["negative", "positive"] | None = None,
    replace: Mapping[Any, float | None] | None = None,
    sheet: str | None = None,
    block: int | None = None,
    calendar: Calendar = None,
) -> pd.Series:
    """One column of a text or Excel file of up to 250 MB, as a Series in time order.

    Titles, notes, rows of units and totals are passed over. A time that is absent or marked as
    missing is NaN, and blanks at either end are dropped. Years alone give an index of numbers,
    and an interval is dated by its start. Whatever the file leaves open is an error that names
    the argument to settle it.

    :param column: The values, by name or by position from 0. Not needed if there is one column of
        numbers, or a row for each year with a column for each month. If the dates run across the
        top, it names a row.
    :param date: The column of dates, or a list such as ``["Year", "Month", "Day"]``.
    :param date_format: How the dates are written, in the codes of ``strftime``, as in
        ``"%y-%m-%d"``. ``%q`` is a quarter.
    :param dayfirst: Whether 01/02/2024 is 1 February (True) or 2 January (False).
    :param century: such as 1900, the century in which a series with two-digit years starts.
    :param year: For fiscal or water years, whether each is named by the calendar year of its
        ``"start"`` or its ``"end"``. For a typical year, or dates with no year, the one year to
        put them all in.
    :param repeated: What to keep of the values that share a time, as when the clocks go back:
        the ``"first"``, the ``"last"``, their ``"mean"`` or their ``"sum"``.
    :param decimal: The decimal mark, ``"."`` or ``","``. The other one separates thousands.
    :param brackets: Whether (12) is ``"negative"`` or ``"positive"``. Money is taken as negative.
    :param replace: What cells stand for, as in ``{"-": 0, -9999: None}``. None means missing.
    :param sheet: The name of a workbook's sheet, if several have the column.
    :param block: Which rows to read, counting from 0, if there are several tables or kinds of
        date. Without it, months are read in preference to years that cover the same time.
    :param calendar: ``"daily"`` keeps every day, even if the dates skip weekends. ``"working"``
        keeps every open day or hour, with holidays as NaN. ``"trading"`` keeps only the rows with
        a value, however they are spaced.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "sales.csv")
    ...     _ = file.write_text("Shop 7\\nDay;Sales\\n16.03.2024;1.204,5\\n14.03.2024;980\\n"
    ...                         "13.03.2024;1.011\\n")
    ...     read_series(file)
    date
    2024-03-13    1011.0
    2024-03-14     980.0
    2024-03-15       NaN
    2024-03-16    1204.5
    Freq: D, Name: Sales, dtype: float64
    """
    rules = Rules(
        date=date,
        date_format=date_format,
        dayfirst=dayfirst,
        century=century,
        year=year,
        repeated=repeated,
        decimal=decimal,
        brackets=brackets,
        replace=replace,
        sheet=sheet,
        block=block,
        calendar=calendar,
    )
    if isinstance(column, list | tuple):
        raise TypeError("read_series reads one column. For several, use tsbook.read_table.")
    frame = read_columns(path, [] if column is None else [column], rules, only_one=True)
    series = frame.iloc[:, 0]
    _check_values(series, "column")
    return _on_calendar(series, f"the column {series.name!r}", calendar)


def read_table(
    path: str | os.PathLike[str], columns: Iterable[Column] | Column | None = None, **options: Any
) -> pd.DataFrame:
    """Several columns of a file on one index, by the rules of :func:`read_series`.

    The calendar is settled once for all the columns. The index runs from the first value in any
    column to the last, and a column is NaN wherever it has no value. A holiday, on which no column
    has a value, is a row of NaN if at least half the columns have a weekly pattern. Otherwise it
    is closed up, as returns need.

    :param columns: The values, by name or by position from 0. By default, every column of numbers
        that is not part of the date.
    :param options: Any other argument of :func:`read_series`. It applies to every column.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "shop.csv")
    ...     _ = file.write_text("Month,Sales,Price,Note\\n2024-03,52,,sale\\n2024-02,40,2.5,\\n"
    ...                         "2024-01,43,2.4,\\n")
    ...     read_table(file)
                Sales  Price
    date
    2024-01-01   43.0    2.4
    2024-02-01   40.0    2.5
    2024-03-01   52.0    NaN
    """
    known = [field.name for field in fields(Rules)]
    if unknown := options.keys() - known:
        raise TypeError(f"read_table has no argument {min(unknown)!r}. It takes columns, {known}.")
    rules = Rules(**options)
    if columns is None:
        wanted = []
    else:
        wanted = [columns] if isinstance(columns, str | int) else list(columns)
        if not wanted or len(set(wanted)) < len(wanted):
            raise ValueError(f"columns must list one or more columns once each, not {wanted}.")

    frame = read_columns(path, wanted, rules, only_one=False).sort_index()
    # A column that was not asked for may be nearly empty, so long as one is not.
    for name in frame if wanted else [frame.count().idxmax()]:
        _check_values(frame[name], "columns")

    # Every column is given a value wherever any has one, so their calendars can differ only in
    # whether holidays are kept. The majority decides, and a tie keeps them.
    has_value = frame.notna().any(axis=1)
    filled = frame.ffill().bfill().dropna(axis=1, how="all").where(has_value, axis=0)
    indexes = [_on_calendar(filled[name], "the table", rules.calendar).index for name in filled]
    indexes.sort(key=len)
    return frame.reindex(indexes[len(indexes) // 2])


def _check_values(series: pd.Series, argument: str) -> None:
    if series.count() < 2:
        raise ValueError(
            f"There are fewer than two numbers in the column {series.name!r}. Choose another with "
            f"{argument}=."
        )


def _on_calendar(series: pd.Series, name: str, calendar: Calendar) -> pd.Series:
    series = as_numbers(series, name)
    try:
        return as_series(series, name, gaps=True, calendar=calendar)
    except ValueError as error:
        if calendar or not isinstance(series.index, pd.DatetimeIndex):
            raise
        raise ValueError(
            f"The times of {name} are not evenly spaced, or over half of them are absent. Look for "
            'a mistyped date. Pass calendar="working" for values in opening hours, or '
            'calendar="trading" to read the rows as they are, and then put them on a grid with '
            ".resample()."
        ) from error
