import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import optimize, stats

from tsbook import metrics
from tsbook.questions import Choice, Number, Question, listed, number, pick, require, signed, table


def two_years(rng):
    """Eight quarterly values, and their table."""
    pattern = rng.permutation([20, 28, 35, 44])
    x = np.concatenate([pattern, pattern + rng.choice([-2, -1, 2, 3, 4, 5, 6], 4)])
    return x, table({"Quarter": range(1, 5), "Year 1": x[:4], "Year 2": x[4:]})


def ask_baselines(rng):
    """Seasonal naive and drift forecasts"""
    x, shown = two_years(rng)
    h = pick(rng, [2, 3, 5, 6, 7])
    quarter = (h - 1) % 4 + 1
    drift = (x[-1] - x[0]) / 7
    return Question(
        f"Here are eight values of a quarterly series.{shown}"
        f"Forecast {h} quarters ahead from the end of year 2.",
        [
            Number(
                "Find the seasonal naive forecast.",
                x[3 + quarter],
                [(1, f"The target is in quarter {quarter}. Repeat that quarter of year 2.")],
                decimals=0,
                slips=[(x[-1], "That is the naive forecast. Use the same quarter as the target.")],
                check=lambda: np.tile(x[-4:], 2)[h - 1],
            ),
            Number(
                "Find the drift forecast.",
                x[-1] + h * drift,
                [
                    (1, f"The mean difference is $({x[-1]} - {x[0]}) / 7 = {number(drift)}$."),
                    (1, f"Add {h} times this to the last value, {x[-1]}."),
                ],
                tolerance=0.04,
                slips=[(x[-1] + h * drift * 7 / 8, "Eight values have seven differences.")],
                check=lambda: np.polyval(np.polyfit([1, 8], x[[0, -1]], 1), 8 + h),
            ),
        ],
    )


def ask_accuracy(rng):
    """MBE, RMSE and MAPE"""
    actual = rng.choice([20, 25, 40, 50, 80, 100], 4, replace=False)
    errors = rng.choice([-8, -6, -5, -4, -2, 1, 2, 4, 5, 10], 4, replace=False)
    require(errors.min() < 0 < errors.max())
    forecast = actual - errors
    mse = np.mean(errors**2)
    percentages = 100 * np.abs(errors) / actual
    return Question(
        "Here are four forecasts and the actual values. An error is the actual value minus the "
        "forecast." + table({"Case": range(1, 5), "Actual": actual, "Forecast": forecast}),
        [
            Number(
                "Find the mean bias error (MBE).",
                errors.mean(),
                [(1, f"The errors are {listed(errors)}. Take their mean.")],
                slips=[(-errors.mean(), "Subtract the forecast from the actual value.")],
                check=lambda: metrics.accuracy(actual, forecast)["MBE"],
            ),
            Number(
                "Find the RMSE.",
                np.sqrt(mse),
                [
                    (1, f"The mean of the squared errors is ${number(mse)}$."),
                    (1, "The RMSE is its square root."),
                ],
                slips=[(mse, "That is the MSE. Take its square root.")],
                check=lambda: metrics.rmse(actual, forecast),
            ),
            Number(
                "Find the MAPE, in per cent.",
                percentages.mean(),
                [
                    (1, f"The absolute percentage errors are {listed(percentages)}."),
                    (1, "The MAPE is their mean."),
                ],
                slips=[
                    (np.mean(100 * np.abs(errors) / forecast), "Divide by the actual value."),
                ],
                check=lambda: metrics.mape(actual, forecast),
            ),
        ],
    )


