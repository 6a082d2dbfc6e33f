"""Lesson 4: Möbius maps, the family that is closed under them, and one that is not."""

import matplotlib.pyplot as plt
import numpy as np

import scipy_circular as sc
from scipy_circular import plot

m = sc.Mobius(beta=0.5j)
figure = plt.figure(figsize=(10, 7.5), layout="constrained")

# The map pulls evenly spaced points (inner ring) towards the direction of beta (outer ring).
ax = figure.add_subplot(2, 2, 1, projection="polar")
before = np.linspace(-np.pi, np.pi, 24, endpoint=False)
along = np.linspace(0, 1, 20)[:, None]
ax.plot(before + along * sc.wrap(m(before) - before), 0.6 + 0.4 * along + 0 * before, color="grey")
ax.plot(before, np.full(24, 0.6), "o", color="#0072B2", label="before")
ax.plot(m(before), np.ones(24), "o", color="#D55E00", label="image")
ax.plot(np.pi / 2, 0.5, "*", color="black", label="β")
ax.set(ylim=(0, 1.1), xticks=[], yticks=[], title="How β = 0.5i moves points")
ax.legend(loc="center", frameon=False)

# Map each law, then fit its own family to the image. Only the Cauchy fit lies on top of it.
for place, law in enumerate([sc.circcauchy(0.6, loc=-1), sc.vonmises(2, loc=-1)], start=2):
    image, family = law.transform(m), law.dist
    nearest = family(*family.fit(image.ppf((np.arange(4000) + 0.5) / 4000)))
    divergence = sc.kl_divergence(image, nearest)
    print(f"{family.name}: divergence from its nearest member {divergence:.4f}")
    ax = plot.density(image, unrolled=True, ax=figure.add_subplot(2, 2, place), label="image")
    plot.density(nearest, unrolled=True, ax=ax, label=f"nearest {family.name}")
    plot.density(law, unrolled=True, ax=ax, label="before")
    ax.set(title=f"The image of a {family.name} law", ylim=(0, 0.85))
    ax.legend()

# Moments multiply under sums, and a uniform angle's are all zero: it erases what it is added to.
X, U = sc.vonmises(4), sc.circuniform()
print("von Mises + uniform =", X + U)
sums = sc.wrap(X.rvs(20_000, random_state=1) + U.rvs(20_000, random_state=2))
ax = plot.density(X + U, unrolled=True, ax=figure.add_subplot(2, 2, 4), label="X + U")
plot.density(X, unrolled=True, ax=ax, label="von Mises X")
ax.hist(sums, 24, density=True, color="#56B4E9", label="simulated sums")
ax.set_title("Adding a uniform angle U")
ax.legend()

figure.savefig("mobius_maps.png")
