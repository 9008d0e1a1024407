"""The log density of a residual e with variance h, and its derivatives.

The `shape` s is empty for Gaussian shocks. For Student's t it holds 1 / nu, in which the
likelihood is far nearer to a parabola than it is in nu.
"""

import math

import numpy as np
from scipy import special


def log_likelihood(e: np.ndarray, h: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The sum of the log densities, for each row of h."""
    if len(shape):
        nu = 1 / shape[0]
        level = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - math.log(math.pi * (nu - 2)) / 2
        misfit = (nu + 1) * np.log(1 + e * e / (nu - 2) / h).sum(axis=-1)
    else:
        level, misfit = -math.log(2 * math.pi) / 2, (1 / h).dot(e * e)
    return len(e) * level - (np.log(h).sum(axis=-1) + misfit) / 2


def derivatives(e: np.ndarray, h: np.ndarray, shape: np.ndarray) -> dict[str, np.ndarray]:
    """Those of each log density. The key "h" means by h, "eh" by e and then h, and so on."""
    if not len(shape):
        ee = -1 / h
        by_e = e * ee
        by_h = (by_e * by_e + ee) / 2
        return {"e": by_e, "h": by_h, "ee": ee, "eh": by_e * ee, "hh": ee * (2 * by_h - ee / 2)}
    # With u = m h + e², the log density is a constant plus a log(m h) - b log(u).
    nu = 1 / shape[0]
    a, b, m = nu / 2, (nu + 1) / 2, nu - 2
    u = m * h + e * e
    calm, pull = m * h / u, e / u
    first, second = a - b * calm, b * calm * calm - a
    by_nu = (special.digamma(b) - special.digamma(a) + np.log(calm)) / 2 + first / m
    twice_by_nu = (special.zeta(2, b) - special.zeta(2, a)) / 4 + (1 - calm + second / m) / m
    return {
        "e": -2 * b * pull,
        "h": first / h,
        "s": -(nu**2) * by_nu,
        "ee": (2 * b - 4 * b * calm) / u,
        "eh": 2 * b * m * pull / u,
        "hh": second / (h * h),
        "se": nu**2 * pull * (1 - 2 * b / m * calm),
        "sh": nu**2 * (1 - calm) * (b / m * calm - 0.5) / h,
        "ss": nu**4 * twice_by_nu + 2 * nu**3 * by_nu,
    }
