import numpy as np
from scipy import linalg, signal, stats
from statsmodels.tools import eval_measures
from statsmodels.tsa.arima_process import ArmaProcess
from statsmodels.tsa.stattools import q_stat

from tsbook.questions import (
    Choice,
    Number,
    Question,
    number,
    pick,
    require,
    signed,
    table,
    yes_or_no,
)


def ask_exact_likelihood(rng):
    """The exact likelihood of an AR(1)"""
    phi = pick(rng, [-0.8, -0.6, -0.5, 0.4, 0.5, 0.6, 0.8])
    mean = pick(rng, [5, 10, 20])
    sigma2 = pick(rng, [2, 4, 5])
    z = rng.choice([-3, -2, -1, 1, 2, 3], 3)
    x = mean + z
    errors = z[1:] - phi * z[:-1]
    first = (1 - phi**2) * z[0] ** 2
    squares = first + errors @ errors
    terms = [-1.5 * np.log(2 * np.pi * sigma2), np.log(1 - phi**2) / 2, -squares / (2 * sigma2)]
    covariance = linalg.toeplitz(ArmaProcess.from_coeffs([phi]).acovf(3))
    return Question(
        rf"A stationary Gaussian AR(1) has $\mu = {mean}$, $\phi = {phi}$ and "
        rf"$\sigma^2 = {sigma2}$. We observe the three values {x[0]}, {x[1]}, {x[2]}.",
        [
            Number(
                "Find the sum of squares $S$ in the exact likelihood.",
                squares,
                [
                    (1, rf"With $z_t = x_t - \mu$, $(1 - \phi^2) z_1^2 = {number(first)}$."),
                    (
                        1,
                        r"The later errors $z_t - \phi z_{t-1}$ are "
                        f"${number(errors[0])}$ and ${number(errors[1])}$.",
                    ),
                    (1, f"Adding their squares to the first term gives $S = {number(squares)}$."),
                ],
                slips=[
                    (errors @ errors, "The exact likelihood also has a term for the first value."),
                    (z[0] ** 2 + errors @ errors, r"Multiply $z_1^2$ by $1 - \phi^2$."),
                ],
                check=lambda: z @ linalg.solve(covariance, z),
            ),
            Number(
                "Find the exact log-likelihood.",
                sum(terms),
                [
                    (
                        1,
                        r"Add the three terms $-\frac{n}{2} \log(2\pi\sigma^2)$, "
                        r"$\frac{1}{2} \log(1 - \phi^2)$ and $-S / (2\sigma^2)$.",
                    ),
                    (1, rf"So $\ell = {number(terms[0])} {signed(terms[1])} {signed(terms[2])}$."),
                ],
                slips=[(terms[0] + terms[2], r"Include the term $\frac{1}{2} \log(1 - \phi^2)$.")],
                check=lambda: stats.multivariate_normal.logpdf(z, cov=sigma2 * covariance),
            ),
        ],
    )


def ask_conditional_sum_of_squares(rng):
    """The conditional sum of squares of an ARMA(1,1)"""
    phi = pick(rng, [-0.5, 0.2, 0.4, 0.5, 0.8])
    theta = pick(rng, [-0.5, -0.4, 0.2, 0.4, 0.5])
    require(phi != -theta)
    x = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4, 5], 4)
    ar_errors = x[1:] - phi * x[:-1]
    second = ar_errors[0]
    third = ar_errors[1] - theta * second
    fourth = ar_errors[2] - theta * third
    css = second**2 + third**2 + fourth**2

    def filtered():
        start = signal.lfiltic([1, -phi], [1, theta], y=[0], x=x[:1])
        return signal.lfilter([1, -phi], [1, theta], x[1:], zi=start)[0]

    return Question(
        rf"An ARMA(1,1) model has mean zero, $\phi = {phi}$ and $\theta = {theta}$, with a plus "
        rf"sign before $\theta$ in its equation. Set $\hat\varepsilon_1 = 0$. The data are:"
        + table({"$t$": [1, 2, 3, 4], "$x_t$": x}),
        [
            Number(
                r"Find $\hat\varepsilon_3$.",
                third,
                [
                    (
                        1,
                        r"Solve the model for the innovation: $\hat\varepsilon_t = x_t - "
                        r"\phi x_{t-1} - \theta \hat\varepsilon_{t-1}$.",
                    ),
                    (1, rf"This gives $\hat\varepsilon_2 = {number(second)}$."),
                    (1, rf"Then $\hat\varepsilon_3 = {number(third)}$."),
                ],
                slips=[(ar_errors[1] + theta * second, "Subtract the MA term. Do not add it.")],
                check=lambda: filtered()[1],
            ),
            Number(
                "Find the conditional sum of squares.",
                css,
                [
                    (1, rf"One more step gives $\hat\varepsilon_4 = {number(fourth)}$."),
                    (1, f"The squares of the three innovations add to ${number(css)}$."),
                ],
                tolerance=0.05,
                slips=[(css + x[0] ** 2, "The sum starts at $t = 2$.")],
                check=lambda: linalg.norm(filtered()) ** 2,
            ),
        ],
    )


