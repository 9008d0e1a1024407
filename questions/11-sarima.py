import numpy as np
from scipy import signal, stats
from statsmodels.tsa.arima_process import arma_acf, arma_acovf, arma_impulse_response
from statsmodels.tsa.stattools import acovf

import tsbook
from tsbook import plot
from tsbook.questions import (
    Choice,
    Figure,
    Number,
    Question,
    commas,
    number,
    pick,
    require,
    signed,
    table,
)

COEFFICIENTS = [-0.8, -0.7, -0.6, -0.5, -0.4, 0.4, 0.5, 0.6, 0.7, 0.8]


def seasonal(coefficient, s):
    """The polynomial 1 + coefficient B^s."""
    return np.r_[1, np.zeros(s - 1), coefficient]


def ask_write_out(rng):
    """Writing out a seasonal ARIMA model"""
    phi = pick(rng, COEFFICIENTS)
    Phi = pick(rng, [-0.7, -0.6, -0.4, -0.3, 0.2, 0.3])
    s = pick(rng, [4, 7, 12])
    product = np.convolve([1, -phi], np.convolve(seasonal(-Phi, s), seasonal(-1, s)))
    return Question(
        rf"An ARIMA$(1,0,0)(1,1,0)_{{{s}}}$ model has $\phi = {phi}$, $\Phi = {Phi}$ and no "
        r"constant. Write it with $x_t$ alone on the left, and past values and $\varepsilon_t$ "
        "on the right.",
        [
            Number(
                f"Find the coefficient of $x_{{t-{s}}}$.",
                1 + Phi,
                [
                    (
                        1,
                        f"The seasonal factors are $(1 {signed(-Phi)} B^{{{s}}})(1 - B^{{{s}}})$. "
                        f"Their product is $1 {signed(-1 - Phi)} B^{{{s}}} {signed(Phi)} "
                        f"B^{{{2 * s}}}$.",
                    ),
                    (1, "Each term changes sign when it moves to the right."),
                ],
                slips=[
                    (Phi, "Include the seasonal difference."),
                    (1 - Phi, rf"The seasonal AR polynomial is $1 - \Phi B^{{{s}}}$."),
                ],
                check=lambda: -product[s],
            ),
            Number(
                f"Find the coefficient of $x_{{t-{s + 1}}}$.",
                -phi * (1 + Phi),
                [
                    (
                        1,
                        f"Multiply the seasonal factors by $1 {signed(-phi)} B$. The coefficient "
                        f"of $B^{{{s + 1}}}$ is ${number(phi * (1 + Phi))}$.",
                    ),
                    (1, "Its sign changes when it moves to the right."),
                ],
                slips=[
                    (phi * (1 + Phi), "Change the sign when you move the term to the right."),
                    (0, "The polynomials are multiplied, which gives a term at this lag."),
                ],
                check=lambda: -product[s + 1],
            ),
        ],
    )


def ask_acf(rng):
    """The ACF of a multiplicative moving average"""
    theta = pick(rng, COEFFICIENTS)
    Theta = pick(rng, COEFFICIENTS)
    require(abs(theta) != abs(Theta))
    s = pick(rng, [4, 12])
    sigma2 = pick(rng, [2, 4, 5])
    lag = s + pick(rng, [-1, 1])
    first = theta / (1 + theta**2)
    yearly = Theta / (1 + Theta**2)
    gamma = arma_acovf([1], np.convolve([1, theta], seasonal(Theta, s)), s + 2, sigma2)
    return Question(
        rf"Let $\varepsilon_t$ be white noise with variance {sigma2}, and let"
        f"\n\n$$w_t = (1 {signed(theta)} B)(1 {signed(Theta)} B^{{{s}}})\\varepsilon_t$$",
        [
            Number(
                "Find the variance of $w_t$.",
                sigma2 * (1 + theta**2) * (1 + Theta**2),
                [
                    (1, r"The weights are $1$, $\theta$, $\Theta$ and $\theta\Theta$."),
                    (
                        1,
                        r"The variance is $\sigma^2 (1 + \theta^2)(1 + \Theta^2) = "
                        rf"{sigma2} \times {number(1 + theta**2)} \times {number(1 + Theta**2)}$.",
                    ),
                ],
                slips=[(sigma2 * (1 + theta**2 + Theta**2), r"Include the weight $\theta\Theta$.")],
                check=lambda: gamma[0],
            ),
            Number(
                rf"Find $\rho({s})$.",
                yearly,
                [(1, rf"It is $\Theta / (1 + \Theta^2) = {Theta} / {number(1 + Theta**2)}$.")],
                decimals=3,
                slips=[(Theta, r"Divide by $1 + \Theta^2$.")],
                check=lambda: gamma[s] / gamma[0],
            ),
            Number(
                rf"Find $\rho({lag})$.",
                first * yearly,
                [
                    (1, rf"First find $\rho(1) = \theta / (1 + \theta^2) = {number(first)}$."),
                    (1, rf"Lag {lag} is a satellite, so $\rho({lag}) = \rho(1) \rho({s})$."),
                ],
                decimals=3,
                slips=[
                    (0, "The lags beside the seasonal lag have satellites."),
                    (theta * Theta, "Multiply the autocorrelations, not the coefficients."),
                ],
                check=lambda: gamma[lag] / gamma[0],
            ),
        ],
    )


