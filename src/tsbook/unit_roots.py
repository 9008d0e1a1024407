"""The ADF and KPSS tests side by side, with every choice they rest on stated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from arch.unitroot.unitroot import kpss_crit
from scipy import linalg
from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp

from . import timeline
from .checks import MAX_VALUES, Data, as_choice, as_count, as_series
from .correlation import lagged_products
from .results import Result
from .timeline import Calendar

MAX_LAGS = 1_000
TRENDS = {"c": "constant", "ct": "constant and trend"}
VERDICTS = {
    (True, False): "ADF rejects a unit root and KPSS does not reject stationarity",
    (False, True): "KPSS rejects stationarity and ADF does not reject a unit root",
    (False, False): "neither test rejects: these data cannot tell the two apart",
    (True, True): "both tests reject: look for a trend, a break, a season or long memory",
}


class Outcome(NamedTuple):
    """What one test found. `critical` is the 5% point."""

    null: str
    lags: int
    statistic: float
    critical: float
    pvalue: float


FIELDS = pd.Index(Outcome._fields)


@dataclass(frozen=True, repr=False)
class UnitRootTests(Result):
    """The two tests, one at a time as `adf` and `kpss`, or together as `table`."""

    _outcomes: tuple[Outcome, Outcome]
    regression: str
    notes: tuple[str, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Rows ADF and KPSS, and columns null, lags, statistic, critical and pvalue."""
        return pd.DataFrame(self._outcomes, ["ADF", "KPSS"])

    @property
    def adf(self) -> pd.Series:
        """The ADF row of `table`."""
        return pd.Series(self._outcomes[0], FIELDS.view(), object, "ADF")

    @property
    def kpss(self) -> pd.Series:
        """The KPSS row of `table`."""
        return pd.Series(self._outcomes[1], FIELDS.view(), object, "KPSS")

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        table = self.table.rename(columns={"critical": "5% point", "pvalue": "p-value"})
        # Both p-values come from tables, which end about here.
        table["p-value"] = ["< 0.001" if p < 0.001 else p for p in table["p-value"]]
        return f"Unit-root tests, with a {TRENDS[self.regression]}", table, list(self.notes)


