import numpy as np
from scipy import stats
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import ArmaProcess
from statsmodels.tsa.stattools import levinson_durbin

from tsbook.questions import Number, Question, number, pick, polynomial, require, signed, yes_or_no

TENTHS = [k / 10 for k in range(-9, 10) if k]
LAGS = ["x_{t-1}", "x_{t-2}"]


def equation(c, phi):
    terms = polynomial([c, *phi, 1], ["", *LAGS[: len(phi)], r"\varepsilon_t"])
    return f"\n\n$$x_t = {terms}$$\n\n"


def ask_mean_and_variance(rng):
    """The mean and variance of an AR(1)"""
    phi = pick(rng, [-0.8, -0.6, -0.5, 0.2, 0.4, 0.5, 0.6, 0.8])
    c = pick(rng, range(2, 13))
    sigma2 = pick(rng, [2, 3, 4, 9])
    mean = c / (1 - phi)
    variance = sigma2 / (1 - phi**2)
    process = ArmaProcess.from_coeffs([phi])
    return Question(
        f"A stationary process follows{equation(c, [phi])}"
        rf"where $\varepsilon_t$ is white noise with variance {sigma2}.",
        [
            Number(
                "Find the mean of $x_t$.",
                mean,
                [
                    (1, rf"Take expectations of both sides: $\mu = {c} {signed(phi)} \mu$."),
                    (1, rf"So $\mu = {c} / {number(1 - phi)} = {number(mean)}$."),
                ],
                slips=[
                    (c, r"That is the intercept $c$. The mean is $c / (1 - \phi)$."),
                    (c / (1 + phi), r"Check the sign of $\phi$ in $c / (1 - \phi)$."),
                ],
                check=lambda: c * process.arma2ma(200).sum(),
            ),
            Number(
                "Find the variance of $x_t$.",
                variance,
                [
                    (
                        1,
                        r"The innovation is uncorrelated with $x_{t-1}$, so "
                        rf"$\gamma(0) = {number(phi**2)} \gamma(0) + {sigma2}$.",
                    ),
                    (1, rf"So $\gamma(0) = {sigma2} / {number(1 - phi**2)} = {number(variance)}$."),
                ],
                slips=[(sigma2 / (1 - phi), r"Square $\phi$ when it comes out of a variance.")],
                check=lambda: sigma2 * process.acovf(1)[0],
            ),
        ],
    )


def ask_stationarity(rng):
    """The characteristic equation of an AR(2)"""
    a = pick(rng, [*TENTHS, 1, 1.1, 1.2, 1.25, 1.5, -1.2, -1.25, -1.5, 2, -2])
    b = pick(rng, [-0.5, -0.4, -0.2, 0.2, 0.4, 0.5])
    require(abs(a) > abs(b) + 0.1)
    phi = [round(a + b, 4), round(-a * b, 4)]
    characteristic = polynomial([1, -phi[0], -phi[1]], ["", "z", "z^2"])
    factors = "".join(f"({polynomial([1, -r], ['', 'z'])})" for r in (a, b))
    causal = abs(a) < 1
    return Question(
        rf"Consider the AR(2) equation{equation(0, phi)}where $\varepsilon_t$ is white noise.",
        [
            Number(
                r"Find the root of $\phi(z) = 0$ that is nearest to zero.",
                1 / a,
                [
                    (1, rf"The characteristic equation is $\phi(z) = {characteristic} = 0$."),
                    (1, f"It factorises as ${factors}$. Or use the quadratic formula."),
                    (1, f"The roots are ${number(1 / a)}$ and ${number(1 / b)}$."),
                ],
                slips=[(-1 / a, r"The coefficients change sign: $1 - \phi_1 z - \phi_2 z^2$.")],
                check=lambda: min(ArmaProcess.from_coeffs(phi).arroots.real, key=abs),
            ),
            yes_or_no(
                "Does the equation have a causal stationary solution?",
                causal,
                [
                    (
                        1,
                        "Both roots must lie outside the unit circle. The smaller modulus is "
                        f"${number(abs(1 / a), 2)}$, so they {'do' if causal else 'do not'}.",
                    )
                ],
                hint={
                    "Yes": "Each root must have a modulus greater than 1.",
                    "No": "Compare the modulus of each root with 1.",
                },
                # The stationarity triangle needs no roots.
                check=lambda: abs(phi[0]) < 1 - phi[1] - 1e-9 and phi[1] > -1,
            ),
        ],
    )


