"""Exponential smoothing as a statistical model: error, trend and seasonality (ETS)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from .._core.calendar import Calendar
from .._core.checks import Data, as_number, as_numbers, is_seasonal
from .._core.models import UnivariateModel
from .._core.sample import Sample
from .._core.transforms import TransformChoice, as_transform
from ._forms import Form, as_form, not_positive, not_seasonal
from ._likelihood import LEVEL, POSITIONS, Likelihood
from ._optimiser import THOROUGH, Effort, maximise
from .results import EtsFit


def fit_ets(
    y: Data,
    form: str = "ANN",
    period: int | None = None,
    *,
    transform: TransformChoice = None,
    calendar: Calendar = None,
    **fixed: Any,
) -> EtsFit:
    """Fit an ETS model by maximum likelihood, from several starting points.

    `form` names the error ("A" or "M"), the trend ("N", "A" or "Ad") and the seasonality
    ("N", "A" or "M"), where N is none, A additive, Ad additive and damped, and M multiplicative.
    With e_t = y_t - fitted_t and period m, the recursions for "AAdA" and "MAdA" are::

        fitted_t = level_{t-1} + phi slope_{t-1} + season_{t-m}
        level_t  = level_{t-1} + phi slope_{t-1} + alpha e_t
        slope_t  = phi slope_{t-1} + beta e_t
        season_t = season_{t-m} + gamma e_t

    Estimates keep to 0 < alpha < 1, 0 <= beta <= alpha, 0 <= gamma <= 1 - alpha and
    0.8 <= phi <= 0.98. Give any of `alpha`, `beta`, `gamma`, `phi`, or the initial `level`,
    `slope` or `seasons` (from the first observation's season on) to fix it instead.

    `period` comes from the dates unless you give it. At a gap e_t is 0. The likelihood takes no
    account of the larger error that follows, so a long gap makes the intervals too wide.
    `transform` is as in `fit_arima`, and goes with the models that have no "M". Only a
    transform keeps far forecasts, limits and paths above zero. The period may be up to 200, and
    a forecast up to 10,000 steps.

    >>> from tsbook import load
    >>> fit = fit_ets(load("nile"), "ANN")
    >>> fit.params["alpha"].round(2).item()
    0.25
    >>> fit_ets([10, 14, 12, 16], "ANN", alpha=0.5, level=10).fittedvalues.round(6).tolist()
    [10.0, 10.0, 12.0, 12.0]
    """
    return EtsModel(form, period, transform=transform, **fixed).fit(y, calendar=calendar)


@dataclass(frozen=True)
class EtsModel(UnivariateModel[EtsFit]):
    """An ETS model's form, period, transform and fixed values, as `fit_ets` takes them.

    Give one to `backtest` as a forecaster, or `fit` it to any series. A fit's `model` is one.
    """

    form: str = "ANN"
    period: int | None = None
    _: KW_ONLY
    transform: TransformChoice = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    phi: float | None = None
    level: float | None = None
    slope: float | None = None
    seasons: Sequence[float] | None = None

    def __post_init__(self) -> None:
        self._fixed()

    @property
    def _weekly(self) -> bool | None:
        return True if as_form(self.form).has("seasons") else is_seasonal(self.period)

    def _fit(self, sample: Sample) -> EtsFit:
        form = as_form(self.form)
        fits, reasons = fit_forms(self, [form], sample, THOROUGH)
        if not fits:
            raise ValueError(f"{form.name} cannot be fitted. {reasons[form]}")
        return fits[0]

    def _fixed(self) -> dict[str, Any]:
        """The checked values of whatever the user fixed."""
        form = as_form(self.form)
        given = {name: getattr(self, name) for name in [*POSITIONS, "seasons"]}
        fixed = {name: value for name, value in given.items() if value is not None}
        for name, value in fixed.items():
            if not form.has(name):
                raise ValueError(f"{form.name} has no {name}. Leave it out, or change the form.")
            if name == "seasons":
                fixed[name] = as_numbers(np.asarray(value), name).to_numpy()
                if not (fixed[name] > (0 if form.season == "M" else -np.inf)).all():
                    raise ValueError("seasons must all be numbers, and above 0 if they multiply.")
                continue
            fixed[name] = as_number(value, name)
            if POSITIONS[name] < LEVEL and not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}.")
        if fixed.get("phi") == 0:
            raise ValueError("phi must be above 0. To leave out the trend, use the letter N.")
        lowest = fixed.get("beta", 0)
        highest = 1 - fixed.get("gamma", 0) + 1e-12
        if not lowest <= fixed.get("alpha", lowest) <= highest:
            raise ValueError(
                "The parameters must satisfy beta <= alpha <= 1 - gamma. If yours are Holt and "
                "Winters' weights, multiply beta by alpha, and gamma by 1 - alpha."
            )
        return fixed


def fit_forms(
    model: EtsModel, forms: Sequence[Form], sample: Sample, effort: Effort
) -> tuple[list[EtsFit], dict[Form, str]]:
    """Fit `model` with each of the forms. Returns the fits, and why the others have none."""
    fixed = model._fixed()
    is_needed = all(form.has("seasons") for form in forms)
    period = sample.period(model.period, is_needed)
    transform = as_transform(model.transform, sample.y, period)
    values = sample.y.to_numpy() if transform is None else transform.apply(sample.y.to_numpy())
    nobs = np.count_nonzero(~np.isnan(values))

    no_product = not_positive(sample.y)
    if transform is not None:
        no_product = "A transform replaces the multiplicative parts. Use one or the other."
    no_season = not_seasonal(values, period)
    known = sum(period - 1 if name == "seasons" else 1 for name in fixed)
    if "seasons" in fixed:
        count = len(fixed["seasons"])
        no_season = f"seasons has {count} values. Give {period}." if count != period else ""

    reasons = {}
    for form in forms:
        needed = form.size(period) - known + 3  # the fewest for which AICc is finite
        if form.error == "M" and no_product:
            reasons[form] = no_product
        elif form.has("seasons") and no_season:
            reasons[form] = no_season
        elif nobs < needed:
            reasons[form] = (
                f"It needs {needed} values, and y has {nobs}. Use more, or a simpler model."
            )
    forms = [form for form in forms if form not in reasons]
    if not forms:
        return [], reasons

    likelihood = Likelihood(values, forms, period, fixed)
    fits = []
    for position, maximum in enumerate(maximise(likelihood, effort)):
        form = forms[position]
        if np.isfinite(maximum.deviance):
            own = replace(model, form=form.code, period=period)
            fits.append(EtsFit(own, sample, transform, likelihood, position, maximum))
        else:
            reasons[form] = (
                "Its one-step forecasts fall below zero or grow without limit. Use additive "
                "errors, or change any values that you fixed."
            )
    return fits, reasons
