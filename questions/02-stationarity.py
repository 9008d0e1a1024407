import numpy as np
from scipy import linalg, stats
from statsmodels.tsa.arima_process import arma_acf, arma_acovf
from statsmodels.tsa.stattools import acf, acovf, q_stat

from tsbook.questions import (
    Choice,
    Number,
    Question,
    commas,
    number,
    pick,
    polynomial,
    require,
    table,
    yes_or_no,
)

INNOVATIONS = [r"\varepsilon_t", r"\varepsilon_{t-1}", r"\varepsilon_{t-2}"]
STATIONARY = "Yes"
MEAN_CHANGES = "No, because its mean changes"
VARIANCE_CHANGES = "No, because its variance changes"


def ask_stationarity(rng):
    """Is the process stationary?"""
    a = pick(rng, range(3, 10))
    b = pick(rng, [2, 3, 4])
    sigma2 = pick(rng, [2, 3, 5])
    t = pick(rng, [4, 5, 6, 10])
    times = np.arange(1, t + 1)
    # Each case has an equation, its variance as a formula and at time t, and the conclusion.
    # The check uses its means, and the matrix of its weights on the innovations.
    equation, formula, variance, answer, means, weights = pick(
        rng,
        [
            (
                rf"{a} + {b} t + \varepsilon_t",
                r"\sigma^2",
                sigma2,
                MEAN_CHANGES,
                a + b * times,
                np.eye(t),
            ),
            (
                rf"{a} t + {b} \varepsilon_t",
                rf"{b}^2 \sigma^2",
                b**2 * sigma2,
                MEAN_CHANGES,
                a * times,
                b * np.eye(t),
            ),
            (
                rf"{a} + t \varepsilon_t",
                r"t^2 \sigma^2",
                t**2 * sigma2,
                VARIANCE_CHANGES,
                np.full(t, a),
                np.diag(times),
            ),
            (
                rf"{a} + \varepsilon_1 + \dots + \varepsilon_t",
                r"t \sigma^2",
                t * sigma2,
                VARIANCE_CHANGES,
                np.full(t, a),
                np.tri(t),
            ),
            (
                rf"{a} + \varepsilon_t - {b} \varepsilon_{{t-1}}",
                rf"(1 + {b}^2) \sigma^2",
                (1 + b**2) * sigma2,
                STATIONARY,
                np.full(t, a),
                np.eye(t, t + 1, 1) - b * np.eye(t, t + 1),
            ),
            (
                rf"{a} + {b} (-1)^t \varepsilon_t",
                rf"{b}^2 \sigma^2",
                b**2 * sigma2,
                STATIONARY,
                np.full(t, a),
                np.diag(b * (-1) ** times),
            ),
        ],
    )
    covariance = sigma2 * weights @ weights.T
    reasons = {
        STATIONARY: f"The mean is always {a}. The variance is constant, and each covariance "
        "depends only on the lag.",
        MEAN_CHANGES: "The variance is constant, but the mean grows with $t$.",
        VARIANCE_CHANGES: f"The mean is always {a}, but the variance grows with $t$.",
    }

    def from_moments():
        if np.ptp(means) > 0:
            return MEAN_CHANGES
        constant = np.allclose(covariance, linalg.toeplitz(covariance[0]))
        return STATIONARY if constant else VARIANCE_CHANGES

    return Question(
        rf"Let $\varepsilon_t$ be white noise with variance $\sigma^2 = {sigma2}$. For $t \ge 1$,"
        f"\n\n$$x_t = {equation}$$\n\n",
        [
            Number(
                f"Find the variance of $x_{{{t}}}$.",
                variance,
                [
                    (
                        1,
                        r"Multiply $\sigma^2$ by the sum of the squared weights of the "
                        rf"innovations. This gives $\operatorname{{Var}}(x_t) = {formula}$.",
                    ),
                    (1, f"At $t = {t}$ this is {variance}."),
                ],
                decimals=0,
                check=lambda: covariance[-1, -1],
            ),
            Choice(
                "Is the process stationary?",
                {
                    STATIONARY: "Write the mean and the variance as functions of $t$.",
                    MEAN_CHANGES: "Every innovation has mean zero. Does $t$ remain in the mean?",
                    VARIANCE_CHANGES: "Does $t$ appear in the formula for the variance?",
                }
                | {answer: ""},
                answer,
                [(2, reasons[answer])],
                check=from_moments,
            ),
        ],
    )


