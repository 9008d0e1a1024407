"""Prediction intervals and paths that allow for estimating an ETS model.

Maximum likelihood often puts a smoothing parameter at zero when it is not, and an interval that
takes this as the truth is far too narrow. So we average over the posterior distribution. The
smoothing parameters are integrated by importance sampling at fixed points. Given them, the initial
states are regression coefficients, so each point has a Student's t predictive distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._core.models import sigma_ratios
from ._likelihood import LEVEL, ROUNDING, SEASONS, Likelihood, regularised
from ._optimiser import Maximum
from ._recursion import System, forecast_variance, generate, point_forecast

SAMPLES = 64
# Multiples of irrational numbers spread evenly over the unit cube, with no randomness.
UNIFORMS = (0.5 + np.arange(SAMPLES)[:, None] * 1.1673039782614187 ** -np.arange(1, 5)) % 1
NEGLIGIBLE = 3e-3  # of the largest weight
HESSIAN_STEP = 1e-4


@dataclass(frozen=True)
class Scenarios:
    """Weighted versions of one model at the end of its series, on the series over `scale`."""

    weights: np.ndarray
    system: System
    sigma2: np.ndarray
    state_errors: np.ndarray  # independent errors in the states, indexed [scenario, error, state]
    df: float
    scale: float
    innovations: np.ndarray  # the fitted ones, for a bootstrap

    def mean_squared_error(self, forecast: np.ndarray) -> np.ndarray:
        """That of `forecast` in each scenario, with a row for each step."""
        steps = len(forecast)
        mean = point_forecast(self.system, steps)
        squares = (mean - forecast[:, None] / self.scale) ** 2
        squares += forecast_variance(self.system, self.sigma2, steps)
        count, errors, size = self.state_errors.shape
        copies = self.system.columns(np.repeat(np.arange(count), errors))
        moved = replace(copies, states=copies.states + self.state_errors.reshape(-1, size).T)
        shifts = point_forecast(moved, steps).reshape(steps, count, errors) - mean[..., None]
        squares += (shifts**2).sum(axis=2)
        return (squares + ROUNDING**2) * self.scale**2

    def simulate(
        self, forecast: np.ndarray, paths: int, rng: np.random.Generator, bootstrap: bool
    ) -> np.ndarray:
        """Paths around `forecast`, each from a scenario drawn by its weight."""
        shape = len(forecast), paths
        chosen = rng.choice(len(self.weights), paths, p=self.weights)
        ratio = np.ones(paths)  # of the true sigma to its estimate
        if np.isfinite(self.df):
            ratio = sigma_ratios(self.df, paths, rng)
        system = self.system.columns(chosen)
        states = system.states.copy()
        for error in self.state_errors.transpose(1, 2, 0):
            states += error[:, chosen] * ratio * rng.standard_normal(paths)

        if bootstrap:
            centred = self.innovations - self.innovations.mean()
            draws = rng.choice(centred / (centred.std() or 1), shape)
        else:
            draws = rng.standard_normal(shape)
        draws *= ratio * np.sqrt(self.sigma2[chosen])
        values = np.array([row[0] for row in generate(replace(system, states=states), draws)])

        # A scenario's distance from the forecast counts on either side, as in the interval.
        distance = point_forecast(system, len(forecast)) - forecast[:, None] / self.scale
        return self.scale * (values - 2 * distance * rng.integers(2, size=paths))


Mixture = Sequence[tuple[float, Scenarios]]


def posterior(
    likelihood: Likelihood, model: int, maximum: Maximum, innovations: np.ndarray
) -> Scenarios:
    """The scenarios that the data leave plausible, around the estimate."""
    points, log_weights = _importance_sample(likelihood, model, maximum)
    models = np.full(len(points), model)
    moved = likelihood.free[models]
    moved[:, :LEVEL] = False
    found = likelihood.linearise(points, models, moved)

    # Regress the residuals on their derivatives in the initial states: J'J = L L'.
    estimated = np.flatnonzero(moved[0])
    root = np.linalg.cholesky(regularised(found.curvature, moved)[:, estimated[:, None], estimated])
    inverse = np.linalg.inv(root)
    explained = inverse @ found.gradient[:, estimated, None]
    squares = np.maximum(found.squares - (explained**2).sum(axis=(1, 2)), 1e-8 * found.squares)
    df = likelihood.nobs - len(estimated)
    variance = squares / df + ROUNDING**2
    log_weights -= df / 2 * np.log(variance) + np.log(np.einsum("ijj->ij", root)).sum(axis=1)
    weights = np.exp(log_weights - log_weights.max())

    kept = np.flatnonzero(weights > NEGLIGIBLE)
    effects = inverse[kept] @ found.state_derivatives[kept[:, None], estimated]
    states = found.states[kept] - (explained[kept] * effects).sum(axis=1)
    return Scenarios(
        weights=weights[kept] / weights[kept].sum(),
        system=replace(likelihood.system(points[kept], models[kept]), states=states.T),
        sigma2=variance[kept] / found.unit[kept] ** 2,
        state_errors=effects * np.sqrt(variance[kept, None, None]),
        df=df,
        scale=likelihood.scale,
        innovations=innovations,
    )


def spread(mixture: Mixture, forecast: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The standard error of `forecast`, and the multiple of it that covers 1 - alpha.

    The mixture is replaced by the one t distribution whose log variance has the same mean and
    variance. With v degrees of freedom, these are near log(scale²) + 1 / v and 2 / v.
    """
    weights = np.concatenate([share * part.weights for share, part in mixture])
    squares = np.hstack([part.mean_squared_error(forecast) for _, part in mixture])
    logs = np.log(squares)
    centre = logs @ weights
    # Past one degree of freedom the approximation fails, and the interval would collapse.
    disagreement = np.minimum((logs - centre[:, None]) ** 2 @ weights, 2)
    df = min(part.df for _, part in mixture)
    with np.errstate(divide="ignore"):
        quantile = -special.stdtrit(1 / (1 / df + disagreement / 2), alpha / 2)
    se = np.sqrt(squares @ weights)
    return se, quantile * np.exp(centre / 2 - disagreement / 4) / se


