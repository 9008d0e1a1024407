"""The Durbin-Watson test, with its exact p-value and the bounds of the printed tables."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import fft, optimize
from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.regression.linear_model import WLS, RegressionResults

from .._core.checks import as_choice, as_count, as_number, as_timed
from .._core.least_squares import orthonormal_basis
from .._core.results import HypothesisTest
from .._core.timeline import Timeline
from ._quadratic_forms import sign_probabilities


class Bounds(NamedTuple):
    """The lower and upper bounds of the critical value."""

    dL: float
    dU: float


def durbin_watson(ols_result: Any, alternative: str = "positive") -> HypothesisTest:
    """Test the errors of a statsmodels OLS or WLS fit for correlation at lag 1.

    DW = sum of (e[t] - e[t-1])² over sum of e[t]², for residuals e in time order. The p-value
    is exact for Gaussian errors and these regressors, at any n. `alternative` is "positive",
    "negative" or "two-sided". Dated rows are sorted, and no difference is taken across a gap.
    Rows whose time order is in doubt are refused, and so is a lagged response as a regressor.

    >>> from statsmodels.formula.api import ols
    >>> y = [20, 22, 23, 21, 19, 18, 20, 23,
    ...      24, 22, 21, 19, 20, 22, 25, 24]
    >>> data = pd.DataFrame({"y": y, "t": range(16)})
    >>> test = durbin_watson(ols("y ~ t", data).fit())
    >>> round(test.statistic, 4), round(test.pvalue, 4)
    (0.9395, 0.0033)
    """
    as_choice(alternative, "alternative", ("positive", "negative", "two-sided"))
    is_fit = isinstance(ols_result, ResultsWrapper | RegressionResults)
    model: Any = ols_result.model if is_fit else None
    if not isinstance(model, WLS):  # OLS is a subclass of WLS.
        raise TypeError(
            "The p-value depends on the regressors, so durbin_watson takes a least-squares fit, "
            "such as sm.OLS(y, X).fit(). For a series or any other fit, use ljung_box."
        )
    timed_rows, timeline = _rows_in_time(model)
    known = np.flatnonzero(~np.isnan(timed_rows.to_numpy()))
    rows = timed_rows.to_numpy()[known].astype(int)
    after_gap = np.diff(known) > 1
    y = model.wendog[rows]
    if not np.isfinite(y).all():
        raise ValueError("The response has missing values. Fit again with missing='drop'.")
    basis = orthonormal_basis(model.wexog[rows]).T
    resid = y - (basis @ y) @ basis
    if len(y) - len(basis) < 2 or after_gap.all():
        raise ValueError(
            f"{len(y)} rows are too few to test a fit with {len(basis)} coefficients. It takes "
            "two more rows than coefficients, and some rows that are neighbours in time."
        )
    if np.abs(resid).max() <= 1e-13 * np.abs(y).max():
        raise ValueError("The fit is perfect, so there are no errors to test. Check the response.")
    _refuse_lagged_response(model, rows)

    changes = np.diff(resid)[~after_gap]
    statistic = float(changes @ changes / (resid @ resid))
    runs = np.split(basis, np.flatnonzero(after_gap) + 1, axis=1)
    below, above = _tails(statistic, runs)
    pvalue, against = {
        "positive": (below, "positive correlation"),
        "negative": (above, "negative correlation"),
        "two-sided": (2 * min(below, above), "correlation of either sign"),
    }[alternative]
    gaps = "; no difference is taken across a gap" if after_gap.any() else ""
    return HypothesisTest(
        name="Durbin-Watson test",
        symbol="DW",
        statistic=statistic,
        pvalue=min(pvalue, 1.0),
        null="the regression errors are uncorrelated",
        notes=(
            f"Alternative: {against} at lag 1. The p-value is exact for Gaussian errors.",
            f"{timeline.describe(timed_rows)}{gaps}.",
        ),
    )


def durbin_watson_bounds(n: int, k: int, alpha: float = 0.05) -> Bounds:
    """dL and dU, for n rows and k regressors besides the intercept.

    Whatever the regressors, the critical value of the test against positive correlation at
    level `alpha` lies between them. Reject if DW < dL; do not if DW > dU; in between, the
    table cannot say. Against negative correlation, compare 4 - DW.

    >>> [round(bound, 3) for bound in durbin_watson_bounds(30, 1)]
    [1.352, 1.489]
    """
    n = as_count(n, "n", 3, 1_000_000)
    k = as_count(k, "k", minimum=0)
    alpha = as_number(alpha, "alpha", above=0, below=1)
    if n < k + 3:
        raise ValueError(f"n={n} is too few rows for k={k} regressors. It takes at least {k + 3}.")

    eigenvalues = _eigenvalues(n)
    lower = _quantile(eigenvalues[1 : n - k], alpha)
    upper = _quantile(eigenvalues[k + 1 :], alpha)
    return Bounds(lower, upper)


def _quantile(eigenvalues: np.ndarray, alpha: float) -> float:
    """The alpha quantile of sum(eigenvalues z²) / sum(z²), for independent standard normal z."""

    def excess_probability(d: float) -> float:
        return sign_probabilities(eigenvalues - d)[0] - alpha

    # By Chebyshev's inequality, the quantile is within this distance of the mean.
    distance = np.sqrt(2 * eigenvalues.var() / len(eigenvalues) / min(alpha, 1 - alpha))
    mean = eigenvalues.mean()
    return optimize.brentq(excess_probability, mean - distance, mean + distance, xtol=1e-10)


def _rows_in_time(model: Any) -> tuple[pd.Series, Timeline]:
    """The model's row number at each step of time."""
    rows = pd.Series(np.arange(len(model.endog), dtype=float), model.data.row_labels)
    if rows.index.dtype.kind in "iu" and rows.index.name is None and len(rows) > 3:
        # Mere row numbers prove nothing, so look for anything that contradicts them.
        clocks = {"The row labels are": rows.index}
        steps = np.diff(np.sort(model.exog.T))
        for j in np.flatnonzero(steps.max(axis=1) < 1.01 * steps.min(axis=1)):
            what = f"{model.exog_names[j]!r} counts in equal steps, as time does, but is"
            clocks[what] = pd.Index(model.exog[:, j])
        frame = getattr(model.data, "frame", None)  # Only a fit from a formula keeps its table.
        if isinstance(frame, pd.DataFrame):
            for name, dates in frame.select_dtypes(["datetime", "datetimetz"]).items():
                clocks[f"The dates in {name!r} are"] = dates.dropna()
        for what, clock in clocks.items():
            if not (clock.is_monotonic_increasing or clock.is_monotonic_decreasing):
                raise ValueError(
                    f"{what} out of order, so the time order of the residuals is in doubt. "
                    "Make time the index, as in data.set_index('date'), and fit again."
                )
    return as_timed(rows, "the regression", gaps=True, weekly=False)