def ask_identification(rng):
    """Identifying a seasonal model from its ACF"""
    p = pick(rng, [0, 1])
    P = pick(rng, [0, 1])
    ordinary = pick(rng, [-0.5, -0.4, 0.4, 0.5])
    yearly = pick(rng, [-0.7, -0.6, -0.5, 0.5, 0.6, 0.7])
    lags = [1, 2, 11, 12, 13, 24]

    def acf(p, P):
        ar = np.convolve([1, -ordinary * p], seasonal(-yearly * P, 12))
        ma = np.convolve([1, ordinary * (1 - p)], seasonal(yearly * (1 - P), 12))
        return arma_acf(ar, ma, 37)

    def name(p, P):
        return f"$({p},0,{1 - p})({P},0,{1 - P})_{{12}}$"

    def hint(other_p, other_P):
        if other_p != p:
            return "Look at lag 2. The ACF of an MA(1) is zero there, and that of an AR(1) is not."
        return "Look at lag 24. Does the ACF cut off after lag 12?" if other_P != P else ""

    rho = acf(p, P)
    shown = rho.round(2)
    pattern = ["cuts off, which indicates an MA term", "tails off, which indicates an AR term"]
    if P:
        distant = rf"Each seasonal lag multiplies the ACF by $\Phi = {yearly}$, giving $\Phi^3$."
    else:
        distant = "The ACF of a seasonal MA(1) is zero at all seasonal lags after the first."
    return Question(
        "Here are some autocorrelations of a stationary monthly process."
        + table({"$h$": lags[:3], r"$\rho(h)$": rho[lags[:3]]}, 2)
        + table({"$h$": lags[3:], r"$\rho(h)$": rho[lags[3:]]}, 2),
        [
            Choice(
                "Which model has this pattern?",
                {name(i, j): hint(i, j) for i in (0, 1) for j in (0, 1)},
                name(p, P),
                [
                    (1, f"At lags 1 and 2 the ACF {pattern[p]}."),
                    (1, f"At the seasonal lags 12 and 24 it {pattern[P]}."),
                ],
                check=lambda: name(int(shown[2] != 0), int(shown[24] != 0)),
            ),
            Number(
                r"Under that model, find $\rho(36)$.",
                yearly**3 if P else 0,
                [(1, distant)],
                check=lambda: rho[36],
            ),
        ],
    )


def draw_acf(x):
    plot.acf(x, 14).set_xticks(range(1, 15))


