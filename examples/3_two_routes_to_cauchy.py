"""Lesson 3: two routes to the circular Cauchy law."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

rng = np.random.default_rng(4)
phi = 0.6 * np.exp(0.8j)
law = sc.circcauchy.from_phi(phi)
figure, (wrapping, paths, exits) = plt.subplots(
    1, 3, figsize=(13, 4.6), layout="constrained", subplot_kw={"projection": "polar"}
)
figure.get_layout_engine().set(wspace=0.08)

# First route: a Cauchy variable on the line, of scale -log(xi), modulo a turn.
wrapped = sc.wrap(stats.cauchy.rvs(np.angle(phi), -np.log(abs(phi)), 3000, random_state=rng))
plot.rose(wrapped, law, bins=24, ax=wrapping).set_title("Simulated Cauchy draws, wrapped")

# Second route: where Brownian motion from phi first meets the circle. Steps shrink near the
# edge, so that a path does not overshoot it.
walkers, history = np.full(3000, phi), []
while (gaps := 1 - abs(walkers)).max() > 1e-3:
    history.append(walkers[:4].copy())
    moving = gaps > 1e-3
    steps = rng.normal(size=(moving.sum(), 2)) @ [1, 1j]
    walkers[moving] += np.minimum(0.03, gaps[moving] / 4) * steps

colours = ["#0072B2", "#D55E00", "#009E73", "#CC79A7"]
for path, colour in zip(np.transpose(history), colours, strict=True):
    paths.plot(np.angle(path), abs(path), color=colour, linewidth=0.6)
    paths.plot(np.angle(path[-1]), 1, "o", color=colour, clip_on=False)
paths.plot(np.angle(phi), abs(phi), "*", color="black", markersize=12)
paths.set(ylim=(0, 1), yticks=[], title="Four simulated Brownian paths from φ (star)")
paths.set_xticks(wrapping.get_xticks(), [label.get_text() for label in wrapping.get_xticklabels()])
paths.tick_params(pad=8)
paths.grid(False)
plot.rose(np.angle(walkers), law, bins=24, ax=exits).set_title("Where 3000 paths leave the disc")

for name, angles in ("wrapping", wrapped), ("Brownian exits", np.angle(walkers)):
    print(f"{name}: fitted φ = {sc.circcauchy(*sc.circcauchy.fit(angles)).phi:.2f}, true {phi:.2f}")

figure.savefig("two_routes_to_cauchy.png")
