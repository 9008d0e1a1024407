"""The time that `tsbook.rain` takes, beside scipy, R, or the plain code that a user would write."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import signal, special, stats

import tsbook
from tsbook import rain
from tsbook.rain.wetness import SLOW_AR

from .harness import growth, in_r, race, report, timed


def amounts(n):
    """Half the days are dry."""
    generator = np.random.default_rng(n)
    return generator.gamma(0.7, 6, n) * (generator.random(n) < 0.5)


def against(job, ours, peers, gap, **in_r_seconds):
    """A row of the table; `gap` measures our answer against that of the first peer."""
    seconds, answer = timed(ours)
    results = {name: timed(peer) for name, peer in peers.items()}
    times = {name: result[0] for name, result in results.items()} | in_r_seconds
    return race(job, seconds, times, gap=gap(answer, next(iter(results.values()))[1]))


def largest(ours, theirs):
    return np.abs(np.asarray(ours) - np.asarray(theirs)).max()


def gamma_races(n):
    """The peers cannot take zeros, so they first pick out the wet days."""
    x, chances = amounts(n), np.random.default_rng(0).random(n)
    fit = rain.fit_gamma(x)
    p, k, b = fit.p_dry, fit.shape, fit.scale
    r_jobs = {
        "cdf": "p + (1 - p) * pgamma(x, k, scale = b)",
        "ppf": "qgamma(pmax(chances - p, 0) / (1 - p), k, scale = b)",
        "fit": "suppressWarnings(MASS::fitdistr(x[x > 0], 'gamma'))",
    }
    calls = ", ".join(f"{name} = timed(function() {job})$seconds" for name, job in r_jobs.items())
    r = in_r(f"list({calls})", x=x, chances=chances, p=p, k=k, b=b)

    def standard_errors():
        information = [[special.polygamma(1, k), 1 / b], [1 / b, k / b**2]]
        variances = np.linalg.inv(information).diagonal() / (n * (1 - p))
        return pd.Series(np.sqrt([p * (1 - p) / n, *variances]), ["p_dry", "shape", "scale"])

    return [
        against(
            f"fit_gamma, n = {n:,}",
            lambda: rain.fit_gamma(x),
            {"scipy": lambda: stats.gamma.fit(x.compress(x > 0), floc=0)},
            lambda ours, theirs: largest([ours.shape, ours.scale], theirs[::2]),
            R=r["fit"],
        ),
        against(
            "  cdf",
            lambda: fit.cdf(x),
            {"scipy": lambda: p + (1 - p) * stats.gamma.cdf(x, k, scale=b)},
            largest,
            R=r["cdf"],
        ),
        against(
            "  ppf",
            lambda: fit.ppf(chances),
            {"scipy": lambda: stats.gamma.ppf((chances - p).clip(0) / (1 - p), k, scale=b)},
            largest,
            R=r["ppf"],
        ),
        against("  bse", lambda: fit.bse, {"plain numpy": standard_errors}, largest),
    ]


def plain_chain_fit(record):
    values, month = record.to_numpy(), record.index.month.to_numpy()
    wet, rows = values > 0, []
    for m in range(1, 13):
        today = np.flatnonzero(month[1:] == m) + 1
        shape, _, scale = stats.gamma.fit(values[wet & (month == m)], floc=0)
        before, now = wet[today - 1], wet[today]
        rows.append([now[~before].mean(), now[before].mean(), shape, scale])
    return pd.DataFrame(rows, columns=["p01", "p11", "shape", "scale"])


def plain_paths(model, years, paths):
    """All paths at once. The chain loops over the days: in numpy, or in Python for one path."""
    generator = np.random.default_rng(1)
    dates = pd.date_range("2001", f"{2000 + years}-12-31")
    daily = {name: column.to_numpy()[dates.month - 1] for name, column in model.monthly.items()}
    if "p01" in daily:
        chances = generator.random((len(dates), paths))
        chances = chances if paths > 1 else chances.ravel().tolist()
        state, states = False, []
        for u, p01, p11 in zip(chances, daily["p01"].tolist(), daily["p11"].tolist(), strict=True):
            states.append(state := u < p01 + (p11 - p01) * state)
        wet, factor = np.reshape(states, (len(dates), paths)).T, 1
    else:
        height = -daily["cutoff"]
        for ar, share in (model.fast_ar, 1 - model.slow_share), (SLOW_AR, model.slow_share):
            shocks = generator.standard_normal((paths, len(dates)))
            shocks[:, 0] /= np.sqrt(1 - ar**2)
            height = height + signal.lfilter([np.sqrt(share * (1 - ar**2))], [1, -ar], shocks)
        wet = height > 0
        factor = height[wet] ** model.power
    values, day = np.zeros(wet.shape), wet.nonzero()[1]
    values[wet] = generator.gamma(daily["shape"][day], daily["scale"][day]) * factor
    return pd.DataFrame(values.T, dates, copy=False)


def plain_statistics(paths):
    """The rows of `compare`, in its order, for whole years with no gaps."""
    monthly, maxima = paths.resample("MS").sum(), paths.resample("YS").max()
    yearly, months = monthly.resample("YS").sum(), monthly.groupby(monthly.index.month)
    spells = []
    for wet in paths.to_numpy().T > 0:
        starts = np.flatnonzero(np.diff(wet)) + 1
        length, is_wet = np.diff(starts), wet[starts[:-1]]
        dry = length[~is_wet]
        spells.append([100 * wet.mean(), length[is_wet].mean(), dry.mean(), np.quantile(dry, 0.95)])
    totals = yearly.mean(), yearly.std(), months.std().mean()
    return np.vstack([*totals, np.transpose(spells), maxima.mean(), maxima.std(), months.mean()])


def plain_compare(record, synthetic):
    seen, drawn = plain_statistics(record.to_frame())[:, 0], plain_statistics(synthetic)
    mean, (low, high) = drawn.mean(axis=1), np.quantile(drawn, [0.05, 0.95], axis=1)
    return pd.DataFrame(np.c_[seen, mean, mean / seen, low, high])


def generator_races(record, models):
    rows = []
    for years, daily in (30, record), (1000, models["wetness"].simulate(1000, rng=1)):
        rows += [
            against(
                f"fit_generator, chain, {years:,} years",
                partial(rain.fit_generator, daily, model="chain"),
                {"plain numpy, scipy": partial(plain_chain_fit, daily)},
                lambda ours, theirs: largest(ours.monthly[theirs.columns], theirs),
            ),
            {
                "job": f"fit_generator, wetness, {years:,} years",
                "tsbook, ms": 1e3 * timed(partial(rain.fit_generator, daily))[0],
            },
        ]
    return rows + [
        against(
            f"simulate, {name}, {paths:,} of {years} years",
            partial(model.simulate, years, paths=paths, rng=0),
            {"plain numpy": partial(plain_paths, model, years, paths)},
            lambda ours, theirs: abs(ours.mean(axis=None) / theirs.mean(axis=None) - 1),
        )
        for name, model in models.items()
        for years, paths in [(30, 1), (1, 1000), (100, 100)]
    ]


def compare_race(record, synthetic):
    return against(
        f"compare, {synthetic.shape[1]} paths",
        lambda: rain.compare(record, synthetic),
        {"plain pandas": lambda: plain_compare(record, synthetic)},
        largest,
    )


def growths(record, models):
    draw, lengths = partial(models["wetness"].simulate, rng=1), (30, 300, 3000)
    rows = growth(
        "fit_gamma, values", lambda n: partial(rain.fit_gamma, amounts(n)), 10 ** np.r_[4:8]
    )
    for name, model in models.items():
        fit, simulate = partial(rain.fit_generator, model=name), partial(model.simulate, rng=1)
        jobs = {
            "fit_generator, years": (lambda n, fit=fit: partial(fit, draw(n)), lengths),
            "simulate, years": (lambda n, job=simulate: partial(job, n), lengths),
            "simulate, centuries": (
                lambda n, job=simulate: partial(job, 100, paths=n),
                (10, 100, 1000),
            ),
        }
        rows += [row for job, how in jobs.items() for row in growth(f"{name}: {job}", *how)]
    return rows + growth(
        "compare, paths",
        lambda n: partial(rain.compare, record, draw(30, paths=n)),
        (10, 100, 1000),
    )


def run():
    record = tsbook.load("rain_brussels")["precip_mm"]
    models = {name: rain.fit_generator(record, model=name) for name in ("wetness", "chain")}
    report(
        "The gamma. The gap is the largest difference from scipy's or numpy's answer.",
        [row for n in (100, 10_000, 1_000_000) for row in gamma_races(n)],
    )
    report(
        "Generators, at Brussels. No library fits the wetness model. For simulate, the gap is\n"
        "between the means of two independent samples, as a share.",
        generator_races(record, models)
        + [compare_race(record, models["wetness"].simulate(30, paths=n, rng=1)) for n in (2, 500)],
    )
    report("Growth", growths(record, models))
