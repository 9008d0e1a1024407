"""Diffuse-fraction models and the sunshine generator, scored against measured records.

    python -m benchmarks solar
    python -m benchmarks solar FILE.csv LATITUDE LONGITUDE ALTITUDE STAMP

The file is separated by commas. Its first column holds ISO 8601 stamps with their UTC offset.
Columns whose names begin with ghi and dhi hold W/m².
Hours with a 1 in an optional column `suspect` are not scored.
ALTITUDE is in metres (DIRINT needs it), and STAMP is start, middle or end.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pvlib

import tsbook
from tsbook import solar
from tsbook.solar.records import as_irradiance
from tsbook.solar.sun import HOUR, HOURS_TO_MIDDLE

from .harness import report

BUNDLED = {"golden": (39.742, -105.179, 1829), "graz": (47.0472, 15.4364, 344)}
CANDIDATES = [
    ("variability",),
    ("variability", "clearness:variability"),
    ("clear_level",),
    ("clear_gap",),
    ("clearness:clear_gap",),
    ("clearness:clearness",),
    ("solar_time:solar_time",),
    ("clearness:elevation",),
    ("clearness:daily_clearness",),
]
WINTER = [11, 12, 1, 2]
FOLDS, LEAST_GAIN, YEARS = 5, 0.01, 200


@dataclass
class Station:
    name: str
    data: pd.DataFrame
    latitude: float
    longitude: float
    altitude: float
    stamp: str = "end"

    def __post_init__(self):
        self.ghi, self.dhi = self.column("ghi"), self.column("dhi")
        self.dhi = as_irradiance(self.dhi, "dhi")
        self.table = self.predictors(self.ghi)
        self.measured = (self.dhi / self.ghi).clip(0, 1).reindex(self.table.index)
        scored = self.table.usable & self.measured.notna()
        if "suspect" in self.data:
            scored &= self.data.suspect.reindex(self.table.index) != 1
        self.week = self.table.day.dt.isocalendar().week.astype(int)
        self.odd, self.even = (self.table[scored & (self.week % 2 == r)] for r in (1, 0))

    def column(self, prefix):
        names = [name for name in self.data if name.startswith(prefix)]
        if len(names) != 1:
            raise SystemExit(
                f"Expected one column named {prefix}..., in {list(self.data)}.\n{__doc__}"
            )
        return self.data[names[0]]

    def predictors(self, ghi):
        return solar.predictors(ghi, self.latitude, self.longitude, stamp=self.stamp)

    def fit_generator(self):
        return solar.fit_generator(self.ghi, self.latitude, self.longitude, stamp=self.stamp)

    @cached_property
    def fits(self):
        terms = {"BRL, fitted": solar.BRL, "extended": solar.EXTENDED}
        return {name: solar.fit_brl(self.odd, self.dhi, terms[name]) for name in terms}

    def by_pvlib(self, ghi, model, method="nrel_numpy"):
        """The diffuse fraction, with the sun at mid-hour and the site's air pressure."""
        middle = ghi.index + HOURS_TO_MIDDLE[self.stamp] * HOUR
        place = self.latitude, self.longitude, self.altitude
        zenith = pvlib.solarposition.get_solarposition(middle, *place, method=method).zenith
        g = ghi.set_axis(middle)
        if model == "dirint":
            pressure = pvlib.atmosphere.alt2pres(self.altitude)
            dhi = g - pvlib.irradiance.dirint(g, zenith, middle, pressure) * pvlib.tools.cosd(
                zenith
            )
        elif model == "boland":
            dhi = pvlib.irradiance.boland(g, zenith, middle, 7.997, 0.586).dhi
        else:
            dhi = pvlib.irradiance.erbs(g, zenith, middle).dhi
        return (dhi / g).set_axis(ghi.index)

    def cross_validated(self, terms):
        """RMSE within the odd weeks, each predicted by a fit to the other folds."""
        fold = self.week[self.odd.index] // 2 % FOLDS
        held_out = [
            solar.fit_brl(self.odd[fold != k], self.dhi, terms).predict(self.odd[fold == k])
            for k in fold.unique()
        ]
        return rms(self.measured - pd.concat(held_out))


def rms(errors):
    return np.sqrt((errors**2).mean())


def choose_terms(stations):
    """Add the best candidate while it lowers the mean RMSE by 1%. Even weeks play no part."""

    def score(step, added, terms):
        scores = {s.name: s.cross_validated(terms) for s in stations}
        return {"step": step, "added": added, **scores, "mean": np.mean([*scores.values()])}

    terms, rows = solar.BRL, [score(0, "(BRL)", solar.BRL)]
    best = rows[0]
    while trials := {" + ".join(c): terms + c for c in CANDIDATES if not set(c) & set(terms)}:
        scored = [score(best["step"] + 1, added, trial) for added, trial in trials.items()]
        rows += sorted(scored, key=lambda row: row["mean"])
        winner = rows[-len(scored)]
        if winner["mean"] > (1 - LEAST_GAIN) * best["mean"]:
            break
        best, terms = winner, trials[winner["added"]]
    report("Forward selection: cross-validated RMSE within the odd weeks", rows)
    print(f"Chosen: {terms[len(solar.BRL) :]}; the same as EXTENDED: {terms == solar.EXTENDED}")


