"""Time `abe_ley` beside its formulas in plain NumPy, and its mixture beside L-BFGS-B."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

import scipy_circular as sc

from .timing import Row, main

SIZE, TRUTH, COMPONENTS = 1_000_000, (1.0, 1.2, 0.5, 2.2, 6.0), 4
HEADLINES = ["4 Abe-Ley components, buoy record"]


def plain_pdf(x: Any, mu: float, kappa: float, skew: float, shape: float, scale: float) -> Any:
    d, y = x[:, 0] - mu, (x[:, 1] / scale) ** shape
    kernel = (1 + skew * np.sin(d)) * np.exp(-y * (1 - np.tanh(kappa) * np.cos(d)))
    return shape / (2 * np.pi * np.cosh(kappa)) * y / x[:, 1] * kernel


def plain_rvs(rng: Any, mu: float, kappa: float, skew: float, shape: float, scale: float) -> Any:
    d = 2 * np.arctan(np.exp(-kappa) * np.tan(np.pi * (rng.random(SIZE) - 0.5)))
    d = np.where(2 * rng.random(SIZE) < 1 + skew * np.sin(d), d, -d)
    y = rng.standard_exponential(SIZE) / (1 - np.tanh(kappa) * np.cos(d))
    return np.column_stack([(mu + d + np.pi) % (2 * np.pi) - np.pi, scale * y ** (1 / shape)])


def plain_mixture(x: Any) -> float:
    """Climb from one start, with components evenly round the circle, and return the top."""

    def loss(point: Any) -> float:
        mu, kappa, skew, log_shape, log_scale, logits = point.reshape(6, -1)
        laws = zip(mu, kappa, skew, np.exp(log_shape), np.exp(log_scale), strict=True)
        density = special.softmax(logits) @ [plain_pdf(x, *law) for law in laws]
        return -np.log(density + 1e-300).mean()

    rest = np.repeat([1.0, 0.0, np.log(2.0), np.log(x[:, 1].mean()), 0.0], COMPONENTS)
    start = np.r_[np.linspace(0, 2 * np.pi, COMPONENTS, endpoint=False), rest]
    bounds = np.repeat([(-9, 15), (0, 10), (-1, 1), (-3, 4), (-9, 9), (-20, 20)], COMPONENTS, 0)
    return -len(x) * optimize.minimize(loss, start, method="L-BFGS-B", bounds=bounds).fun


def mixture_row(path: Path) -> Row:
    x = pd.read_csv(path).iloc[:, 1:].dropna().to_numpy() * [np.pi / 180, 1]
    family = sc.mixture(sc.abe_ley, COMPONENTS)
    top = family(*family.fit(x)).logpdf(x).sum()

    def peer() -> None:
        assert plain_mixture(x) <= top + 1e-3, "L-BFGS-B found a higher maximum"

    return Row("4 Abe-Ley components, buoy record", partial(family.fit, x), peer, "L-BFGS-B", 20)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    law = sc.abe_ley(*TRUTH)
    x = law.rvs(SIZE, random_state=rng)
    calls = partial(law.pdf, x), partial(plain_pdf, x, *TRUTH)
    yield Row(f"abe_ley.pdf, {SIZE:,} rows", *calls, "NumPy", rtol=1e-10)
    calls = partial(law.rvs, SIZE, rng), partial(plain_rvs, rng, *TRUTH)
    yield Row(f"abe_ley.rvs, {SIZE:,} rows", *calls, "NumPy")
    buoy = Path(os.environ.get("SCIPY_CIRCULAR_DATA", "")) / "galicia_buoy_wind_hourly.csv"
    if buoy.exists():
        yield mixture_row(buoy)


if __name__ == "__main__":
    main(rows)
