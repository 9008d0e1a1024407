import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge

from tsbook.questions import (
    Choice,
    Number,
    Question,
    commas,
    listed,
    number,
    pick,
    require,
    signed,
    table,
)


def ask_recursive_and_direct(rng):
    """Recursive and direct forecasts"""
    first = pick(rng, [-0.6, -0.5, 0.4, 0.5, 0.6, 0.7])
    second = pick(rng, [-0.2, -0.1, 0.1, 0.2, 0.5, 0.6, 0.7])
    require(0.15 < abs(second - first**2) < 0.8 * (1 - first**2))
    variance = pick(rng, [4, 5, 10, 20])
    direct = variance * (1 - second**2)
    extra = variance * (first**2 - second) ** 2

    def mse(b):
        return variance * np.array([1, -b]) @ [[1, second], [second, 1]] @ [1, -b]

    return Question(
        rf"A stationary series has mean zero, variance {variance}, $\rho(1) = {first}$ and "
        rf"$\rho(2) = {second}$. We forecast $z_{{t+2}}$ by a linear regression on one lag, $z_t$. "
        "The series is so long that estimation error can be ignored.",
        [
            Number(
                "Find the MSE of the direct forecast.",
                direct,
                [
                    (1, rf"The direct coefficient is $\rho(2) = {second}$."),
                    (1, rf"The MSE is $\gamma(0) [1 - \rho(2)^2] = {number(direct)}$."),
                ],
                slips=[(variance * (1 - first**2), "That is the MSE one step ahead.")],
                check=lambda: min(map(mse, np.arange(-10, 11) / 10)),
            ),
            Number(
                "Find the MSE of the recursive forecast.",
                direct + extra,
                [
                    (1, rf"The recursive coefficient is $b = \rho(1)^2 = {number(first**2)}$."),
                    (1, rf"This adds $\gamma(0) [b - \rho(2)]^2 = {number(extra)}$ to the MSE."),
                ],
                slips=[(variance * (1 - first**4), "That would hold if the series were an AR(1).")],
                check=lambda: mse(first * first),
            ),
        ],
    )


def ask_scaled_forecast(rng):
    """From scaled changes to a forecast of the level"""
    scale = pick(rng, [0.02, 0.04, 0.05])
    last = pick(rng, [200, 400, 500, 800])
    previous = last + pick(rng, [-12, -10, -8, 8, 10, 12])
    c = pick(rng, [-0.2, 0.1, 0.2, 0.3])
    phi = pick(rng, [0.4, 0.5, 0.6, 0.8])
    z = np.log(last / previous) / scale
    first = c + phi * z
    second = c + phi * first

    def in_levels():
        levels = [previous, last]
        for _ in range(2):
            levels.append(levels[-1] * np.exp(scale * c) * (levels[-1] / levels[-2]) ** phi)
        return levels[-1]

    return Question(
        rf"A series is transformed to $z_t = (\log x_t - \log x_{{t-1}})/a$, with $a = {scale}$. "
        f"The fitted model is\n\n$$\\hat z_{{t+1}} = {c} {signed(phi)} z_t$$\n\n"
        f"The latest values are $x_{{n-1}} = {previous}$ and $x_n = {last}$.",
        [
            Number(
                "Find $z_n$.",
                z,
                [(1, rf"It is $\log({last}/{previous}) / {scale} = {number(z)}$.")],
                decimals=3,
                slips=[(z * scale, "Divide by the scale $a$.")],
                check=lambda: np.log(pd.Series([previous, last])).diff().iloc[1] / scale,
            ),
            Number(
                "Find the recursive forecast of $x_{n+2}$.",
                last * np.exp(scale * (first + second)),
                [
                    (1, f"The forecasts of $z$ are ${number(first)}$ and then ${number(second)}$."),
                    (1, f"Their sum is ${number(first + second)}$."),
                    (
                        1,
                        "Multiply by $a$ and reverse the logarithm: the forecast is "
                        rf"${last} \exp({number(scale * (first + second), 5)})$.",
                    ),
                ],
                decimals=1,
                slips=[(last * np.exp(scale * second), "Add the changes of both steps.")],
                check=in_levels,
            ),
        ],
    )


