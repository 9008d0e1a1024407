"""Dates from text, in any one of the usual spellings."""

import re
from collections import defaultdict
from datetime import timedelta, timezone
from functools import lru_cache

import numpy as np
import pandas as pd

from .cells import Cells

LANGUAGES = [
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "jänner feb mrz",
]
NAMES = {name: month for names in LANGUAGES for month, name in enumerate(names.split(), 1)}
MONTHS = {name[:n]: NAMES[name] for name in NAMES for n in range(3, 11) if name[:n] != "jui"}

# In a spelling, each of these characters stands for its pattern.
PARTS = {
    "Y": r"(?P<year>\d{4})",
    "A": r"(?P<year>\d{4}|\d\d)",
    "M": r"(?P<month>\d\d?)",
    "N": f"(?P<name>{'|'.join(MONTHS)})",
    "D": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "Q": r"q(?P<quarter>\d)",
    "_": r"[-/., ]+",
    "~": r"[-/., ]*",
}
SPELLINGS = [
    "Y_M_D", "Y_N_D", "D~N~A", "N_D_A", r"(?P<first>\d\d?)_(?P<second>\d\d?)_A",
    "Y~N", "N~A", "Y~mM", "M[-/]Y", "Y[-/ ]M", r"(?P<month>\d\d)\.Y", r"Y\.(?P<month>\d\d)",
    "Y~Q", "Q_Y", r"Y~w(?P<week>\d\d?)", r"Y-(?P<ordinal>\d{3})", r"(?P<year>\d{3,4})",
    r"Y(?P<month>\d\d)(?:(?P<day>\d\d)(?:t?(?P<hh>\d\d)(?P<mm>\d\d)?(?P<ss>\d\d)?)?)?",
]  # fmt: skip
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
CLOCK = (
    r"(?:[t, ]+(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<sec>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
PATTERNS = [f" *{WEEKDAY}{text.translate(str.maketrans(PARTS))}{CLOCK} *" for text in SPELLINGS]
SAME_AS = {"hh": "hour", "mm": "minute", "ss": "sec", "name": "month"}
KINDS = ["day", "first", "ordinal", "week", "quarter", "month", "year"]  # by a date's finest part
Fields = dict[str, np.ndarray]


@lru_cache(maxsize=4096)
def date_parts(shape: str) -> dict[str, slice]:
    """Where each part is in a shape such as "00 May 0000". Empty if that is no date."""
    text = re.sub(r"\s", " ", shape.lower())
    for pattern in PATTERNS:
        if len(text) <= 60 and (match := re.fullmatch(pattern, text, re.A)):
            return {part: slice(*match.span(part)) for part in match.groupdict() if match[part]}
    return {}


def read_dates(cells: Cells, dayfirst: bool | None, century: int | None) -> pd.Index:
    """Dates, or whole years if the cells hold nothing more."""
    fields, kind = _fields(cells)
    year = fields["year"]
    if (short := fields["short"] == 1).any():
        if century is None:
            raise ValueError(
                f"The date {cells[short][0]!r} gives its year as {year[short][0]:02d}, with no "
                "century. Pass century=1900 or century=2000, for the century in which the series "
                "starts."
            )
        # The series starts after the longest run of unused years: 98, 99, 00, 01 starts at 98.
        used = np.unique(year[short])
        start = used[np.diff(used, prepend=used[-1] - 100).argmax()]
        year[short] += century + 100 * (year[short] < start)
    if kind == "year":
        return pd.Index(year, name="year")
    if kind == "month" and len(cells) > 1 and (fields["month"] == (year + 1) % 100).all():
        raise ValueError(f"{cells[0]!r} looks like a span of two years. Keep only the first year.")

    orders = [True, False] if dayfirst is None and kind == "first" else [dayfirst]
    readings = [_days(fields, kind, order) for order in orders]
    days = min(readings, key=lambda reading: np.isnat(reading).sum())
    _refuse(cells[np.isnat(days)], "" if dayfirst is None else f" with dayfirst={dayfirst}")
    if not np.isnat(other := readings[-1]).any() and (differ := days != other).any():
        raise ValueError(
            f"The dates are ambiguous: {cells[differ][0]!r} could be {days[differ][0]} or "
            f"{other[differ][0]}. Pass dayfirst=True for the first, or dayfirst=False for the "
            "second."
        )
    return _with_clock(days, fields, cells).rename("date")


def _fields(cells: Cells) -> tuple[Fields, str]:
    """Each part of the dates as integers (0 if absent), and the kind that they all are."""
    fields: Fields = defaultdict(lambda: np.zeros(len(cells), np.int64))
    kinds: dict[str, str] = {}
    for shape, rows, texts in cells.by_shape():
        if not (places := date_parts(shape)):
            _refuse(cells[rows])
        parts = {SAME_AS.get(part, part): shape[place].lower() for part, place in places.items()}
        # Cells of one shape have their digits in the same places.
        letters = np.frombuffer(texts.tobytes().decode().encode("ascii", "replace"), np.uint8)
        digits = letters.reshape(len(rows), -1) - ord("0")
        for (part, text), place in zip(parts.items(), places.values(), strict=True):
            if text.isdigit():
                powers = np.arange(9 if part == "fraction" else len(text))[::-1][: len(text)]
                fields[part][rows] = digits[:, place] @ 10**powers
            else:
                fields[part][rows] = (MONTHS | {"+": 1, "-": -1, "am": 0, "pm": 12})[text]
        if "half" in parts:
            _refuse(cells[rows[fields["hour"][rows] > 12]])
            fields["hour"][rows] = fields["hour"][rows] % 12 + fields["half"][rows]
        if shape.strip().isdigit() and "month" in parts:  # 123456 is more likely a number
            _refuse(cells[rows[(fields["year"][rows] < 1500) | (fields["year"][rows] > 2200)]])
        fields["short"][rows] = len(parts["year"]) == 2
        kinds.setdefault(next(kind for kind in KINDS if kind in parts), cells[rows[0]])
    if len(kinds) > 1:
        one, other, *_ = kinds.values()
        raise ValueError(
            f"The dates {one!r} and {other!r} are of different kinds. Keep the rows of one kind, "
            "written one way. If a spreadsheet converted only some dates, it may have swapped "
            "their days and months: go back to the original file."
        )
    return fields, kinds.popitem()[0]


def _days(fields: Fields, kind: str, dayfirst: bool | None) -> np.ndarray:
    """Calendar days, NaT where there is no such day."""
    month, day = fields.get("month", 1), fields.get("day", fields.get("ordinal", 1))
    if kind == "first":
        day, month = (fields["first"], fields["second"])[:: 1 if dayfirst else -1]
    if kind == "quarter":
        month = 3 * fields["quarter"] - 2
    start = (12 * (fields["year"] - 1970) + month - 1).astype("M8[M]")
    days = start.astype("M8[D]") + np.asarray(day - 1, "m8[D]")
    if kind == "week":  # an ISO week starts on Monday, and is in the year of its Thursday
        days = np.busday_offset(days, fields["week"] - 1, "forward", weekmask="Thu")
    within = "M8[Y]" if kind in ("week", "ordinal") else "M8[M]"
    exists = (month >= 1) & (month <= 12) & (days.astype(within) == start.astype(within))
    to_monday = np.timedelta64(3 * (kind == "week"), "D")
    return np.where(exists, days - to_monday, np.datetime64("NaT", "D"))


def _with_clock(days: np.ndarray, fields: Fields, cells: Cells) -> pd.DatetimeIndex:
    seconds = 3600 * fields["hour"] + 60 * fields["minute"] + fields["sec"]
    _refuse(cells[(seconds > 86400) | (fields["minute"] > 59) | (fields["sec"] > 59)])
    times = days + (10**6 * seconds + fields["fraction"] // 1000).astype("m8[us]")
    # Daily dates at one time of day are days, whatever daylight saving does to their offset.
    if not fields["sign"].any() or ((seconds == seconds[0]).all() and np.diff(days).all()):
        return pd.DatetimeIndex(times)
    if len(bare := cells[fields["sign"] == 0]):
        raise ValueError(f"The time {bare[0]!r} has no offset from UTC, and others do. Add one.")
    offsets = fields["sign"] * (60 * fields["zone"] + fields["zone_minute"])
    zone = timezone(timedelta(minutes=0 if np.ptp(offsets) else int(offsets[0])))
    return pd.DatetimeIndex(times - offsets.astype("m8[m]"), tz="UTC").tz_convert(zone)


def _refuse(wrong: Cells, reading: str = "") -> None:
    """Refuse the first of these cells, if there is one."""
    if len(wrong):
        raise ValueError(
            f"{wrong[0]!r} is not a date{reading}. Correct it, write all the dates in one order, "
            "or name another column with date=."
        )