def ask_linear_process(rng):
    """The autocovariance and ACF of a linear process"""
    psi = [pick(rng, [1, 2, 3]), pick(rng, [-3, -2, -1, 1, 2, 3]), pick(rng, [-2, -1, 1, 2])]
    mean = pick(rng, [5, 10, 20])
    sigma2 = pick(rng, [2, 3, 4])
    squares = sum(weight**2 for weight in psi)
    products = psi[0] * psi[1] + psi[1] * psi[2]
    require(products != 0)
    terms = polynomial([mean, *psi], ["", *INNOVATIONS])
    return Question(
        f"A linear process is\n\n$$x_t = {terms}$$\n\n"
        rf"where $\varepsilon_t$ is white noise with variance {sigma2}.",
        [
            Number(
                r"Find $\gamma(0)$.",
                sigma2 * squares,
                [
                    (
                        1,
                        rf"Use $\gamma(0) = \sigma^2 \sum_j \psi_j^2 = {sigma2} \times {squares}$.",
                    ),
                ],
                decimals=0,
                slips=[(squares, r"Multiply by $\sigma^2$.")],
                check=lambda: arma_acovf([1], psi, 3, sigma2)[0],
            ),
            Number(
                r"Find $\rho(1)$.",
                products / squares,
                [
                    (
                        1,
                        rf"The products of neighbouring weights give $\psi_0 \psi_1 + "
                        rf"\psi_1 \psi_2 = {products}$.",
                    ),
                    (1, rf"So $\gamma(1) = {sigma2 * products}$, which we divide by $\gamma(0)$."),
                ],
                slips=[(psi[0] * psi[1] / squares, "Neighbouring values share two innovations.")],
                check=lambda: arma_acf([1], psi, 3)[1],
            ),
            Number(
                r"Find $\rho(2)$.",
                psi[0] * psi[2] / squares,
                [
                    (
                        1,
                        "Values two steps apart share one innovation, so "
                        rf"$\gamma(2) = \sigma^2 \psi_0 \psi_2 = {sigma2 * psi[0] * psi[2]}$.",
                    ),
                    (1, rf"Divide by $\gamma(0) = {sigma2 * squares}$."),
                ],
                slips=[(0, r"Both $x_t$ and $x_{t+2}$ contain $\varepsilon_t$.")],
                check=lambda: arma_acf([1], psi, 3)[2],
            ),
        ],
    )


def ask_sample_acf(rng):
    """A sample autocorrelation by hand"""
    deviations = rng.integers(-4, 5, size=4)
    deviations = np.append(deviations, -deviations.sum())
    require(0 < abs(deviations[-1]) <= 4)
    mean = pick(rng, range(5, 13))
    x = mean + deviations
    squares = deviations @ deviations
    products = deviations[1:] @ deviations[:-1]
    return Question(
        "A series has five values." + table({"$t$": range(1, 6), "$x_t$": x}),
        [
            Number(
                r"Find the sample autocovariance $\hat\gamma(0)$.",
                squares / 5,
                [
                    (
                        1,
                        f"The mean is {mean}, so the deviations are ${commas(deviations)}$.",
                    ),
                    (1, f"Their squares sum to {squares}. Divide by $n = 5$."),
                ],
                slips=[(squares / 4, "The sample autocovariance has divisor $n$, not $n - 1$.")],
                check=lambda: acovf(x, fft=False)[0],
            ),
            Number(
                "Find the sample autocorrelation $r(1)$.",
                products / squares,
                [
                    (1, f"The four products of neighbouring deviations sum to ${products}$."),
                    (1, f"The divisor is again 5, so it cancels: $r(1) = {products} / {squares}$."),
                ],
                slips=[(1.25 * products / squares, "Divide by $n$ at every lag, not by $n - h$.")],
                check=lambda: acf(x, nlags=1)[1],
            ),
        ],
    )