def ask_sample_acf(rng):
    """Naming a seasonal model from a figure of the sample ACF"""
    q = pick(rng, [0, 1])
    P = pick(rng, [0, 1])
    sign = pick(rng, [-1, 1])
    theta = pick(rng, [-0.7, 0.7])
    ar = seasonal(-0.7 * sign * P, 4)
    ma = np.convolve([1, theta * q], seasonal(0.7 * sign * (1 - P), 4))
    n = 400
    x = signal.lfilter(ma, ar, rng.normal(size=n + 100))[100:]
    gamma = acovf(x, nlag=14, fft=False)
    r = gamma / gamma[0]
    rho = arma_acf(ar, ma, 15)
    # Keep a sample only if the model's large autocorrelations are clearly outside the bounds,
    # and its zeros are inside them.
    bound = 1.96 / np.sqrt(n)
    require(np.abs(r[np.abs(rho) > 0.2]).min() > 1.4 * bound)
    require(np.abs(r[np.isclose(rho, 0)]).max() < 0.95 * bound)

    def name(q, P):
        return f"$(0,0,{q})({P},0,{1 - P})_4$"

    def hint(other_q, other_P):
        if other_P != P:
            return "Look at lags 8 and 12. Does the ACF cut off after lag 4?"
        return "Look at lag 1, and for satellites at lags 3 and 5." if other_q != q else ""

    def fit(q, P):
        return tsbook.fit_arima(x, (0, 0, q), (P, 0, 1 - P, 4), constant=False)

    def fitted_sign():
        estimate = fit(q, P).params["ar.S.L4" if P else "ma.S.L4"]
        return "Positive" if estimate > 0 else "Negative"

    models = [(0, 0), (0, 1), (1, 0), (1, 1)]
    seasonal_step = [
        "At the seasonal lags the ACF cuts off after lag 4, so $P = 0$ and $Q = 1$.",
        "At the seasonal lags 4, 8 and 12 the ACF tails off, so $P = 1$ and $Q = 0$.",
    ]
    ordinary_step = [
        "The ACF is inside the bounds at lag 1, and there are no satellites, so $q = 0$.",
        "The ACF is large at lag 1 but not at lag 2, so $q = 1$. Lags 3 and 5 are satellites.",
    ]
    formula = [r"$\rho(4) = \Theta / (1 + \Theta^2)$", r"$\rho(4) = \Phi$"]
    answer = "Positive" if sign > 0 else "Negative"
    sign_hint = "Look at the first seasonal lag."
    return Question(
        f"The figure shows the sample ACF of a simulated stationary quarterly series of {n} "
        "values.",
        [
            Choice(
                "Which model does it suggest?",
                {name(*model): hint(*model) for model in models},
                name(q, P),
                [(1, seasonal_step[P]), (1, ordinary_step[q])],
                check=lambda: name(*min(models, key=lambda model: fit(*model).bic)),
            ),
            Choice(
                r"What is the sign of the seasonal coefficient? A seasonal AR polynomial is "
                r"$1 - \Phi B^4$, and a seasonal MA polynomial is $1 + \Theta B^4$.",
                {"Positive": sign_hint, "Negative": sign_hint} | {answer: ""},
                answer,
                [(1, f"In this model {formula[P]}, and $r(4)$ is {answer.lower()}.")],
                check=fitted_sign,
            ),
        ],
        figure=Figure(
            draw_acf,
            x,
            f"The sample ACF at lags 1 to 14 is {commas(r[1:], 2)}. "
            f"The significance bounds are at plus and minus {number(bound, 2)}.",
        ),
    )


def ask_weighted_average(rng):
    """The forecast as a weighted average of past years"""
    Theta = pick(rng, [-0.8, -0.7, -0.6, -0.4, -0.3])
    forecast = pick(rng, range(100, 200, 10))
    actual = forecast + pick(rng, [-20, -15, -10, 10, 15, 20])
    year = pick(rng, [2, 3])

    def by_filter(julys):
        """Recover the innovations, and put the last one into the model's equation."""
        innovations = signal.lfilter([1, -1], [1, Theta], julys)
        return julys[-1] + Theta * innovations[-1]

    return Question(
        rf"A monthly series follows ARIMA$(0,0,0)(0,1,1)_{{12}}$ with $\Theta = {Theta}$ and no "
        f"constant. The one-step forecast for July 2024 was {forecast}, and the actual value "
        f"was {actual}.",
        [
            Number(
                "Forecast July 2025.",
                actual + Theta * (actual - forecast),
                [
                    (1, f"The innovation in July 2024 was its error, ${actual - forecast}$."),
                    (1, rf"The forecast is ${actual} {signed(Theta)} ({actual - forecast})$."),
                ],
                decimals=1,
                slips=[
                    (actual, "That is the seasonal naive forecast. Include the MA term."),
                    (actual - Theta * (actual - forecast), "The MA polynomial has a plus sign."),
                ],
                check=lambda: by_filter(np.r_[np.full(100, forecast), actual]),
            ),
            Number(
                f"This forecast is a weighted average of past Julys. Find the weight of July "
                f"{2025 - year}.",
                (1 + Theta) * (-Theta) ** (year - 1),
                [
                    (1, r"The value $j$ years earlier has weight $(1 + \Theta)(-\Theta)^{j-1}$."),
                    (
                        1,
                        rf"With $j = {year}$, this is ${number(1 + Theta)} \times "
                        f"{number((-Theta) ** (year - 1))}$.",
                    ),
                ],
                decimals=3,
                slips=[((1 + Theta) * (-Theta) ** year, "The power is $j - 1$, not $j$.")],
                check=lambda: by_filter(np.eye(year)[0]),
            ),
        ],
    )


