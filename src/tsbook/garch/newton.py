"""Newton's method for a maximum within linear limits, rows @ params >= limits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize

MAX_STEPS = 200
TOLERANCE = 1e-9  # a smaller gain in log-likelihood is not worth a step


class Point(NamedTuple):
    """A function's value, gradient and Hessian at `params`."""

    params: np.ndarray
    value: float
    gradient: np.ndarray
    hessian: np.ndarray

    @property
    def scale(self) -> np.ndarray:
        """A unit for each parameter in which its own curvature is 1."""
        return (abs(self.hessian.diagonal()) + 1e-10) ** -0.5


def climb(
    function: Callable[[np.ndarray], Point],
    start: np.ndarray,
    rows: np.ndarray,
    limits: np.ndarray,
    known: list[Point],
) -> Point | None:
    """The summit above `start`. None if it is a `known` one, or if the path never ends."""
    here, pressed = function(start), np.zeros(len(rows), bool)
    for _ in range(MAX_STEPS):
        slack = rows.dot(here.params) - limits
        held = pressed & (slack < 1e-10)
        step, pressed = _step(here, rows, slack, held)
        promised = here.gradient.dot(step)
        if promised < TOLERANCE and pressed[held].all():
            return here
        for summit in known:
            away = here.params + step - summit.params
            near = abs(away).max() < 0.05 and abs(away.dot(summit.hessian).dot(away)) < 0.1
            if near and here.value + promised / 2 < summit.value + 0.1:
                return None
        while not (there := function(here.params + step)).value >= here.value + 1e-4 * promised:
            step, promised = 0.3 * step, 0.3 * promised
            if promised < TOLERANCE:
                return here
        here = there
    return None


def _step(
    here: Point, rows: np.ndarray, slack: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """To the highest allowed point of the local parabola, and the limits that press on it."""
    scale = here.scale
    curvature = -here.hessian * scale * scale[:, None]
    # Only the curvature along the limits that hold matters, so make it steep across them.
    across = rows[held] * scale
    curvature += 1e5 * (across.T / (across * across).sum(axis=1)).dot(across)
    # Where the ground curves upwards, reverse the curve. The step root @ z then costs z'z / 2.
    sizes, axes = np.linalg.eigh(curvature)
    root = scale[:, None] * axes / np.sqrt(abs(sizes) + 1e-10)
    z, rows = here.gradient.dot(root), rows.dot(root)
    excess, pushes = -slack - rows.dot(z), np.zeros(len(rows))
    if excess.max() > 0:  # finding the nearest allowed z is non-negative least squares
        size = 1 + np.sqrt(z.dot(z))
        system, target = np.vstack([rows.T, excess / size]), np.eye(len(z) + 1)[-1]
        pushes = optimize.nnls(system, target, maxiter=30 * len(rows))[0]
        z += size * pushes.dot(rows) / (1 - pushes.dot(system[-1]))
    return root.dot(z), pushes > 0
