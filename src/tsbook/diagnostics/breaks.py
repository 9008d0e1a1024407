"""Dating several breaks in a regression, by Bai and Perron's dynamic programme."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from .._core.calendar import Calendar
from .._core.checks import Data, as_count, as_number
from .._core.results import Result
from .._core.sample import as_sample
from .._core.timeline import label

MAX_CELLS = 2_000_000_000  # of n² k², for k coefficients; this many take about a minute
WEAK = 2  # a difference in BIC below this is next to no evidence
STRONG = 6  # and one above this is strong evidence
ALPHAS = np.linspace(0.1, 1, 10) ** 2  # the smoothing parameters that a wandering level may have


@dataclass(frozen=True, repr=False)
class Breaks(Result):
    """What `find_breaks` returns.

    `table` has a row for each break, with the `last` time of the old regime and the `first` of the
    new. `segments` has each regime's span and coefficients. `criteria` has the residual sum of
    squares and the BIC for each number of breaks. `resid` holds the residuals.
    """

    table: pd.DataFrame
    segments: pd.DataFrame
    criteria: pd.DataFrame
    resid: pd.Series
    notes: tuple[str, ...]

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        shown = self.segments.assign(
            first=self.segments["first"].map(label), last=self.segments["last"].map(label)
        )
        return f"Breaks found: {len(self.table)}", shown.rename_axis(None), list(self.notes)


def find_breaks(
    y: Data,
    exog: Data | None = None,
    *,
    breaks: int | None = None,
    min_size: float = 0.15,
    calendar: Calendar = None,
) -> Breaks:
    """Date the breaks in the mean of y, or in its regression on a constant and `exog`.

    For each number of breaks, the dates are those with the least residual sum of squares, as in
    R's strucchange. BIC chooses the number, unless it is given as `breaks`. `min_size` is the
    shortest regime: a share of the series, or a whole number of values. y may have gaps.

    Autocorrelated errors look like breaks, and the usual BIC finds many false ones. So the number
    is chosen by `criteria["bic_ar1"]`, which lets the errors be an AR(1) process.
    `criteria["bic"]` is the usual one. No break is reported if the breaks lower that BIC by less
    than 2, or if a linear trend or a wandering level (IMA(1,1) errors) has a lower BIC with no
    break. The result says so. To find breaks beside a trend or a season, put these in `exog`.

    >>> from tsbook import load
    >>> find_breaks(load("nile")).table
           last  first
    break
    1      1898   1899
    """
    sample = as_sample(y, exog, calendar, weekly=False)
    series = sample.y.dropna()
    design = pd.DataFrame({"mean" if sample.exog is None else "intercept": 1.0}, series.index)
    if sample.exog is not None:
        design = design.join(sample.design(sample.exog))
    n, k = design.shape
    size = _shortest_regime(min_size, n, k)
    if (n * k) ** 2 > MAX_CELLS:
        raise ValueError(
            f"{n:,} values with {k} coefficients are too many to search. Use a longer time step, "
            "such as weekly means, or fewer regressors."
        )
    most = n // size - 1
    if breaks is not None:
        as_count(breaks, f"With regimes of {size} values or more, breaks", 0, most)

    x = design.to_numpy()
    values = series.to_numpy()
    partitions = _best_partitions(x, values, size, most)
    fits = [_fit_segments(x, values, ends) for ends in partitions]
    rows = [
        _criteria(errors, coefficients.size + count)
        for count, (coefficients, errors) in enumerate(fits)
    ]
    criteria = pd.DataFrame(rows, pd.RangeIndex(most + 1, name="breaks"))
    bic = criteria["bic_ar1"].to_numpy()
    count = int(bic.argmin()) if breaks is None else breaks
    doubts = []
    if count:
        rival, rival_bic = _best_rival(x, fits[0][1])
        if breaks is None and rival_bic < bic[count]:
            doubts.append(f"{rival} fits better than breaks. To date them, give breaks={count}.")
            count = 0
        elif breaks is None and bic[0] < bic[count] + WEAK:
            doubts.append(f"The evidence for breaks is weak. To date them, give breaks={count}.")
            count = 0
        elif rival_bic < bic[count] + STRONG:
            how_well = "better" if rival_bic < bic[count] else "nearly as well"
            doubts.append(f"{rival} with no break fits {how_well}, so the breaks may be false.")
    # A trend with one real break looks like several breaks, so try a trend with fewer of them too.
    with_trend = min(_bic_with_trend(x, fits[m][1], partitions[m]) for m in range(count + 1))
    if with_trend + WEAK < bic[count]:
        doubts.append("The series seems to have a trend. Put it in exog, and search again.")

    ends = partitions[count]
    coefficients, errors = fits[count]
    segments = pd.DataFrame(coefficients, pd.RangeIndex(count + 1, name="regime"), design.columns)
    segments.insert(0, "first", series.index[np.r_[0, ends[:-1]]])
    segments.insert(1, "last", series.index[ends - 1])
    dates = {"last": series.index[ends[:-1] - 1], "first": series.index[ends[:-1]]}
    table = pd.DataFrame(dates, pd.RangeIndex(1, count + 1, name="break"))
    resid = pd.Series(errors, series.index, name="residual").reindex(sample.y.index)
    how = "as given" if breaks is not None else "chosen by BIC with AR(1) errors"
    notes = f"{sample.describe()}.", f"Regimes have {size} values or more; their number is {how}."
    return Breaks(table, segments, criteria, resid, (*notes, *doubts))


def _shortest_regime(min_size: float, n: int, k: int) -> int:
    min_size = as_number(min_size, "min_size", above=0)
    size = int(min_size * n if min_size < 1 else min_size)
    if not max(k + 1, n // 100) <= size <= n // 2:
        raise ValueError(
            f"min_size gives regimes of {size} values, but with {n} values and {k} coefficients "
            f"it must give {max(k + 1, n // 100)} or more, and at most half of the series. Change "
            "min_size, or use a longer series."
        )
    return size


def _best_partitions(x: np.ndarray, y: np.ndarray, size: int, most: int) -> list[np.ndarray]:
    """For 0 to `most` breaks, the row at which each regime ends."""
    n, k = x.shape
    columns = np.column_stack([x, y])
    # Orthonormal columns give the same dates, and keep the running sums precise in any units.
    columns, triangle = np.linalg.qr(columns / np.maximum(abs(columns).max(axis=0), 1e-300))
    if abs(triangle.diagonal()).min() < 1e-10:
        raise ValueError(
            "A regressor is constant or repeats the others, or they fit y exactly. Drop it."
        )
    products = np.zeros((n + 1, k + 1, k + 1))
    products[1:] = np.cumsum(columns[:, :, None] * columns[:, None, :], axis=0)
    ridge = 1e-13 * np.eye(k)  # a dummy may be all zero within a regime

    # cost[m, end] is the least sum of squares for the first `end` rows, with m breaks.
    cost = np.full((most + 1, n + 1), np.inf)
    last_start = np.zeros((most + 1, n + 1), int)
    for end in [*range(size, n - size + 1), n]:
        sums = products[end] - products[: end - size + 1]  # for each start of the last regime
        xy = sums[:, :k, k:]
        xx = sums[:, :k, :k] + ridge
        beta = xy / xx if k == 1 else np.linalg.solve(xx, xy)
        rss = sums[:, k, k] - (beta * xy).sum(axis=(1, 2))
        totals = cost[:-1, : len(rss)] + rss
        cost[0, end] = rss[0]
        cost[1:, end] = totals.min(axis=1)
        last_start[1:, end] = totals.argmin(axis=1)

    partitions = []
    for count in range(most + 1):
        ends = [n]
        for m in range(count, 0, -1):
            ends.insert(0, last_start[m, ends[0]])
        partitions.append(np.array(ends))
    return partitions


def _fit_segments(x: np.ndarray, y: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each regime's least-squares coefficients, and all the residuals."""
    sizes = abs(x).max(axis=0)
    coefficients = []
    errors = []
    for x_part, y_part in zip(np.split(x, ends[:-1]), np.split(y, ends[:-1]), strict=True):
        coefficients.append(np.linalg.lstsq(x_part / sizes, y_part)[0] / sizes)
        errors.append(y_part - x_part @ coefficients[-1])
    return np.array(coefficients), np.concatenate(errors)


