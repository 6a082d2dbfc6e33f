"""How often the 5% tests of uniformity, homogeneity and independence reject a true hypothesis.

Run as ``python -m benchmarks.sizes``. The data are simulated, in degrees, about the seam.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from scipy import signal, special

import scipy_circular as sc
from scipy_circular._inference.tests import shuffles

from .calibration import SETTINGS, SIZE, shown

UNIFORMITY = ["rayleigh", "v", "kuiper", "watson", "rao", "hermans-rasson"]
HOMOGENEITY = ["watson", "wheeler", "mean", "watson-williams", "concentration"]
# With 99 resamples a test at 5% has the same size as with more, and only less power.
RESAMPLES = 99
SERIES, GROUP = 2000, 10


class Source:
    """Draws normal rows: independent, an autoregression, or alike within groups."""

    def __init__(self, rng: Any, step: int = 0, lag: float = 0.0, design: str = "") -> None:
        self.rng, self.step, self.lag, self.design = rng, step, lag, design

    def normal(self, n: int) -> np.ndarray:
        z = self.rng.normal(size=n)
        if self.design == "groups":
            return (z + self.rng.normal(size=n // GROUP).repeat(GROUP)) / 2**0.5
        z[1:] *= (1.0 - self.lag**2) ** 0.5
        return signal.lfilter([1.0], [1.0, -self.lag], z)

    def recorded(self, x: np.ndarray) -> np.ndarray:
        return (self.step * np.round(x / self.step) if self.step else x) % 360

    def uniform(self, n: int) -> np.ndarray:
        return self.recorded(np.degrees(np.arctan2(self.normal(n), self.normal(n))))

    def bell(self, n: int, sigma: float = 50.0, loc: float = 0.0) -> np.ndarray:
        return self.recorded(loc + sigma * self.normal(n))

    def options(self, *sizes: int) -> dict[str, Any]:
        """Return the keywords that describe one sample, or several."""
        found: dict[str, Any] = {}
        if self.design == "groups":
            found["groups"] = [np.arange(n) // GROUP + 1000 * i for i, n in enumerate(sizes)]
        if self.design == "weights":
            found["weights"] = [self.rng.exponential(size=n) for n in sizes]
        return {"high": 360} | {key: x if sizes[1:] else x[0] for key, x in found.items()}


def uniformity(method: str, source: Source, n: int) -> Any:
    options = source.options(n) | {"direction": 0 if method == "v" else None, "rng": source.rng}
    return sc.uniformity_test(source.uniform(n), method, **options)


def rayleigh(source: Source, n: int) -> Any:
    return sc.rayleigh_test(source.uniform(n), **source.options(n))


def homogeneity(method: str, count: int, source: Source, n: int) -> Any:
    """The samples are unequal in size, and in whatever the hypothesis leaves free."""
    sizes = [n, 2 * n // 30 * 10, n][:count]
    sigmas = [60, 25, 40] if method == "mean" else [50] * 3
    locs = [0, 103, 200] if method == "concentration" else [0] * 3
    samples = list(map(source.bell, sizes, sigmas[:count], locs[:count], strict=True))
    return sc.homogeneity_test(*samples, method=method, rng=source.rng, **source.options(*sizes))


def paired(method: str, source: Source, n: int) -> Any:
    common = 50.0 * source.normal(n)
    pair = [source.recorded(common + 25.0 * source.normal(n)) for _ in range(2)]
    options = source.options(n) | {"method": method, "rng": source.rng}
    return sc.homogeneity_test(*pair, paired=True, **options)


def independence(linear: bool, source: Source, n: int) -> Any:
    speed = 8.0 * np.sqrt(-special.log_ndtr(source.normal(n)))
    b = (speed.round() if source.step else speed) if linear else source.uniform(n)
    options = source.options(n) | {"n_resamples": RESAMPLES, "rng": source.rng}
    return sc.independence_test(source.bell(n), b, linear=linear, **options)


def trials() -> Iterator[tuple[str, Callable[[Source, int], Any]]]:
    for method in UNIFORMITY:
        yield f"uniformity, {method}", partial(uniformity, method)
    yield "`rayleigh_test`", rayleigh
    for method in HOMOGENEITY:
        for count in 2, 3:
            yield f"homogeneity, {method}, {count} samples", partial(homogeneity, method, count)
    for method in "moore", "watson", "mean":
        yield f"paired, {method}", partial(paired, method)
    yield "independence, two angles", partial(independence, False)
    yield "independence, circular-linear", partial(independence, True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--dependent", action="store_true", help="series, groups and weights")
    parser.add_argument("--only", nargs="*", default=[""], help="run rows with any of these")
    options = parser.parse_args()
    columns = {f"n = {n}" + f", {s}°" * bool(s): (n, {"step": s}) for n, s in SETTINGS}
    if options.dependent:
        columns = {
            "lag-1 0.5": (SERIES, {"lag": 0.5}),
            "lag-1 0.95, 10°": (SERIES, {"lag": 0.95, "step": 10}),
            "groups": (300, {"design": "groups"}),
            "weights": (300, {"design": "weights"}),
        }
    goal = (0.0, 8.0) if options.dependent else SIZE
    print(f"| Per cent | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, trial in trials():
        if any(text in name for text in options.only):
            cells = []
            for heading, (n, kind) in columns.items():
                seed = [options.seed, zlib.crc32((name + heading).encode())]
                source = Source(np.random.default_rng(seed), **kind)
                with mock.patch.object(shuffles, "USUAL_COUNTS", (RESAMPLES, RESAMPLES)):
                    hits = [trial(source, n).pvalue <= 0.05 for _ in range(options.samples)]
                cells.append(shown(100.0 * np.mean(hits), *goal))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
