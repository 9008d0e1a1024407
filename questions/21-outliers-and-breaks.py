import numpy as np
import statsmodels.api as sm
from scipy import linalg, signal, stats
from statsmodels.stats.diagnostic import breaks_cusumolsresid

from tsbook.questions import Number, Question, number, pick, require, signed, table, yes_or_no


def ask_autocorrelation(rng):
    """What an outlier and a level shift do to the ACF"""
    n = pick(rng, [200, 400, 500])
    variance = pick(rng, [2, 4, 5])
    rho = pick(rng, [0.3, 0.4, 0.5, 0.6])
    outlier = pick(rng, [20, 30, 40])
    shift = pick(rng, [3, 4, 6])
    before = pick(rng, [0.2, 0.4, 0.5])
    added = before * (1 - before) * shift**2

    def with_effect(effect):
        """The effect is uncorrelated with the series, so their autocovariances add."""
        extra = sm.tsa.acovf(effect, nlag=1, fft=False)
        return (rho * variance + extra[1]) / (variance + extra[0])

    return Question(
        rf"A stationary series of length {n} has $\gamma(0) = {variance}$ and $\rho(1) = {rho}$. "
        "Use the approximations for a long series.",
        [
            Number(
                f"An additive outlier of size {outlier} is added near the middle. What value of "
                "$r(1)$ do you expect?",
                rho / (1 + outlier**2 / (n * variance)),
                [
                    (
                        1,
                        rf"The outlier adds $\omega^2/n = {number(outlier**2 / n)}$ to the "
                        "variance only.",
                    ),
                    (
                        1,
                        "So $r(1)$ is about "
                        f"${number(rho * variance)}/{number(variance + outlier**2 / n)}$.",
                    ),
                ],
                slips=[(rho, "The outlier increases the denominator of $r(1)$.")],
                check=lambda: with_effect(outlier * (np.arange(n) == n // 2)),
            ),
            Number(
                f"Instead, a level shift of size {shift} occurs after the first "
                f"{round(before * n)} "
                "values. What value of $r(1)$ do you expect?",
                (rho * variance + added) / (variance + added),
                [
                    (
                        1,
                        rf"With $\lambda = {before}$, the shift adds $\lambda(1-\lambda)\omega^2 = "
                        f"{number(added)}$ to the variance and to the autocovariance.",
                    ),
                    (
                        1,
                        "So $r(1)$ is about "
                        f"${number(rho * variance + added)}/{number(variance + added)}$.",
                    ),
                ],
                slips=[(rho * variance / (variance + added), "The autocovariance grows too.")],
                check=lambda: with_effect(shift * (np.arange(10 * n) >= 10 * n * before)),
            ),
        ],
    )


def ask_additive_outlier(rng):
    """The size of an additive outlier"""
    phi = pick(rng, [0.4, 0.5, 0.6, 0.8])
    sigma = pick(rng, [1.5, 2, 2.5])
    e = [pick(rng, [5, 6, 7, 8, 9, 10]), pick(rng, [-2, -3, -4, -5])]
    limit = pick(rng, [3.8, 3.9, 4])
    omega = (e[0] - phi * e[1]) / (1 + phi**2)
    se = sigma / np.sqrt(1 + phi**2)
    require(abs(omega / se - limit) > 0.2)

    def regression():
        pulse = signal.lfilter([1, -phi], 1, [1, 0])
        return sm.OLS(e, pulse).fit(cov_type="fixed scale", cov_kwds={"scale": sigma**2})

    return Question(
        rf"An AR(1) has $\phi = {phi}$ and $\sigma = {sigma}$. A search for outliers examines a "
        "time "
        f"$t_0$ at which the residual is {e[0]}. The next residual is ${e[1]}$.",
        [
            Number(
                "Estimate the size of an additive outlier at $t_0$.",
                omega,
                [
                    (1, f"Regress the two residuals on $w = (1, {-phi})$."),
                    (1, rf"So $\hat\omega = ({e[0]} {signed(-phi * e[1])})/{number(1 + phi**2)}$."),
                ],
                slips=[((e[0] + phi * e[1]) / (1 + phi**2), r"The second weight is $-\phi$.")],
                check=lambda: regression().params[0],
            ),
            Number(
                "Find its $t$ ratio.",
                omega / se,
                [
                    (1, rf"The standard error is $\sigma/\sqrt{{1 + \phi^2}} = {number(se)}$."),
                    (1, r"Divide $\hat\omega$ by this."),
                ],
                slips=[(omega / sigma, r"The standard error is smaller than $\sigma$.")],
                check=lambda: regression().tvalues[0],
            ),
            yes_or_no(
                f"For this search, the Bonferroni correction gives the limit {limit}. Is the "
                "outlier significant?",
                omega / se > limit,
                [(1, f"The ratio is {'above' if omega / se > limit else 'below'} the limit.")],
                hint="Compare the ratio with the corrected limit, not with 1.96.",
                check=lambda: regression().pvalues[0] < 2 * stats.norm.sf(limit),
            ),
        ],
    )


def ask_missing_value(rng):
    """Estimating a missing value"""
    phi = pick(rng, [0.3, 0.4, 0.5, 0.6, 0.7])
    mean = pick(rng, [20, 50, 100])
    deviations = rng.choice([-2, 3, 4, 5, 6, 8], 2, replace=False)
    sigma2 = pick(rng, [2, 4, 5, 9])
    weight = phi / (1 + phi**2)

    def conditional():
        covariance = linalg.toeplitz(phi ** np.arange(3)) * sigma2 / (1 - phi**2)
        slopes = np.linalg.solve(covariance[::2, ::2], covariance[1, ::2])
        return mean + slopes @ deviations, covariance[1, 1] - slopes @ covariance[1, ::2]

    return Question(
        rf"A Gaussian AR(1) has mean {mean}, $\phi = {phi}$ and $\sigma^2 = {sigma2}$. The value "
        "$x_t$ "
        f"is missing. Its neighbours are $x_{{t-1}} = {mean + deviations[0]}$ and "
        f"$x_{{t+1}} = {mean + deviations[1]}$.",
        [
            Number(
                "Find the mean of $x_t$, given all the other values.",
                mean + weight * deviations.sum(),
                [
                    (1, f"The neighbours' deviations from the mean add up to {deviations.sum()}."),
                    (1, rf"Each has the weight $\phi/(1 + \phi^2) = {number(weight)}$."),
                    (1, f"So the estimate is ${mean} {signed(weight * deviations.sum())}$."),
                ],
                slips=[
                    (
                        mean + deviations.mean(),
                        r"Linear interpolation is right only for $\phi = 1$.",
                    ),
                    (mean + phi * deviations[0], "Use the later neighbour too."),
                ],
                check=lambda: conditional()[0],
            ),
            Number(
                "Find its variance, given all the other values.",
                sigma2 / (1 + phi**2),
                [(1, rf"It is $\sigma^2/(1 + \phi^2) = {sigma2}/{number(1 + phi**2)}$.")],
                slips=[(sigma2 / (1 - phi**2), "That is the variance when nothing is known.")],
                check=lambda: conditional()[1],
            ),
        ],
    )


def ask_transfer_function(rng):
    """The effect of an intervention"""
    omega = pick(rng, [-12, -8, -6, -5, 4, 5, 6, 10])
    delta = pick(rng, [0.4, 0.5, 0.6, 0.75, 0.8])
    j = pick(rng, [2, 3])
    total = (1 - delta ** (j + 1)) / (1 - delta)
    step = np.ones(200)

    def effect(event):
        return signal.lfilter([omega], [1, -delta], event)

    return Question(
        "A series follows the intervention model\n\n"
        rf"$$y_t = \frac{{{omega}}}{{1 - {delta} B}} I_t + u_t$$"
        "\n\nwhere $u_t$ is an ARIMA error, and $I_t$ is a step at time $t_0$.",
        [
            Number(
                f"Find the effect at time $t_0 + {j}$.",
                omega * total,
                [
                    (1, rf"The powers of $\delta$ from 0 to {j} add up to {number(total)}."),
                    (1, rf"Multiply by $\omega = {omega}$."),
                ],
                slips=[
                    (omega * delta**j, "That is the effect of a pulse."),
                    (omega * (total - delta**j), "The effect starts at $t_0$ itself."),
                ],
                check=lambda: effect(step)[j],
            ),
            Number(
                "Find the long-run effect.",
                omega / (1 - delta),
                [(1, rf"It is $\omega/(1 - \delta) = {omega}/{number(1 - delta)}$.")],
                slips=[(omega, "That is the immediate effect.")],
                check=lambda: effect(step)[-1],
            ),
            Number(
                f"Find the effect at time $t_0 + {j + 1}$ if the input is a pulse instead.",
                omega * delta ** (j + 1),
                [(1, rf"It is $\omega\delta^{j + 1} = {omega} \times {delta}^{j + 1}$.")],
                slips=[(omega * delta**j, r"The effect at $t_0$ itself is $\omega$.")],
                check=lambda: np.diff(effect(step))[j],
            ),
        ],
    )


def ask_chow(rng):
    """The Chow test"""
    k = pick(rng, [2, 3])
    df = pick(rng, [40, 60, 80, 100])
    parts = [pick(rng, [80, 100, 120]), pick(rng, [90, 120, 140])]
    separate = sum(parts)
    pooled = separate + pick(rng, range(8, 50, 4))
    statistic = (pooled - separate) / k / (separate / df)
    critical = stats.f.isf(0.05, k, df)
    require(abs(statistic - critical) > 0.4)

    def pvalue():
        return stats.beta.cdf(separate / pooled, df / 2, k / 2)

    return Question(
        f"A regression has {k} coefficients, including the intercept, and iid normal errors. There "
        f"are {df + 2 * k} observations. A law changed at a date that you knew before you saw the "
        "data. The table gives residual sums of squares."
        + table({"Data": ["RSS"], "All": [pooled], "Before": parts[:1], "After": parts[1:]}),
        [
            Number(
                "Find the Chow statistic.",
                statistic,
                [
                    (
                        1,
                        f"The separate fits have a total RSS of {separate}, with {df} degrees of "
                        "freedom.",
                    ),
                    (1, f"So $F = ({pooled - separate}/{k}) / ({separate}/{df})$."),
                ],
                slips=[
                    (statistic * k, "Divide by the number of restrictions."),
                    (statistic * (df + k) / df, "The two regimes have $2k$ coefficients in all."),
                ],
                check=lambda: stats.f.isf(pvalue(), k, df),
            ),
            yes_or_no(
                "Is there evidence of a break at the 5% level?",
                statistic > critical,
                [
                    (1, f"The critical value of $F({k}, {df})$ is {number(critical, 2)}."),
                    (1, f"The statistic is {'above' if statistic > critical else 'below'} it."),
                ],
                hint="Reject the hypothesis of no break if the statistic exceeds the critical "
                "value.",
                check=lambda: pvalue() < 0.05,
            ),
        ],
        tables=["F"],
    )


def ask_cusum(rng):
    """The CUSUM test"""
    n = 100
    j = pick(rng, [20, 30, 40, 60, 70])
    second = pick(rng, [20, 40, 50])
    gap = pick(rng, [2, 3, 4, 5])
    sigma = pick(rng, [4, 5, 6])
    overall = second + gap * j / n
    cumulative = j * (second + gap - overall)
    statistic = cumulative / (sigma * np.sqrt(n))
    require(abs(statistic - 1.36) > 0.1)

    def residuals():
        levels = second + gap * (np.arange(n) < j)
        return levels - levels.mean()

    def library():
        # The library estimates sigma from the residuals, so we change to the given value.
        return breaks_cusumolsresid(residuals())[0] * residuals().std() / sigma

    return Question(
        rf"A series of {n} independent values has standard deviation $\hat\sigma = {sigma}$. The "
        f"first {j} values have mean {second + gap}, and the others have mean {second}. Let "
        "$C_j$ be "
        "the sum of the first $j$ deviations from the overall mean. Its size is largest at "
        f"$j = {j}$.",
        [
            Number(
                f"Find $C_{{{j}}}$.",
                cumulative,
                [
                    (1, f"The overall mean is {number(overall)}."),
                    (1, rf"So $C_{{{j}}} = {j} \times ({second + gap} - {number(overall)})$."),
                ],
                decimals=1,
                slips=[(j * gap, "Measure from the overall mean, not from the second mean.")],
                check=lambda: residuals().cumsum().max(),
            ),
            Number(
                "Find the CUSUM statistic.",
                statistic,
                [(1, rf"Divide by $\hat\sigma\sqrt{{n}} = {10 * sigma}$.")],
                slips=[(cumulative / (sigma * np.sqrt(j)), "Use the length of the whole series.")],
                check=library,
            ),
            yes_or_no(
                "The 5% critical value is 1.36. Is there evidence of a change in the mean?",
                statistic > 1.36,
                [(1, f"The statistic is {'above' if statistic > 1.36 else 'below'} 1.36.")],
                hint="A large statistic is evidence of a change.",
                check=lambda: stats.kstwobign.sf(library()) < 0.05,
            ),
        ],
    )
