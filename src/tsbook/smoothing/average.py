"""An average of ETS fits, weighted by their AICc."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .._core.checks import as_number
from .._core.models import UnivariateModel
from .._core.sample import Sample
from .._core.transforms import TransformChoice
from ._forms import FORMS, Form, as_form
from ._optimiser import QUICK
from ._uncertainty import Mixture
from .ets import EtsModel, fit_forms
from .results import EtsFit, SmoothingFit

TEMPERATURE = 4.0
MIN_SHARE = 0.1  # of the best fit's Akaike weight; a lighter fit is left out of the intervals
MAX_IN_INTERVAL = 3


def fit_family(
    sample: Sample, period: int | None, transform: TransformChoice, codes: Sequence[str] | None
) -> tuple[list[EtsFit], dict[Form, str]]:
    """The fits of these forms or of all, and why the others have none."""
    if codes is None:
        is_seasonal = sample.period(period) > 1
        forms = [form for form in FORMS if is_seasonal or not form.has("seasons")]
    else:
        forms = list(dict.fromkeys(map(as_form, [codes] if isinstance(codes, str) else codes)))
        if not forms:
            raise ValueError("forms is empty. Name some, as in ['ANN', 'AAdN'], or leave it out.")
        sample.period(period, needed=any(form.has("seasons") for form in forms))
    fits, reasons = fit_forms(EtsModel(period=period, transform=transform), forms, sample, QUICK)
    if not fits:
        raise ValueError(f"No model can be fitted, not even {forms[0].name}. {reasons[forms[0]]}")
    return fits, reasons


@dataclass(frozen=True)
class EtsAverageModel(UnivariateModel["EtsAverage"]):
    """Fit the models that `select_ets` would, and average them. `backtest` takes one."""

    period: int | None = None
    forms: Sequence[str] | None = None
    temperature: float = field(default=TEMPERATURE, kw_only=True)
    transform: TransformChoice = field(default=None, kw_only=True)

    @property
    def _weekly(self) -> bool | None:
        return None if self.period == 1 else True

    def _fit(self, sample: Sample) -> "EtsAverage":
        return EtsAverage(self, fit_family(sample, self.period, self.transform, self.forms)[0])


class EtsAverage(SmoothingFit):
    """A weighted average of ETS fits. Its intervals allow for not knowing which model is right.

    `weights` are proportional to exp(-AICc / (2 temperature)). The errors of the average are
    those that up to three of the best models expect, each counted by its Akaike weight.
    """

    def __init__(self, model: EtsAverageModel, fits: Sequence[EtsFit]) -> None:
        super().__init__(model, fits[0]._sample)
        temperature = as_number(model.temperature, "temperature", above=0)
        self._fits = sorted(fits, key=lambda fit: fit.aicc)
        aicc = np.array([fit.aicc for fit in self._fits])
        weights = np.exp((aicc[0] - aicc) / (2 * temperature))
        self._weights = weights / weights.sum()
        self.transform = fits[0].transform
        self.converged = self._fits[0].converged

    @property
    def weights(self) -> pd.Series:
        """Each model's share, from the largest down."""
        return pd.Series(self._weights, [fit.name for fit in self._fits], name="weight")

    @property
    def resid(self) -> pd.Series:
        """The one-step errors, on the scale on which the models were fitted."""
        values = self.y if self.transform is None else self.transform.apply(self.y)
        return (values - self._fitted).rename("residual")

    @property
    def fittedvalues(self) -> pd.Series:
        """The forecast of each value from those before it, at blank times too."""
        return pd.Series(self._in_data_units(self._fitted), self.y.index, name="fitted")

    @property
    def _fitted(self) -> np.ndarray:
        return self._weights @ [fit._fitted for fit in self._fits]

    def _point(self, steps: int) -> np.ndarray:
        return self._weights @ [fit._point(steps) for fit in self._fits]

    def _mixture(self, plug_in: bool) -> Mixture:
        aicc = np.array([fit.aicc for fit in self._fits[:MAX_IN_INTERVAL]])
        shares = np.exp((aicc[0] - aicc) / 2)
        shares = shares[shares >= MIN_SHARE]
        parts = [fit._mixture(plug_in)[0][1] for fit in self._fits[: len(shares)]]
        return list(zip(shares / shares.sum(), parts, strict=True))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = f"Average of {len(self._fits)} ETS models: {self._sample.describe()}"
        table = self.weights.head(5).round(2).to_frame()
        return title, table, ["All the weights are in .weights.", *self._transform_note()]