def ask_scaled_errors(rng):
    """MASE and the skill score"""
    x, shown = two_years(rng)
    changes = rng.choice([-3, 2, 3, 4, 5, 6], 2)
    errors = rng.choice([-4, -3, -2, -1, 1, 2, 3, 5], 2)
    actual = x[4:6] + changes
    forecast = actual - errors
    scale = np.abs(x[4:] - x[:4]).mean()
    mae = np.abs(errors).mean()
    rmse = np.sqrt(np.mean(errors**2))
    baseline = np.sqrt(np.mean(changes**2))
    return Question(
        f"A method is fitted to this quarterly series.{shown}Its forecasts for the next two "
        f"quarters are {forecast[0]} and {forecast[1]}. The actual values are {actual[0]} and "
        f"{actual[1]}. The baseline is the seasonal naive forecast.",
        [
            Number(
                "Find the MASE of the method.",
                mae / scale,
                [
                    (
                        1,
                        f"The errors are {listed(errors)}, so the MAE is ${number(mae)}$.",
                    ),
                    (
                        1,
                        f"The baseline's errors in year 2 are {listed(x[4:] - x[:4])}.",
                    ),
                    (1, f"Their MAE is ${number(scale)}$. Divide the method's MAE by this."),
                ],
                slips=[(mae / np.abs(changes).mean(), "The divisor comes from the past data.")],
                check=lambda: metrics.mase(actual, forecast, x, period=4),
            ),
            Number(
                "Find its skill score, using the RMSE.",
                1 - rmse / baseline,
                [
                    (
                        1,
                        f"For the two new quarters, the baseline's errors are {listed(changes)}.",
                    ),
                    (
                        1,
                        f"Its RMSE is ${number(baseline)}$. The method's is ${number(rmse)}$.",
                    ),
                    (1, "Divide the method's by the baseline's, and subtract from 1."),
                ],
                slips=[(1 - rmse**2 / baseline**2, "Use the RMSE, not the MSE.")],
                check=lambda: metrics.skill(actual, forecast, x[4:6]),
            ),
        ],
    )


def ask_optimal_forecast(rng):
    """The optimal forecast for each loss function"""
    values = np.cumsum(rng.choice([1, 2, 3, 5, 10], 4))
    tenths = 1 + rng.multinomial(6, [0.35, 0.3, 0.2, 0.15])
    require(5 not in tenths.cumsum())
    probabilities = tenths / 10
    mean = values @ probabilities
    median = values[np.argmax(tenths.cumsum() > 5)]

    def minimiser(power):
        return optimize.fminbound(lambda f: probabilities @ np.abs(values - f) ** power, 0, 40)

    return Question(
        "Tomorrow's demand has this distribution. A forecast may be any number."
        + table({"Demand": values, "Probability": probabilities}),
        [
            Number(
                "Which forecast has the smallest expected squared error?",
                mean,
                [
                    (1, "Squared error is smallest at the mean."),
                    (1, f"Multiply each value by its probability, and add: ${number(mean)}$."),
                ],
                decimals=1,
                slips=[(values.mean(), "Weight the values by their probabilities.")],
                check=lambda: minimiser(2),
            ),
            Number(
                "Which forecast has the smallest expected absolute error?",
                median,
                [
                    (1, "Absolute error is smallest at the median."),
                    (1, f"The cumulative probability first exceeds 0.5 at {median}."),
                ],
                decimals=1,
                slips=[(mean, "The mean is optimal for squared error, not for absolute error.")],
                check=lambda: minimiser(1),
            ),
        ],
    )


def ask_cross_validation(rng):
    """Time series cross-validation by hand"""
    x = rng.integers(5, 20, 7)
    h = pick(rng, [1, 2])
    origins = np.arange(4, 8 - h)
    means = np.array([x[:t].mean() for t in origins])
    targets = x[origins + h - 1]
    naive_errors = targets - x[origins - 1]
    series = pd.Series(x)

    def mae(forecasts):
        return (series.shift(-h) - forecasts).iloc[3:].abs().mean()

    return Question(
        f"A series has the values {listed(x)}, at times 1 to 7. We use time series "
        f"cross-validation at the horizon $h = {h}$ only, with an expanding window. The first "
        "origin is time 4, and we use every later origin whose forecast can be checked.",
        [
            Number(
                "Find the MAE of the naive forecast.",
                np.abs(naive_errors).mean(),
                [
                    (
                        1,
                        f"The origins are {listed(origins)}. The targets are {listed(targets)}.",
                    ),
                    (
                        1,
                        f"The errors are {listed(naive_errors)}. Average their absolute values.",
                    ),
                ],
                check=lambda: mae(series),
            ),
            Number(
                "A second method forecasts by the mean of its training set. Find its MAE.",
                np.abs(targets - means).mean(),
                [
                    (1, f"The means up to each origin are {listed(means)}."),
                    (1, f"The errors are {listed(targets - means)}."),
                    (1, "Average their absolute values."),
                ],
                slips=[
                    (np.abs(targets - x.mean()).mean(), "The mean of all seven values is leakage."),
                ],
                check=lambda: mae(series.expanding().mean()),
            ),
        ],
    )


