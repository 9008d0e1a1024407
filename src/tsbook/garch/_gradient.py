"""The gradient of a GARCH log-likelihood, for the price of about one more likelihood.

Each term is log f(z) - log(s²) / 2, where z = e / s. The chain rule goes from there back through
the recursion for s², and so to the parameters. `by_x` is a derivative with respect to x.
"""

from typing import Any

import numpy as np
from scipy import signal

from ._likelihood import Likelihood
from ._variance import Garch

STEP = 1e-5  # for central differences of the density, which suit any of arch's distributions


def value_and_gradient(likelihood: Likelihood, params: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-likelihood, and its derivative with respect to each parameter."""
    assert isinstance(likelihood.equation, Garch)
    _, theta, shape = likelihood.parts(params)
    e, variance = likelihood.recursion(params)
    volatility = np.sqrt(variance)
    z = e / volatility
    by_z, by_shape = _of_density(likelihood.distribution, shape, z)
    by_variance = -(1 + z * by_z) / (2 * variance)
    by_theta, by_e = _through_recursion(likelihood.equation, theta, e, variance, by_variance)
    by_slopes = -(by_e + by_z / volatility) @ likelihood.x
    value = likelihood.distribution.loglikelihood(shape, e, variance)
    return value, np.concatenate([by_slopes, by_theta, by_shape])


def _of_density(distribution: Any, shape: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, list]:
    """The derivatives of log f(z): with respect to each z, and of their sum to the shape."""
    if not len(shape):
        return -z, []
    ones = np.ones(len(z))

    def difference(in_shape: Any, in_z: float) -> np.ndarray:
        above = distribution.loglikelihood(shape + in_shape, z + in_z, ones, individual=True)
        below = distribution.loglikelihood(shape - in_shape, z - in_z, ones, individual=True)
        return above - below

    steps = np.diag(STEP * np.maximum(shape, 0.05))
    by_shape = [difference(step, 0).sum() / (2 * step.sum()) for step in steps]
    return difference(0, STEP) / (2 * STEP), by_shape


def _through_recursion(
    equation: Garch, theta: np.ndarray, e: np.ndarray, variance: np.ndarray, direct: np.ndarray
) -> tuple[list[float], np.ndarray]:
    """From the direct effect of each variance, the effects of theta and of each residual."""
    weights = equation.weights(theta)
    # A variance also acts through all the later ones, so the recursion is run backwards.
    total = signal.lfilter([1.0], [1, *-weights[2]], direct[::-1])[::-1]
    start = e @ e / len(e)
    by_theta = [total.sum()]
    by_start = 0.0
    by_terms = np.zeros((3, len(e)))
    shares = 1, 0.5, 1  # before the first time, each term is this share of the start
    for kind, term in enumerate(equation.terms(e, variance)):
        for lag, weight in enumerate(weights[kind], 1):
            early = shares[kind] * total[:lag].sum()
            by_theta.append(total[lag:] @ term[:-lag] + early * start)
            by_start += weight * early
            by_terms[kind, :-lag] += weight * total[lag:]
    by_square = by_terms[0] + by_terms[1] * (e < 0) + by_start / len(e)
    return by_theta, 2 * e * by_square
