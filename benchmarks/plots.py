"""Each picture, from the data to the bytes of a PNG, beside Python's libraries and R.

Python's figures all have the book's style, and are saved by the function that Jupyter calls.
R draws on a Cairo device with as many pixels, in its own style.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.pylabtools import print_figure
from matplotlib.animation import FuncAnimation
from matplotlib.collections import LineCollection
from scipy import signal, spatial, stats
from statsmodels.graphics.gofplots import qqplot
from statsmodels.graphics.tsaplots import plot_acf, plot_pacf, plot_predict
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acovf, q_stat

from tsbook import fit_arima, plot, simulate

from .harness import growth, in_r, race, report, timed

STEPS = 24
MODEL = stats.norm(0, 1.4)
THREE_PANELS = "layout(matrix(c(1, 2, 1, 3), 2))"
IN_R = {
    "acf": "acf(y, lags)",
    "pacf": "pacf(y, lags)",
    "correlogram": "par(mfrow = 1:2); acf(y, lags); pacf(y, lags)",
    "signature": f"{THREE_PANELS}; plot.ts(y); acf(y, lags); pacf(y, lags)",
    "lags": "lag.plot(y, 3, c(1, 3), do.lines = FALSE, labels = FALSE, pch = 20)",
    "seasons": """plot(range(position), range(y), type = 'n')
        shades <- hcl.colors(length(unique(year)))
        Map(lines, split(position, year), split(y, year), col = shades)""",
    "ecdf": """x <- sort(y); p <- seq_along(x) / length(x); reach <- sqrt(log(40) / 2 / length(x))
        plot(x, p, type = 's'); curve(pnorm(x, 0, 1.4), add = TRUE, lty = 2)
        polygon(c(x, rev(x)), c(p - reach, rev(p + reach)), col = '#0072B226', border = NA)""",
    "qq": "qqnorm(y, pch = 20); qqline(y)",
    "residuals": f"""{THREE_PANELS}; e <- resid(fit); plot(e)
        acf(e, lags, main = Box.test(e, lags, 'Ljung', 1)$p.value); qqnorm(e, pch = 20)""",
    "forecast": f"plot(forecast::forecast(fit, {STEPS}))",
    "spectrum": "spec.pgram(y, taper = 0, fast = FALSE, demean = TRUE, detrend = FALSE)",
}
R_PICTURE = """timed(function() {{
  png('picture.png', {width}, {height}, res = {dpi}); par(mar = c(4, 4, 2, 1))
  {code}
  dev.off()
}})$seconds"""


def series(n):
    dates = pd.date_range("1000", periods=n, freq="MS" if n < 1000 else "D", unit="s")
    return simulate.arma(n, ar=0.7, rng=0).set_axis(dates)


def time_of_year(dates):
    return dates.month if dates.freq == "MS" else 1 + 12 * (dates.day_of_year - 1) / 365.25


def our_pictures(y, lags, fit):
    return {
        "acf": lambda: plot.acf(y, lags),
        "pacf": lambda: plot.pacf(y, lags),
        "correlogram": lambda: plot.correlogram(y, lags),
        "signature": lambda: plot.signature(y, lags),
        "lags": lambda: plot.lags(y),
        "seasons": lambda: plot.seasons(y),
        "ecdf": lambda: plot.ecdf(y, MODEL),
        "qq": lambda: plot.qq(y),
        "residuals": lambda: plot.residuals(fit, lags),
        "forecast": lambda: plot.forecast(fit, STEPS),
        "spectrum": lambda: plot.spectrum(y.to_numpy()),
    }


class Peers:
    """Each picture as one would draw it without tsbook, with the same panels and labels."""

    def __init__(self, y, lags, fit):
        self.y, self.shown = y, lags
        self.fit = ARIMA(y, order=(1, 0, 0)).filter([*fit.params[["mean", "ar.L1"]], fit.sigma2])

    def by_picture(self):
        return {
            "acf": {"plot_acf": lambda: self.acf(axes())},
            "pacf": {"plot_pacf": lambda: self.pacf(axes())},
            "correlogram": {"plot_acf, plot_pacf": lambda: self.both(*mosaic("AB", 2.6))},
            "signature": {"plot_acf, plot_pacf": self.signature},
            "lags": {
                "plain matplotlib": lambda: self.lags(scatter),
                "lag_plot": lambda: self.lags(pd.plotting.lag_plot),
            },
            "seasons": {"plain matplotlib": self.seasons},  # month_plot is another picture
            "ecdf": {"Axes.ecdf": self.ecdf},
            "qq": {"qqplot": lambda: normal_qq(self.y, axes())},
            "residuals": {
                "plot_acf, qqplot": self.residuals,
                "plot_diagnostics": lambda: self.fit.plot_diagnostics(
                    0, self.shown, None, (7, 4.8)
                ),
            },
            "forecast": {
                "get_forecast, plain matplotlib": self.forecast,
                "plot_predict": self.predict,
            },
            "spectrum": {"periodogram, semilogy": self.spectrum},
        }

    def acf(self, ax, values=None, title=""):
        values = self.y if values is None else values
        plot_acf(values, ax, self.shown, fft=True, zero=False, bartlett_confint=False, title=title)
        ax.set(xlabel="lag", ylabel="ACF")

    def pacf(self, ax):
        # "ldb" is our estimator, but its time grows as n squared. On a long series Burg's agrees.
        method = "ldb" if len(self.y) < 1000 else "burg"
        plot_pacf(self.y, ax, self.shown, method=method, zero=False, title="")
        ax.set(xlabel="lag", ylabel="PACF")

    def both(self, left, right):
        self.acf(left)
        self.pacf(right)

    def signature(self):
        top, left, right = mosaic("AA;BC", 4.4)
        in_time(self.y, top)
        self.both(left, right)

    def lags(self, draw):
        for h, ax in enumerate(mosaic("ABC", 2.6), 1):
            draw(self.y, h, ax)
            title = f"r({h}) = {self.y.autocorr(h):.2f}"
            ax.set(xlabel=f"$x_{{t-{h}}}$", ylabel="$x_t$", title=title, box_aspect=1)

    def seasons(self):
        ax, years = axes(), self.y.index.year
        shades = plt.cm.ScalarMappable(plt.Normalize(years[0], years[-1]))
        for year, values in self.y.set_axis(time_of_year(self.y.index)).groupby(years):
            ax.plot(values.index, values.to_numpy(), color=shades.to_rgba(year), linewidth=1)
        ax.set_xticks(range(1, 13), list("JFMAMJJASOND"))
        ax.set(xlabel="month", ylabel="value")
        plt.colorbar(shades, ax=ax, label="year")

    def ecdf(self):
        ax, reach = axes(), np.sqrt(np.log(40) / (2 * len(self.y)))
        x, share = ax.ecdf(self.y, label="data").get_data()
        ax.fill_between(x, share - reach, share + reach, alpha=0.15, lw=0, label="95% band")
        grid = np.linspace(x[0], x[-1], 400)
        ax.plot(grid, MODEL.cdf(grid), "--", label="model")
        ax.set(xlabel="value", ylabel="cumulative probability")
        ax.legend(loc="lower right")

    def residuals(self):
        top, left, right = mosaic("AA;BC", 4.8)
        errors = self.fit.standardized_forecasts_error[0] * np.sqrt(self.fit.params["sigma2"])
        in_time(pd.Series(errors, self.y.index), top)
        c = acovf(errors, fft=True)[: self.shown + 1]  # acorr_ljungbox takes time n squared
        q = q_stat(c[1:] / c[0], len(errors))[0][-1]
        self.acf(left, errors, f"Ljung-Box: p = {stats.chi2.sf(q, self.shown - 1):.2g}")
        normal_qq(errors, right)

    def forecast(self):
        ax, ahead = axes(), self.fit.get_forecast(STEPS)
        in_time(self.y, ax)
        ax.plot(ahead.predicted_mean, label="forecast")
        for alpha in 0.2, 0.05:
            limits = ahead.conf_int(alpha=alpha)
            ax.fill_between(limits.index, *limits.to_numpy().T, alpha=0.2, label=f"{1 - alpha:.0%}")
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)

    def predict(self):
        plot_predict(self.fit, len(self.y), len(self.y) + STEPS - 1, ax=self.y.plot(linewidth=1))

    def spectrum(self):
        ax, (frequency, density) = axes(), signal.periodogram(self.y.to_numpy())
        ax.semilogy(frequency[1:-1], density[1:-1], linewidth=1)
        ax.set(xlabel="frequency (cycles per step)", ylabel="spectral density")


def axes():
    return plt.subplots()[1]


def mosaic(layout, height):
    return plt.subplot_mosaic(layout, figsize=(7, height))[1].values()


def in_time(y, ax):
    ax.plot(y.index, y.to_numpy(), linewidth=1)
    ax.set(xlabel="time", ylabel="value")


def scatter(y, h, ax):
    ax.plot(y.to_numpy()[:-h], y.to_numpy()[h:], ".", alpha=0.5)


def normal_qq(values, ax):
    qqplot(values, a=0.5, loc=values.mean(), scale=values.std(ddof=1), ax=ax)
    ax.axline((0, 0), slope=1)


def saved(draw):
    """The figure that `draw` makes, after it has been turned into a PNG."""
    draw()
    figure = plt.gcf()
    print_figure(figure, "png")
    plt.close("all")
    return figure


def points(ax):
    """The data in a panel's lines, markers and spikes. Bands and rules are left out."""
    lines = [line.get_xydata() for line in ax.lines if line.get_transform() is ax.transData]
    spikes = [s for c in ax.collections if type(c) is LineCollection for s in c.get_segments()]
    found = np.concatenate([np.empty((0, 2)), *lines, *spikes])
    return found[np.isfinite(found).all(axis=1)]


