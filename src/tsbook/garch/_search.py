"""The maximum of arch's likelihood, from a few starts.

arch's own `fit` uses the same optimiser, SLSQP, on omega and nu as they are. After a huge outlier
it then stops hundreds below the maximum, and reports success. On log(omega) and 1 / nu it does not.
"""

import warnings

import numpy as np
from scipy import optimize

from ._gradient import value_and_gradient
from ._likelihood import ON_LIMIT, Likelihood
from ._profile import has_profile, peaks
from ._variance import Garch

# The sums of the alphas and of the betas from which to look for other local maxima.
STARTS = [(0.05, 0.9), (0.003, 0.995), (0.1, 0.4), (0.05, 0.0), (0.9, 0.0)]
NO_GAIN = 1e-4  # in log-likelihood
MAX_RESTARTS = 5
NORMAL_QUARTILE = 0.6745


def maximum(likelihood: Likelihood) -> tuple[np.ndarray, bool]:
    """The best parameters found, and whether the optimiser converged there."""
    if has_profile(likelihood):
        ends = [_improved(likelihood, start) for start in peaks(likelihood)]
    else:
        ends = _from_guesses(likelihood)
    best = max(ends, key=likelihood.value)

    # SLSQP's own verdict is unreliable either way, so restart it until it gains nothing.
    for _ in range(MAX_RESTARTS):
        before = likelihood.value(best)
        best = _improved(likelihood, best)
        if converged := likelihood.value(best) - before < NO_GAIN:
            break
    weights = likelihood.parts(best)[1][1:]
    weights[abs(weights) < 1e-8] = 0  # on the limit of 0, but for rounding
    return best, converged


def _from_guesses(likelihood: Likelihood) -> list[np.ndarray]:
    """The maxima reached from arch's start and, unless the clustering is strong, from others."""
    equation = likelihood.equation
    first = _improved(likelihood, likelihood.start(equation.starting_values(likelihood.y)))
    # Weak clustering and outliers leave several local maxima. A gain over constant variance
    # that is large beside the kurtosis rules out both.
    gain = likelihood.value(first) - likelihood.value(likelihood.start(equation.guess(0, 0, 1)))
    if gain > 20 * likelihood.kurtosis and equation.q <= 1:
        return [first]
    return [first, *(_improved(likelihood, start) for start in _other_starts(likelihood))]


def _other_starts(likelihood: Likelihood) -> list[np.ndarray]:
    equation = likelihood.equation
    q = equation.q
    # An outlier inflates the sample's variance of 1, so try that of ordinary values too.
    ordinary = _spread(likelihood.y) ** 2
    variances = [1, ordinary] if ordinary < 0.4 else [1]
    thetas = [
        equation.guess(alpha, beta, variance)
        for alpha, beta in STARTS
        for variance in variances
        if q or beta == 0
    ]
    if q > 1:  # a maximum often has nearly all of beta on one lag
        for betas in 0.8 * np.eye(q)[:3]:
            thetas.append(np.r_[equation.guess(0.1, 0.8, 1)[:-q], betas])
    median = np.median(likelihood.y)
    return [likelihood.start(theta, median) for theta in thetas]


def _spread(y: np.ndarray) -> float:
    """A standard deviation that ignores outliers."""
    return float(np.median(abs(y - np.median(y))) / NORMAL_QUARTILE) or 1.0


def _improved(likelihood: Likelihood, start: np.ndarray) -> np.ndarray:
    """Where SLSQP goes from `start`; or `start` itself, if that is no better or not allowed."""
    k = likelihood.x.shape[1]
    is_garch = isinstance(likelihood.equation, Garch)
    omega = [k] if is_garch else []
    nu = [k + likelihood.equation.num_params] if likelihood.distribution.num_params else []
    spread = _spread(likelihood.y)

    def to_point(params: np.ndarray) -> np.ndarray:
        point = params.copy()
        point[:k] /= spread
        point[omega] = np.log(point[omega])
        point[nu] = 1 / point[nu]
        return point

    def to_params(point: np.ndarray) -> np.ndarray:
        params = point.copy()
        params[:k] *= spread
        params[omega] = np.exp(params[omega])
        params[nu] = 1 / params[nu]
        return params

    def loss(point: np.ndarray) -> float:
        return -likelihood.value(to_params(point)) / len(likelihood.y)

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        params = to_params(point)
        value, gradient = value_and_gradient(likelihood, params)
        gradient[:k] *= spread
        gradient[omega] *= params[omega]
        gradient[nu] *= -(params[nu] ** 2)
        return -value / len(likelihood.y), -gradient / len(likelihood.y)

    ends = np.sort([to_point(end) for end in likelihood.bounds()], axis=0)
    rows, limits = likelihood.constraints()
    on_weights = ~rows[:, omega].any(axis=1)  # the bounds already keep omega positive
    # The optimiser tries points that it then rejects, and older versions warn of them.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        result = optimize.minimize(
            loss_and_gradient if is_garch else loss,
            to_point(start),
            jac=is_garch,
            method="SLSQP",
            bounds=optimize.Bounds(*ends),
            constraints=optimize.LinearConstraint(rows[on_weights], limits[on_weights]),
            options={"ftol": 1e-12, "maxiter": 200},
        )
        end = to_params(np.clip(result.x, *ends))
        is_allowed = (rows @ end - limits).min() > -ON_LIMIT
        return end if is_allowed and likelihood.value(end) > likelihood.value(start) else start
