"""Rain generators scored against their records.

`python -m benchmarks rain FILE [COLUMN]` scores a file of daily rain in mm, as `read_series` reads
it. The column is precip_mm unless COLUMN names another.
"""

from pathlib import Path

import pandas as pd

import tsbook
from tsbook import rain

from .harness import report

STATIONS = ["rain_fort_collins", "rain_tunis", "rain_brussels"]
MODELS = ["wetness", "chain"]
HEADINGS = {
    "yearly SD": "yearly SD",
    "dry spell, mean": "dry spell",
    "monthly SD": "monthly SD",
    "dry spell, 95th percentile": "dry spell p95",
    "wettest day of the year, mean": "maxima, mean",
    "wettest day of the year, SD": "maxima, SD",
}


def ratios(table: pd.DataFrame) -> dict[str, float]:
    return {heading: table.loc[row, "ratio"] for row, heading in HEADINGS.items()}


def scores(table: pd.DataFrame) -> dict[str, float]:
    """Ratios to the record; the worst month as a share of its allowance of 5% or 1 mm."""
    error, months = table["synthetic"] - table["record"], table.index[-12:]
    allowance = (0.05 * table["record"][months]).clip(lower=1)
    return {
        "worst month": (error[months].abs() / allowance).max(),
        "wet days, points": error["wet days, %"],
        **ratios(table),
    }


def against_record(name: str, record: pd.Series, model: str) -> list[dict[str, object]]:
    """A record with gaps is scored twice, since dropping each year that lacks a day loses much."""
    synthetic = rain.fit_generator(record, model=model).simulate(100, paths=100, rng=1)
    rows = [{"station": name, "model": model, **scores(rain.compare(record, synthetic))}]
    if record.hasnans:
        filled = record.fillna(record.groupby(record.index.month).transform("mean"))
        totals = scores(rain.compare(filled, synthetic))
        kept = {key: totals[key] for key in ("worst month", "yearly SD", "monthly SD")}
        rows.append({"station": "gaps at the month's mean", "model": model, **kept})
    return rows


def held_out(name: str, record: pd.Series, model: str) -> list[dict[str, object]]:
    """Fit to one half of the years and score the other, each way round."""
    middle = (record.index[0].year + record.index[-1].year) // 2
    halves = {"first": record[: str(middle)], "second": record[str(middle + 1) :]}
    rows: list[dict[str, object]] = []
    for (half, train), test in zip(halves.items(), reversed(halves.values()), strict=True):
        generator = rain.fit_generator(train, model=model)
        table = rain.compare(test, generator.simulate(round(len(test) / 365), paths=200, rng=1))
        inside = table["record"].between(table["low"], table["high"])
        outside = [short for row, short in HEADINGS.items() if not inside[row]]
        row = {"station": name, "model": model, "fitted to": half, **ratios(table)}
        rows.append(row | {"outside the 90% range": "; ".join(outside)})
    return rows


def run(path: str | None = None, column: str = "precip_mm") -> None:
    if path is None:
        records = {name: tsbook.load(name)["precip_mm"] for name in STATIONS}
    else:
        records = {Path(path).stem: tsbook.read_series(path, column, calendar="daily")}
    cases = [(name, record, model) for name, record in records.items() for model in MODELS]
    report(
        "10,000 synthetic years over the record. Targets: worst month under 1, wet days within\n"
        "1 point, yearly SD and dry spell 0.9 to 1.1. The wetness model is fitted to those four,\n"
        "and not to the last four.",
        [row for case in cases for row in against_record(*case)],
    )
    report(
        "Synthetic years over the half of the record that the fit did not see",
        [row for case in cases for row in held_out(*case)],
    )
