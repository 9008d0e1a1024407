"""Johansen's trace test for the number of cointegrating relations, with bootstrap p-values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .._core.checks import Seed, as_choice, as_count, as_number
from .._core.results import Result
from ._system import as_system, require_rows, standardised

CASES = {
    "ci": "a constant inside the relations, so no drift",
    "co": "a free constant, so the series drift",
    "coli": "a free constant, and a trend inside the relations",
}
BATCH_CELLS = 4_000_000  # bootstrap samples are made in batches of about this many numbers
MAX_CELLS = 2_000_000_000  # and all of them together take about a minute at this many


@dataclass(frozen=True, repr=False)
class JohansenTest(Result):
    """`rank` is the first that is not rejected. `table` has a row for each rank tested."""

    table: pd.DataFrame
    rank: int
    notes: tuple[str, ...]

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        return f"Johansen trace test: rank {self.rank}", self.table, list(self.notes)


def johansen_test(
    levels: pd.DataFrame,
    k_ar_diff: int = 1,
    deterministic: Literal["ci", "co", "coli"] = "ci",
    seasons: int = 0,
    *,
    alpha: float = 0.05,
    draws: int = 999,
    rng: Seed = 0,
) -> JohansenTest:
    """Test each rank r = 0, 1, ... of the error-correction model against the full rank.

    The first four arguments are those of statsmodels' `VECM`, which fits the model once the rank
    is chosen. `k_ar_diff` counts lagged differences, so it is R's K less 1. `deterministic` is
    "ci" for series without drift, "co" for series that drift, or "coli" if the relations have a
    trend too. `seasons` is the period of any seasonal dummies.

    The tables of critical values hold only for long series, and statsmodels has none for "ci" or
    "coli". So the `critical` values at level `alpha`, and the p-values, come from `draws` series
    simulated from the model fitted at each rank. Their innovations are the residuals with random
    signs (a wild bootstrap), which allows for a changing variance.

    >>> from tsbook import load
    >>> test = johansen_test(np.log(load("pepper_prices")), k_ar_diff=1, deterministic="ci")
    >>> test.table["trace"].round(2).tolist(), test.rank
    ([17.26, 3.66], 0)
    """
    as_choice(deterministic, "deterministic", tuple(CASES))
    lags = as_count(k_ar_diff, "k_ar_diff", minimum=0)
    seasons = as_count(seasons, "seasons", minimum=0)
    alpha = as_number(alpha, "alpha", 0, 1)
    draws = as_count(draws, "draws", minimum=19)
    table, timeline = as_system(pd.DataFrame(levels).items())
    n, width = table.shape
    coefficients = width * (lags + 1) + 1 + (deterministic == "coli") + max(seasons - 1, 0)
    require_rows(n, lags + 1, coefficients, spare=width + 2)
    cells = n * (coefficients + width)
    if cells * draws * width > MAX_CELLS:
        raise ValueError(
            f"{draws:,} draws of {width} series with {n:,} values and {lags} lags are too many to "
            "simulate. Use fewer draws, or a longer time step."
        )

    model = _ErrorCorrection(n, lags, deterministic, seasons)
    values = standardised(table)
    eigenvalues, traces = model.trace_statistics(values)
    generator = np.random.default_rng(rng)
    batches = np.array_split(np.arange(draws), min(1 + cells * draws // BATCH_CELLS, draws))
    rows = []
    for rank, trace in enumerate(traces):
        samples = (model.bootstrap(values, rank, len(batch), generator) for batch in batches)
        simulated = np.concatenate([model.trace_statistics(one)[1][:, rank] for one in samples])
        pvalue = (1 + np.count_nonzero(simulated >= trace)) / (1 + draws)
        rows.append([eigenvalues[rank], trace, np.quantile(simulated, 1 - alpha), pvalue])

    index = pd.RangeIndex(width, name="rank")
    result = pd.DataFrame(rows, index, ["eigenvalue", "trace", "critical", "p-value"])
    notes = (
        f"Null hypothesis in each row: at most that many relations among {', '.join(table)}.",
        f"Lagged differences: {lags}. Deterministic terms: {CASES[deterministic]}.",
        f"{timeline.describe(table.iloc[:, 0])}. P-values from {draws} bootstrap samples.",
    )
    return JohansenTest(result, int(min(index[result["p-value"] > alpha], default=width)), notes)


class _ErrorCorrection:
    """change[t] = alpha beta' (level[t-1], inside[t]) + Gamma (earlier changes, outside[t]) + e[t].

    Levels have time and series as their last two axes. Any axis before those lists samples.
    """

    def __init__(self, n: int, lags: int, deterministic: str, seasons: int) -> None:
        self.lags = lags
        t = np.arange(lags + 1, n)[:, None]
        constant = np.ones(t.shape)
        # Centred dummies add no drift of their own.
        dummies = (t % seasons == np.arange(1, seasons)) - 1 / seasons if seasons else t[:, :0]
        self.inside = {"ci": constant, "co": t[:, :0], "coli": t / n}[deterministic]
        self.outside = dummies if deterministic == "ci" else np.hstack([constant, dummies])

    def regressors(self, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The short-run regressors, the long-run regressors, and the changes that they explain."""

        def for_each_sample(terms: np.ndarray) -> np.ndarray:
            return np.broadcast_to(terms, levels.shape[:-2] + terms.shape)

        lags = self.lags
        changes = np.diff(levels, axis=-2)
        earlier = [changes[..., lags - lag : -lag, :] for lag in range(1, lags + 1)]
        short_run = np.concatenate([*earlier, for_each_sample(self.outside)], axis=-1)
        long_run = np.concatenate([levels[..., lags:-1, :], for_each_sample(self.inside)], axis=-1)
        return short_run, long_run, changes[..., lags:, :]

    def canonical(self, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The canonical correlations of changes and levels given the short run, and the betas."""
        short_run, long_run, changes = self.regressors(levels)
        columns = np.concatenate([short_run, long_run, changes], axis=-1)
        triangle = np.asarray(np.linalg.qr(columns, mode="r"))
        if abs(triangle.diagonal(axis1=-2, axis2=-1)).min() < 1e-9:
            raise ValueError(
                "Some combination of the series follows exactly from the past, as a time trend "
                "does. Drop that series."
            )
        # Dropping the first rows and columns of R removes what the short-run regressors explain.
        start = short_run.shape[-1]
        size = long_run.shape[-1]
        triangle = triangle[..., start:, start:]
        basis_of_changes = np.linalg.qr(triangle[..., size:])[0]
        vectors, correlations, _ = np.linalg.svd(basis_of_changes[..., :size, :])
        return correlations, np.linalg.solve(triangle[..., :size, :size], vectors)

    def trace_statistics(self, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues, and for each rank -n times the sum of log(1 - eigenvalue) beyond it."""
        eigenvalues = self.canonical(levels)[0] ** 2
        terms = -len(self.inside) * np.log1p(-eigenvalues)
        return eigenvalues, terms[..., ::-1].cumsum(axis=-1)[..., ::-1]

    def bootstrap(
        self, levels: np.ndarray, rank: int, draws: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Samples from the model fitted at this rank, each starting as the data do."""
        lags = self.lags
        width = levels.shape[1]
        short_run, long_run, changes = self.regressors(levels)
        beta = self.canonical(levels)[1][:, :rank]
        design = np.hstack([long_run @ beta, short_run])
        coefficients = np.linalg.lstsq(design, changes)[0]
        residuals = changes - design @ coefficients
        alpha, gammas, outside = np.split(coefficients, [rank, rank + lags * width])
        on_levels, inside = np.split(beta @ alpha, [width])
        deterministic = self.inside @ inside + self.outside @ outside

        samples = np.repeat(levels[:, None], draws, axis=1)  # by time, then draw, then series
        signs = rng.choice([-1.0, 1.0], (len(residuals), draws, 1))
        samples[lags + 1 :] = deterministic[:, None] + signs * residuals[:, None]
        for t in range(lags + 1, len(levels)):
            samples[t] += samples[t - 1] + samples[t - 1] @ on_levels
            for lag, gamma in enumerate(gammas.reshape(lags, width, width), 1):
                samples[t] += (samples[t - lag] - samples[t - lag - 1]) @ gamma
        return samples.swapaxes(0, 1)
