import numpy as np
import statsmodels.api as sm
from arch.univariate import GARCH
from scipy import integrate, optimize, stats
from statsmodels.tsa.arima_process import arma_acf, arma_impulse_response

from tsbook.questions import Number, Question, number, pick, require, yes_or_no


def decision(rejects, hypothesis, critical, degrees, check):
    """The part that compares a statistic with its 5% critical value."""
    hint = f"Use {degrees} of freedom, and reject when the statistic is above the critical value."
    return yes_or_no(
        f"At the 5% level, do you reject the hypothesis {hypothesis}?",
        rejects,
        [
            (1, rf"The critical value of $\chi^2$ on {degrees} of freedom is {critical:.2f}."),
            (1, f"The statistic is {'above' if rejects else 'below'} this value."),
        ],
        hint=hint,
        words=("Reject", "Do not reject"),
        check=lambda: check() < 0.05,
    )


def by_arch(params, innovation, variance):
    """Tomorrow's variance from the recursion in arch. The parameters may include gamma."""
    process = GARCH(o=len(params) - 3)
    # The recursion starts from omega + persistence * backcast, which we set to today's variance.
    persistence = params[1] + params[-1] + sum(params[2:-1]) / 2
    backcast = (variance - params[0]) / persistence
    bounds = np.tile([0.0, 1e6], (2, 1))
    resid = np.array([innovation, 0.0])
    return process.compute_variance(np.array(params), resid, np.zeros(2), backcast, bounds)[1]


def ask_arch_moments(rng):
    """The variance and kurtosis of ARCH(1)"""
    omega = pick(rng, range(2, 15)) / 10
    alpha = pick(rng, [0.2, 0.25, 0.3, 0.4, 0.5])

    def moments():
        """Iterate the recursion for the second and fourth moments until they converge."""
        second = fourth = 0
        for _ in range(200):
            fourth = 3 * (omega**2 + 2 * omega * alpha * second + alpha**2 * fourth)
            second = omega + alpha * second
        return second, fourth / second**2

    return Question(
        r"A stationary ARCH(1) process has $\varepsilon_t = \sigma_t z_t$, where $z_t$ is iid "
        f"standard normal and\n\n$$\\sigma_t^2 = {omega:g} + {alpha} \\varepsilon_{{t-1}}^2$$",
        [
            Number(
                r"Find the unconditional variance of $\varepsilon_t$.",
                omega / (1 - alpha),
                [
                    (1, rf"Taking expectations gives $\sigma^2 = {omega} + {alpha} \sigma^2$."),
                    (1, rf"So $\sigma^2 = {omega} / {number(1 - alpha)}$."),
                ],
                slips=[(omega / (1 - alpha**2), r"Here $\alpha$ is not squared.")],
                check=lambda: moments()[0],
            ),
            Number(
                r"Find the kurtosis of $\varepsilon_t$.",
                3 * (1 - alpha**2) / (1 - 3 * alpha**2),
                [
                    (1, r"Since $3\alpha^2 < 1$, it is $3(1 - \alpha^2)/(1 - 3\alpha^2)$."),
                    (
                        1,
                        rf"This is $3 \times {number(1 - alpha**2)} / {number(1 - 3 * alpha**2)}$.",
                    ),
                ],
                slips=[
                    (3, r"That is the kurtosis of $z_t$. The changing variance raises it."),
                    (6 * alpha**2 / (1 - 3 * alpha**2), "That is the excess kurtosis. Add 3."),
                ],
                check=lambda: moments()[1],
            ),
        ],
    )