def pixels_apart(ours, theirs):
    """How far, at most, a point of the peer's figure is from the nearest point of ours."""
    gaps = []
    for one, other in zip(ours.axes, theirs.axes, strict=True):
        if one.lines:  # a colour bar has none
            to_pixels = one.transData.transform
            gaps += [spatial.KDTree(to_pixels(points(one))).query(to_pixels(points(other)))[0]]
    return np.concatenate(gaps).max()


def races(n, lags):
    y = series(n)
    fit = fit_arima(y, (1, 0, 0))
    peers, rows, r_jobs = Peers(y, lags, fit).by_picture(), [], []
    for name, draw in our_pictures(y, lags, fit).items():
        seconds, figure = timed(partial(saved, draw))
        python = {peer: timed(partial(saved, job)) for peer, job in peers[name].items()}
        gap = pixels_apart(figure, next(iter(python.values()))[1])
        times = {peer: result[0] for peer, result in python.items()}
        rows.append(race(name, seconds, times, **{"pixels apart": gap}))
        width, height = figure.get_size_inches() * figure.dpi
        r_jobs.append(R_PICTURE.format(width=width, height=height, dpi=figure.dpi, code=IN_R[name]))
    r_seconds = in_r(
        f"suppressMessages(library(forecast)); fit <- Arima(y, c(1, 0, 0))\nc({', '.join(r_jobs)})",
        y=y,
        lags=lags,
        year=y.index.year,
        position=time_of_year(y.index),
    )
    return [
        row | {"R, ms": 1e3 * r, "ratio to R": 1e3 * r / row["tsbook, ms"]}
        for row, r in zip(rows, r_seconds, strict=True)
    ]


