"""The textbook generator: a Markov chain of wet and dry days, with independent gamma amounts."""

import numpy as np
import pandas as pd

from .gamma import gamma_shape
from .generators import RainGenerator, by_month, monthly_amounts


class ChainGenerator(RainGenerator):
    """Today is wet with probability `p01` after a dry day, and `p11` after a wet one."""

    def _wet_days(
        self, daily: dict[str, np.ndarray], generator: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        uniform = generator.random(len(daily["p01"]))
        wet_after_dry = uniform < daily["p01"]
        wet_after_wet = uniform < daily["p11"]
        # The first day has no yesterday, so it is wet as often as any day of its month.
        wet_after_dry[0] = wet_after_wet[0] = uniform[0] < daily["p_wet"][0]
        # Where the two agree, yesterday does not matter. Any other day repeats yesterday or
        # reverses it, so the reversals since the last such day give its state without a loop.
        days = np.arange(len(uniform))
        settled = np.maximum.accumulate(days * (wet_after_dry == wet_after_wet))
        reversed_so_far = np.logical_xor.accumulate(wet_after_dry & ~wet_after_wet)
        wet = wet_after_dry[settled] ^ reversed_so_far ^ reversed_so_far[settled]
        return np.flatnonzero(wet), 1.0

    def _summary(self) -> tuple[str, pd.DataFrame, list[str]]:
        return "Daily rain from a Markov chain with gamma amounts", self.monthly, self._notes()


def fit_chain(record: pd.Series, threshold: float) -> ChainGenerator:
    """Count the transitions into each month's days, and fit its gamma by maximum likelihood."""
    p_wet, mean, samples = monthly_amounts(record, threshold)
    n00, n01, n10, n11 = _transition_counts(record, threshold)
    # A month with no day that follows a dry one falls back on its share of wet days.
    p01 = np.divide(n01, n00 + n01, out=p_wet.copy(), where=n00 + n01 > 0)
    # p11 must stay below 1, or one shower in a dry month would last to the end of the month.
    p11 = n11 / (n11 + np.maximum(n10, 1))
    shape = np.array([gamma_shape(sample) for sample in samples])
    monthly = by_month(p_wet=p_wet, p01=p01, p11=p11, shape=shape, scale=mean / shape)
    return ChainGenerator(monthly, threshold, record)


def _transition_counts(record: pd.Series, threshold: float) -> list[np.ndarray]:
    """Each month's n00, n01, n10 and n11, where n01 counts the wet days that follow a dry one."""
    month = record.index.month.to_numpy() - 1
    # A missing day is neither dry nor wet, so no transition into or out of it is counted.
    dry = (record <= threshold).to_numpy()
    wet = (record > threshold).to_numpy()
    return [
        np.bincount(month[1:][yesterday & today], minlength=12)
        for yesterday in (dry[:-1], wet[:-1])
        for today in (dry[1:], wet[1:])
    ]