def ask_lm_test(rng):
    """The ARCH LM test"""
    n = pick(rng, [100, 120, 150, 200, 250])
    p = pick(rng, [2, 3, 4, 5])
    r2 = pick(rng, range(2, 11)) / 100
    rows = n - p
    critical = stats.chi2.isf(0.05, p)
    require(abs(rows * r2 - critical) > 1)

    def from_f():
        """Fit a regression that has this R squared, and convert its F statistic."""
        draws = np.random.default_rng(0).normal(size=(rows, p + 1))
        basis = np.linalg.qr(sm.add_constant(draws))[0]
        y = np.sqrt(r2) * basis[:, 1] + np.sqrt(1 - r2) * basis[:, -1]
        fit = sm.OLS(y, basis[:, :-1]).fit()
        return fit.nobs * p * fit.fvalue / (p * fit.fvalue + fit.df_resid)

    return Question(
        f"A model for the mean leaves {n} residuals. Their squares are regressed on a constant "
        f"and {p} of their own lags, using every row that has all the lags. This regression has "
        f"$R^2 = {r2}$.",
        [
            Number(
                "Find the ARCH LM statistic.",
                rows * r2,
                [
                    (1, f"The lags use {p} values, so the regression has {rows} rows."),
                    (1, rf"The statistic is ${rows} \times {r2}$."),
                ],
                slips=[(n * r2, "Multiply by the number of rows in the regression.")],
                check=from_f,
            ),
            decision(
                rows * r2 > critical,
                "of a constant conditional variance",
                critical,
                f"{p} degrees",
                lambda: stats.chi2.sf(from_f(), p),
            ),
        ],
        tables=["chi-squared"],
    )


def ask_arma_form(rng):
    """The ARMA form of GARCH(1,1)"""
    alpha = pick(rng, [0.05, 0.08, 0.1, 0.12, 0.15])
    phi = pick(rng, [0.9, 0.92, 0.95, 0.96, 0.98])
    beta = round(phi - alpha, 2)
    require(phi**2 + 2 * alpha**2 < 1)
    omega = pick(rng, [0.02, 0.03, 0.06, 0.12])
    psi = arma_impulse_response([1, -phi], [1, -beta], 2)
    rho = arma_acf([1, -phi], [1, -beta], 3)
    return Question(
        "The squared innovations of a GARCH(1,1) process obey\n\n"
        rf"$$\begin{{aligned}} \varepsilon_t^2 = {{}}& {omega} + {phi} \varepsilon_{{t-1}}^2 \\ "
        rf"&+ \eta_t - {beta} \eta_{{t-1}} \end{{aligned}}$$"
        "\n\n" + r"where $\eta_t = \varepsilon_t^2 - \sigma_t^2$.",
        [
            Number(
                r"Find the ARCH coefficient $\alpha$.",
                alpha,
                [
                    (1, r"The AR coefficient is $\alpha + \beta$, and the MA one is $-\beta$."),
                    (1, rf"So $\beta = {beta}$ and $\alpha = {phi} - {beta}$."),
                ],
                tolerance=0.004,
                slips=[(phi, r"That is the persistence, $\alpha + \beta$.")],
                check=lambda: psi[1],
            ),
            Number(
                r"Find the unconditional variance of $\varepsilon_t$.",
                omega / (1 - phi),
                [(1, rf"It is $\omega / (1 - \alpha - \beta) = {omega} / {number(1 - phi)}$.")],
                slips=[(omega / (1 - beta), r"Subtract both $\alpha$ and $\beta$ from 1.")],
                check=lambda: omega * arma_impulse_response([1, -phi], [1], 1000).sum(),
            ),
            Number(
                "Find the half-life, in time steps.",
                np.log(0.5) / np.log(phi),
                [
                    (1, f"Each further lag multiplies the ACF of the squares by {phi}."),
                    (1, rf"So the half-life is $\log(0.5) / \log({phi})$."),
                ],
                decimals=1,
                slips=[(np.log(0.5) / np.log(beta), r"Use the persistence, not $\beta$.")],
                check=lambda: optimize.brentq(lambda h: (rho[2] / rho[1]) ** h - 0.5, 0, 99),
            ),
        ],
    )