def ask_forecast(rng):
    """Two steps of a forecast, and its interval"""
    phi = pick(rng, [-0.6, -0.5, 0.4, 0.5, 0.6, 0.7, 0.8])
    mean = pick(rng, [10, 20, 50, 100])
    last = mean + pick(rng, [-8, -6, -5, -4, 4, 5, 6, 8])
    sigma = pick(rng, [2, 3, 4])
    first = mean + phi * (last - mean)
    second = mean + phi * (first - mean)
    se = sigma * np.sqrt(1 + phi**2)

    def library():
        model = ARIMA([mean, mean, last], order=(1, 0, 0))
        return model.filter([mean, phi, sigma**2], cov_type="none").get_forecast(2)

    return Question(
        rf"A Gaussian AR(1) process has mean $\mu = {mean}$, coefficient $\phi = {phi}$ and "
        rf"innovation variance $\sigma^2 = {sigma**2}$. Its latest value is $x_n = {last}$.",
        [
            Number(
                "Forecast $x_{n+2}$.",
                second,
                [
                    (1, rf"Each step multiplies the deviation ${last - mean}$ by $\phi$."),
                    (1, f"The forecasts are ${number(first)}$ and then ${number(second)}$."),
                ],
                slips=[
                    (first, "That is the forecast one step ahead. Take one more step."),
                    (phi**2 * last, "It is the deviation from the mean that shrinks."),
                ],
                check=lambda: library().predicted_mean[1],
            ),
            Number(
                "Find the upper limit of the 95% prediction interval for $x_{n+2}$.",
                second + 1.96 * se,
                [
                    (1, r"The error is $\varepsilon_{n+2} + \phi \varepsilon_{n+1}$."),
                    (1, rf"Its variance is $\sigma^2 (1 + \phi^2) = {number(se**2)}$."),
                    (1, rf"The limit is ${number(second)} + 1.96 \times {number(se)}$."),
                ],
                tolerance=0.02,
                slips=[
                    (second + 1.96 * sigma, "Two innovations are unknown, not one."),
                    (second + 1.96 * se**2, "Take the square root of the variance."),
                    (second + stats.norm.isf(0.05) * se, "Each tail holds 2.5%, not 5%."),
                ],
                check=lambda: library().conf_int()[1, 1],
            ),
        ],
        tables=["normal"],
    )


def ask_yule_walker(rng):
    """The ACF and variance of an AR(2)"""
    phi = [pick(rng, TENTHS), pick(rng, [-0.6, -0.5, -0.25, 0.2, 0.25, 0.4, 0.5])]
    first = phi[0] / (1 - phi[1])
    require(0.25 < abs(first) < 0.76)
    sigma2 = pick(rng, [2, 3, 4])
    second = phi[0] * first + phi[1]
    unexplained = 1 - phi[0] * first - phi[1] * second
    process = ArmaProcess.from_coeffs(phi)
    return Question(
        f"A stationary process follows{equation(0, phi)}"
        rf"where $\varepsilon_t$ is white noise with variance {sigma2}.",
        [
            Number(
                r"Find $\rho(1)$.",
                first,
                [
                    (1, r"The first Yule-Walker equation is $\rho(1) = \phi_1 + \phi_2 \rho(1)$."),
                    (1, rf"So $\rho(1) = {phi[0]} / {number(1 - phi[1])} = {number(first)}$."),
                ],
                decimals=3,
                slips=[(phi[0], r"That holds for an AR(1). Here $\phi_2$ contributes too.")],
                check=lambda: process.acf(3)[1],
            ),
            Number(
                r"Find $\rho(2)$.",
                second,
                [(1, rf"It is $\phi_1 \rho(1) + \phi_2 = {number(second)}$.")],
                decimals=3,
                slips=[(first**2, r"$\rho(2) = \rho(1)^2$ holds only for an AR(1).")],
                check=lambda: process.acf(3)[2],
            ),
            Number(
                "Find the variance of $x_t$.",
                sigma2 / unexplained,
                [
                    (1, r"Use $\sigma^2 = \gamma(0) \{1 - \phi_1 \rho(1) - \phi_2 \rho(2)\}$."),
                    (1, rf"So $\gamma(0) = {sigma2} / {number(unexplained)}$."),
                ],
                tolerance=0.02,
                slips=[(sigma2 * unexplained, r"Divide $\sigma^2$ by the bracket.")],
                check=lambda: sigma2 * process.acovf(1)[0],
            ),
        ],
    )


