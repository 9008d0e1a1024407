"""Choosing an ETS model by an information criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._core.calendar import Calendar
from .._core.checks import Data, as_choice
from .._core.sample import as_sample
from .._core.transforms import TransformChoice
from ..smoothing import EtsAverage, EtsAverageModel, EtsFit
from ..smoothing.average import TEMPERATURE, fit_family
from ._ranking import CRITERIA, Ranking


@dataclass(frozen=True, repr=False)
class EtsSelection(Ranking[EtsFit]):
    """The `table` of the models tried, the `best` fit, and all the `fits` by name."""

    fits: dict[str, EtsFit]
    _family: EtsAverageModel

    def average(self, temperature: float = TEMPERATURE) -> EtsAverage:
        """The average of the fits, which usually forecasts better than the best one.

        The weights are proportional to exp(-AICc / (2 `temperature`)). A temperature of 1 gives
        Akaike weights, and a higher one makes them more equal.
        """
        return EtsAverage(replace(self._family, temperature=temperature), list(self.fits.values()))

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        left_out = self.table.loc[self.table["llf"].isna(), "note"].value_counts(sort=False)
        notes = [f"{len(self.fits)} of {len(self.table)} models were fitted; see .table."]
        notes += [f"{count} left out: {reason}" for reason, count in left_out.items()]
        return *self._leaders(self.table.dropna()), notes


def select_ets(
    y: Data,
    period: int | None = None,
    forms: Sequence[str] | None = None,
    *,
    criterion: str = "aicc",
    transform: TransformChoice = None,
    calendar: Calendar = None,
) -> EtsSelection:
    """Fit the 15 ETS models, or the 6 without seasonality if the period is 1, and rank them.

    `forms` names other candidates, as in ["ANN", "AAdN"]. `.table` runs from the lowest "aicc",
    "aic" or "bic" up. A model that the data do not allow is left out, with the reason in its
    `note`. The search uses fewer starting points than `fit_ets`, which therefore sometimes finds
    a higher likelihood. The best fit's intervals take its form as known; those of `.average()`
    do not.

    >>> from tsbook import load
    >>> select_ets(load("nile")).best.name
    'ETS(M,N,N)'
    """
    as_choice(criterion, "criterion", tuple(CRITERIA))
    family = EtsAverageModel(period, forms, transform=transform)
    sample = as_sample(y, None, calendar, family._weekly)
    fits, reasons = fit_family(sample, period, transform, forms)
    fits.sort(key=lambda fit: round(getattr(fit, criterion), 6))
    rows = {
        fit.name: [fit.llf, fit.aic, fit.aicc, fit.bic, "" if fit.converged else "not converged"]
        for fit in fits
    }
    rows |= {form.name: [*[np.nan] * 4, reason] for form, reason in reasons.items()}
    columns = ["llf", "aic", "aicc", "bic", "note"]
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="model"), columns)
    return EtsSelection(table, fits[0], criterion, {fit.name: fit for fit in fits}, family)
