"""Spectra and Fisher's test beside scipy and R."""

from functools import partial

import numpy as np
from scipy import fft, signal, special

from tsbook import fisher_g, simulate, spectrum

from .harness import growth, in_r, race, report, timed

SPEC_PGRAM = """timed(function() spec.pgram(
  y, if (length(spans)) spans, taper = 0, fast = FALSE, demean = TRUE, detrend = FALSE, plot = FALSE
)$spec)"""


def with_band(y, spans=()):
    found = spectrum(y, spans)
    return found.frequency, found.density, found.lower, found.upper


def row(n, spans):
    """The peers give frequencies and a density, so a ratio with our band is shown apart."""
    y = simulate.arma(n, ar=0.7, rng=0).to_numpy()
    r = in_r(SPEC_PGRAM, y=y, spans=spans)
    ours, (_, density) = timed(lambda: ((found := spectrum(y, spans)).frequency, found.density))
    peers = {"R": r["seconds"]}
    if not spans:
        peers["scipy"] = timed(lambda: signal.periodogram(y))[0]
    inner = slice(sum(spans) // 2, -1)  # the conventions differ at the ends
    gap = np.abs(2 * np.array(r["answer"]) / density - 1)[inner].max()
    job = f"n = {n:,}, " + (f"spans {spans}" if spans else "raw")
    banded = min(peers.values()) / timed(partial(with_band, y, spans))[0]
    return race(job, ours, peers, **{"with our band": banded, "largest relative gap to R": gap})


def fisher_by_hand(y):
    """No peer has the test. Floats serve where the p-value is not near 1."""
    m = (len(y) - 1) // 2
    ordinates = abs(fft.rfft(y)[1 : m + 1]) ** 2
    g = ordinates.max() / ordinates.sum()
    j = np.arange(1, min(int(1 / g), 30) + 1)
    return np.sum((-1) ** (j - 1) * special.comb(m, j) * (1 - j * g) ** (m - 1))


def fisher_row(n):
    y = simulate.arma(n, rng=0).to_numpy()
    (ours, test), (seconds, p) = timed(partial(fisher_g, y)), timed(partial(fisher_by_hand, y))
    answers = {"p": test.pvalue, "differs by": abs(test.pvalue - p)}
    return race(f"n = {n:,}", ours, {"scipy, by hand": seconds}, **answers)


def run():
    sizes = 300, 8_760, 400_000
    report("spectrum", [row(n, spans) for n in sizes for spans in ([], [9, 9])])
    report("fisher_g", [fisher_row(n) for n in sizes])
    rows = []
    for name, call in {"spectrum, with its band": with_band, "fisher_g": fisher_g}.items():
        rows += growth(
            name,
            lambda n, f=call: partial(f, simulate.arma(n, rng=0)),
            [400, 4_000, 40_000, 400_000],
        )
    report("Growth", rows)
