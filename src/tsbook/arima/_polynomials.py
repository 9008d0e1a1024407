"""The four factors of a seasonal ARMA model, their roots, and how they act on a series.

A polynomial is an array of coefficients from lag 0: 1 - 0.5 B is [1, -0.5].
"""

import cmath
from collections.abc import Callable
from functools import cache, lru_cache, reduce

import numpy as np
from scipy.linalg.blas import daxpy
from scipy.linalg.lapack import dtbtrs

Orders = tuple[int, int, int, int]  # p, q, P, Q

ONE = np.ones(1)  # the polynomial of a factor that a model lacks


def split(coefficients: np.ndarray, orders: Orders) -> list[list[float]]:
    """The lists phi, theta, Phi and Theta."""
    values = coefficients.tolist()
    p, q, P, _ = orders
    return [values[:p], values[p : p + q], values[p + q : p + q + P], values[p + q + P :]]


def degrees(orders: Orders, period: int) -> tuple[int, int]:
    """The longest AR lag and the longest MA lag."""
    p, q, P, Q = orders
    return p + period * P, q + period * Q


def factors(coefficients: np.ndarray, orders: Orders, period: int) -> list[np.ndarray]:
    """The polynomials phi(B), theta(B), Phi(B^s) and Theta(B^s)."""
    phi, theta, Phi, Theta = split(coefficients, orders)
    return [
        _factor(phi, -1, 1),
        _factor(theta, 1, 1),
        _factor(Phi, -1, period),
        _factor(Theta, 1, period),
    ]


def _factor(coefficients: list[float], sign: int, spacing: int) -> np.ndarray:
    if not coefficients:
        return ONE
    polynomial = [1.0] + [0.0] * (spacing * len(coefficients))
    polynomial[spacing::spacing] = [sign * value for value in coefficients]
    return np.array(polynomial)


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product of two polynomials."""
    if a is ONE:
        return b
    if b is ONE:
        return a
    if len(a) < 1000 or len(b) < 13:
        return np.convolve(a, b)
    # A seasonal polynomial is mostly zeros, so a long series is added once for each other term.
    total = np.zeros(len(a) + len(b) - 1)
    for lag in np.flatnonzero(b).tolist():
        total = daxpy(a, total, a=b[lag], n=len(a), offy=lag)
    return total


@cache
def differencing(lags: tuple[int, ...]) -> np.ndarray:
    """The product of (1 - B^lag) over the lags."""
    return reduce(product, [_factor([1], -1, lag) for lag in lags], ONE)


def divide(rows: np.ndarray, polynomial: np.ndarray) -> np.ndarray:
    """Solve polynomial(B) x = row, from a past of zeros. The polynomial starts with 1."""
    if polynomial is ONE:
        return rows
    band = polynomial[None].repeat(rows.shape[1], axis=0)
    return dtbtrs(band.T, rows.T, "L", "N", "U")[0].T


def lag_matrices(polynomial: np.ndarray, size: int) -> np.ndarray:
    """The Toeplitz T and Hankel H for which polynomial(B) x = T x + H past, over `size` times.

    `past` holds the values before x, the latest first. `size` is at least the degree.
    """
    padded = np.zeros(2 * size + 1)
    padded[: len(polynomial)] = polynomial
    return padded.take(_lags(size))


@lru_cache(maxsize=32)
def _lags(size: int) -> np.ndarray:
    """The lag at each place in T and in H. A negative lag picks a zero from the padding."""
    t = np.arange(size)
    return np.array([t[:, None] - t, t[:, None] + t + 1])


def add_past(polynomial: np.ndarray, past: np.ndarray, ahead: np.ndarray) -> None:
    """Add to each row of `ahead` the part of polynomial(B) x that comes from that row's past."""
    degree = len(polynomial) - 1
    if degree:
        hankel = lag_matrices(polynomial, degree)[1]
        ahead[:, :degree] += past[:, : -degree - 1 : -1].dot(hankel)


def inverse_roots(coefficients: list[float]) -> list[complex]:
    """The numbers r for which 1 + c_1 B + c_2 B² + ... is the product of the (1 - r B)."""
    # np.roots takes as long as a whole likelihood, so the usual degrees are solved by formula.
    if len(coefficients) < 2:
        return [-value for value in coefficients]
    if len(coefficients) == 2:
        middle = -coefficients[0] / 2
        spread = cmath.sqrt(middle**2 - coefficients[1])
        return [middle + spread, middle - spread]
    return np.roots([1, *coefficients]).tolist()


def radius(theta: list[float]) -> float:
    """The largest modulus of an inverse root."""
    return max(map(abs, inverse_roots(theta))) if theta else 0


def with_moduli(theta: list[float], change: Callable[[float], float]) -> list[float]:
    """MA coefficients, after a change to the modulus of each inverse root."""
    polynomial: list[complex] = [1]
    for root in inverse_roots(theta):
        if root:
            root *= change(abs(root)) / abs(root)
        polynomial = [a - root * b for a, b in zip([*polynomial, 0], [0, *polynomial], strict=True)]
    return [value.real for value in polynomial[1:]]