def ask_rows_and_leakage(rng):
    """A table of lags, without leakage"""
    n = pick(rng, [60, 72, 84, 96, 120])
    lags = pick(rng, [6, 12, 24])
    horizon = pick(rng, [3, 4, 6, 12])
    origin = n - pick(rng, [12, 18, 24])
    times = pd.Series(np.arange(1, n + 1))

    def rows():
        columns = {lag: times.shift(lag) for lag in range(lags)}
        return pd.DataFrame({**columns, "target": times.shift(-horizon)}).dropna()

    return Question(
        rf"A series has the values $z_1, \dots, z_{{{n}}}$. For a direct forecast, row $t$ of a "
        rf"table has the {lags} features $z_{{t-{lags - 1}}}, \dots, z_t$ and the target "
        f"$z_{{t+{horizon}}}$.",
        [
            Number(
                "How many complete rows does the table have?",
                n - horizon - lags + 1,
                [
                    (1, f"The first row with all its features has $t = {lags}$."),
                    (1, f"The last row with a target has $t = {n - horizon}$. Count both ends."),
                ],
                decimals=0,
                slips=[(n - lags, "That is the number for a target one step ahead.")],
                check=lambda: len(rows()),
            ),
            Number(
                f"The model will be tested from the origin $t = {origin}$. What is the largest "
                "$t$ whose row can be used for training without data leakage?",
                origin - horizon,
                [
                    (1, "The target of each training row must be known at the origin."),
                    (1, rf"So $t + {horizon} \le {origin}$."),
                ],
                decimals=0,
                slips=[(origin - 1, "The target of that row comes after the origin.")],
                check=lambda: rows().query(f"target <= {origin}")[0].max(),
            ),
        ],
    )


def ask_ridge(rng):
    """Ridge regression with one feature"""
    squares = pick(rng, [10, 20, 40, 50])
    slope = pick(rng, [-0.8, -0.6, 0.4, 0.5, 0.6, 0.8, 0.9])
    products = round(slope * squares)
    require(abs(products - slope * squares) < 1e-9)
    penalty = pick(rng, [5, 10, 30])
    share = pick(rng, [0.2, 0.25, 0.4, 0.8])
    needed = squares * (1 / share - 1)
    feature = np.sqrt(squares / 2) * np.array([[-1], [1]])

    def library(alpha):
        return Ridge(alpha).fit(feature, slope * feature[:, 0]).coef_[0]

    def search():
        # The reciprocal of the slope is linear in the penalty.
        return np.interp(1 / share, [slope / library(1), slope / library(1000)], [1, 1000])

    return Question(
        "A regression has one feature. After the means are subtracted, "
        rf"$\mathbf{{X}}'\mathbf{{X}} = {squares}$ and $\mathbf{{X}}'\mathbf{{y}} = {products}$.",
        [
            Number(
                rf"Find the ridge estimate of the slope with penalty $\lambda = {penalty}$.",
                products / (squares + penalty),
                [
                    (1, r"The penalty is added to $\mathbf{X}'\mathbf{X}$."),
                    (1, f"So the estimate is ${products} / ({squares} + {penalty})$."),
                ],
                decimals=3,
                slips=[(slope, "That is the OLS estimate.")],
                check=lambda: library(penalty),
            ),
            Number(
                f"Which penalty makes the estimate {share} times the OLS estimate?",
                needed,
                [
                    (1, rf"The ratio of the two estimates is ${squares}/({squares} + \lambda)$."),
                    (1, rf"So $\lambda = {squares}/{share} - {squares} = {number(needed)}$."),
                ],
                decimals=1,
                slips=[(squares / share, r"That is $\mathbf{X}'\mathbf{X} + \lambda$.")],
                check=search,
            ),
        ],
    )


def ask_global_or_local(rng):
    """A global model or local models"""
    mean = pick(rng, [0.4, 0.5, 0.6])
    steps = pick(
        rng, [[-1, -1, 1, 1], [-2, 0, 1, 1], [-3, -1, 1, 3], [-2, -1, 1, 2], [-3, 0, 1, 2]]
    )
    deviations = np.array(steps) / 10
    coefficients = mean + deviations
    v = pick(rng, [0.008, 0.012, 0.02, 0.04, 0.06, 0.08])
    tau2 = np.mean(deviations**2)
    pooled = tau2 + v / 4
    require(abs(pooled - v) > 0.003)
    options = ["The global model", "The local models"]

    def from_a_matrix():
        averaging = np.full((4, 4), 1 / 4)
        bias = averaging @ coefficients - coefficients
        return (bias @ bias + v * np.trace(averaging @ averaging.T)) / 4

    return Question(
        "Four independent series have the true coefficients "
        f"${commas(coefficients)}$. Each local estimate is unbiased, with "
        f"variance {v}. Take the global estimate to be the mean of the four local estimates.",
        [
            Number(
                "Find the mean squared error of the global estimate, averaged over the series.",
                pooled,
                [
                    (1, f"Its expectation is the mean of the coefficients, {mean}."),
                    (1, rf"The mean squared bias is $\tau^2 = {number(tau2)}$."),
                    (1, f"Add its variance, ${v}/4 = {number(v / 4)}$."),
                ],
                decimals=4,
                slips=[
                    (v / 4, "The global estimate is also biased for each series."),
                    (tau2, "Add the variance of the global estimate."),
                ],
                check=from_a_matrix,
            ),
            Choice(
                "Which estimates the coefficients better, on average?",
                dict.fromkeys(options, "The MSE of an unbiased local estimate is its variance."),
                options[int(pooled > v)],
                [(1, f"The local MSE is {v}, and the global MSE is ${number(pooled)}$.")],
                check=lambda: options[int(from_a_matrix() > v)],
            ),
        ],
    )