def even_weeks(station):
    table = station.table
    fractions = {
        "Erbs": station.by_pvlib(table.ghi, "erbs"),
        "DIRINT": station.by_pvlib(table.ghi, "dirint"),
        "Boland": solar.boland(table),
        "BRL": solar.brl(table),
        "BRL, Lauret": solar.brl(table, "lauret"),
        **{name: fit.predict(table) for name, fit in station.fits.items()},
    }
    # Every model is scored on the same hours: DIRINT has no answer for one with no neighbours.
    errors = pd.DataFrame(fractions).rsub(station.measured, axis=0).loc[station.even.index].dropna()
    weekly = (errors[["extended", "DIRINT"]] ** 2).groupby(station.week).sum().to_numpy()
    resampled = np.random.default_rng(0).choice(weekly, (2000, len(weekly))).sum(axis=1)
    low, high = 100 * np.quantile(1 - np.sqrt(resampled[:, 0] / resampled[:, 1]), [0.025, 0.975])
    scores = rms(errors)
    return {
        "site": station.name,
        "hours": len(errors),
        **scores,
        "% below DIRINT": 100 * (1 - scores["extended"] / scores["DIRINT"]),
        "95%, resampling weeks": f"{low:.1f} to {high:.1f}",
    }


def across_sites(stations):
    return [
        {"model": name, "fitted at": source.name}
        | {s.name: rms(s.measured - source.fits[name].predict(s.even)) for s in stations}
        for name in stations[0].fits
        for source in stations
    ]


def climate(table):
    """Statistics of a table from `predictors`."""
    daily = table.groupby("day").daily_clearness.first().asfreq("D")
    # Gaps must not bias the total, so each month and hour of the day gets its own mean.
    means = (
        table.ghi.clip(0).groupby([table.day.dt.month, table.index.tz_convert(None).hour]).mean()
    )
    days = pd.date_range("2001", periods=365).month.value_counts()
    monthly = means.groupby(level=0).sum() * days / 1000
    return monthly, {
        "kWh/m² a year": monthly.sum(),
        "hourly lag 1": table.clearness.autocorr(),
        "daily lag 1": daily.autocorr(),
        "hourly sd": table.clearness.std(),
        "daily sd": daily.std(),
        "daily 5%": daily.quantile(0.05),
        "daily 95%": daily.quantile(0.95),
        "variability": table.variability.mean(),
    }


def generated(station):
    simulated = station.predictors(station.fit_generator().simulate(YEARS, rng=0))
    (months, record), (model_months, model) = climate(station.table), climate(simulated)
    totals = simulated.ghi.groupby(simulated.day.dt.year).sum().nlargest(YEARS)
    outside = (simulated.ghi < 0) | (simulated.ghi > simulated.extraterrestrial)
    model |= {
        "total, % off": 100 * (model_months.sum() / months.sum() - 1),
        "worst month, % off": 100 * (model_months / months - 1).abs().max(),
        "Nov-Feb, % off": 100 * (model_months[WINTER].sum() / months[WINTER].sum() - 1),
        "sd of years, %": 100 * totals.std() / totals.mean(),
        "out of bounds": outside.sum(),
    }
    return [
        {"site": station.name, "": "record", **record},
        {"site": station.name, "": "simulated", **model},
    ]


def read_station(path, latitude, longitude, altitude, stamp):
    try:
        data = pd.read_csv(path, index_col=0).dropna(how="all")
    except (OSError, ValueError) as error:
        raise SystemExit(f"{path} is not a UTF-8 CSV file: {error}\n{__doc__}") from None
    if not data.index.astype(str).str.contains(r":\d\d ?(?:Z|[+-]\d\d(?::?\d\d)?)$").all():
        raise SystemExit(f"The file needs commas, a header, and stamps with offsets.\n{__doc__}")
    data = data.rename(columns=lambda name: name.strip().lower())
    data.index = pd.to_datetime(data.index, format="ISO8601", utc=True)
    return Station(Path(path).stem, data, float(latitude), float(longitude), float(altitude), stamp)


def bundled():
    return [Station(name, tsbook.load(f"solar_{name}"), *site) for name, site in BUNDLED.items()]


def run(*arguments):
    if len(arguments) not in (0, 5):
        raise SystemExit(__doc__)
    stations = bundled()
    try:
        shown = [read_station(*arguments)] if arguments else stations
    except (TypeError, ValueError) as error:
        raise SystemExit(str(error)) from None
    if not arguments:
        choose_terms(stations)
    report("RMSE of the diffuse fraction in even weeks", [even_weeks(s) for s in shown])
    report("The same, across sites", across_sites(stations + shown if arguments else stations))
    report(f"The generator, over {YEARS} years", [row for s in shown for row in generated(s)])