def ask_pseudo_cycle(rng):
    """The pseudo-cycle of an AR(2)"""
    damping = pick(rng, [0.6, 0.7, 0.8, 0.9])
    phi = [pick(rng, range(3, 17)) / 10, -round(damping**2, 2)]
    cosine = phi[0] / (2 * damping)
    require(cosine < 0.9)
    angle = np.arccos(cosine)

    def root():
        return ArmaProcess.from_coeffs(phi).arroots[0]

    return Question(
        f"A stationary process follows{equation(0, phi)}"
        r"where $\varepsilon_t$ is white noise. Its ACF is a damped sinusoid.",
        [
            Number(
                "Find the damping factor $R$.",
                damping,
                [(1, rf"It is $\sqrt{{-\phi_2}} = \sqrt{{{-phi[1]}}} = {damping}$.")],
                slips=[(-phi[1], "That is $R^2$. Take the square root.")],
                check=lambda: 1 / abs(root()),
            ),
            Number(
                "Find the period of the pseudo-cycle.",
                2 * np.pi / angle,
                [
                    (
                        1,
                        rf"We solve $\cos 2\pi f = \phi_1 / (2R) = {number(cosine)}$.",
                    ),
                    (1, rf"So $2\pi f = {number(angle)}$ radians."),
                    (1, rf"The period is $1/f = 2\pi / {number(angle)}$."),
                ],
                decimals=1,
                slips=[(1 / angle, r"The angle is $2\pi f$, not $f$.")],
                check=lambda: 2 * np.pi / abs(np.angle(root())),
            ),
        ],
    )


def ask_estimation(rng):
    """Yule-Walker estimates of an AR(2)"""
    r = [pick(rng, [-0.6, -0.5, -0.4, 0.4, 0.5, 0.6, 0.7, 0.8]), pick(rng, TENTHS)]
    variance = pick(rng, [5, 8, 10])
    first = r[0] * (1 - r[1]) / (1 - r[0] ** 2)
    second = (r[1] - r[0] ** 2) / (1 - r[0] ** 2)
    require(0.1 < abs(second) < 0.7)
    unexplained = 1 - first * r[0] - second * r[1]

    def library():
        return levinson_durbin(variance * np.array([1, *r]), nlags=2, isacov=True)

    return Question(
        rf"A series has $\hat\gamma(0) = {variance}$, $r(1) = {r[0]}$ and $r(2) = {r[1]}$. "
        "Fit an AR(2) by the Yule-Walker equations.",
        [
            Number(
                r"Find $\hat\phi_2$.",
                second,
                [
                    (
                        1,
                        rf"The equations are $\hat\phi_1 {signed(r[0])} \hat\phi_2 = {r[0]}$ and "
                        rf"${r[0]} \hat\phi_1 + \hat\phi_2 = {r[1]}$.",
                    ),
                    (
                        1,
                        f"Multiply the first by ${r[0]}$ and subtract it from the second: "
                        rf"${number(1 - r[0] ** 2)} \hat\phi_2 = {number(r[1] - r[0] ** 2)}$.",
                    ),
                ],
                decimals=3,
                slips=[(r[1], "A coefficient is not an autocorrelation. Solve both equations.")],
                check=lambda: library()[1][1],
            ),
            Number(
                r"Find $\hat\phi_1$.",
                first,
                [
                    (
                        1,
                        rf"The first equation gives $\hat\phi_1 = {r[0]} {signed(-r[0])} "
                        rf"\hat\phi_2 = {number(first)}$.",
                    ),
                ],
                decimals=3,
                slips=[(r[0], "That is the estimate for an AR(1).")],
                check=lambda: library()[1][0],
            ),
            Number(
                r"Estimate the innovation variance $\sigma^2$.",
                variance * unexplained,
                [
                    (1, r"Use $\hat\gamma(0) \{1 - \hat\phi_1 r(1) - \hat\phi_2 r(2)\}$."),
                    (1, rf"This is ${variance} \times {number(unexplained)}$."),
                ],
                tolerance=0.02,
                slips=[(variance / unexplained, r"Multiply $\hat\gamma(0)$ by the bracket.")],
                check=lambda: library()[0],
            ),
        ],
    )


