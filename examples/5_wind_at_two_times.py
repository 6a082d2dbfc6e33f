"""Lesson 5: wind at two times of day. Fit two families, and predict noon from the morning."""

import matplotlib.pyplot as plt
import numpy as np

import scipy_circular as sc
from scipy_circular import plot

kato_pewsey, von_mises = sc.kato_pewsey.on(0, 360), sc.bivariate_vonmises.on(0, 360)
wind = kato_pewsey((200, 160), (0.5, 0.4), 0.65).rvs(300, random_state=5)
print("Simulated directions at 6 am and noon on 300 days, drawn from a Kato-Pewsey law.\n")

# Both families have five parameters. The Cauchy tails allow for the odd day that breaks the rule.
ranking = sc.compare(wind, {"Kato–Pewsey": kato_pewsey, "bivariate von Mises": von_mises})
print(ranking, ranking.best, sep="\n\n")

labels = ["simulated wind at 6 am", "at noon"]
figure, axes = plt.subplots(1, 3, figsize=(14, 4.8), layout="compressed")
for row, ax in zip(ranking, axes, strict=False):
    row.estimate.plot(ax=ax, labels=labels)
    ax.set_title(f"{row.name}: AIC {row.aic:.0f}")

# Given the morning, noon is circular Cauchy. Its interval is an arc about its mean direction.
law = ranking.best.dist
noon = law.conditional({0: 250})
start, end = sc.wrap(noon.interval(0.8), 0, 360)
print(f"\nAfter 250° at 6 am, noon lies from {start:.0f}° to {end:.0f}° with probability 80%.")

# One call makes the forecast for every day, so it is easy to count the hits.
starts, ends = law.conditional({0: wind[:, 0]}).interval(0.8)
hits = (wind[:, 1] - starts) % 360 <= ends - starts
print(f"Such arcs hold the noon wind on {hits.mean():.0%} of the days.")

# The band is drawn a turn up and a turn down too, because it runs across the seam.
mornings = np.linspace(0, 360, 361)
forecast = law.conditional({0: mornings})
centre = np.unwrap(forecast.mean(), period=360)
reach = forecast.interval(0.8)[1] - forecast.mean()
ax = plot.torus(wind, low=0, high=360, labels=labels, marginals=False, ax=axes[2])
for line in centre - 360, centre, centre + 360:
    ax.fill_between(mornings, line - reach, line + reach, color="#FBDCA7", zorder=0)
    ax.plot(mornings, line, color="#D55E00")
ax.plot([250, 250], [start, end], "_-", color="black", markersize=10, label="after 250°")
ax.legend(loc="lower center")
ax.set_title("Forecast of noon, with its 80% arc")

figure.savefig("wind_at_two_times.png")
