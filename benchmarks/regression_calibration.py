"""Trials of `regress` on simulated data, for the tables of `benchmarks.calibration`."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, special

import scipy_circular as sc

SHAPES = {"vonmises": 4.0, "circcauchy": 0.7, "wrapnorm": 30.0}
COEFFICIENTS: dict[str, dict[str, Any]] = {
    "vector": {"cos": np.array([4.0, 1.0]), "sin": np.array([0.0, 3.0])},
    "fisher-lee": {"loc": 0.0, "beta": np.array([0.7])},
    "mobius": {"loc": 0.0, "b": np.array([0.3, 0.2]), "sense": 1},
}


class Setting(NamedTuple):
    """`memory` is the lag-1 correlation of the normal scores of both covariate and errors."""

    link: str
    errors: str
    rows: int
    step: int
    memory: float = 0.0


def settings() -> Iterator[Setting]:
    for link, errors, step in product(COEFFICIENTS, SHAPES, (0, 10)):
        yield Setting(link, errors, 50, step)
    for link in COEFFICIENTS:
        yield Setting(link, "circcauchy" if link == "mobius" else "vonmises", 1000, 0, 0.7)


def _uniforms(setting: Setting, rng: Any) -> np.ndarray:
    noise = rng.normal(size=setting.rows + 100) * (1.0 - setting.memory**2) ** 0.5
    return special.ndtr(signal.lfilter([1.0], [1.0, -setting.memory], noise)[100:])


def trial(setting: Setting, rng: Any) -> tuple[float, bool, bool]:
    """Return the share of intervals that cover, and whether `test_terms` and `check` reject.

    The tested term is an idle covariate: beside the true one, or alone for the Möbius link.
    """
    link, step = setting.link, setting.step
    family, truth = getattr(sc, setting.errors).on(0, 360), COEFFICIENTS[link]
    if link != "vector":
        truth = {family.shapes: SHAPES[setting.errors]} | truth
    x, idle = ((2 * _uniforms(setting, rng) - 1) * (180 if link == "mobius" else 1) for _ in "xz")
    law = sc.Regression(family, link, {"x0": None}, truth).predict(x)
    errors = family.on(-180, 180)(*law.args).ppf(_uniforms(setting, rng))

    def fit(y: np.ndarray, X: np.ndarray) -> Any:
        return sc.regress(
            family, step * np.round(y / step) if step else y, X, link, resolution=step
        )

    y = law.kwds["loc"] + errors
    result = fit(y % 360, x)
    pairs = zip(truth.items(), result.confidence_interval(), strict=True)
    hits = np.hstack([ends.contains(value) for (key, value), ends in pairs if key != "sense"])
    larger = fit(errors % 360, idle) if link == "mobius" else fit(y % 360, np.c_[x, idle])
    *_, test = larger.test_terms().values()
    return hits.mean(), test.pvalue <= 0.05, result.check.pvalue <= 0.05