def ask_output(rng):
    """Forecasting from the output of AutoReg"""
    phi = [pick(rng, [0.5, 0.6, 0.8, 0.9, 1.1, 1.2]), pick(rng, [-0.5, -0.4, -0.3, 0.2, 0.3])]
    require(sum(phi) < 0.91)
    mean = pick(rng, [20, 30, 40, 50])
    c = round(mean * (1 - sum(phi)), 4)
    last = mean + pick(rng, [-5, -3, 2, 4, 6])
    previous = last + pick(rng, [-3, -2, 2, 3])
    sigma = pick(rng, [2, 3])
    forecast = c + phi[0] * last + phi[1] * previous
    psi = [1, phi[0], phi[0] ** 2 + phi[1]]
    squares = sum(weight**2 for weight in psi)
    rows = zip(["const", "y.L1", "y.L2"], [c, *phi], strict=True)
    output = "\n".join([f"{'coef':>15}", *(f"{name:<6}{value:9.4f}" for name, value in rows)])

    def library():
        model = ARIMA([mean, mean, previous, last], order=(2, 0, 0))
        return model.filter([mean, *phi, sigma**2], cov_type="none").get_forecast(3)

    return Question(
        f"Here is part of the summary of an `AutoReg` fit.\n\n```\n{output}\n```\n\n"
        rf"The innovation variance is $\sigma^2 = {sigma**2}$. The latest values are "
        f"$x_{{n-1}} = {previous}$ and $x_n = {last}$. Treat the estimates as exact.",
        [
            Number(
                "Find the limit of the point forecast as the horizon grows.",
                mean,
                [
                    (1, "The forecast tends to the mean, and `const` is the intercept $c$."),
                    (
                        1,
                        rf"So $\mu = c / (1 - \phi_1 - \phi_2) = {number(c)} / "
                        f"{number(1 - sum(phi))}$.",
                    ),
                ],
                slips=[(c, "The row `const` is the intercept, not the mean.")],
                check=lambda: c * ArmaProcess.from_coeffs(phi).arma2ma(400).sum(),
            ),
            Number(
                "Forecast $x_{n+1}$.",
                forecast,
                [
                    (
                        1,
                        rf"It is ${number(c)} + {phi[0]} \times {last} {signed(phi[1])} "
                        rf"\times {previous}$.",
                    ),
                ],
                slips=[
                    (c + phi[0] * previous + phi[1] * last, "`y.L1` multiplies the latest value.")
                ],
                check=lambda: library().predicted_mean[0],
            ),
            Number(
                "Find the standard deviation of the forecast error at horizon 3.",
                sigma * np.sqrt(squares),
                [
                    (
                        1,
                        rf"The impulse response has $\psi_1 = \phi_1 = {phi[0]}$ and "
                        rf"$\psi_2 = \phi_1^2 + \phi_2 = {number(psi[2])}$.",
                    ),
                    (
                        1,
                        rf"The variance is $\sigma^2 (1 + \psi_1^2 + \psi_2^2) = "
                        f"{number(sigma**2 * squares)}$.",
                    ),
                    (1, "Take the square root."),
                ],
                slips=[
                    (sigma**2 * squares, "That is the variance. Take its square root."),
                    (sigma * np.hypot(1, np.hypot(*phi)), r"Use $\psi_2$, not $\phi_2$."),
                ],
                check=lambda: library().se_mean[2],
            ),
        ],
    )
