"""Exact Durbin-Watson p-values beside lmtest's dwtest, on simulated regressions."""

from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import integrate, optimize

from tsbook import durbin_watson, durbin_watson_bounds, simulate

from .harness import growth, in_r, race, report, timed

SIZES = [(30, 3), (100, 1), (100, 5), (130, 2), (130, 12), (250, 4), (500, 3), (1000, 3)]
R_CODE = """
lapply(cases, function(case) {
  fit <- lm(case$y ~ do.call(cbind, case$x), x = TRUE, y = TRUE)
  test <- function() lmtest::dwtest(fit, exact = TRUE)$p.value
  failed <- FALSE
  result <- withCallingHandlers(timed(test), warning = function(w) {
    failed <<- TRUE
    invokeRestart("muffleWarning")
  })
  c(result, failed = failed)
})
"""


def regression(n, k):
    x = simulate.random_walk(n, paths=k, rng=n + k).to_numpy()
    y = simulate.arma(n, ar=1.5 / np.sqrt(n), rng=k).to_numpy()
    return sm.OLS(y, sm.add_constant(x)).fit()


def referee(x, statistic):
    """The p-value from the eigenvalues of the definition."""
    differences = np.diff(np.linalg.qr(x, "complete")[0][:, x.shape[1] :], axis=0)
    return imhof(np.linalg.eigvalsh(differences.T @ differences) - statistic, 1e-13)


def imhof(weights, tolerance):
    """Imhof's formula for the chance that a weighted sum of squared normals is negative."""

    def integrand(u):
        log = np.log(1 + 1j * weights * u).sum() / 2
        return np.sin(log.imag) * np.exp(-log.real) / u

    return 0.5 - integrate.quad(integrand, 0, np.inf, epsabs=tolerance, epsrel=tolerance)[0] / np.pi


def bounds_row(n, k):
    def quantile(values):
        ends = values.mean() - 5 / n**0.5, values.mean()
        return optimize.brentq(
            lambda d: imhof((values - d) / n**0.5, 1e-8) - 0.05, *ends, xtol=1e-8
        )

    def by_hand():
        values = 2 - 2 * np.cos(np.pi * np.arange(1, n) / n)
        return quantile(values[: n - k - 1]), quantile(values[k:])

    (ours, bounds), (seconds, expected) = timed(partial(durbin_watson_bounds, n, k)), timed(by_hand)
    gap = {"differs by": np.abs(np.subtract(bounds, expected)).max()}
    return race(f"n = {n:,}, k = {k}", ours, {"scipy, by hand": seconds}, **gap)


def run():
    fits = [regression(n, k) for n, k in SIZES]
    cases = [{"y": fit.model.endog, "x": fit.model.exog.T[1:]} for fit in fits]
    theirs = in_r('loadNamespace("lmtest")' + R_CODE, cases=cases)
    rows = []
    for (n, k), fit, peer in zip(SIZES, fits, theirs, strict=True):
        seconds, test = timed(lambda fit=fit: durbin_watson(fit))
        truth = referee(fit.model.exog, test.statistic)
        answers = {
            "p": test.pvalue,
            "our error": abs(test.pvalue - truth),
            "R's error": abs(peer["answer"] - truth),
            "R's method": "failed, so normal" if peer["failed"] else "exact",
        }
        rows.append(race(f"n = {n}, k = {k}", seconds, {"R dwtest": peer["seconds"]}, **answers))
    report("Durbin-Watson, beside dwtest(exact = TRUE)", rows)

    report("Bounds, which no peer has", [bounds_row(n, 3) for n in (30, 200, 5_000)])

    sizes = 200, 2_000, 20_000, 200_000
    rows = growth("durbin_watson, k = 3", lambda n: partial(durbin_watson, regression(n, 3)), sizes)
    rows += growth("bounds", lambda n: partial(durbin_watson_bounds, n, 3), sizes)
    report("Growth", rows)
