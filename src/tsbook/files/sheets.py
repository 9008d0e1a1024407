"""The cells of a text file or a workbook, as text. Nothing here interprets them."""

import glob
import io
import re
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .cells import BETWEEN

try:
    import duckdb
    from bs4 import UnicodeDammit
    from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError
except ImportError as error:
    raise ImportError(
        f'read_series needs {error.name}. In your checkout of the book, run: pip install ".[files]"'
    ) from error

MAX_BYTES = 250_000_000
MAX_COLUMNS = 2_000
MAX_WORKBOOK_CELLS = 10_000_000
TOP_ROWS = 500
SNIFF = """SELECT Delimiter FROM sniff_csv(?, all_varchar = true, quote = '', comment = '',
    null_padding = true, buffer_size = 1000000)"""
# Hidden from the sniffer: quoted text, marks between words, and commas, which are its default.
MISLEADING = re.compile(r'"[^"\n]*"?|(?<=[a-z])[;|](?= ?[a-z])|,', re.I)
# With the columns given, no line is skipped. Only the padding of a short line is NULL.
READ = """SELECT list(list_count([*COLUMNS(*)])), string_agg(coalesce(COLUMNS(*), ''), chr(13))
    FROM read_csv(?, delim = ?, columns = ?, auto_detect = false, header = false, quote = '"',
    escape = '"', null_padding = true, nullstr = chr(30), parallel = false,
    hive_partitioning = false)"""


Row = Sequence[str]


class Sheet(NamedTuple):
    top: list[Row]  # the first rows
    column: Callable[[int], str]  # any whole column, joined
    lengths: np.ndarray  # how many cells each row has
    separator: str = ""


def read_sheets(path: Path) -> dict[str, Sheet]:
    """Each sheet of a workbook by name; a text file is one sheet."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}. Give the path of one file.")
    _check_limit(path.stat().st_size, MAX_BYTES, "bytes")
    try:
        if path.suffix.lower() in {".xlsx", ".xlsm", ".xls", ".ods"}:
            return _workbook(path)
        return {path.name: _text_file(path)}
    except (duckdb.Error, CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path.name} cannot be read as a table. Look for an unclosed quote, a row with too "
            "many cells or the wrong extension, or save it again from a spreadsheet as CSV UTF-8."
        ) from error


def _check_limit(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"The file holds {size:,} {unit}, and the limit is {limit:,}. Export fewer columns or "
            "a shorter period, and delete any stray cells far from the table."
        )


@cache
def _database() -> duckdb.DuckDBPyConnection:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={**offline, "threads": 1, "temp_directory": ""})


def _query(sql: str, text: str, *settings: Any) -> list[Any]:
    """DuckDB sees only a copy, so the user's path is never taken for a pattern or an address."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.csv")
        copy.write_text(text, "utf-8", newline="")
        answer = _database().cursor().execute(sql, [glob.escape(str(copy)), *settings])
        return [column[0] for column in answer.fetchnumpy().values()]


def _decoded(path: Path) -> str:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    if decoded.unicode_markup and decoded.contains_replacement_characters:
        raise ValueError(f"{path.name} is not text that can be read. Save it as CSV UTF-8.")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    return newlines.decode(decoded.unicode_markup or "", final=True)


def _text_file(path: Path) -> Sheet:
    text = f"{_decoded(path)}\nend\n"  # the last row shows whether every quote was closed

    # Titles and footnotes would mislead the sniffer, so it is shown a few rows from the middle.
    # A wrong guess is refused later, since it leaves rows whose date and value are not apart.
    lines = text[:1_000_000].split("\n", TOP_ROWS)[:TOP_ROWS]
    rows = list(filter(re.compile(r"[^#]*\d\d").match, lines))
    middle = rows[len(rows) // 2 :][: 1 + min(len(rows) // 8, 4)]
    [separator] = _query(SNIFF, MISLEADING.sub("0", "\n".join(middle)) or "0")
    width = 1 + max(line.count(separator) for line in lines + text[-2000:].split("\n"))
    _check_limit(width, MAX_COLUMNS, "columns")
    types = {f"c{j}": "VARCHAR" for j in range(width)}
    lengths, *columns = _query(READ, text, separator, types)

    # An unclosed quote takes in the rows after it, up to the next quote or the end of the file.
    taken_in = re.compile(rf"\n[^\n\r]*\d[{separator}]\S", re.A).search
    if str(columns[0]).rsplit(BETWEEN, 1)[-1] != "end" or any(map(taken_in, columns)):
        raise ValueError(f'{path.name} has an unclosed quote ("). Close it or delete it.')
    top = [map(str.strip, column.split(BETWEEN, TOP_ROWS)[:TOP_ROWS]) for column in columns]
    return Sheet(list(zip(*top, strict=True)), columns.__getitem__, lengths, separator)


def _workbook(path: Path) -> dict[str, Sheet]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_limit(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes")
    with CalamineWorkbook.from_path(path) as book:
        tabs = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
        size = sum((tab.total_height + 1) * tab.width for tab in tabs)
        _check_limit(size, MAX_WORKBOOK_CELLS, "cells")
        return {tab.name: _worksheet(tab) for tab in tabs}


def _worksheet(tab: CalamineSheet) -> Sheet:
    # One flat list: a million small lists would keep the garbage collector busy.
    cells, width = list(chain.from_iterable(tab.iter_rows(preserve_errors=True))), tab.width or 1
    del cells[: -tab.height * width]  # the empty rows above the first cell
    first = [_as_text(cell).strip() for cell in cells[: TOP_ROWS * width]]
    top: list[Row] = [first[start : start + width] for start in range(0, len(first), width)]
    lengths = np.zeros(len(cells) // width, int)  # no separator, so no row can overflow
    return Sheet(top, lambda j: BETWEEN.join(map(_as_text, cells[j::width])), lengths)


_recurring = lru_cache(86_400)(str)  # a long series repeats its days and its times of day


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        # An exponent says that the point is a decimal point, whatever the text cells use.
        text = repr(cell).removesuffix(".0")
        return f"{text}e0" if "." in text and "e" not in text else text
    if isinstance(cell, datetime):
        if cell.microsecond in (1000, 999_000):  # times filled down by a formula drift
            cell = pd.Timestamp(cell).round("s")
        return f"{_recurring(cell.date())} {_recurring(cell.time())}"
    return cell.value if isinstance(cell, CellError) else str(cell).replace(BETWEEN, "\n")
