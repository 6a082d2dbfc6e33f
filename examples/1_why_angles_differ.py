"""Lesson 1: why angles need their own statistics."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

figure = plt.figure(figsize=(15, 4.8), layout="constrained")

# -3 and 3 radians are 16 degrees apart, yet their ordinary mean points the opposite way.
pair = np.array([-3.0, 3.0])
print(f"Mean of -3 and 3: ordinary {pair.mean():.2f}, circular {sc.circmean(pair):.2f}")
ax = plot.dots(pair, ax=figure.add_subplot(1, 4, 1, projection="polar"))
ax.plot(pair.mean(), 1, "X", color="black", markersize=10)
ax.annotate("ordinary\nmean", (0, 0.9), ha="right", va="center")
ax.annotate("circular mean", (np.radians(165), 0.5), ha="center", va="bottom")
ax.set_title("The mean of −3 and 3")

# Simulated wind that veers steadily through north during a day.
hours = np.linspace(0, 24, 60)
wind = sc.vonmises.on(0, 360).rvs(30, loc=300 + 5 * hours, random_state=1)

# A straight line depends on where the circle is cut open, which is an arbitrary choice.
for place, (low, high) in enumerate([(0, 360), (-180, 180)], start=2):
    angles = sc.wrap(wind, low, high)
    line = stats.linregress(hours, angles)
    print(f"Slope in [{low}, {high}): {line.slope:+.1f} degrees an hour; the truth is +5")
    ax = figure.add_subplot(1, 4, place)
    ax.plot(hours, angles, "o", color="#0072B2", markersize=4)
    ax.plot(hours, line.intercept + line.slope * hours, color="#D55E00")
    ax.set(xlabel="hour", ylabel="simulated direction (°)", yticks=np.linspace(low, high, 5))
    ax.set_title(f"Window [{low}, {high}): slope {line.slope:+.1f}°/h".replace("-", "−"))

# A regression on the circle needs no cut, so it finds the same veer in any window.
fit = sc.regress(sc.vonmises.on(0, 360), wind, {"hour": hours})
start, end = fit.predict([0, 24]).mean()
veer = sc.wrap(end - start, -180, 180) / 24
print(f"Regression on the circle: {veer:+.1f} degrees an hour")
ax = fit.plot(ax=figure.add_subplot(1, 4, 4))
ax.set(title=f"On the circle: {veer:+.1f}°/h", ylabel="simulated direction")

figure.savefig("why_angles_differ.png")