def ask_pinball_loss(rng):
    """The pinball loss and its optimal forecast"""
    tau = pick(rng, [0.05, 0.1, 0.9, 0.95])
    mean = pick(rng, [50, 80, 100, 200])
    sd = pick(rng, [4, 5, 8, 10])
    forecast = mean + np.sign(tau - 0.5) * pick(rng, [3, 4, 6])
    above = pick(rng, range(2, 10))
    below = pick(rng, range(2, 10))
    loss = (tau * above + (1 - tau) * below) / 2
    z = stats.norm.ppf(tau)

    def mean_loss(actual, f):
        return np.mean(np.abs(actual - f) / 2 + (tau - 0.5) * (actual - f))

    def minimiser():
        outcomes = stats.norm.ppf((np.arange(4001) + 0.5) / 4001, mean, sd)
        return optimize.fminbound(lambda f: mean_loss(outcomes, f), 0, 300)

    actual = np.array([forecast + above, forecast - below])
    return Question(
        rf"Forecasts are scored by the pinball loss with $\tau = {tau}$.",
        [
            Number(
                f"On two days the forecast was {number(forecast)}, and the actual values were "
                f"{number(actual[0])} and {number(actual[1])}. Find the mean loss.",
                loss,
                [
                    (1, rf"The first forecast is too low. Its loss is ${tau} \times {above}$."),
                    (
                        1,
                        rf"The second is too high. Its loss is ${number(1 - tau)} \times {below}$.",
                    ),
                    (1, f"The mean of the two losses is ${number(loss)}$."),
                ],
                decimals=3,
                slips=[
                    (
                        (tau * below + (1 - tau) * above) / 2,
                        r"The weight $\tau$ applies when the actual value is above the forecast.",
                    )
                ],
                check=lambda: mean_loss(actual, forecast),
            ),
            Number(
                f"Tomorrow's value is normal, with mean {mean} and standard deviation {sd}. "
                "Which forecast has the smallest expected loss?",
                mean + z * sd,
                [
                    (1, f"The optimal forecast is the {tau} quantile."),
                    (1, rf"This is ${mean} {signed(z, 3)} \times {sd}$."),
                ],
                decimals=1,
                slips=[(mean - z * sd, r"The probability below the forecast must be $\tau$.")],
                check=minimiser,
            ),
        ],
        tables=["normal"],
    )


def ask_diebold_mariano(rng):
    """The Diebold-Mariano test"""
    N = pick(rng, [100, 120, 150, 200])
    innovations = rng.normal(size=(2, N + 1))
    errors = (innovations[:, 1:] + innovations[:, :-1]) * rng.choice([1.5, 1.9], (2, 1))
    d = errors[0] ** 2 - errors[1] ** 2
    mean = round(d.mean(), 2)
    gamma = sm.tsa.acovf(d, nlag=2, fft=False).round()
    V = gamma[0] + 2 * (2 / 3 * gamma[1] + 1 / 3 * gamma[2])
    statistic = mean / np.sqrt(V / N)
    require(abs(abs(statistic) - 1.96) > 0.25)
    results = ["A is more accurate", "No significant difference", "B is more accurate"]

    def library():
        return sm.tsa.diebold_mariano_test(np.zeros(N), *errors, lags=2, harvey_adj=False)

    return Question(
        f"In a simulation, methods A and B forecast two steps ahead from {N} consecutive origins. "
        f"The squared error of A minus that of B has mean ${mean:.2f}$, and these sample "
        "autocovariances." + table({"Lag $j$": range(3), r"$\hat\gamma(j)$": gamma}),
        [
            Number(
                "Find the Diebold-Mariano statistic. Use Newey-West weights with $H = 2$, and no "
                "small-sample correction.",
                statistic,
                [
                    (1, "The weights of lags 1 and 2 are $2/3$ and $1/3$, and each counts twice."),
                    (1, rf"So the long-run variance is $\hat V = {number(V, 2)}$."),
                    (1, rf"The statistic is ${mean:.2f} / \sqrt{{\hat V / {N}}}$."),
                ],
                tolerance=0.05,
                slips=[(mean / np.sqrt(gamma[0] / N), "Allow for the autocovariances.")],
                check=lambda: library().statistic,
            ),
            Choice(
                "What does a two-sided test at the 5% level show?",
                dict.fromkeys(results, "Compare with 1.96. A negative statistic favours A."),
                results[int(statistic > -1.96) + int(statistic > 1.96)],
                [
                    (1, "The difference is significant if the absolute statistic exceeds 1.96."),
                    (1, "A negative statistic favours A, and a positive one favours B."),
                ],
                check=lambda: results[1 + int(np.sign(d.sum())) * (library().pvalue < 0.05)],
            ),
        ],
        tables=["normal"],
    )
