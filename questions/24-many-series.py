import numpy as np
import pandas as pd
from scipy import optimize, stats

import tsbook
from tsbook.questions import Choice, Number, Question, commas, number, pick, require, table


def ask_mean_of_forecasts(rng):
    """The error of a mean of forecasts"""
    mean = pick(rng, [40, 50, 60, 80])
    deviations = np.array([pick(rng, range(-6, 7)) for _ in range(3)])
    deviations = np.append(deviations, -deviations.sum())
    require(len(set(deviations)) == 4 and abs(deviations[-1]) < 9)
    forecasts = mean + deviations
    actual = mean + pick(rng, [-5, -4, -3, -2, 2, 3, 4, 5])
    v = np.mean(deviations**2)
    return Question(
        f"Four methods forecast the same value as ${commas(forecasts)}$. "
        f"The actual value is {actual}.",
        [
            Number(
                "Find the disagreement $v$, the variance of the forecasts with divisor 4.",
                v,
                [
                    (1, f"Their mean is {mean}, and the deviations are ${commas(deviations)}$."),
                    (1, f"The mean of the squared deviations is ${number(v)}$."),
                ],
                slips=[(v * 4 / 3, "Divide by 4, not by 3.")],
                check=lambda: np.mean((forecasts[:, None] - forecasts) ** 2) / 2,
            ),
            Number(
                "Find the average squared error of the four methods.",
                (actual - mean) ** 2 + v,
                [
                    (1, f"The mean of the forecasts has squared error {(actual - mean) ** 2}."),
                    (1, "The members' average is larger by $v$. Or square each error."),
                ],
                slips=[
                    ((actual - mean) ** 2, "That is the squared error of the mean forecast."),
                ],
                check=lambda: np.mean((actual - forecasts) ** 2),
            ),
        ],
    )


def draw_errors(rng):
    """The standard deviations and correlation of two forecasts' errors, and their covariance."""
    first, second = rng.choice([2, 3, 4, 5, 6], 2, replace=False).tolist()
    rho = pick(rng, [-0.2, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6])
    require(rho < min(first / second, second / first) - 0.1)
    return first, second, rho, rho * first * second


def ask_optimal_weight(rng):
    """The optimal weight for two forecasts"""
    first, second, rho, covariance = draw_errors(rng)
    v_d = first**2 + second**2 - 2 * covariance
    weight = (second**2 - covariance) / v_d
    best = first**2 * second**2 * (1 - rho**2) / v_d
    equal = (first**2 + second**2 + 2 * covariance) / 4
    matrix = np.array([[first**2, covariance], [covariance, second**2]])

    def mse(w):
        return [w, 1 - w] @ matrix @ [w, 1 - w]

    return Question(
        rf"Two unbiased forecasts have errors with standard deviations $\sigma_1 = {first}$ and "
        rf"$\sigma_2 = {second}$, and correlation $\rho = {rho}$.",
        [
            Number(
                "Find the MSE of the mean of the two forecasts.",
                equal,
                [
                    (1, rf"The covariance is $\rho \sigma_1 \sigma_2 = {number(covariance)}$."),
                    (1, r"The MSE is $(\sigma_1^2 + \sigma_2^2 + 2 \rho \sigma_1 \sigma_2)/4$."),
                ],
                slips=[((first**2 + second**2) / 4, "Include the covariance of the errors.")],
                check=lambda: mse(0.5),
            ),
            Number(
                "Find the weight on the first forecast that minimises the MSE.",
                weight,
                [
                    (1, f"The difference of the errors has variance $V_d = {number(v_d)}$."),
                    (
                        1,
                        r"So $w^* = (\sigma_2^2 - \rho \sigma_1 \sigma_2)/V_d = "
                        f"{number(second**2 - covariance)} / {number(v_d)}$.",
                    ),
                ],
                decimals=3,
                slips=[
                    (1 - weight, "That is the weight on the second forecast."),
                    (second**2 / (first**2 + second**2), "That holds for uncorrelated errors."),
                ],
                check=lambda: optimize.minimize_scalar(mse).x,
            ),
            Number(
                "Find the MSE at that weight.",
                best,
                [(1, rf"It is $\sigma_1^2 \sigma_2^2 (1 - \rho^2)/V_d = {number(best)}$.")],
                check=lambda: optimize.minimize_scalar(mse).fun,
            ),
        ],
    )


