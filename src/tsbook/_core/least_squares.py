"""The pieces of least squares that several tests share."""

import numpy as np
from scipy import linalg


def residual_sum_of_squares(design: np.ndarray, y: np.ndarray) -> float:
    """That of y, regressed on the columns of `design`."""
    errors = y - design @ np.linalg.lstsq(design, y)[0]
    return float(errors @ errors)


def orthonormal_basis(design: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span those of `design`, whatever their units."""
    sizes = np.abs(design).max(axis=0)
    return linalg.orth(design / np.where(sizes, sizes, 1))