def ask_forecast(rng):
    """Forecasting the variance from the output of a GARCH fit"""
    alpha = pick(rng, [0.05, 0.1, 0.15])
    persistence = pick(rng, [0.9, 0.95])
    beta = round(persistence - alpha, 2)
    level = pick(rng, [0.8, 1, 1.2, 2])
    omega = round(level * (1 - persistence), 3)
    today = pick(rng, [1.5, 2, 2.5])
    innovation = pick(rng, [-4, -3, -2, 2, 3])
    h = pick(rng, [5, 10, 20])
    tomorrow = omega + alpha * innovation**2 + beta * today**2
    rows = {"omega": omega, "alpha[1]": alpha, "beta[1]": beta}
    output = "\n".join([f"{'coef':>17}", *(f"{k:<8}{v:9.4f}" for k, v in rows.items())])

    def recursion(steps):
        variance = by_arch([omega, alpha, beta], innovation, today**2)
        for _ in range(steps - 1):
            variance = by_arch([omega, alpha, beta], np.sqrt(variance), variance)
        return variance

    return Question(
        f"Here is part of the summary of a GARCH(1,1) fit.\n\n```\n{output}\n```\n\n"
        rf"Today's volatility is $\sigma_n = {today}$, and today's innovation is "
        rf"$\varepsilon_n = {innovation}$. Treat the estimates as exact.",
        [
            Number(
                "Find tomorrow's conditional variance.",
                tomorrow,
                [
                    (1, r"Use $\omega + \alpha \varepsilon_n^2 + \beta \sigma_n^2$."),
                    (
                        1,
                        rf"This is ${omega} + {alpha} \times {innovation**2} + {beta} \times "
                        f"{today**2}$.",
                    ),
                ],
                slips=[(tomorrow + beta * (today - today**2), "Square the volatility.")],
                check=lambda: recursion(1),
            ),
            Number(
                f"Forecast the conditional variance at time $n + {h}$.",
                level + persistence ** (h - 1) * (tomorrow - level),
                [
                    (
                        1,
                        f"The persistence is {persistence}, so the unconditional variance is "
                        f"${omega} / {number(1 - persistence)} = {level}$.",
                    ),
                    (1, f"From time $n + 1$ to time $n + {h}$ there are {h - 1} steps."),
                    (
                        1,
                        f"The forecast is ${level} + {persistence}^{{{h - 1}}} "
                        f"({number(tomorrow)} - {level})$.",
                    ),
                ],
                slips=[(level + persistence**h * (tomorrow - level), "The power is $h - 1$.")],
                check=lambda: recursion(h),
            ),
        ],
    )


def ask_leverage(rng):
    """The leverage effect in a GJR model"""
    omega = pick(rng, [0.02, 0.03, 0.05])
    alpha = pick(rng, [0.02, 0.03, 0.05])
    gamma = pick(rng, [0.08, 0.1, 0.12, 0.16])
    beta = pick(rng, [0.8, 0.82, 0.85])
    variance = pick(rng, [1, 2, 3])
    innovation = pick(rng, [-4, -3, -2, 2, 3])
    fall = innovation < 0
    persistence = alpha + gamma / 2 + beta
    params = [omega, alpha, gamma, beta]

    def following(weight):
        return omega + weight * innovation**2 + beta * variance

    def fixed_point():
        """Innovations of one standard deviation, of each sign, give the mean recursion."""

        def change(v):
            return np.mean([by_arch(params, sign * np.sqrt(v), v) for sign in (-1, 1)]) - v

        return optimize.brentq(change, 0.1, 50)

    weight = alpha + gamma * fall
    return Question(
        rf"A GJR model has $\omega = {omega}$, $\alpha = {alpha}$, $\gamma = {gamma}$ and "
        rf"$\beta = {beta}$, with Gaussian $z_t$. Today's conditional variance is {variance}, "
        f"and today's innovation is ${innovation}$.",
        [
            Number(
                "Find tomorrow's conditional variance.",
                following(weight),
                [
                    (
                        1,
                        r"The innovation is negative, so its square has weight $\alpha + \gamma$."
                        if fall
                        else r"The innovation is positive, so its square has weight $\alpha$.",
                    ),
                    (
                        1,
                        rf"The variance is ${omega} + {number(weight)} \times {innovation**2} + "
                        rf"{beta} \times {variance}$.",
                    ),
                ],
                slips=[
                    (following(alpha + gamma * (not fall)), r"Add $\gamma$ after a fall only."),
                ],
                check=lambda: by_arch(params, innovation, variance),
            ),
            Number(
                "Find the limit of the variance forecast as the horizon grows.",
                omega / (1 - persistence),
                [
                    (
                        1,
                        rf"The persistence is $\alpha + \gamma/2 + \beta = {number(persistence)}$.",
                    ),
                    (
                        1,
                        f"The limit is the unconditional variance, ${omega} / "
                        f"{number(1 - persistence)}$.",
                    ),
                ],
                slips=[(omega / (1 - alpha - beta), r"The persistence includes $\gamma/2$.")],
                check=fixed_point,
            ),
        ],
    )