def unit_root_tests(
    y: Data,
    regression: str = "c",
    *,
    lags: int | None = None,
    kpss_lags: int | None = None,
    calendar: Calendar = None,
) -> UnitRootTests:
    """The augmented Dickey-Fuller test (null: a unit root) and KPSS (null: stationary).

    Both allow for a constant, or with `regression="ct"` a linear trend too. ADF is the t ratio
    of g in Δx[t] = constant + g x[t-1] + `lags` past differences + e[t], and rejects when low.
    KPSS is the sum of squared partial sums of the residuals, over n² times their long-run
    variance from `kpss_lags` autocovariances, and rejects when high. By default the lags are
    chosen as in statsmodels: by AIC, and by the rule of Hobijn, Franses and Ooms.

    R's `adf.test` has a trend and (n - 1)^(1/3) lags, so it can reach another verdict. Below, it
    has the second test's statistic, and reads p = 0.254 from a coarser table.

    >>> from tsbook import load
    >>> lake = load("lake_huron")
    >>> print(f"{unit_root_tests(lake).adf.pvalue:.3f}")
    0.002
    >>> print(f"{unit_root_tests(lake, 'ct', lags=4).adf.pvalue:.3f}")
    0.205
    """
    as_choice(regression, "regression", tuple(TRENDS))
    series = as_series(y, min_length=10, varying=True, calendar=calendar)
    n, x = len(series), series.to_numpy()
    x = (x - x.mean()) / np.ptp(x)  # the tests ignore units, but their rounding errors do not
    most = min((n - 1) // 2 - len(regression) - 1, MAX_LAGS, MAX_VALUES // n)
    if lags is not None:
        lags = as_count(lags, f"lags, for {n} values,", 0, most)
    if kpss_lags is not None:
        kpss_lags = as_count(kpss_lags, f"kpss_lags, for {n} values,", 0, min(n - 1, MAX_LAGS))
    first = adf(x, _lags_by_aic(x, regression, most) if lags is None else lags, regression)
    second = kpss(x, kpss_lags, regression)
    notes = (
        f"At the 5% level, {VERDICTS[first.pvalue < 0.05, second.pvalue < 0.05]}.",
        f"{timeline.describe(series)}. ADF lags {'by AIC' if lags is None else 'as given'}; "
        f"KPSS lags {'from the autocovariances' if kpss_lags is None else 'as given'}.",
    )
    return UnitRootTests((first, second), regression, notes)


def kpss(x: np.ndarray, lags: int | None, regression: Any = "c") -> Outcome:
    """KPSS on checked values. With `lags=None`, Hobijn, Franses and Ooms' rule chooses them."""
    n, residuals = len(x), x - x.mean()
    if regression == "ct":
        time = np.arange(n) - (n - 1) / 2
        residuals -= time * (time @ residuals / (time @ time))
    if lags is None:
        sums = lagged_products(residuals, int(n ** (2 / 9)))
        ratio = 2 * sums @ np.arange(len(sums)) / (2 * sums.sum() - sums[0])
        lags = int(min(1.1447 * (n * ratio**2) ** (1 / 3), n - 1))
    sums, partial_sums = lagged_products(residuals, lags), residuals.cumsum()
    long_run_variance = (2 * sums @ (1 - np.arange(lags + 1) / (lags + 1)) - sums[0]) / n
    statistic = float(partial_sums @ partial_sums / n**2 / long_run_variance)
    pvalue, points = kpss_crit(statistic, regression)  # statsmodels' table ends at 0.01 and 0.1
    return Outcome("stationary", lags, statistic, float(points[1]), pvalue)


def adf(x: np.ndarray, lags: int, regression: Any) -> Outcome:
    """ADF on checked values, with MacKinnon's p-value and critical value."""
    triangle, nobs = _triangle(x, lags, regression), len(x) - 1 - lags
    # The level's coefficient is row @ triangle[:-1, -1]; its variance is row @ row times σ².
    row = np.linalg.inv(triangle[:-1, :-1])[len(regression)]
    variance = row @ row * triangle[-1, -1] ** 2 / (nobs - len(row))
    statistic = float(row @ triangle[:-1, -1] / np.sqrt(variance))
    critical = float(mackinnoncrit(1, regression, nobs)[1])
    return Outcome("unit root", lags, statistic, critical, float(mackinnonp(statistic, regression)))


def _lags_by_aic(x: np.ndarray, regression: str, most: int) -> int:
    """One factorisation scores every number of lags up to Schwert's limit, on the same rows."""
    most = min(most, int(np.ceil(12 * (len(x) / 100) ** 0.25)))
    parts = _triangle(x, most, regression)[len(regression) + 1 :, -1]
    unexplained = np.cumsum(parts[::-1] ** 2)[::-1]
    return int(np.argmin((len(x) - 1 - most) * np.log(unexplained) + 2 * np.arange(most + 1)))


def _triangle(x: np.ndarray, lags: int, regression: str) -> np.ndarray:
    """R in the QR factors of the columns: trend, level, past differences, and last Δx."""
    changes, nobs = np.diff(x), len(x) - 1 - lags
    others = [*[np.ones(nobs), np.arange(nobs) / nobs - 0.5][: len(regression)], x[lags:-1]]
    if nobs * lags > 5_000:
        # R is also the Cholesky factor of the columns' products, which take n lags, not n lags².
        products = _products(others, changes, lags)
        triangle, failed = linalg.lapack.dpotrf(products)
        # That loses twice as many digits, so trust it only if no column is nearly redundant.
        sizes = np.maximum(products.diagonal(), changes @ changes)
        if not failed and (triangle.diagonal() ** 2 > 1e-7 * sizes).all():
            return triangle
    past = [changes[lags - h : lags - h + nobs] for h in range(1, lags + 1)]
    triangle = linalg.qr(np.array([*others, *past, changes[lags:]]).T, True, mode="raw")[1]
    if np.abs(triangle.diagonal()).min() < 1e-9 * np.linalg.norm(changes):
        raise ValueError(
            "y follows an exact pattern, such as a line or a repeating cycle, which leaves no "
            "randomness to test. Check that this is the column you meant, or give fewer lags."
        )
    return triangle


def _products(others: list[np.ndarray], changes: np.ndarray, lags: int) -> np.ndarray:
    """X'X, for the columns of `_triangle`."""
    *across, top = (np.correlate(changes, column)[::-1] for column in [*others, changes[lags:]])
    # Moving a pair of lags one step back gains a product at the start, and loses one at the end.
    own, gained, lost = linalg.toeplitz(top), changes[:lags][::-1], changes[::-1][:lags]
    for h in range(lags):
        own[h + 1, 1:] = own[h, :-1] + gained[h] * gained - lost[h] * lost
    among = np.array([[one @ other for one in others] for other in others])
    own, mixed = np.roll(own, -1, (0, 1)), np.roll(across, -1, 1)  # lag 0 goes last
    return np.block([[among, mixed], [mixed.T, own]])
