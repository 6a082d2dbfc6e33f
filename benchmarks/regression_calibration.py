"""Coverage of a regression's 95% intervals and size of its 5% tests, on simulated data.

Run as ``python -m benchmarks.regression_calibration terms``, or with ``fits``.
"""

import argparse
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, special
from scipy.stats import FitError

import scipy_circular as sc

from .calibration import COVERAGE, SIZE, shown

SHAPES = {"vonmises": 4.0, "circcauchy": 0.7, "wrapnorm": 30.0}
COEFFICIENTS: dict[str, dict[str, Any]] = {
    "vector": {"cos": np.array([4.0, 1.0]), "sin": np.array([0.0, 3.0])},
    "fisher-lee": {"loc": 0.0, "beta": np.array([0.7])},
    "mobius": {"loc": 0.0, "b": np.array([0.3, 0.2]), "sense": 1},
}


class Setting(NamedTuple):
    """`memory` is the lag-1 correlation of the normal scores of both covariates and errors."""

    link: str
    errors: str
    rows: int = 50
    memory: float = 0.0


def settings() -> Iterator[Setting]:
    for link, errors in product(COEFFICIENTS, SHAPES):
        yield Setting(link, errors)
    for link in COEFFICIENTS:
        yield Setting(link, "circcauchy" if link == "mobius" else "vonmises", 1000, 0.7)


class Sample:
    """Angles that follow one covariate, a second covariate that is idle, and their errors."""

    def __init__(self, setting: Setting, step: int, rng: Any) -> None:
        self.link, self.step = setting.link, step
        self.family, self.truth = getattr(sc, setting.errors).on(0, 360), COEFFICIENTS[self.link]
        if self.link != "vector":
            self.truth = {self.family.shapes: SHAPES[setting.errors]} | self.truth
        noise = rng.normal(size=(3, setting.rows + 100)) * (1.0 - setting.memory**2) ** 0.5
        levels = special.ndtr(signal.lfilter([1.0], [1.0, -setting.memory], noise)[:, 100:])
        self.x, self.idle = (2 * levels[:2] - 1) * (180 if self.link == "mobius" else 1)
        law = sc.Regression(self.family, self.link, {"x0": None}, self.truth).predict(self.x)
        self.errors = self.family.on(-180, 180)(*law.args).ppf(levels[2])
        self.y = law.kwds["loc"] + self.errors

    def fit(self, y: np.ndarray, X: np.ndarray) -> Any:
        recorded = self.step * np.round(y / self.step) if self.step else y
        return sc.regress(self.family, recorded % 360, X, self.link, resolution=self.step)


def terms(sample: Sample) -> list[float]:
    """Tell whether the idle covariate is found: beside the true one, or alone for a Möbius map."""
    both = sample.y, np.c_[sample.x, sample.idle]
    fit = sample.fit(sample.errors, sample.idle) if sample.link == "mobius" else sample.fit(*both)
    *_, test = fit.test_terms().values()
    return [test.pvalue <= 0.05]


def fits(sample: Sample) -> list[float]:
    """Return the share of the true model's intervals that cover, and whether `check` rejects it."""
    fit = sample.fit(sample.y, sample.x)
    pairs = zip(sample.truth.items(), fit.confidence_interval(), strict=True)
    hits = np.hstack([ends.contains(value) for (key, value), ends in pairs if key != "sense"])
    return [hits.mean(), fit.check.pvalue <= 0.05]


TRIALS = {
    "terms": (terms, {"`test_terms`": SIZE}),
    "fits": (fits, {"Intervals": COVERAGE, "`check`": SIZE}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--samples", type=int, default=500, help="for each step of rounding")
    parser.add_argument("--only", nargs="*", default=[""], help="run rows with any of these")
    options = parser.parse_args()
    trial, goals = TRIALS[options.trial]
    headings = [f"{name}{kind}" for name in goals for kind in (", exact", ", 10°", ", both")]
    print(f"| Link | Errors | Rows | ρ | {' | '.join(headings)} |\n{'|---' * (4 + len(headings))}|")
    for setting in settings():
        name = " ".join(map(str, setting))
        if not any(text in name for text in options.only):
            continue
        rng = np.random.default_rng([options.seed, zlib.crc32((options.trial + name).encode())])
        totals = np.zeros((2, len(goals)))
        for (row, step), _ in product(enumerate((0, 10)), range(options.samples)):
            with suppress(FitError):  # Such a sample is neither covered nor rejected.
                totals[row] += trial(Sample(setting, step, rng))
        columns = zip(100.0 * totals.T / options.samples, goals.values(), strict=True)
        cells = [shown(rate, *goal) for own, goal in columns for rate in (*own, own.mean())]
        print(f"| {' | '.join([*map(str, setting), *cells])} |", flush=True)


if __name__ == "__main__":
    main()