def _refuse_lagged_response(model: Any, rows: np.ndarray) -> None:
    """Raise if a regressor is the response at some lag."""
    y = model.endog[rows]
    x = model.exog
    # A regressor at lag h repeats the first response in row h, so only those need comparing.
    first_rows = rows[: min(len(y) // 2, 400)]
    for lag, j in np.argwhere(x[first_rows] == y[0]):
        if lag and np.array_equal(x[rows[lag:], j], y[:-lag]):
            raise ValueError(
                f"{model.exog_names[j]!r} is the response at lag {lag}, and the Durbin-Watson test "
                "is not valid with a lagged response. Use statsmodels' acorr_breusch_godfrey."
            )


def _eigenvalues(n: int) -> np.ndarray:
    """The eigenvalues of A in DW = e'Ae / e'e. The eigenvectors are the discrete cosine basis."""
    return 4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2


def _tails(statistic: float, runs: list[np.ndarray]) -> tuple[float, float]:
    """P(DW < statistic) and P(DW > statistic), given the regressors' basis cut at each gap."""
    weights = np.concatenate([_eigenvalues(run.shape[1]) for run in runs]) - statistic
    basis = np.concatenate([fft.dct(run, norm="ortho") for run in runs], axis=1)
    k, n = basis.shape
    if n > max(70, 10 * k):
        return sign_probabilities(weights, basis)
    # With many regressors for the rows, it is quicker to project first. That leaves k
    # eigenvalues of 0, which add nothing to the quadratic form.
    projection = np.eye(n) - basis.T @ basis
    return sign_probabilities(np.linalg.eigvalsh((projection * weights) @ projection))
