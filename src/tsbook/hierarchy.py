"""Forecasts for a hierarchy of series, adjusted so that they add up."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ._core.checks import as_choice
from ._core.timeline import label

Tree = Mapping[Hashable, Iterable[Hashable]]
Method = Literal["bottom-up", "top-down", "ols", "structural", "variance", "mint"]
METHODS = get_args(Method)


def reconcile(
    forecasts: pd.DataFrame,
    tree: Tree,
    method: Method | None = None,
    residuals: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Adjust forecasts so that each total equals the sum of its parts.

    `forecasts` has a column for each series and a row for each time. `tree` maps each total to the
    names of its parts, as in {"all": ["north", "south"], "north": ["a", "b"]}.

    "bottom-up" adds up the bottom level. "top-down" divides each total in proportion to its parts'
    forecasts. The other methods give S (S' inv(W) S)^-1 S' inv(W) y, where y holds the forecasts
    and S makes every series from the bottom level. They differ in the error covariance W:

    - "ols": the identity.
    - "structural": the number of lowest-level series in each. This is the default.
    - "variance": the mean squares of `residuals`, a table of one-step errors with the same columns.
    - "mint": their covariance, shrunk towards its diagonal. This is the default with `residuals`.

    >>> forecasts = pd.DataFrame({"all": [100.0], "a": [40.0], "b": [52.0]})
    >>> reconcile(forecasts, {"all": ["a", "b"]})
        all     a     b
    0  96.0  42.0  54.0
    """
    method = method or ("structural" if residuals is None else "mint")
    as_choice(method, "method", METHODS)
    parts = _checked_tree(tree)
    summing = _summing_matrix(parts)
    base = _columns(forecasts, summing.index, "forecasts")
    if len(extra := forecasts.columns.difference(summing.index)):
        raise ValueError(f"The tree has no place for {list(extra)}. Add them, or drop the columns.")
    if base.isna().any(axis=None):
        time, name = base.isna().stack().idxmax()
        raise ValueError(f"The forecast of {name!r} is missing at {label(time)}. Supply it.")

    if method == "bottom-up":
        lowest = base[summing.columns].to_numpy()
    elif method == "top-down":
        lowest = _divided(base, parts)[summing.columns].to_numpy()
    else:
        S = summing.to_numpy()
        weighted = np.linalg.solve(_covariance(method, summing, residuals), S)
        lowest = np.linalg.solve(S.T @ weighted, weighted.T @ base.to_numpy().T).T
    return (pd.DataFrame(lowest, base.index, summing.columns) @ summing.T)[forecasts.columns]


def _checked_tree(tree: Tree) -> dict[Hashable, list[Hashable]]:
    """Each series with its parts, if any. Parts come before their total."""
    if not isinstance(tree, Mapping) or any(isinstance(one, str) for one in tree.values()):
        raise TypeError("tree must map each total to a list of parts, as in {'all': ['a', 'b']}.")
    parts = {total: list(names) for total, names in tree.items()}
    try:
        return {name: parts.get(name, []) for name in TopologicalSorter(parts).static_order()}
    except CycleError as error:
        raise ValueError(f"A series is a part of itself: {error.args[1]}. Correct tree.") from None


def _summing_matrix(parts: dict[Hashable, list[Hashable]]) -> pd.DataFrame:
    """A row for each series and a column for each lowest-level one, with 1 where it is included."""
    lowest = pd.Index([name for name, own in parts.items() if not own])
    rows: dict[Hashable, np.ndarray] = {}
    for name, own in parts.items():
        rows[name] = np.sum([rows[part] for part in own], axis=0) if own else 1.0 * (lowest == name)
        if rows[name].max() > 1:
            raise ValueError(
                f"{name!r} counts {lowest[rows[name].argmax()]!r} twice. Give each way of dividing "
                "a total its own name."
            )
    return pd.DataFrame(list(rows.values()), list(rows), lowest)


def _columns(table: pd.DataFrame, names: pd.Index, what: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not table.columns.is_unique:
        raise TypeError(f"{what} must be a DataFrame with one column for each series.")
    if lacking := [name for name in names if name not in table.columns]:
        raise ValueError(f"{what} has no column for {lacking[:10]}. Give one for every series.")
    return table[names].astype(float)


def _divided(base: pd.DataFrame, parts: dict[Hashable, list[Hashable]]) -> pd.DataFrame:
    """Each total shared among its parts, from the top down."""
    listed = [part for own in parts.values() for part in own]
    if len(set(listed)) < len(listed) or (base[listed] < 0).any(axis=None):
        raise ValueError(
            "Top-down shares need forecasts of 0 or more, and each series in only one total. Use "
            "another method."
        )
    divided = base.copy()
    for total, own in reversed(parts.items()):
        if own:
            shares = base[own].div(base[own].sum(axis=1), axis=0).fillna(1 / len(own))
            divided[own] = shares.mul(divided[total], axis=0)
    return divided


def _covariance(method: str, summing: pd.DataFrame, residuals: pd.DataFrame | None) -> np.ndarray:
    if method == "ols":
        return np.eye(len(summing))
    if method == "structural":
        return np.diag(summing.sum(axis=1))
    if residuals is None:
        raise ValueError(f"method={method!r} needs residuals: each series' one-step errors.")
    errors = _columns(residuals, summing.index, "residuals").dropna().to_numpy()
    n = len(errors)
    if n < 3 or not errors.any(axis=0).all():
        raise ValueError(
            "residuals needs three or more complete rows, and no column of zeros. Give more, or "
            "use method='structural'."
        )
    covariance = errors.T @ errors / n
    diagonal = np.diag(covariance.diagonal())
    if method == "variance":
        return diagonal
    # Schäfer and Strimmer's weight: the correlations' sampling variance over their sum of squares.
    z = errors / np.sqrt(covariance.diagonal())
    correlations = z.T @ z / n
    variances = ((z**2).T @ z**2 / n - correlations**2) / (n - 1)
    pairs = ~np.eye(len(covariance), dtype=bool)
    weight = np.clip(
        variances[pairs].sum() / max((correlations[pairs] ** 2).sum(), 1e-300), 1e-9, 1
    )
    return weight * diagonal + (1 - weight) * covariance
