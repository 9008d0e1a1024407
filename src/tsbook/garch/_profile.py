"""Where the maxima of a likelihood with one beta lie, found from its profile in beta.

Given beta, the variance is linear in the other parameters of its equation. Their estimates then
come from a weighted regression of the squared residuals, repeated with new weights.
"""

import numpy as np
from scipy import optimize, signal

from ._likelihood import Likelihood
from ._variance import Garch

BETAS = 0, 0.25, 0.5, 0.7, 0.82, 0.9, 0.95, 0.98, 0.993, 0.998, 0.9995
REWEIGHTINGS = 3
CLOSE = 3  # in log-likelihood: a peak of the profile any further below the highest is no rival
SMALLEST_OMEGA = 1e-7


def has_profile(likelihood: Likelihood) -> bool:
    """Whether the profile shows every maximum, although it holds the mean and the shape fixed.

    Those can move far in a very short series, or after an outlier. At a kurtosis of 1 the squares
    are all equal, and there is nothing to regress.
    """
    equation = likelihood.equation
    is_ordinary = len(likelihood.y) >= 200 and 1.01 < likelihood.kurtosis < 9
    return isinstance(equation, Garch) and equation.q <= 1 and is_ordinary


def peaks(likelihood: Likelihood) -> list[np.ndarray]:
    """Parameters near each local maximum that could be the highest."""
    equation = likelihood.equation
    inputs = _inputs(likelihood)
    constraints = equation.constraints()[0][:, : len(inputs)]
    # The regression is for omega, alpha and alpha + gamma, since none of those can be negative.
    to_theta = np.linalg.inv(constraints[: len(inputs)])
    inputs = to_theta.T @ inputs
    points = []
    for beta in BETAS if equation.q else [0]:
        theta = to_theta @ _regression(likelihood, inputs, beta)
        persistence = beta - constraints[-1] @ theta
        if persistence > 1:
            theta[1:] *= (1 - beta) / (persistence - beta)
        points.append(likelihood.start(np.append(theta, [beta] * equation.q)))

    values = np.array([likelihood.value(point) for point in points])
    beside = np.pad(values, 1, constant_values=-np.inf)
    is_peak = (values >= beside[:-2]) & (values >= beside[2:]) & (values > values.max() - CLOSE)
    return [points[i] for i in np.flatnonzero(is_peak)]


def _inputs(likelihood: Likelihood) -> np.ndarray:
    """What omega, each alpha and each gamma multiply, with a row for each."""
    equation = likelihood.equation
    squares, falls, _ = equation.terms(likelihood.y, 1)
    rows = [np.ones(len(squares))]
    rows += [np.r_[np.full(lag, 1.0), squares[:-lag]] for lag in range(1, equation.p + 1)]
    rows += [np.r_[np.full(lag, 0.5), falls[:-lag]] for lag in range(1, equation.o + 1)]
    return np.array(rows)


def _regression(likelihood: Likelihood, inputs: np.ndarray, beta: float) -> np.ndarray:
    """The inputs' coefficients, at this beta. The recursion starts from a variance of 1."""
    squares = likelihood.y**2
    regressors = signal.lfilter([1.0], [1.0, -beta], inputs)
    from_start = np.zeros(len(squares))
    memory = min(len(squares), int(40 / (1 - beta)))  # later powers of beta are under 1e-17
    from_start[:memory] = beta ** np.arange(1.0, memory + 1)
    nu = likelihood.first_shape[:1]
    variance = np.ones(len(squares))
    for _ in range(REWEIGHTINGS):
        # With t shocks, a large residual counts for less.
        response = squares * (nu + 1) / (nu - 2 + squares / variance) if len(nu) else squares
        weighted = regressors / variance
        coefficients = optimize.nnls(weighted.T, (response - from_start) / variance)[0]
        coefficients[0] = max(coefficients[0], SMALLEST_OMEGA)
        variance = coefficients @ regressors + from_start
    return coefficients