def ask_airline_forecast(rng):
    """Forecasting from the output of an airline model"""
    theta = pick(rng, [-0.7, -0.6, -0.4, -0.3, -0.2])
    Theta = pick(rng, [-0.8, -0.6, -0.5])
    require(theta != Theta)
    sigma = pick(rng, [2, 3, 4])
    x = pick(rng, range(50, 90)) + np.array([0, 8, 14, 5, 6]) + rng.integers(-3, 4, 5)
    resid = [pick(rng, [-3, -2, -1, 1, 2, 3]) for _ in x]
    ar = np.convolve([1, -1], seasonal(-1, 4))
    ma = np.convolve([1, theta], seasonal(Theta, 4))
    from_values = x[4] + x[1] - x[0]
    from_resid = theta * resid[4] + Theta * resid[1] + theta * Theta * resid[0]
    variance = sigma**2 * (1 + (1 + theta) ** 2)
    rows = {"ma.L1": theta, "ma.S.L4": Theta, "sigma2": sigma**2}
    output = "\n".join([f"{'estimate':>17}", *(f"{k:<8}{v:9.2f}" for k, v in rows.items())])
    times = ["$n-4$", "$n-3$", "$n-2$", "$n-1$", "$n$"]
    return Question(
        "The airline model, ARIMA$(0,1,1)(0,1,1)_4$, is fitted to a quarterly series."
        f"\n\n```\n{output}\n```\n\n"
        "The latest values and residuals are below. Treat the estimates as exact."
        + table({"$t$": times, "$x_t$": x.tolist(), r"$\hat\varepsilon_t$": resid}),
        [
            Number(
                "Forecast $x_{n+1}$.",
                from_values + from_resid,
                [
                    (1, f"The differences give $x_n + x_{{n-3}} - x_{{n-4}} = {from_values}$."),
                    (
                        1,
                        r"The MA terms are $\theta \hat\varepsilon_n + \Theta "
                        r"\hat\varepsilon_{n-3} + \theta\Theta \hat\varepsilon_{n-4}$.",
                    ),
                    (1, f"They equal ${number(from_resid)}$. Add the two results."),
                ],
                slips=[
                    (from_values - from_resid, "The MA polynomials have plus signs."),
                    (
                        from_values + from_resid - theta * Theta * resid[0],
                        r"Include the term at lag 5, whose coefficient is $\theta\Theta$.",
                    ),
                ],
                check=lambda: signal.lfiltic(ma, ar, x[::-1], resid[::-1])[0],
            ),
            Number(
                "Find the standard deviation of the forecast error at horizon 2.",
                np.sqrt(variance),
                [
                    (1, rf"The first weight is $\psi_1 = 1 + \theta = {number(1 + theta)}$."),
                    (1, rf"The variance is $\sigma^2 (1 + \psi_1^2) = {number(variance)}$."),
                    (1, "Take the square root."),
                ],
                slips=[(sigma * np.hypot(1, theta), r"The difference adds 1 to $\psi_1$.")],
                check=lambda: sigma * np.linalg.norm(arma_impulse_response(ar, ma, 2)),
            ),
        ],
    )


