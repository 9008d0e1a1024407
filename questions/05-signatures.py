import numpy as np
from scipy import linalg, optimize, signal, stats
from statsmodels.tsa.arima_process import ArmaProcess, arma_acf, arma_acovf
from statsmodels.tsa.stattools import acovf, levinson_durbin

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
    polynomial,
    require,
    signed,
    yes_or_no,
)

COEFFICIENTS = [-0.8, -0.6, -0.5, -0.4, -0.3, 0.3, 0.4, 0.5, 0.6, 0.8]
INNOVATIONS = [r"\varepsilon_t", r"\varepsilon_{t-1}", r"\varepsilon_{t-2}"]
ORDERS = {"AR(1)": (1, 0, 0), "AR(2)": (2, 0, 0), "MA(1)": (0, 0, 1), "MA(2)": (0, 0, 2)}


def equation(mean, theta):
    terms = polynomial([mean, 1, *theta], ["", *INNOVATIONS[: len(theta) + 1]])
    return f"\n\n$$x_t = {terms}$$\n\n"


def factor(coefficient):
    return f"({polynomial([1, coefficient], ['', 'z'])})"


def ask_ma_acf(rng):
    """The variance and ACF of an MA(2)"""
    theta = [pick(rng, COEFFICIENTS), pick(rng, COEFFICIENTS)]
    sigma2 = pick(rng, [2, 4, 5])
    h = pick(rng, [2, 2, 3])
    squares = 1 + theta[0] ** 2 + theta[1] ** 2
    products = theta[0] + theta[0] * theta[1]
    if h == 2:
        later = rf"The values share one innovation, so $\rho(2) = {theta[1]} / {number(squares)}$."
    else:
        later = "The values share no innovation. The ACF of an MA(2) is zero beyond lag 2."
    return Question(
        f"A process follows{equation(pick(rng, [0, 5, 10]), theta)}"
        rf"where $\varepsilon_t$ is white noise with variance {sigma2}.",
        [
            Number(
                "Find the variance of $x_t$.",
                sigma2 * squares,
                [
                    (
                        1,
                        r"It is $\sigma^2 (1 + \theta_1^2 + \theta_2^2) = "
                        rf"{sigma2} \times {number(squares)}$.",
                    ),
                ],
                slips=[(sigma2 * (squares - 1), r"Include $\varepsilon_t$, which has weight 1.")],
                check=lambda: arma_acovf([1], [1, *theta], 4, sigma2)[0],
            ),
            Number(
                r"Find $\rho(1)$.",
                products / squares,
                [
                    (
                        1,
                        r"Neighbouring values share two innovations, so $\gamma(1) = "
                        r"\sigma^2 (\theta_1 + \theta_1 \theta_2)$.",
                    ),
                    (1, rf"So $\rho(1) = {number(products)} / {number(squares)}$."),
                ],
                slips=[(theta[0] / squares, r"Include the product $\theta_1 \theta_2$.")],
                check=lambda: arma_acf([1], [1, *theta], 4)[1],
            ),
            Number(
                rf"Find $\rho({h})$.",
                theta[1] / squares if h == 2 else 0,
                [(1, later)],
                slips=[((products / squares) ** h, "That rule is for an AR(1).")] if h == 2 else [],
                check=lambda: arma_acf([1], [1, *theta], 4)[h],
            ),
        ],
    )


def ask_invertibility(rng):
    """The invertible version of an MA(1)"""
    theta = pick(rng, [-1, 1]) * pick(rng, [1.25, 2, 2.5, 4, 5])
    sigma2 = pick(rng, [1, 2, 3, 4, 8])

    def long_autoregression():
        """The best linear predictor, whose errors are the invertible model's innovations."""
        gamma = arma_acovf([1], [1, theta], 41, sigma2)
        phi = linalg.solve_toeplitz(gamma[:-1], gamma[1:])
        return {"theta": phi[0], "variance": gamma[0] - phi @ gamma[1:]}

    return Question(
        rf"Let $\varepsilon_t$ be white noise with variance {sigma2}. The model"
        f"{equation(0, [theta])}is not invertible. An invertible MA(1) has the same "
        "autocovariances.",
        [
            Number(
                r"Find the coefficient $\theta$ of the invertible model.",
                1 / theta,
                [
                    (
                        1,
                        r"Replacing $\theta$ by $1/\theta$ does not change "
                        r"$\rho(1) = \theta / (1 + \theta^2)$.",
                    ),
                    (1, f"The reciprocal is ${number(1 / theta)}$, which is between $-1$ and 1."),
                ],
                slips=[(-1 / theta, r"That is the root of $\theta(z)$. It has the wrong sign.")],
                check=lambda: long_autoregression()["theta"],
            ),
            Number(
                "Find the innovation variance of the invertible model.",
                sigma2 * theta**2,
                [
                    (
                        1,
                        rf"In both, $\gamma(1) = \theta \sigma^2 = {number(theta * sigma2)}$.",
                    ),
                    (1, f"Divide this by the new coefficient, ${number(1 / theta)}$."),
                ],
                slips=[
                    (sigma2, "With the same variance, the autocovariances would be smaller."),
                    (sigma2 / theta**2, "The coefficient is smaller, so the variance is larger."),
                ],
                check=lambda: long_autoregression()["variance"],
            ),
        ],
    )