def ask_significance_bounds(rng):
    """Significance bounds and multiple testing"""
    n = pick(rng, [100, 144, 196, 225, 256, 400, 625])
    lags = pick(rng, [5, 8, 10, 12, 15, 18, 24])
    return Question(
        f"A correlogram of {n} values of iid noise shows lags 1 to {lags}, with the usual 5% "
        "significance bounds. Use the large-sample distribution of the sample ACF.",
        [
            Number(
                "Find the upper significance bound.",
                1.96 / np.sqrt(n),
                [(1, rf"Each $r(h)$ has variance $1/n$, so the bound is $1.96 / \sqrt{{{n}}}$.")],
                decimals=3,
                slips=[(1 / np.sqrt(n), "That is the standard error. Multiply it by 1.96.")],
                check=lambda: np.sqrt(stats.chi2.isf(0.05, 1) / n),
            ),
            Number(
                "Find the probability that at least one spike is outside the bounds.",
                1 - 0.95**lags,
                [
                    (1, "The spikes are independent, and each is inside with probability 0.95."),
                    (
                        1,
                        f"All are inside with probability $0.95^{{{lags}}} = "
                        f"{number(0.95**lags)}$. Subtract this from 1.",
                    ),
                ],
                slips=[
                    (0.05 * lags, "That is the expected number of spikes outside."),
                    (0.95**lags, "That is the probability that no spike is outside."),
                ],
                check=lambda: stats.binom.sf(0, lags, 0.05),
            ),
        ],
        tables=["normal"],
    )


def ask_bartlett(rng):
    """Bartlett's bounds"""
    n = pick(rng, [100, 150, 200, 250, 400])
    r = [pick(rng, [-0.6, -0.5, 0.5, 0.6]), pick(rng, [0.25, 0.3, 0.35])]
    r.append(pick(rng, [-1, 1]) * pick(rng, range(10, 33)) / 100)
    require(linalg.eigvalsh(linalg.toeplitz([1, *r]))[0] > 0.05)
    factor = 1 + 2 * (r[0] ** 2 + r[1] ** 2)
    bound = 1.96 * np.sqrt(factor / n)
    # The bounds for iid noise always reject here, so they cannot replace Bartlett's.
    require(abs(abs(r[2]) - bound) > 0.02 and abs(r[2]) > 1.96 / np.sqrt(n))
    rejects = abs(r[2]) > bound

    def general_formula():
        """Bartlett's formula for any linear process, as a sum over all lags."""
        rho = np.zeros(20)
        rho[:3] = [1, r[0], r[1]]
        k = np.arange(1, 12)
        terms = rho[k + 3] + rho[abs(k - 3)] - 2 * rho[3] * rho[k]
        return stats.norm.isf(0.025) * np.sqrt(terms @ terms / n)

    return Question(
        f"A series of {n} values comes from a linear process with iid innovations. We want to "
        "test whether its ACF is zero after lag 2." + table({"$h$": [1, 2, 3], "$r(h)$": r}),
        [
            Number(
                "Use Bartlett's formula to find the upper 5% significance bound for $r(3)$.",
                bound,
                [
                    (1, r"With $q = 2$, the variance is $\{1 + 2 r(1)^2 + 2 r(2)^2\} / n$."),
                    (1, f"This is ${number(factor)} / {n}$."),
                    (1, "Multiply its square root by 1.96."),
                ],
                decimals=3,
                slips=[
                    (1.96 / np.sqrt(n), "That bound is for iid noise."),
                    (np.sqrt(factor / n), "That is the standard error. Multiply it by 1.96."),
                ],
                check=general_formula,
            ),
            yes_or_no(
                "Does $r(3)$ lead you to reject the hypothesis?",
                rejects,
                [
                    (
                        1,
                        f"The value ${r[2]}$ is {'outside' if rejects else 'inside'} the bounds "
                        rf"$\pm {number(bound, 3)}$.",
                    ),
                ],
                hint={
                    "Yes": "Use Bartlett's bounds, not those for iid noise.",
                    "No": "Compare $|r(3)|$ with the bound.",
                },
                check=lambda: abs(r[2]) > general_formula(),
            ),
        ],
        tables=["normal"],
    )