def ask_puzzle(rng):
    """Estimated weights or equal weights"""
    weight = pick(rng, [0.3, 0.35, 0.4, 0.6, 0.65, 0.7, 0.75])
    best = pick(rng, [4, 6, 8, 10])
    v_d = pick(rng, [4, 8, 12, 20])
    n = pick(rng, [7, 10, 12, 22, 42])
    equal = best + v_d * (weight - 0.5) ** 2
    estimated = best + best / (n - 2)
    require(abs(equal - estimated) > 0.1)
    better = "Equal weights" if equal < estimated else "The estimated weight"

    def mse(w):
        # The error is u + (w* - w) d, and u is uncorrelated with d.
        loadings = np.array([1, weight - w])
        return loadings @ np.diag([best, v_d]) @ loadings

    def from_student():
        # The error of the OLS slope is a multiple of Student's t with n degrees of freedom.
        return best + v_d * stats.t(n, scale=np.sqrt(best / (n * v_d))).var()

    return Question(
        f"For two unbiased forecasts, the optimal weight is $w^* = {weight}$, and its MSE is "
        f"$V^* = {best}$. The difference of their errors has variance $V_d = {v_d}$. A forecaster "
        f"does not know these values, but has {n} past pairs of errors, which are iid and normal.",
        [
            Number(
                "Find the MSE with equal weights.",
                equal,
                [
                    (1, "Any weight has MSE $V^* + V_d (w - w^*)^2$."),
                    (1, rf"This is ${best} + {v_d} \times {number(abs(weight - 0.5))}^2$."),
                ],
                slips=[(best + v_d * abs(weight - 0.5), "Square the error in the weight.")],
                check=lambda: mse(0.5),
            ),
            Number(
                "Find the expected MSE of a new forecast when the weight is estimated by OLS.",
                estimated,
                [(1, f"It is $V^* + V^*/(n - 2) = {best} + {best}/{n - 2}$.")],
                slips=[(best, "The estimated weight is not exactly the optimal one.")],
                check=from_student,
            ),
            Choice(
                "Which has the smaller expected MSE?",
                dict.fromkeys(["Equal weights", "The estimated weight"], "Compare the two MSEs."),
                better,
                [
                    (
                        1,
                        f"Equal weights give ${number(equal)}$, and the estimated weight gives "
                        f"${number(estimated)}$.",
                    )
                ],
                check=lambda: (
                    "Equal weights" if mse(0.5) < from_student() else "The estimated weight"
                ),
            ),
        ],
    )


def ask_paired_interval(rng):
    """Comparing two methods over many series"""
    count = pick(rng, [9, 16, 25])
    mean = pick(rng, [-0.12, -0.1, -0.08, -0.05, -0.03, 0.03, 0.05, 0.08, 0.1, 0.12])
    sd = pick(rng, [0.09, 0.12, 0.15, 0.2])
    t = stats.t.ppf(0.975, count - 1)
    se = sd / np.sqrt(count)
    require(abs(abs(mean) - t * se) > 0.01)
    options = ["A is more accurate", "B is more accurate", "We cannot tell"]
    decision = options[2] if abs(mean) < t * se else options[mean > 0]

    def library():
        return stats.ttest_1samp(mean + sd * stats.zscore(np.arange(count), ddof=1), 0)

    return Question(
        f"Methods A and B forecast {count} independent series. On each series, B's MASE is "
        f"subtracted from A's. These differences have mean ${mean}$ and standard deviation {sd}.",
        [
            Number(
                "Find the half-width of the 95% confidence interval for the expected difference.",
                t * se,
                [
                    (1, rf"The standard error is ${sd}/\sqrt{{{count}}} = {number(se)}$."),
                    (1, f"With {count - 1} degrees of freedom, the $t$ quantile is {t:.3f}."),
                    (1, f"Their product is ${number(t * se)}$."),
                ],
                decimals=3,
                slips=[(t * sd, "Use the standard error of the mean difference.")],
                check=lambda: library().confidence_interval().high - mean,
            ),
            Choice(
                "What does the interval show?",
                dict.fromkeys(options, "Is zero in the interval? A smaller MASE is better."),
                decision,
                [
                    (
                        1,
                        f"It runs from ${number(mean - t * se, 3)}$ to "
                        f"${number(mean + t * se, 3)}$. Positive values favour B, and negative "
                        "values favour A.",
                    )
                ],
                check=lambda: options[2 if library().pvalue > 0.05 else int(mean > 0)],
            ),
        ],
        tables=["t"],
    )


def ask_correlated_series(rng):
    """Correlated series carry less information"""
    count = pick(rng, [20, 25, 40, 50, 100])
    rho = pick(rng, [0.05, 0.1, 0.2, 0.25, 0.4])
    sd = pick(rng, [0.2, 0.3, 0.4, 0.5])
    factor = rho + (1 - rho) / count
    correlations = np.where(np.eye(count), 1, rho)
    return Question(
        f"Two methods are compared on {count} series from the same years. The difference in "
        f"their scores has standard deviation {sd} on each series, and the differences on any "
        f"two series have correlation {rho}.",
        [
            Number(
                "Find the standard deviation of the mean difference.",
                sd * np.sqrt(factor),
                [
                    (1, r"Its variance is $\sigma_\delta^2 \{\rho + (1 - \rho)/N\}$."),
                    (1, rf"So it is ${sd} \sqrt{{{number(factor)}}}$."),
                ],
                decimals=3,
                slips=[(sd / np.sqrt(count), "That holds only for independent series.")],
                check=lambda: sd * np.sqrt(correlations.mean()),
            ),
            Number(
                "How many independent series would give the same standard deviation?",
                1 / factor,
                [
                    (1, r"With $m$ independent series, the variance is $\sigma_\delta^2/m$."),
                    (1, f"So $m = 1/{number(factor)}$."),
                ],
                decimals=1,
                tolerance=0.2,
                check=lambda: np.linalg.inv(correlations).sum(),
            ),
        ],
    )