def ask_common_factor(rng):
    """Parameter redundancy, and the impulse response of an ARMA(1,1)"""
    phi = pick(rng, COEFFICIENTS)
    theta = pick(rng, COEFFICIENTS)
    common = pick(rng, [-0.5, -0.2, 0.2, 0.5])
    require(abs(phi + theta) > 0.25 and len({abs(phi), abs(theta), abs(common)}) == 3)
    ar = np.convolve([1, -phi], [1, common]).round(4)
    ma = np.convolve([1, theta], [1, common]).round(4)
    process = ArmaProcess(ar, ma)
    left = polynomial(ar, ["x_t", "x_{t-1}", "x_{t-2}"])
    right = polynomial(ma, INNOVATIONS)
    return Question(
        rf"Let $\varepsilon_t$ be white noise. This model has redundant parameters."
        f"\n\n$$\\begin{{aligned}} & {left} \\\\ & = {right} \\end{{aligned}}$$\n\n"
        r"It simplifies to $x_t = \phi x_{t-1} + \varepsilon_t + \theta \varepsilon_{t-1}$.",
        [
            Number(
                r"Find $\phi$.",
                phi,
                [
                    (1, f"The AR polynomial is ${factor(-phi)}{factor(common)}$."),
                    (1, f"The MA polynomial is ${factor(theta)}{factor(common)}$."),
                    (1, rf"Cancel ${factor(common)}$. The AR factor that remains is $1 - \phi z$."),
                ],
                slips=[
                    (-phi, r"The AR polynomial is $1 - \phi z$, with a minus sign."),
                    (-common, "That comes from the common factor, which cancels."),
                ],
                check=lambda: process.acf(3)[2] / process.acf(3)[1],
            ),
            Number(
                r"Find the impulse response $\psi_2$.",
                (phi + theta) * phi,
                [
                    (
                        1,
                        rf"Here $\theta = {theta}$. So $\psi_1 = \phi + \theta = "
                        f"{number(phi + theta)}$.",
                    ),
                    (1, r"Each later weight is $\phi$ times the one before."),
                ],
                slips=[
                    (phi + theta, r"That is $\psi_1$. Take one more step."),
                    (
                        (phi - theta) * phi,
                        r"The MA polynomial is $1 + \theta z$, with a plus sign.",
                    ),
                ],
                check=lambda: process.arma2ma(3)[2],
            ),
        ],
    )