def ask_ljung_box(rng):
    """The Ljung-Box test"""
    n = pick(rng, [40, 50, 60, 80, 100])
    lags = pick(rng, [3, 4])
    r = rng.choice([-0.3, -0.2, -0.15, -0.1, -0.05, 0.05, 0.1, 0.15, 0.2, 0.3], lags)
    terms = n * (n + 2) * r**2 / (n - np.arange(1, lags + 1))
    q = terms.sum()
    critical = stats.chi2.isf(0.05, lags)
    require(abs(q - critical) > 1)
    rejects = q > critical
    return Question(
        f"A series of {n} values has this sample ACF."
        + table({"$h$": range(1, lags + 1), "$r(h)$": r}),
        [
            Number(
                f"Find the Ljung-Box statistic $Q$ with $H = {lags}$.",
                q,
                [
                    (1, "Each lag adds the term $n (n + 2) r(h)^2 / (n - h)$."),
                    (1, f"The terms are {commas(terms, 3)}."),
                    (1, f"Their sum is ${number(q, 2)}$."),
                ],
                decimals=1,
                slips=[(n * r @ r, "That is the Box-Pierce statistic.")],
                check=lambda: q_stat(r, n)[0][-1],
            ),
            yes_or_no(
                "At the 5% level, do you reject the hypothesis that the series is iid?",
                rejects,
                [
                    (
                        1,
                        rf"The upper 5% point of $\chi^2$ with {lags} degrees of freedom is "
                        f"${critical:.2f}$.",
                    ),
                    (1, f"Here $Q$ is {'larger' if rejects else 'smaller'}."),
                ],
                hint={
                    "Yes": "We reject only if $Q$ exceeds the critical value.",
                    "No": "A large $Q$ is evidence against the hypothesis.",
                },
                check=lambda: q_stat(r, n)[1][-1] < 0.05,
            ),
        ],
        tables=["chi-squared"],
    )


def ask_effective_sample_size(rng):
    """The effective sample size, and the standard error of a mean"""
    rho = pick(
        rng,
        [(0.6, 0.2), (0.5, 0.25), (0.4, 0.1), (0.3, 0.2), (0.5, 0.1), (-0.3, 0.1), (-0.4, 0.15)],
    )
    n = pick(rng, [120, 150, 240, 300, 600])
    variance = pick(rng, [16, 25, 36, 100])
    tau = 1 + 2 * sum(rho)

    def long_run_variance():
        """The amount by which one more value raises the variance of a long sum."""
        covariance = variance * linalg.toeplitz([1, *rho, 0, 0, 0])
        return covariance.sum() - covariance[1:, 1:].sum()

    return Question(
        rf"A stationary process has variance {variance}, $\rho(1) = {rho[0]}$ and "
        rf"$\rho(2) = {rho[1]}$. Its ACF is zero at longer lags. You observe {n} values. Use "
        "the approximation for a long series.",
        [
            Number(
                "Find the effective sample size.",
                n / tau,
                [
                    (1, rf"The factor is $\tau = 1 + 2 \{{\rho(1) + \rho(2)\}} = {number(tau)}$."),
                    (1, rf"The effective sample size is $n / \tau = {n} / {number(tau)}$."),
                ],
                decimals=1,
                slips=[
                    (n * tau, r"Divide $n$ by $\tau$."),
                    (n / (1 + sum(rho)), "Count each autocorrelation twice."),
                ],
                check=lambda: n * variance / long_run_variance(),
            ),
            Number(
                "Find the standard error of the sample mean.",
                np.sqrt(variance * tau / n),
                [
                    (1, rf"Its variance is $\gamma(0) \tau / n = {number(variance * tau / n)}$."),
                    (1, "Take the square root."),
                ],
                slips=[
                    (np.sqrt(variance / n), "That is the standard error for iid data."),
                    (tau * np.sqrt(variance / n), r"It is the variance that $\tau$ multiplies."),
                ],
                check=lambda: np.sqrt(long_run_variance() / n),
            ),
        ],
    )
