from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from reference_values import cases
from scipy.signal import lfilter

from tsbook import find_breaks, load

NILE = load("nile")
TIME = np.arange(120)


@pytest.mark.parametrize(
    "name, y", [("nile_breakpoints", NILE), ("realint_breakpoints", load("us_real_interest"))]
)
def test_dates_and_criteria_match_strucchange(name, y):
    case, found = cases("breaks")[name], find_breaks(y)
    assert list(y.index.get_indexer(found.table["last"]) + 1) == case["last_row_of_segment"]
    assert found.criteria["rss"].tolist() == approx(case["rss_by_breaks"])
    assert found.criteria["bic"].tolist() == approx(case["bic_by_breaks"])
    assert found.segments["mean"].tolist() == approx(np.ravel(case["segment_coef"]))
    for count, rows in enumerate(case["rows_by_breaks"], 1):
        table = find_breaks(1e9 + 1e3 * y, breaks=count).table
        assert list(y.index.get_indexer(table["first"])) == rows


@given(st.integers(0, 1000))
def test_the_dates_are_the_best_of_all_pairs(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 18))

    def rss(cuts):
        parts = zip(np.split(x, cuts), np.split(y, cuts), strict=True)
        return sum(np.polyfit(*part, 1, full=True)[1].item() for part in parts)

    allowed = [cuts for cuts in combinations(range(4, 15), 2) if cuts[1] - cuts[0] >= 4]
    found = find_breaks(y, 1e6 * x, breaks=2, min_size=4)
    assert tuple(found.table["first"]) == min(allowed, key=rss)


def test_autocorrelation_is_seldom_taken_for_a_break():
    series = lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=(60, 120)))
    found = [find_breaks(y) for y in series]
    assert np.mean([len(one.table) > 0 for one in found]) < 0.25
    assert np.mean([one.criteria["bic"].idxmin() > 0 for one in found]) > 0.7


def searches(level, ma=(1,), ar=(1,)):
    noise = lfilter(ma, ar, np.random.default_rng(0).normal(size=(40, len(TIME))))
    return [find_breaks(level + errors) for errors in noise]


def test_a_trend_is_not_a_staircase_of_breaks():
    found = searches(TIME / 20)
    assert np.mean([len(one.table) > 0 for one in found]) < 0.1
    assert all("trend" in repr(one) for one in found)
    assert len(find_breaks(TIME / 20 + np.cos(TIME**2), breaks=3).table) == 3


def test_a_wandering_level_is_seldom_taken_for_breaks_without_a_warning():
    found = searches(0, [1, -0.7], [1, -1])
    assert np.mean([len(one.table) > 0 for one in found]) < 0.5
    assert np.mean([len(one.table) > 0 and len(one.notes) == 2 for one in found]) < 0.2


def test_a_real_shift_is_still_found():
    assert np.mean([len(one.table) == 1 for one in searches(2 * (TIME >= 48))]) > 0.85
    assert len(find_breaks(NILE).notes) == 2


def test_a_shift_in_a_trend_is_found_by_following_the_note():
    y = TIME / 10 + 6 * (TIME >= 48) + np.random.default_rng(0).normal(size=len(TIME))
    assert "Put it in exog" in repr(find_breaks(y))
    found = find_breaks(y, TIME)
    assert found.table["first"].tolist() == [48]
    assert "trend" not in repr(found)


def test_a_gap_moves_no_date():
    assert find_breaks(NILE.drop([1880, 1881])).table.loc[1].tolist() == [1898, 1899]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"breaks": 6}, "from 0 to 5"),
        ({"min_size": 0.6}, "at most half"),
        ({"exog": np.ones(100)}, "constant or repeats"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        find_breaks(NILE, **options)
