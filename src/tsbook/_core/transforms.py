"""Box-Cox transforms, and the way back from a forecast of the transformed series."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from .checks import as_number
from .timeline import label

TransformChoice: TypeAlias = Literal["log", "guerrero"] | float | None

# Gauss-Hermite quadrature: the mean of g(z), for a standard normal z, is g(NODES) @ WEIGHTS.
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(60)
WEIGHTS = WEIGHTS / WEIGHTS.sum()


@dataclass(frozen=True)
class BoxCox:
    """w = (y^power - 1) / power, or log(y) if the power is 0."""

    power: float

    @property
    def name(self) -> str:
        return "log" if self.power == 0 else f"Box-Cox (λ = {self.power:.3g})"

    def apply(self, y: Any) -> Any:
        return special.boxcox(y, self.power)

    def invert(self, w: Any) -> Any:
        """The y that gives w. Past the end of the transform's range it is 0, or infinite."""
        if self.power == 0:
            return np.exp(w)
        with np.errstate(divide="ignore"):
            return np.maximum(1 + self.power * w, 0) ** (1 / self.power)

    def limited_se(self, mean: np.ndarray, se: np.ndarray, y: pd.Series) -> np.ndarray:
        """The se of w, cut to the most for which the mean of y can be estimated from the series.

        In logs, the mean is the median times exp(se² / 2). The exponent has a standard error of at
        least se² / sqrt(2 n), so se² stops at sqrt(n) / 2, where that error is about a third. It
        also stops at 4, where half of the mean comes from values above the 95% interval.
        """
        ratio = np.exp(np.sqrt(min(np.sqrt(y.count()) / 2, 4)))
        level = self.invert(mean)
        if self.power > 0:
            # The median can be 0, and a mean far above it is then no sign of trouble.
            level = np.maximum(level, y.max())
        with np.errstate(all="ignore"):
            most = self.apply(ratio * level) - mean
        return np.minimum(se, np.maximum(most, 0))

    def moments(self, mean: np.ndarray, se: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of y, where w is normal with this mean and se."""
        if self.power < 0:
            # No mean exists, since a normal w can reach an infinite y. Taylor's series stands in.
            median = self.invert(mean)
            with np.errstate(invalid="ignore"):
                relative_se = np.nan_to_num(se * median**-self.power)
                return median * (1 + (1 - self.power) * relative_se**2 / 2), median * relative_se
        y = self.invert(mean[:, None] + se[:, None] * NODES)
        y_mean = y @ WEIGHTS
        return y_mean, np.sqrt((y - y_mean[:, None]) ** 2 @ WEIGHTS)


def as_transform(choice: TransformChoice, y: pd.Series, period: int) -> BoxCox | None:
    """The transform that a model asks for, once it is known that every value can take it."""
    if choice is None:
        return None
    if callable(choice) or (isinstance(choice, str) and choice not in ("log", "guerrero")):
        raise ValueError(
            f"transform must be 'log', 'guerrero' or a Box-Cox λ such as 0.5, not {choice!r}."
        )
    power = 0.0 if isinstance(choice, str) else as_number(choice, "transform")
    values = y.to_numpy()
    refused = values < 0 if power > 0 else values <= 0
    if refused.any():
        raise ValueError(
            f"transform={choice!r} needs values {'of 0 or more' if power > 0 else 'above 0'}, and "
            f"y has {refused.sum()} others, the first being {values[refused][0]:g} at "
            f"{label(y.index[refused.argmax()])}. Leave out the transform if y can be negative. "
            "If it can only be zero, use transform=0.5."
        )
    if choice == "guerrero":
        power = guerrero(values, period)
    if power < 0 and np.nanmedian(values) ** power < 1e-8:
        raise ValueError(
            f"With λ = {power:.3g}, values as large as y's all round to {-1 / power:.3g}. Give y "
            "in larger units, such as millions."
        )
    return BoxCox(power)


def guerrero(values: np.ndarray, period: int) -> float:
    """The power, from -1 to 2, that makes sd / mean^(1 - power) most alike over whole seasons.

    This is Guerrero's method, with the blocks and limits of R's BoxCox.lambda. It is written here
    because statsmodels' version takes no gaps.
    """
    from scipy.optimize import minimize_scalar

    size = max(period, 2)
    blocks = values[len(values) % size :].reshape(-1, size)
    blocks = blocks[(~np.isnan(blocks)).sum(axis=1) >= 2] / np.nanmean(values)
    means = np.nanmean(blocks, axis=1)
    deviations = np.nanstd(blocks, axis=1, ddof=1)
    if np.count_nonzero(deviations) < 2:
        raise ValueError(
            f"transform='guerrero' compares the spread of blocks of {size} values, and needs two "
            "or more that vary. Give a λ yourself, or use a longer series."
        )

    def variation(power: float) -> float:
        ratios = deviations / means ** (1 - power)
        return ratios.std() / ratios.mean()

    return float(minimize_scalar(variation, bounds=(-1, 2), options={"xatol": 1e-7}).x)