def ask_value_at_risk(rng):
    """Value at risk and expected shortfall"""
    mu = pick(rng, [0.04, 0.05, 0.08, 0.1])
    sigma = pick(rng, [0.8, 1.2, 1.4, 1.5, 1.8, 2, 2.5])
    tau = pick(rng, [0.01, 0.025, 0.05])
    q = stats.norm.isf(tau)
    density = np.exp(-(q**2) / 2) / np.sqrt(2 * np.pi)
    level = number(100 * (1 - tau))

    def mean_loss():
        def weighted(x):
            return -x * stats.norm.pdf(x, mu, sigma)

        limit = stats.norm.ppf(tau, mu, sigma)
        return integrate.fixed_quad(weighted, limit - 8 * sigma, limit, n=30)[0] / tau

    return Question(
        f"Given the past, tomorrow's return in per cent is normal, with mean {mu} and variance "
        f"{number(sigma**2)}. Count a loss as positive. The standard normal density is "
        r"$\varphi(z) = e^{-z^2/2}/\sqrt{2\pi}$.",
        [
            Number(
                f"Find the {level}% value at risk, in per cent.",
                q * sigma - mu,
                [
                    (1, rf"The volatility is {sigma}, and the quantile is $q_\tau = {-q:.3f}$."),
                    (1, rf"The VaR is $-(\mu + \sigma q_\tau) = {q:.3f} \times {sigma} - {mu}$."),
                ],
                slips=[
                    (q * sigma**2 - mu, "Use the volatility, not the variance."),
                    (q * sigma + mu, "A positive mean return reduces the loss."),
                    (stats.norm.isf(tau / 2) * sigma - mu, "Only the left tail counts."),
                ],
                check=lambda: stats.norm.isf(tau, -mu, sigma),
            ),
            Number(
                f"Find the {level}% expected shortfall, in per cent.",
                sigma * density / tau - mu,
                [
                    (1, rf"The density at the quantile is $\varphi(q_\tau) = {density:.5f}$."),
                    (
                        1,
                        rf"Below it, $z$ has mean $-\varphi(q_\tau)/\tau = {-density / tau:.3f}$.",
                    ),
                    (1, rf"The ES is ${density / tau:.3f} \times {sigma} - {mu}$."),
                ],
                tolerance=0.02,
                slips=[(sigma * density / tau + mu, "A positive mean return reduces the loss.")],
                check=mean_loss,
            ),
        ],
        tables=["normal"],
    )


def ask_kupiec(rng):
    """The Kupiec test of value at risk"""
    n = pick(rng, [400, 500, 800, 1000])
    tau = pick(rng, [0.01, 0.05])
    count = round(n * tau * pick(rng, [0.4, 0.5, 0.6, 1.4, 1.5, 1.6, 2, 2.5]))
    rate = count / n
    ones = count * np.log(rate / tau)
    zeros = (n - count) * np.log((1 - rate) / (1 - tau))
    statistic = 2 * (ones + zeros)
    require(abs(statistic - 3.84) > 0.6 and statistic < 20)

    def g_test():
        expected = [n * tau, n * (1 - tau)]
        return stats.power_divergence([count, n - count], expected, lambda_="log-likelihood")

    return Question(
        f"A bank's {number(100 * (1 - tau))}% value at risk was exceeded on {count} of {n} days.",
        [
            Number(
                "Find the Kupiec statistic.",
                statistic,
                [
                    (1, rf"The observed rate is ${number(rate, 5)}$, and $\tau = {tau}$."),
                    (
                        1,
                        rf"The two log-likelihoods differ by the sum of ${count} "
                        rf"\log({number(rate, 5)}/{tau}) = {number(ones, 3)}$ and ${n - count} "
                        rf"\log({number(1 - rate, 5)}/{1 - tau}) = {number(zeros, 3)}$.",
                    ),
                    (1, "The statistic is twice this sum."),
                ],
                tolerance=0.03,
                slips=[
                    (statistic / 2, "Double the difference of the log-likelihoods."),
                    (2 * ones, "Include the days with no exceedance."),
                ],
                check=lambda: g_test().statistic,
            ),
            decision(
                statistic > 3.84,
                "that the rate of exceedances is correct",
                3.84,
                "1 degree",
                lambda: g_test().pvalue,
            ),
        ],
        tables=["chi-squared"],
    )
