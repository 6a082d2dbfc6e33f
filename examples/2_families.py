"""Lesson 2: the families side by side, and wrapping a law from the line."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import scipy_circular as sc
from scipy_circular import plot

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")

# Equal mean resultant length R makes the comparison fair.
R = 0.7
kappa = optimize.brentq(lambda k: sc.vonmises.mean_resultant_length(k) - R, 0, 100)
laws = {
    "circular Cauchy": sc.circcauchy(R),
    "von Mises": sc.vonmises(kappa),
    "wrapped normal": sc.wrapnorm(np.sqrt(-2 * np.log(R))),
}
for name, law in laws.items():
    print(f"{name:16} has {law.prob(np.pi / 2, -np.pi / 2):.1%} on the far half of the circle")
    plot.density(law, unrolled=True, ax=left, label=name)
left.set_title(f"Three laws with R = {R}")
left.legend()

# Wrapping cuts the line into turns and stacks them: each turn adds its piece of the density.
delay = stats.gamma(3, scale=6)
plot.density(sc.wrapped(delay, 0, 24), unrolled=True, ax=right, label="time of day")
hours = np.linspace(0, 24, 200)
days = [delay.pdf(hours + 24 * day) for day in range(3)]
shades = ["#56B4E9", "#0072B2", "#002F4A"]
right.stackplot(hours, days, labels=["day 1", "day 2", "day 3"], colors=shades)
right.set(title="A gamma delay, wrapped round the clock", ylim=(0, 0.07))
right.legend(ncols=2)

figure.savefig("families.png")
