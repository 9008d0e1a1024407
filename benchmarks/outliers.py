"""How often find_outliers and find_breaks are right, on simulated series of 120 values."""

import numpy as np
from scipy.signal import lfilter

from tsbook import find_breaks, find_outliers

from .harness import growth, in_r, race, report, timed

N = 120
SEASON = np.r_[1, np.zeros(11)]
PROCESSES = {  # the MA and AR polynomials, and the period
    "white noise": ([1], [1], 1),
    "AR(1), 0.7": ([1], [1, -0.7], 1),
    "AR(1), 0.9": ([1], [1, -0.9], 1),
    "random walk": ([1], [1, -1], 1),
    "IMA(1,1), -0.7": ([1, -0.7], [1, -1], 1),
    "airline": (np.convolve([1, -0.4], [*SEASON, -0.6]), np.convolve([1, -1], [*SEASON, -1]), 12),
}


def finds(y, period, row, kind):
    return find_outliers(y, period).table["kind"].get(row) == kind


def accuracy(repeats):
    rng = np.random.default_rng(1)
    rows = []
    for name, (ma, ar, period) in PROCESSES.items():
        clean = lfilter(ma, ar, rng.normal(size=(repeats, 50 + N)))[:, 50:]
        t = np.arange(N)
        planted = list(zip(clean[: repeats // 4], rng.integers(15, N - 15, repeats), strict=False))
        row = {"process": name}
        row["clean, flagged"] = np.mean([len(find_outliers(y, period).table) > 0 for y in clean])
        row["spike of 6 SD"] = np.mean(
            [finds(y + 6 * (t == at), period, at, "additive outlier") for y, at in planted]
        )
        row["shift of 6 SD"] = np.mean(
            [finds(y + 6 * (t >= at), period, at, "level shift") for y, at in planted]
        )
        if period == 1:
            found = [find_breaks(y) for y in clean]
            criteria = [one.criteria for one in found]
            row["false breaks"] = np.mean([len(one.table) > 0 for one in found])
            row["by the usual BIC"] = np.mean([one["bic"].idxmin() > 0 for one in criteria])
        rows.append(row)
    report("Shares of series; a planted outlier counts if its date and kind are right", rows)


def speed():
    def series(n):
        return np.random.default_rng(0).normal(size=n) + 3 * (np.arange(n) > n / 3)

    rows = []
    for y in series(100), series(1000):
        code = "timed(function() strucchange::breakpoints(y ~ 1)$breakpoints)"
        theirs = in_r(code, y=y)
        seconds, found = timed(lambda y=y: find_breaks(y))
        same = np.array_equal(found.table["first"], np.atleast_1d(theirs["answer"]))
        rows.append(race(f"n = {len(y)}", seconds, {"strucchange": theirs["seconds"]}, same=same))
    report("find_breaks", rows)
    for job in find_breaks, find_outliers:
        rows = growth(job.__name__, lambda n, job=job: lambda: job(series(n)), [1000, 10_000])
        report("Growth", rows)


def run(repeats="200"):
    accuracy(int(repeats))
    speed()