def ask_combined_interval(rng):
    """A prediction interval for a combination"""
    mean = pick(rng, [100, 120, 150, 200])
    deviations = rng.permutation(pick(rng, [[-4, 1, 3], [-6, 0, 6], [-5, -2, 7], [-9, 3, 6]]))
    forecasts = mean + deviations
    half_width = pick(rng, [8, 10, 12, 15])
    half_widths = half_width + rng.permutation([-2, -1, 3])
    v = np.mean(deviations**2)
    margin = np.sqrt(half_width**2 + 1.96**2 * v)
    rows = {"Member": ["A", "B", "C"], "Forecast": forecasts.tolist()}

    def from_a_mixture():
        members = stats.norm(forecasts, half_widths.mean() / 1.96)
        second_moment = np.mean(members.var() + members.mean() ** 2)
        return forecasts.mean() + 1.96 * np.sqrt(second_moment - forecasts.mean() ** 2)

    return Question(
        "Three members give these point forecasts, and half-widths of 95% prediction intervals."
        f"{table(rows | {'Half-width': half_widths.tolist()})}They are given equal weights.",
        [
            Number(
                "Find the disagreement $v$, the variance of the forecasts with divisor 3.",
                v,
                [
                    (1, f"Their mean is {mean}, and the deviations are ${commas(deviations)}$."),
                    (1, f"The mean of the squared deviations is ${number(v)}$."),
                ],
                slips=[(1.5 * v, "Divide by 3, not by 2.")],
                check=lambda: np.mean((forecasts[:, None] - forecasts) ** 2) / 2,
            ),
            Number(
                "Find the upper limit of the combination's 95% prediction interval, "
                "allowing for the disagreement.",
                mean + margin,
                [
                    (1, rf"The mean half-width is $\bar a = {half_width}$."),
                    (1, rf"We add $\sqrt{{\bar a^2 + 1.96^2 v}} = {number(margin)}$ to {mean}."),
                ],
                decimals=1,
                slips=[
                    (mean + half_width, "The disagreement widens the interval."),
                    (mean + np.sqrt(half_width**2 + v), "Multiply $v$ by $1.96^2$."),
                ],
                check=from_a_mixture,
            ),
        ],
    )


def ask_reconciliation(rng):
    """Reconciling a total and two parts"""
    a = pick(rng, [20, 30, 35, 45])
    b = pick(rng, [50, 55, 60, 70])
    gap = pick(rng, [-12, -9, -8, -6, 6, 8, 9, 12])
    total = a + b + gap
    variances = [pick(rng, [4, 5, 6]), pick(rng, [1, 2]), pick(rng, [2, 3, 4])]
    share = variances[1] / sum(variances)
    rows = {"Series": ["Total", "A", "B"], "Forecast": [total, a, b], "Variance": variances}

    def library(method):
        base = pd.DataFrame({"total": [total], "A": [a], "B": [b]})
        return tsbook.reconcile(base, {"total": ["A", "B"]}, method)["A"].iloc[0]

    def least_squares():
        scale = 1 / np.sqrt(variances)
        summing = np.array([[1, 1], [1, 0], [0, 1]])
        return np.linalg.lstsq(summing * scale[:, None], scale * [total, a, b])[0][0]

    return Question(
        "A total has two parts, A and B. Here are the base forecasts and the variances of their "
        f"errors. The forecasts are unbiased, and their errors are uncorrelated.{table(rows)}",
        [
            Number(
                "Find the top-down forecast of A, with proportions from the base forecasts.",
                total * a / (a + b),
                [(1, rf"A gets ${a}/{a + b}$ of the total's forecast, which is {total}.")],
                slips=[(a, "That is the bottom-up forecast. Top-down keeps the total.")],
                check=lambda: library("top-down"),
            ),
            Number(
                "Find the forecast of A after OLS reconciliation.",
                a + gap / 3,
                [
                    (1, f"The discrepancy is ${total} - {a} - {b} = {gap}$."),
                    (1, "OLS takes the three variances as equal, so add a third of it to A."),
                ],
                slips=[(a + gap / 2, "The forecast of the total moves too.")],
                check=lambda: library("ols"),
            ),
            Number(
                "Find the forecast of A after minimum trace reconciliation.",
                a + share * gap,
                [
                    (
                        1,
                        "The discrepancy is shared in proportion to the variances, so A gets "
                        f"${variances[1]}/{sum(variances)}$ of it.",
                    ),
                    (1, rf"The forecast is ${a} + {number(share)} \times ({gap})$."),
                ],
                slips=[(a - share * gap, "The parts must move towards the total.")],
                check=least_squares,
            ),
        ],
    )