def ask_standard_errors(rng):
    """Standard errors for an AR(1)"""
    n = pick(rng, [64, 100, 144, 225, 400])
    phi = pick(rng, [-0.5, 0.4, 0.5, 0.6, 0.7, 0.8])
    sigma = pick(rng, [2, 3, 4, 6])
    mean = pick(rng, [20, 35, 50])
    phi_se = np.sqrt((1 - phi**2) / n)
    mean_se = sigma / ((1 - phi) * np.sqrt(n))
    gamma = ArmaProcess.from_coeffs([phi]).acovf
    return Question(
        rf"An AR(1) is fitted to {n} values by maximum likelihood. The estimates are "
        rf"$\hat\mu = {mean}$, $\hat\phi = {phi}$ and $\hat\sigma^2 = {sigma**2}$. "
        "Use the asymptotic standard errors.",
        [
            Number(
                r"Find the standard error of $\hat\phi$.",
                phi_se,
                [
                    (1, r"The information for $\phi$ is $n / (1 - \phi^2)$."),
                    (1, rf"So the standard error is $\sqrt{{{number(1 - phi**2)} / {n}}}$."),
                ],
                decimals=3,
                slips=[(1 / np.sqrt(n), r"That value holds only when $\phi = 0$.")],
                check=lambda: (n * gamma(1)[0]) ** -0.5,
            ),
            Number(
                r"Find the upper limit of the 95% confidence interval for $\mu$.",
                mean + 1.96 * mean_se,
                [
                    (1, r"The standard error is $\sigma / \{(1 - \phi) \sqrt{n}\}$."),
                    (1, f"Here it is ${number(mean_se)}$."),
                    (1, rf"The limit is ${mean} + 1.96 \times {number(mean_se)}$."),
                ],
                slips=[(mean + 1.96 * sigma / np.sqrt(n), r"Divide also by $1 - \phi$.")],
                # The long-run variance is the sum of the autocovariances at all lags.
                check=lambda: (
                    mean + 1.96 * sigma * np.sqrt((2 * gamma(100).sum() - gamma(1)[0]) / n)
                ),
            ),
        ],
        tables=["normal"],
    )


def ask_output(rng):
    """Reading the output of an ARMA fit"""
    mean = pick(rng, range(12, 60, 4))
    phi = pick(rng, [0.55, 0.6, 0.65, 0.7, 0.75, 0.8])
    theta = pick(rng, [-0.3, -0.24, -0.15, 0.12, 0.18, 0.3, 0.36, 0.42])
    se = pick(rng, [0.08, 0.1, 0.12, 0.15])
    z = theta / se
    require(abs(abs(z) - 1.96) > 0.25)
    return Question(
        "Here is part of the output of statsmodels' `ARIMA` for an ARMA(1,1) model.\n\n"
        f"```\n          coef  std err\nconst  {mean:7.3f}    1.250\n"
        f"ar.L1  {phi:7.3f}    0.090\nma.L1  {theta:7.3f}  {se:7.3f}\n```",
        [
            Number(
                "Find the intercept $c$ in the model's equation.",
                mean * (1 - phi),
                [
                    (1, r"The row `const` is the mean $\mu$, and $c = \mu (1 - \phi)$."),
                    (1, rf"So $c = {mean} \times {number(1 - phi)}$."),
                ],
                slips=[
                    (mean, "The row `const` is the mean, not the intercept."),
                    (mean / (1 - phi), r"Multiply the mean by $1 - \phi$."),
                ],
                check=lambda: mean / ArmaProcess.from_coeffs([phi]).arma2ma(200).sum(),
            ),
            yes_or_no(
                r"Does $\theta$ differ significantly from zero, in a two-sided test at 5%?",
                abs(z) > 1.96,
                [
                    (1, f"The estimate divided by its standard error is ${number(z, 2)}$."),
                    (1, f"Its absolute value is {'above' if abs(z) > 1.96 else 'below'} 1.96."),
                ],
                rule="Divide the estimate by its standard error.",
                check=lambda: stats.chi2.sf(z**2, 1) < 0.05,
            ),
        ],
        tables=["normal"],
    )


