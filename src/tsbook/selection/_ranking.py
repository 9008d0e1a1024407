"""What the searches share: the information criteria, and how a ranking by one of them prints."""

from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from .._core.models import Selection
from ..arima import ArimaFit
from ..smoothing import EtsFit

CRITERIA = {"aicc": "AICc", "aic": "AIC", "bic": "BIC"}
RankedFit = TypeVar("RankedFit", ArimaFit, EtsFit)


@dataclass(frozen=True, repr=False)
class Ranking(Selection[RankedFit]):
    """A selection whose `table` runs from the lowest `criterion` up."""

    criterion: str

    def _leaders(self, eligible: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        """The title, and the scores of the first five rows that could have been chosen."""
        criterion = CRITERIA[self.criterion]
        title = f"Best by {criterion}: {self.best.name}, on {self.best._sample.describe()}"
        scores = eligible.head(5)[["llf", *CRITERIA]].map("{:.1f}".format)
        return title, scores.rename_axis(None)
