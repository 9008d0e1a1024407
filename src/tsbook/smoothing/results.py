"""A fitted ETS model, and what all the smoothing fits share."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._core.checks import as_count
from .._core.models import Columns, Fit, LikelihoodFit
from .._core.results import show
from .._core.sample import Sample
from .._core.transforms import BoxCox
from ._likelihood import LEVEL, POSITIONS, Likelihood
from ._optimiser import Maximum
from ._recursion import System, generate, point_forecast, smooth
from ._uncertainty import Mixture, Scenarios, covariance, posterior, spread, with_hessian

if TYPE_CHECKING:
    from .ets import EtsModel

MAX_STEPS = 10_000  # with multiplicative errors, the time grows as the square of the horizon


class SmoothingFit(Fit):
    """A point forecast, with intervals and paths that come from one or more ETS models."""

    @abstractmethod
    def _point(self, steps: int) -> np.ndarray:
        """The point forecasts, before any transform is undone."""

    @abstractmethod
    def _mixture(self, plug_in: bool) -> Mixture:
        """The models that describe the future, each with its weight."""

    def _forecast(
        self, steps: int, exog: pd.DataFrame | None, alpha: float, plug_in: bool
    ) -> Columns:
        mean = self._point(as_count(steps, "steps", maximum=MAX_STEPS))
        return self._columns(mean, *spread(self._mixture(plug_in), mean, alpha))

    def _simulate(
        self,
        shape: tuple[int, int],
        exog: pd.DataFrame | None,
        rng: np.random.Generator,
        bootstrap: bool,
        plug_in: bool,
    ) -> np.ndarray:
        mean = self._point(shape[0])
        mixture = self._mixture(plug_in)
        sources = rng.choice(len(mixture), shape[1], p=[share for share, _ in mixture])
        values = np.empty(shape)
        for source in np.unique(sources):
            chosen = sources == source
            values[:, chosen] = mixture[source][1].simulate(mean, chosen.sum(), rng, bootstrap)
        return values

    def _transform_note(self) -> list[str]:
        if self.transform is None:
            return []
        return [f"The model is for the {self.transform.name} values."]


class EtsFit(SmoothingFit, LikelihoodFit):
    """What `fit_ets` returns.

    `params` holds the smoothing parameters and the initial states, and `states` the states at
    every time. `llf` is the full Gaussian log-likelihood, so it is above R's by
    n (log n - log 2π - 1) / 2. What was estimated counts in `aic`, `aicc` and `bic`, with the
    variance; what you fixed does not.
    """

    def __init__(
        self,
        model: "EtsModel",
        sample: Sample,
        transform: BoxCox | None,
        likelihood: Likelihood,
        position: int,
        maximum: Maximum,
    ) -> None:
        super().__init__(model, sample)
        self._likelihood = likelihood
        self._position = position
        self._maximum = maximum
        self._estimate = maximum.point
        self._form = likelihood.forms[position]
        self._free = likelihood.free[position]
        self.transform = transform
        self.period = 1 if self._form.season == "N" else likelihood.period
        self.converged = maximum.converged
        self.nobs = likelihood.nobs
        self.llf = -maximum.deviance / 2

    @property
    def name(self) -> str:
        """The error, trend and seasonality, as in ETS(M,Ad,M)."""
        return self._form.name

    @cached_property
    def params(self) -> pd.Series:
        """alpha, beta, gamma and phi, then the initial level, slope and seasonal values.

        `season.1` belongs to the season of the first observation.
        """
        return self._parameters(self._estimate[None]).iloc[0].rename(None)

    @cached_property
    def bse(self) -> pd.Series:
        """Standard errors from the Hessian; NaN for a parameter that is fixed or on a limit."""
        likelihood = self._likelihood
        smoothing = self._estimate[:LEVEL]
        moved = self._free.copy()
        moved[:LEVEL] &= (smoothing > likelihood.lower + 1e-9) & (
            smoothing < likelihood.upper - 1e-9
        )
        maximum = with_hessian(likelihood, self._position, self._maximum, moved)
        matrix = covariance(likelihood, maximum, moved)
        # Each parameter is linear in each coordinate, so a step of 1 gives the exact derivative.
        slopes = self._parameters(self._estimate + np.eye(len(moved))) - self.params
        se = np.sqrt((matrix @ slopes.to_numpy() * slopes).sum())
        held = [name for name, position in POSITIONS.items() if not moved[position]]
        return se.where((se > 0) & ~se.index.isin(held))

    @property
    def sigma2(self) -> float:
        """The innovations' variance, with R's divisor: `nobs` less the number of estimates."""
        return float(np.nansum(self._innovations**2) / (self.nobs - self._free.sum()))

    @property
    def resid(self) -> pd.Series:
        """The innovations: y - fitted, divided by fitted if the errors are multiplicative."""
        return pd.Series(self._innovations, self.y.index, name="residual")

    @property
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value from those before it, at blank times too."""
        return pd.Series(self._in_data_units(self._fitted), self.y.index, name="fitted")

    @property
    def states(self) -> pd.DataFrame:
        """The `level`, and any `slope` and `season`, after each observation."""
        innovations = np.nan_to_num(self._innovations) / self._innovation_unit
        rows = np.array(list(generate(self._system(self._estimate[None]), innovations)))[..., 0]
        table = pd.DataFrame(
            rows[:, 1:3] * self._likelihood.scale, self.y.index, ["level", "slope"]
        )
        table["season"] = self._seasonal_values(rows[:, 3])
        has = [self._form.has(name) for name in ("level", "slope", "seasons")]
        return table.loc[:, has]

    @property
    def _parameter_count(self) -> int:
        return int(self._free.sum()) + 1

    @property
    def _white_noise(self) -> tuple[pd.Series, int]:
        return self.resid, int(self._free[:LEVEL].sum())

    def _system(self, points: np.ndarray) -> System:
        return self._likelihood.system(points, np.full(len(points), self._position))

    def _seasonal_values(self, values: np.ndarray) -> np.ndarray:
        return 1 + values if self._form.season == "M" else values * self._likelihood.scale

    def _parameters(self, points: np.ndarray) -> pd.DataFrame:
        """A row of `params` for each point."""
        system = self._system(points)
        values = [*system.smoothing, *system.states[:2] * self._likelihood.scale]
        named = dict(zip(POSITIONS, values, strict=True))
        columns = {name: named[name] for name in POSITIONS if self._form.has(name)}
        if self._form.has("seasons"):
            for season, row in enumerate(self._seasonal_values(system.states[2:]), start=1):
                columns[f"season.{season}"] = row
        return pd.DataFrame(columns)

    @property
    def _final(self) -> System:
        return replace(self._system(self._estimate[None]), states=self._maximum.states[:, None])

    @cached_property
    def _fitted(self) -> np.ndarray:
        fitted, _ = smooth(self._likelihood.y, self._system(self._estimate[None]))
        return fitted[:, 0] * self._likelihood.scale

    @property
    def _innovations(self) -> np.ndarray:
        errors = self._likelihood.y * self._likelihood.scale - self._fitted
        return errors / self._fitted if self._form.error == "M" else errors

    @property
    def _innovation_unit(self) -> float:
        """An innovation over that of the scaled series."""
        return 1.0 if self._form.error == "M" else self._likelihood.scale

    def _point(self, steps: int) -> np.ndarray:
        return point_forecast(self._final, steps)[:, 0] * self._likelihood.scale

    def _mixture(self, plug_in: bool) -> Mixture:
        return [(1.0, self._as_estimated if plug_in else self._posterior)]

    @cached_property
    def _posterior(self) -> Scenarios:
        innovations = self._innovations[self._likelihood.seen]
        return posterior(self._likelihood, self._position, self._maximum, innovations)

    @property
    def _as_estimated(self) -> Scenarios:
        system = self._final
        return Scenarios(
            weights=np.ones(1),
            system=system,
            sigma2=np.array([self.sigma2 / self._innovation_unit**2]),
            state_errors=np.zeros((1, 0, len(system.states))),
            df=np.inf,
            scale=self._likelihood.scale,
            innovations=self._innovations[self._likelihood.seen],
        )

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        shown = self.params[[name for name in POSITIONS if self._form.has(name)]]
        errors = []
        for name, se in self.bse[shown.index].items():
            if name in self._likelihood.fixed:
                errors.append("fixed")
            else:
                errors.append("on a limit" if np.isnan(se) else show(float(f"{se:.2g}")))
        columns = {"estimate": [*shown, self.sigma2], "se": [*errors, ""]}
        labels = [name if POSITIONS[name] < LEVEL else f"initial {name}" for name in shown.index]
        notes = self._transform_note()
        if self.period > 1:
            notes.append(f"The {self.period} initial seasonal values are in .params.")
        notes.append(f"{self._criteria()}.")
        if not self.converged:
            notes.append("Warning: not converged. Try a model with fewer components.")
        table = pd.DataFrame(columns, [*labels, "sigma2"])
        return f"{self.name}: {self._sample.describe()}", table, notes