def ask_boosting(rng):
    """One stage of gradient boosting"""
    low = pick(rng, [2, 4, 6, 10])
    jump = pick(rng, [8, 10, 12, 16])
    targets = np.array([low - 1, low + 1, low + jump - 2, low + jump + 2])
    rate = pick(rng, [0.1, 0.2, 0.25, 0.4])
    new = pick(rng, [6, 8, 10])
    mean = targets.mean()
    prediction = mean + rate * jump / 2

    def library(learning_rate):
        model = GradientBoostingRegressor(n_estimators=1, max_depth=1, learning_rate=learning_rate)
        return model.fit([[1], [2], [3], [4]], targets).predict([[new]])[0]

    return Question(
        "A training set has four rows and one feature."
        f"{table({'Feature': range(1, 5), 'Target': targets.tolist()})}"
        "Each tree has two leaves. The best threshold lies between the feature values 2 and 3. "
        f"A new row has the feature value {new}.",
        [
            Number(
                "Find the prediction for the new row from one regression tree.",
                low + jump,
                [
                    (1, "The new row falls in the same leaf as the last two training rows."),
                    (1, f"The prediction is their mean target, {low + jump}."),
                ],
                decimals=1,
                slips=[(targets[-1], "A leaf predicts the mean of all its targets.")],
                check=lambda: library(1),
            ),
            Number(
                "Find the prediction for the new row after one stage of gradient boosting, "
                rf"with learning rate $\nu = {rate}$.",
                prediction,
                [
                    (1, f"Boosting starts from the mean target, $f_0 = {number(mean)}$."),
                    (1, f"The mean residual in the new row's leaf is ${number(jump / 2)}$."),
                    (1, rf"So $f_1 = {number(mean)} + {rate} \times {number(jump / 2)}$."),
                ],
                slips=[(mean + rate * (low + jump), "The tree is fitted to the residuals.")],
                check=lambda: library(rate),
            ),
        ],
    )


def ask_conformal(rng):
    """A split conformal prediction interval"""
    m = pick(rng, [10, 11, 12, 13])
    percent = pick(rng, [70, 80])
    position = (m + 1) * percent / 100
    j = int(np.ceil(position))
    sizes = np.sort(rng.choice(np.arange(1, 25), m, replace=False))
    errors = rng.permutation(sizes * rng.choice([-1, 1], m))
    forecast = pick(rng, [100, 150, 200])
    q = sizes[j - 1]

    def with_infinity():
        padded = np.append(np.abs(errors), np.inf)
        return np.quantile(padded, percent / 100, method="inverted_cdf")

    def mean_coverage():
        # The coverage given the calibration set has the distribution of a uniform order statistic.
        rank = np.sum(np.abs(errors) <= with_infinity())
        return stats.beta(rank, m + 1 - rank).mean()

    return Question(
        f"A model makes these errors on a calibration set of {m} cases:\n\n"
        f"{listed(errors)}.\n\n"
        f"Its forecast for a new case is {forecast}.",
        [
            Number(
                f"Find the upper limit of the {percent}% split conformal prediction interval.",
                forecast + q,
                [
                    (
                        1,
                        rf"We round ${m + 1} \times {percent / 100} = {number(position)}$ up, "
                        f"which gives $j = {j}$.",
                    ),
                    (1, f"In order, the absolute errors are {commas(sizes)}."),
                    (1, f"Number {j} is $q = {q}$, and the limit is ${forecast} + {q}$."),
                ],
                decimals=0,
                slips=[
                    (forecast + sizes[j - 2], r"Round $(m + 1)(1 - \alpha)$ up."),
                    (forecast + np.sort(errors)[j - 1], "Sort the absolute errors."),
                ],
                check=lambda: forecast + with_infinity(),
            ),
            Number(
                "Suppose that the calibration errors and the new error are exchangeable, with no "
                "ties. Find the exact coverage of this method, as a probability.",
                j / (m + 1),
                [
                    (
                        1,
                        f"The new absolute error has each of {m + 1} ranks with equal probability.",
                    ),
                    (1, f"It is covered if its rank is at most {j}, which gives ${j}/{m + 1}$."),
                ],
                decimals=3,
                slips=[
                    (percent / 100, "That is the lower bound. The rank was rounded up."),
                    (j / m, "The new error is ranked too, so there are $m + 1$ ranks."),
                ],
                check=mean_coverage,
            ),
        ],
    )