def ask_information_criteria(rng):
    """AIC, AICc and BIC"""
    n = pick(rng, [30, 40, 50, 60])
    p = pick(rng, [1, 2])
    q = pick(rng, [1, 2])
    small = -pick(rng, range(60, 140, 5))
    large = small + pick(rng, np.arange(1, 13) / 2)
    k = p + q + 2
    aic = -2 * large + 2 * k
    correction = 2 * k * (k + 1) / (n - k - 1)
    names = [f"AR({p})", f"ARMA({p},{q})"]
    bic = [-2 * small + (p + 2) * np.log(n), -2 * large + k * np.log(n)]
    require(abs(bic[0] - bic[1]) > 0.5)
    return Question(
        f"Two models, each with a mean, are fitted to the same {n} values."
        + table({"Model": names, "Log-likelihood": [small, large]}),
        [
            Number(
                f"Find the AIC of the {names[1]} model.",
                aic,
                [
                    (1, rf"With the mean and $\sigma^2$, there are $k = {k}$ parameters."),
                    (1, rf"AIC is $-2 \hat\ell + 2k = {number(-2 * large)} + {2 * k}$."),
                ],
                decimals=1,
                slips=[(aic - 2 * left, r"Count both the mean and $\sigma^2$.") for left in (1, 2)],
                check=lambda: eval_measures.aic(large, n, k),
            ),
            Number(
                "Find its AICc.",
                aic + correction,
                [(1, f"Add $2k(k + 1) / (n - k - 1) = {number(correction)}$ to the AIC.")],
                check=lambda: eval_measures.aicc(large, n, k),
            ),
            Choice(
                "Which model does BIC prefer?",
                dict.fromkeys(names, r"The penalty is $k \log n$, and the smaller BIC is better."),
                names[np.argmin(bic)],
                [
                    (1, rf"BIC is $-2 \hat\ell + k \log n$, with $\log n = {number(np.log(n))}$."),
                    (1, f"The two values are {bic[0]:.1f} and {bic[1]:.1f}. Choose the smaller."),
                ],
                check=lambda: names[int(2 * (large - small) > q * np.log(n))],
            ),
        ],
    )


def ask_likelihood_ratio(rng):
    """The likelihood ratio test"""
    p = pick(rng, [1, 2])
    extra = pick(rng, [1, 2, 3])
    small = -pick(rng, range(1500, 3000)) / 10
    gain = pick(rng, range(5, 70)) / 10
    critical = stats.chi2.isf(0.05, extra)
    require(abs(2 * gain - critical) > 0.5)
    return Question(
        "Two autoregressions are fitted to the same long series."
        + table(
            {"Model": [f"AR({p})", f"AR({p + extra})"], "Log-likelihood": [small, small + gain]}
        ),
        [
            Number(
                "Find the likelihood ratio statistic.",
                2 * gain,
                [(1, rf"It is twice the gain in log-likelihood: $2 \times {gain}$.")],
                decimals=1,
                slips=[(gain, "Multiply the difference by 2.")],
                check=lambda: -2 * np.log(np.exp(small) / np.exp(small + gain)),
            ),
            yes_or_no(
                "Does the test reject the smaller model at the 5% level?",
                2 * gain > critical,
                [
                    (1, f"The degrees of freedom are the number of extra parameters, {extra}."),
                    (1, f"Reject if the statistic exceeds the critical value, {critical:.2f}."),
                ],
                rule="Each extra parameter gives one degree of freedom.",
                check=lambda: stats.gamma.sf(gain, extra / 2) < 0.05,
            ),
        ],
        tables=["chi-squared"],
    )


def ask_residual_test(rng):
    """The Ljung-Box test on residuals"""
    n = pick(rng, [50, 80, 100, 120])
    p, q = pick(rng, [(1, 0), (0, 1), (1, 1), (2, 0)])
    r = rng.choice([-0.2, -0.15, -0.1, -0.05, 0.05, 0.1, 0.15, 0.2], 5)
    lags = np.arange(1, 6)
    total = np.sum(r**2 / (n - lags))
    statistic = n * (n + 2) * total
    df = 5 - p - q
    critical = stats.chi2.isf(0.05, df)
    require(abs(statistic - critical) > 0.7)
    return Question(
        f"An ARMA({p},{q}) model with a mean is fitted to {n} values. "
        "Its residuals have this sample ACF." + table({"Lag": lags, "ACF": r}),
        [
            Number(
                "Find the Ljung-Box statistic $Q$ for $H = 5$ lags.",
                statistic,
                [
                    (1, r"The statistic is $Q = n(n + 2) \sum r(h)^2 / (n - h)$."),
                    (1, rf"So $Q = {n} \times {n + 2} \times {number(total, 7)}$."),
                ],
                tolerance=0.05,
                slips=[(n * r @ r, "Give lag $h$ the weight $(n + 2) / (n - h)$.")],
                check=lambda: q_stat(r, n)[0][-1],
            ),
            yes_or_no(
                "Does the test reject the model at the 5% level?",
                statistic > critical,
                [
                    (1, f"There are $H - p - q = {df}$ degrees of freedom. Do not count the mean."),
                    (1, f"Reject if $Q$ exceeds the critical value, {critical:.2f}."),
                ],
                rule="Use $H - p - q$ degrees of freedom.",
                check=lambda: stats.chi2.sf(q_stat(r, n)[0][-1], df) < 0.05,
            ),
        ],
        tables=["chi-squared"],
    )