def ask_back_transform(rng):
    """Back-transforming a forecast of the logarithm"""
    mu = pick(rng, range(25, 46)) / 10
    sigma = pick(rng, [0.2, 0.25, 0.3, 0.4, 0.5])
    median = np.exp(mu)
    return Question(
        rf"The forecast distribution of $\log y$ is normal, with mean {mu} and standard "
        f"deviation {sigma}. The logarithm is natural.",
        [
            Number(
                "Find the point forecast of $y$ that has the smallest mean squared error.",
                np.exp(mu + sigma**2 / 2),
                [
                    (1, "The mean of $y$ minimises the mean squared error."),
                    (
                        1,
                        rf"It is $\exp({mu} + {sigma}^2/2)$.",
                    ),
                ],
                decimals=1,
                slips=[
                    (median, "That is the median. The mean needs the bias adjustment."),
                    (np.exp(mu + sigma / 2), "Add half of the variance in the exponent."),
                ],
                check=lambda: stats.lognorm.mean(sigma, scale=median),
            ),
            Number(
                "Find the upper limit of the 95% prediction interval for $y$.",
                np.exp(mu + 1.96 * sigma),
                [
                    (
                        1,
                        rf"For $\log y$ it is ${mu} + 1.96 \times {sigma} = "
                        f"{number(mu + 1.96 * sigma)}$.",
                    ),
                    (1, "Take the exponential. A quantile needs no bias adjustment."),
                ],
                decimals=1,
                slips=[(np.exp(mu + 1.96 * sigma + sigma**2 / 2), "Do not adjust a quantile.")],
                check=lambda: stats.lognorm.ppf(0.975, sigma, scale=median),
            ),
        ],
        tables=["normal"],
    )


def ask_automatic(rng):
    """The first steps of an automatic search"""
    remainder = pick(rng, range(2, 13))
    detrended = pick(rng, [16, 20, 25, 40, 50])
    strength = 1 - remainder / detrended
    require(abs(strength - 0.64) > 0.05)
    D = int(strength > 0.64)
    kpss = [pick(rng, [0.21, 0.33, 0.85, 1.42, 2.10]), pick(rng, [0.12, 0.27, 0.68, 0.93])]
    require((kpss[0] > 0.46) != (kpss[1] > 0.46))
    d = int(kpss[D] > 0.46)
    tested = r"$\Delta_{12} x_t$" if D else "$x_t$"

    def name(d, D):
        return f"$d = {d}$, $D = {D}$"

    def hint(other_d, other_D):
        if other_D != D:
            return "A seasonal difference is taken when the strength is above 0.64."
        return "Choose $D$ first. Then test the series that results." if other_d != d else ""

    def by_steps():
        differences = int(remainder < 0.36 * detrended)
        statistics = [kpss[differences], 0.1]
        return name(next(i for i, value in enumerate(statistics) if value < 0.46), differences)

    def r_squared():
        seasonal_part = np.sqrt(detrended - remainder) * np.array([1, 1, -1, -1])
        noise = np.sqrt(remainder) * np.array([1, -1, 1, -1])
        return stats.linregress(seasonal_part, seasonal_part + noise).rvalue ** 2

    return Question(
        rf"STL of a monthly series $x_t$ gives $\operatorname{{Var}}(R_t) = {remainder}$ and "
        rf"$\operatorname{{Var}}(S_t + R_t) = {detrended}$. The KPSS statistic is {kpss[0]} for "
        rf"$x_t$, and {kpss[1]} for $\Delta_{{12}} x_t$. After an ordinary difference of either "
        "series it is about 0.1. R's `auto.arima` uses a threshold of 0.64 for the seasonal "
        "strength, and a critical value of 0.46 for KPSS.",
        [
            Number(
                "Find the seasonal strength.",
                strength,
                [(1, f"It is $1 - {remainder}/{detrended}$.")],
                slips=[(1 - strength, "That is the share of the remainder. Subtract it from 1.")],
                check=r_squared,
            ),
            Choice(
                "Which differences does `auto.arima` choose?",
                {name(i, j): hint(i, j) for j in (0, 1) for i in (0, 1)},
                name(d, D),
                [
                    (1, f"The strength is {'above' if D else 'below'} 0.64, so $D = {D}$."),
                    (1, f"So KPSS is applied to {tested}, and the statistic is {kpss[D]}."),
                    (
                        1,
                        "This is above 0.46. After one ordinary difference it is not, so $d = 1$."
                        if d
                        else "This is below 0.46, so stationarity is not rejected and $d = 0$.",
                    ),
                ],
                check=by_steps,
            ),
        ],
    )
