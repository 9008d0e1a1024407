"""The time that `tsbook.solar` takes, beside pvlib, scipy, R, or plain numpy."""

from functools import partial

import numpy as np
import pandas as pd
import pvlib
from scipy import optimize, special

from tsbook import solar
from tsbook.solar.diffuse import PUBLISHED
from tsbook.solar.sun import HOUR

from .harness import growth, in_r, report
from .rain_speed import against
from .solar import bundled

SUN_METHODS = "ephemeris", "nrel_numpy"  # pvlib's quickest, and its default
NLS = """x <- cbind(1, do.call(cbind, columns))
curve <- function(b) { p <- plogis(-drop(x %*% b)); structure(p, gradient = -p * (1 - p) * x) }
timed(function() summary(nls(d ~ curve(b), start = list(b = numeric(ncol(x))))))$seconds"""


def largest_when_usable(table, ours, theirs):
    return np.nanmax(np.abs(np.asarray(ours) - np.asarray(theirs))[table.usable])


def pvlib_clearness(station, ghi, method):
    """Two of the twelve columns of `predictors`: elevation and clearness."""
    middle, place = ghi.index - HOUR / 2, (station.latitude, station.longitude)
    zenith = pvlib.solarposition.get_solarposition(middle, *place, method=method).zenith
    top = pvlib.irradiance.get_extra_radiation(middle.day_of_year.to_numpy())
    return pvlib.irradiance.clearness_index(ghi.to_numpy(), zenith, top, max_clearness_index=1)


def columns(table, terms):
    return [np.prod([table[name].to_numpy() for name in t.split(":")], axis=0) for t in terms]


def plain_curve(table, terms, b):
    exponent = b[0] + sum(c * x for c, x in zip(b[1:], columns(table, terms), strict=True))
    return pd.Series(1 / (1 + np.exp(exponent)), table.index)


def measured(table, dhi):
    """The rows that a fit takes, and their diffuse fraction."""
    fraction = (dhi / table.ghi).to_numpy()
    rows = table.usable.to_numpy() & ~np.isnan(fraction)
    return table[rows], fraction[rows].clip(0, 1)


def scipy_fit(table, dhi):
    """With exact slopes, and standard errors that take the hours to be independent."""
    rows, d = measured(table, dhi)
    x = np.column_stack([np.ones(len(d)), *columns(rows, solar.EXTENDED)])

    def curve(x, *b):
        return special.expit(-x @ b)

    def slopes(x, *b):
        fitted = curve(x, *b)
        return (fitted * (fitted - 1))[:, None] * x

    return optimize.curve_fit(curve, x, d, np.zeros(x.shape[1]), jac=slopes)[0]


def races(station, ghi, dhi):
    table, fit = station.predictors(ghi), station.fits["extended"]
    gap, (rows, d) = partial(largest_when_usable, table), measured(table, dhi)
    zenith, days = 90 - table.elevation.to_numpy(), table.index.day_of_year.to_numpy()

    def from_ghi(model):
        return {f"{model}, {m}": partial(station.by_pvlib, ghi, model, m) for m in SUN_METHODS}

    return [
        against(
            "predictors",
            lambda: station.predictors(ghi).clearness,
            {f"clearness, {m}": partial(pvlib_clearness, station, ghi, m) for m in SUN_METHODS},
            gap,
        ),
        against(
            "predictors, then boland",
            lambda: solar.boland(station.predictors(ghi)),
            from_ghi("boland"),
            gap,
        ),
        against(
            "predictors, then predict",
            lambda: fit.predict(station.predictors(ghi)),
            from_ghi("dirint"),
            lambda *_: np.nan,  # different models, which the topic "solar" scores
        ),
        against(
            "boland",
            lambda: solar.boland(table),
            {
                "plain numpy": lambda: plain_curve(table, ["clearness"], [-7.997 * 0.586, 7.997]),
                "pvlib": lambda: pvlib.irradiance.boland(
                    ghi.to_numpy(), zenith, days, 7.997, 0.586
                ),
            },
            gap,
        ),
        against(
            "brl",
            lambda: solar.brl(table),
            {"plain numpy": lambda: plain_curve(table, solar.BRL, PUBLISHED["ridley"])},
            gap,
        ),
        against(
            "predict",
            lambda: fit.predict(table),
            {"plain numpy": lambda: plain_curve(table, solar.EXTENDED, fit.params.to_numpy())},
            gap,
        ),
        against(
            "fit_brl",
            lambda: solar.fit_brl(table, dhi),
            {"curve_fit": lambda: scipy_fit(table, dhi)},
            lambda ours, theirs: np.abs(ours.params - theirs).max(),
            nls=in_r(NLS, d=d, columns=columns(rows, solar.EXTENDED)),
        ),
    ]


def synthetic(station, years):
    """Simulated ghi, and a dhi that follows the station's fitted curve with independent noise."""
    ghi = station.fit_generator().simulate(years, rng=0)
    noise = np.random.default_rng(0).normal(0, 0.1, len(ghi))
    return ghi, ghi * (station.fits["extended"].predict(station.predictors(ghi)) + noise).clip(0, 1)


def growths(station):
    generator, years = station.fit_generator(), (1, 10, 100)
    ghi, dhi = zip(*(synthetic(station, n) for n in years), strict=True)
    ghi, dhi = dict(zip(years, ghi, strict=True)), dict(zip(years, dhi, strict=True))
    table = {n: station.predictors(ghi[n]) for n in years}
    place = station.latitude, station.longitude
    jobs = {
        "predictors, years": lambda n: partial(station.predictors, ghi[n]),
        "predict, years": lambda n: partial(station.fits["extended"].predict, table[n]),
        "fit_brl, years": lambda n: partial(solar.fit_brl, table[n], dhi[n]),
        "fit_generator, years": lambda n: partial(solar.fit_generator, ghi[n], *place, stamp="end"),
        "simulate, years": lambda n: partial(generator.simulate, n, rng=0),
        "simulate, decades as paths": lambda n: partial(generator.simulate, 10, paths=n, rng=0),
    }
    return [row for job, prepare in jobs.items() for row in growth(job, prepare, years)]


def run():
    station = bundled()[0]
    records = {
        "the record": (station.ghi, station.dhi),
        "30 simulated years": synthetic(station, 30),
    }
    for name, (ghi, dhi) in records.items():
        report(
            f"Golden, {name}. The gap is the largest difference in a usable hour or a coefficient.",
            races(station, ghi, dhi),
        )
    report("Growth. No library has a generator like this one.", growths(station))
