"""Where to start climbing a GARCH likelihood, and when to stop looking for a higher summit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from . import shocks
from .likelihood import Likelihood
from .newton import Point, climb
from .process import Process

# The grid that starts come from: the sum of the betas, and the alphas' share of what that leaves.
BETAS = [0, 0.3, 0.55, 0.75, 0.87, 0.94, 0.975, 0.99]
SHARES = [0.08, 0.25, 0.5, 0.75, 0.93]
SHORT = 10_000  # a shorter series is always tried from starts beyond the grid
LONG = 20_000  # a longer series starts from a fit to its first tenth


def maximum(model: Likelihood) -> Point:
    """The highest summit: weak clustering and outliers leave more than one."""
    nu = 4 + 6 / max(np.mean((model.y**2) ** 2) - 3, 0.75)  # a t with the kurtosis of y
    with np.errstate(invalid="ignore"):  # a step that rounds past a limit is shortened
        summits, _ = _search(model, np.full(int(model.heavy), 1 / nu))
    if not summits:
        raise RuntimeError(
            "The likelihood could not be maximised. Look for outliers or long runs of equal "
            "returns, or try a simpler model."
        )
    best = max(summits, key=lambda summit: summit.value)
    weights = model.parts(best.params)[1][1:]
    weights[abs(weights) < 1e-10] = 0  # on its limit, but for rounding
    return best


def _search(model: Likelihood, shape: np.ndarray) -> tuple[list[Point], bool]:
    """The summits found, and whether one is too high to be an accident of the tails."""
    y, limits = model.y, model.limits()
    convincing = shocks.log_likelihood(y, np.ones(len(y)), shape) + 20 * np.mean((y * y) ** 2)
    summits: list[Point] = []
    for starts in _rounds(model, shape):
        for start in starts:
            if summit := climb(model.at, start, *limits, known=summits):
                summits.append(summit)
        if any(summit.value > convincing for summit in summits):
            return summits, True
    return summits, False


def _rounds(model: Likelihood, shape: np.ndarray) -> Iterator[list[np.ndarray]]:
    """Lists of starts, the likeliest first."""
    n = len(model.y)
    if n > LONG:
        tenth = replace(model, y=model.y[: n // 10], x=model.x[:, : n // 10])
        summits, convinced = _search(tenth, shape)
        yield [summit.params for summit in summits if convinced]
    yield [*_peaks(model, shape), *_from_one_lag(model, shape)]
    # Chance in a short series, or one huge value, can raise a summit far from the grid.
    if n < SHORT or (model.y**2).max() > n / 100:
        extremes = [(0.003, 0.995), (0.9, 0)] if model.process.q else [(0.9, 0)]
        yield [_start(model, alpha, beta, shape) for alpha, beta in extremes]


def _peaks(model: Likelihood, shape: np.ndarray) -> list[np.ndarray]:
    """The points of the grid that beat the best for the betas on either side."""
    y, process = model.y, model.process
    news = process.lagged(y * y - 1, y, 0)[: process.p].mean(axis=0)
    shares = np.array([0.45 / len(y) ** 0.5, *SHARES])  # more data can show a smaller alpha
    best, heights = [], [-np.inf]
    for beta in BETAS if process.q else [0]:
        theta, alphas = model.parts(_start(model, 0, beta, shape))[1], (1 - beta) * shares
        h = 1 + alphas[:, None] * process.through_betas(theta, news)
        values = shocks.log_likelihood(y, h, shape)
        best.append((alphas[values.argmax()], beta))
        heights.append(values.max())
    rises = np.diff([*heights, -np.inf]) > 0
    return [_start(model, *best[i], shape) for i in np.flatnonzero(rises[:-1] & ~rises[1:])]


def _from_one_lag(model: Likelihood, shape: np.ndarray) -> Iterator[np.ndarray]:
    """For a higher order, the summits of GARCH(1,1), with its beta on each of the first lags."""
    p, o, q = model.process.p, model.process.o, model.process.q
    if q and max(p, q) > 1:
        simple = replace(model, process=Process(1, 0, 1))
        for summit in _search(simple, shape)[0]:
            mean, (omega, alpha, beta), tails = simple.parts(summit.params)
            for betas in beta * np.eye(q)[:5]:
                yield np.array([*mean, omega, alpha, *[0] * (p - 1 + o), *betas, *tails])


def _start(model: Likelihood, alpha: float, beta: float, shape: np.ndarray) -> np.ndarray:
    """With these sums of the alphas and of the betas, and a long-run variance of 1."""
    p, o, q = model.process.p, model.process.o, model.process.q
    weights = [alpha / p] * p + [0] * o + [beta / max(q, 1)] * q
    return np.array([*[0] * len(model.x), 1 - alpha - beta, *weights, *shape])