def ask_ma_forecast(rng):
    """Recovering innovations, and forecasting an MA(1)"""
    theta = pick(rng, COEFFICIENTS)
    mean = pick(rng, [10, 20, 50])
    sigma = pick(rng, [2, 3, 4])
    deviations = [pick(rng, [-5, -4, -2, 2, 4, 5]), pick(rng, [-3, -1, 1, 3])]
    innovation = deviations[1] - theta * deviations[0]
    sd = sigma * np.sqrt(1 + theta**2)

    def conditional_normal():
        """The means and standard deviations of x_3 and x_4, given x_1 and x_2."""
        weights = np.eye(4) + theta * np.eye(4, k=-1)
        covariance = sigma**2 * weights @ weights.T
        slopes = np.linalg.solve(covariance[:2, :2], covariance[:2, 2:]).T
        remaining = covariance[2:, 2:] - slopes @ covariance[:2, 2:]
        return stats.norm(mean + slopes @ deviations, np.sqrt(np.diag(remaining)))

    return Question(
        f"A process follows{equation(mean, [theta])}"
        rf"where $\varepsilon_t$ is Gaussian white noise with variance {sigma**2}. You observe "
        rf"$x_1 = {mean + deviations[0]}$ and $x_2 = {mean + deviations[1]}$. "
        r"Take $\varepsilon_0 = 0$.",
        [
            Number(
                "Forecast $x_3$.",
                mean + theta * innovation,
                [
                    (1, rf"The first innovation is $\varepsilon_1 = x_1 - \mu = {deviations[0]}$."),
                    (
                        1,
                        r"Then $\varepsilon_2 = x_2 - \mu - \theta \varepsilon_1 = "
                        f"{number(innovation)}$.",
                    ),
                    (1, rf"The forecast is ${mean} {signed(theta)} \varepsilon_2$."),
                ],
                slips=[
                    (mean + theta * deviations[1], r"Use the innovation, not $x_2 - \mu$."),
                    (mean - theta * innovation, r"Keep the sign of $\theta$ in the equation."),
                ],
                check=lambda: conditional_normal().mean()[0],
            ),
            Number(
                "Find the upper limit of the 95% prediction interval for $x_4$.",
                mean + 1.96 * sd,
                [
                    (1, f"Both innovations in $x_4$ are in the future, so the forecast is {mean}."),
                    (1, rf"The error variance is $\sigma^2 (1 + \theta^2) = {number(sd**2)}$."),
                    (1, rf"The limit is ${mean} + 1.96 \times {number(sd)}$."),
                ],
                tolerance=0.02,
                slips=[(mean + 1.96 * sigma, "Two innovations are unknown, not one.")],
                check=lambda: conditional_normal().isf(0.025)[1],
            ),
        ],
        tables=["normal"],
    )


def ask_pacf(rng):
    """The partial autocorrelation at lag 2"""
    n = pick(rng, [64, 100, 144, 225, 400])
    first = pick(rng, [-0.7, -0.6, -0.5, 0.5, 0.6, 0.7, 0.8])
    second = round(first**2 + pick(rng, [-0.2, -0.15, -0.05, -0.04, 0.04, 0.05, 0.15, 0.2]), 2)
    partial = (second - first**2) / (1 - first**2)
    bound = 1.96 / np.sqrt(n)
    require(abs(abs(partial) - bound) > 0.03)
    rejects = abs(partial) > bound

    def regression():
        return np.linalg.solve(linalg.toeplitz([1, first]), [first, second])[-1]

    return Question(
        f"A stationary series of {n} values has $r(1) = {first}$ and $r(2) = {second}$.",
        [
            Number(
                "Find the sample PACF at lag 2.",
                partial,
                [
                    (1, r"It is $\{r(2) - r(1)^2\} / \{1 - r(1)^2\}$."),
                    (1, f"This is ${number(second - first**2)} / {number(1 - first**2)}$."),
                ],
                decimals=3,
                slips=[
                    (second, "That is the ACF. The PACF allows for the value between."),
                    (second - first**2, "Divide by $1 - r(1)^2$."),
                ],
                check=regression,
            ),
            yes_or_no(
                "At the 5% level, is this value evidence against an AR(1)?",
                rejects,
                [
                    (
                        1,
                        "For an AR(1), the true PACF is zero at lag 2. The significance bounds "
                        rf"are $\pm 1.96 / \sqrt{{{n}}} = \pm {number(bound, 3)}$.",
                    ),
                    (1, f"The sample value is {'outside' if rejects else 'inside'} them."),
                ],
                hint={
                    "Yes": "Compare the PACF with the bounds, not the ACF.",
                    "No": "The PACF of an AR(1) is zero at lag 2.",
                },
                check=lambda: stats.chi2.sf(n * regression() ** 2, 1) < 0.05,
            ),
        ],
        tables=["normal"],
    )


def ask_method_of_moments(rng):
    """The method of moments for an MA(1)"""
    r = pick(rng, [-1, 1]) * pick(rng, [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.48])
    variance = pick(rng, [4, 5, 6, 8, 10])
    root = np.sqrt(1 - 4 * r**2)
    theta = (1 - root) / (2 * r)

    def by_search():
        return optimize.brentq(lambda theta: arma_acf([1], [1, theta], 2)[1] - r, -1, 1)

    return Question(
        rf"A series has $\hat\gamma(0) = {variance}$ and $r(1) = {r}$. Fit the invertible model "
        r"$x_t = \mu + \varepsilon_t + \theta \varepsilon_{t-1}$ by the method of moments.",
        [
            Number(
                r"Find $\hat\theta$.",
                theta,
                [
                    (
                        1,
                        rf"Set $\theta / (1 + \theta^2) = {r}$. This gives "
                        rf"${r} \theta^2 - \theta {signed(r)} = 0$.",
                    ),
                    (1, f"The solutions are ${number(theta)}$ and ${number(1 / theta)}$."),
                    (1, r"The invertible model has $|\theta| < 1$."),
                ],
                decimals=3,
                slips=[
                    (1 / theta, "That solution is not invertible."),
                    (r, r"That is the estimate for an AR(1). Here $\rho(1)$ is not $\theta$."),
                ],
                check=by_search,
            ),
            Number(
                r"Estimate the innovation variance $\sigma^2$.",
                variance / (1 + theta**2),
                [
                    (1, r"For an MA(1), $\gamma(0) = \sigma^2 (1 + \theta^2)$."),
                    (1, f"So the estimate is ${variance} / {number(1 + theta**2)}$."),
                ],
                slips=[(variance * (1 + theta**2), r"Divide $\hat\gamma(0)$ by $1 + \theta^2$.")],
                check=lambda: variance * r / by_search(),
            ),
        ],
    )