def with_hessian(
    likelihood: Likelihood, model: int, maximum: Maximum, moved: np.ndarray
) -> Maximum:
    """The maximum, with the observed curvature of the sum of squares in place of J'J.

    J'J leaves out the residuals' second derivatives. Those are zero on average, but in one series
    they can make the likelihood much flatter than J'J says. It is kept among the initial
    seasonal values, which can be many, and in which the residuals are linear or nearly so.
    """
    varied = np.flatnonzero(moved[:SEASONS])
    if not len(varied):
        return maximum
    steps = HESSIAN_STEP * np.eye(len(moved))[varied]
    points = maximum.point + np.vstack([steps, -steps])
    found = likelihood.linearise(
        points, np.full(len(points), model), np.tile(moved, (len(points), 1))
    )
    above, below = np.split(found.gradient, 2)
    hessian = maximum.curvature.copy()
    hessian[varied] = (above - below) / (2 * HESSIAN_STEP)
    hessian[:, varied] = hessian[varied].T
    is_positive = np.linalg.eigvalsh(regularised(hessian[None], moved[None])).min() > 0
    # On a ridge of the likelihood the Hessian gives no variances, but J'J does.
    if not (is_positive and np.isfinite(found.squares).all()):
        return maximum
    return maximum._replace(curvature=hessian)


def covariance(likelihood: Likelihood, maximum: Maximum, moved: np.ndarray) -> np.ndarray:
    """The covariance matrix of the `moved` coordinates, with zeros for the others."""
    inverse = np.linalg.inv(regularised(maximum.curvature[None], moved[None]))[0]
    return inverse * np.outer(moved, moved) * maximum.squares / (likelihood.nobs - moved.sum())


def _importance_sample(
    likelihood: Likelihood, model: int, maximum: Maximum
) -> tuple[np.ndarray, np.ndarray]:
    """Points from truncated Cauchy distributions at the estimates, and log(prior / density)."""
    point = maximum.point
    free = likelihood.free[model]
    varied = np.flatnonzero(free[:LEVEL])
    if not len(varied):
        return point[None], np.zeros(1)
    se = np.sqrt(abs(covariance(likelihood, maximum, free).diagonal()))[varied]
    centre = _angle(point[varied])
    sides = _angle(point[varied] + se) - centre, centre - _angle(point[varied] - se)
    width = np.maximum(*sides).clip(0.7 / np.sqrt(likelihood.nobs), 0.7)
    first = np.arctan((_angle(likelihood.lower[varied]) - centre) / width)
    last = np.arctan((_angle(likelihood.upper[varied]) - centre) / width)
    distance = np.tan(first + (last - first) * UNIFORMS[:, varied])
    distance[0] = 0  # the estimate itself, so that one point is always valid
    points = np.tile(point, (SAMPLES, 1))
    points[:, varied] = np.sin(centre + width * distance) ** 2
    return points, np.log1p(distance**2).sum(axis=1)


def _angle(share: np.ndarray) -> np.ndarray:
    """The scale on which the prior is uniform. That is the Beta(1/2, 1/2) prior for the share."""
    return np.arcsin(np.sqrt(share.clip(0, 1)))