def slider_race(frames):
    """Both end as HTML that holds every frame. The animation keeps one figure, and its layout."""
    y = series(240).to_numpy()

    def draw(ax, scale):
        ax.set(xlabel="time", ylabel="value", ylim=(-5, 5), title=f"scale {scale}")
        return ax.plot(y * scale / frames)[0]

    def slider():
        shown = plot.slider(lambda scale: draw(axes(), scale), range(frames), label="a", alt="")
        return shown._repr_mimebundle_()["text/html"]

    def animation():
        line = draw(axes(), 0)

        def update(scale):
            line.set_ydata(y * scale / frames)
            line.axes.set_title(f"scale {scale}")

        html = FuncAnimation(line.figure, update, frames).to_jshtml()
        plt.close()
        return html

    (ours, html), (theirs, peer_html) = timed(slider), timed(animation)
    sizes = {"kB": len(html) / 1e3, "peer, kB": len(peer_html) / 1e3}
    return race(f"slider, {frames} frames", ours, {"to_jshtml": theirs}, **sizes)


def without_peers():
    choices = {str(number): "Count them." for number in range(4)}
    jobs = {
        "an empty panel, which no picture can beat": partial(saved, axes),
        "quiz": lambda: plot.quiz("1 + 1?", choices, answer="2")._repr_mimebundle_(),
        "use_style": plot.use_style,
    }
    return [{"job": job, "tsbook, ms": 1e3 * timed(call)[0]} for job, call in jobs.items()]


def prepare(name, n):
    y = series(n)
    return partial(saved, our_pictures(y, 40, fit_arima(y, (1, 0, 0)))[name])


def run():
    plt.switch_backend("agg")
    with plt.rc_context():
        plot.use_style()
        for n, lags in (240, 24), (100_000, 365):
            report(f"Pictures of {n:,} values, to {lags} lags", races(n, lags))
        report("The rest", [slider_race(5), slider_race(50), *without_peers()])
        sizes = 10_000, 100_000, 1_000_000
        names = [name for name in IN_R if name not in ("acf", "pacf")]  # both are in correlogram
        rows = [row for name in names for row in growth(name, partial(prepare, name), sizes)]
        report("Growth with the length of the series", rows)