def draw_correlograms(x):
    plot.correlogram(x, 10)


def ask_identification(rng):
    """Identifying a model from the sample ACF and PACF"""
    name = pick(rng, ORDERS)
    p, _, q = ORDERS[name]
    order = p + q
    sign = pick(rng, [-1, 1])
    coefficients = {
        "AR(1)": [0.8 * sign],
        "AR(2)": [1.1, -0.6] if sign < 0 else [0.4, 0.45],
        "MA(1)": [0.9 * sign],
        "MA(2)": [-0.4, -0.55] if sign < 0 else [1.2, 0.8],
    }[name]
    ar = [1, *-np.array(coefficients)] if p else [1]
    ma = [1, *coefficients] if q else [1]
    n = 500
    x = signal.lfilter(ma, ar, rng.normal(size=n + 100))[100:]
    gamma = acovf(x, nlag=10, fft=False)
    sample = {
        "ACF": gamma[1:] / gamma[0],
        "PACF": levinson_durbin(gamma, nlags=10, isacov=True)[2][1:],
    }
    cuts = "PACF" if p else "ACF"
    tails = "ACF" if p else "PACF"
    # Keep a sample only if one function clearly cuts off and the other clearly does not.
    bound = 1.96 / np.sqrt(n)
    require(np.abs(sample[cuts][:order]).min() > 1.5 * bound)
    require(np.abs(sample[cuts][order:]).max() < 0.9 * bound)
    require(np.sum(np.abs(sample[tails][2:]) > 1.3 * bound) >= 2)
    hints = {
        "AR(1)": "For an AR(1), the PACF cuts off after lag 1 and the ACF tails off.",
        "AR(2)": "For an AR(2), the PACF cuts off after lag 2 and the ACF tails off.",
        "MA(1)": "For an MA(1), the ACF cuts off after lag 1 and the PACF tails off.",
        "MA(2)": "For an MA(2), the ACF cuts off after lag 2 and the PACF tails off.",
    }
    answer = "Positive" if sign > 0 else "Negative"
    hint = "Look at the last large spike of the function that cuts off."

    def by_likelihood():
        return min(ORDERS, key=lambda model: tsbook.fit_arima(x, ORDERS[model]).bic)

    def fitted_sign():
        estimate = tsbook.fit_arima(x, ORDERS[name]).params[f"{name[:2].lower()}.L{order}"]
        return "Positive" if estimate > 0 else "Negative"

    return Question(
        f"The figure shows the sample ACF and PACF of a simulated stationary series of {n} values.",
        [
            Choice(
                "Which model do they suggest?",
                hints | {name: ""},
                name,
                [
                    (1, f"The {tails} tails off."),
                    (1, f"The {cuts} cuts off after lag {order}."),
                    (1, f"This is the pattern of an {name}."),
                ],
                check=by_likelihood,
            ),
            Choice(
                "What is the sign of the coefficient at the model's longest lag? Write the model "
                r"as $x_t = \dots$, with a plus sign before each coefficient.",
                {"Positive": hint, "Negative": hint} | {answer: ""},
                answer,
                [
                    (
                        1,
                        f"In an {name}, this coefficient has the sign of the {cuts} at lag "
                        f"{order}, which is {answer.lower()}.",
                    ),
                ],
                check=fitted_sign,
            ),
        ],
        figure=Figure(
            draw_correlograms,
            x,
            "The sample ACF and PACF at lags 1 to 10. "
            + " ".join(
                f"The {function} is {commas(values, 2)}." for function, values in sample.items()
            )
            + f" The significance bounds are at plus and minus {number(bound, 2)}.",
        ),
    )