def _best_rival(x: np.ndarray, errors: np.ndarray) -> tuple[str, float]:
    """What else best explains the errors of the regression with no break, and its BIC."""
    trend = _bic_with_trend(x, errors, np.array([len(errors)]))
    wandering = _bic_with_wandering_level(x, errors)
    return ("A linear trend", trend) if trend < wandering else ("A wandering level", wandering)


def _bic_with_trend(x: np.ndarray, errors: np.ndarray, ends: np.ndarray) -> float:
    """The BIC for AR(1) errors, once one linear trend is added to the regimes' regressions."""
    _, time = _fit_segments(x, np.linspace(0, 1, len(errors)), ends)
    if abs(time).max() < 1e-8:  # the regressors have a trend already
        return math.inf
    detrended = errors - time * (time @ errors) / (time @ time)
    # There is a parameter for each coefficient, for each date, and for the slope.
    return _criteria(detrended, len(ends) * (x.shape[1] + 1))["bic_ar1"]


def _bic_with_wandering_level(x: np.ndarray, errors: np.ndarray) -> float:
    """The BIC of one regression with IMA(1,1) errors. Its constant is the initial level."""
    n, k = x.shape
    changes = np.diff(np.column_stack([x / abs(x).max(axis=0), errors]), axis=0, prepend=0)
    squares = []
    for alpha in ALPHAS:
        # The innovations e solve e[t] - (1 - alpha) e[t - 1] = changes[t].
        bands = np.repeat([[1], [alpha - 1]], n, axis=1)
        filtered = linalg.solve_banded((1, 0), bands, changes)
        slopes = np.linalg.lstsq(filtered[:, :k], filtered[:, k])[0]
        innovations = filtered[:, k] - filtered[:, :k] @ slopes
        squares.append(innovations @ innovations)
    return _bic(min(squares), n, k + 1)


def _bic(rss: float, n: int, parameters: int) -> float:
    """The BIC for independent normal errors. Their variance counts as one more parameter."""
    return n * (math.log(2 * math.pi * rss / n) + 1) + (parameters + 1) * math.log(n)


def _criteria(errors: np.ndarray, parameters: int) -> dict[str, float]:
    """The sum of squares, and BIC for independent and for AR(1) errors."""
    n = len(errors)
    rss = max(errors @ errors, 1e-300)
    # Negative correlation is left alone, since it does not imitate a break.
    phi = np.clip(errors[1:] @ errors[:-1] / rss, 0, 1)
    bic = _bic(rss, n, parameters)
    innovations = np.r_[math.sqrt(1 - phi**2) * errors[0], errors[1:] - phi * errors[:-1]]
    ratio = max(innovations @ innovations, 1e-300) / rss
    bic_ar1 = bic + n * math.log(ratio) - math.log(1 - phi**2) + math.log(n)
    return {"rss": rss, "bic": bic, "bic_ar1": bic_ar1}
