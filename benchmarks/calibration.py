"""Coverage of 95% intervals and size of 5% tests, on simulated data.

Run as ``python -m benchmarks.calibration``. Directions lie on the seam of a window in degrees.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import FitError

import scipy_circular as sc
from scipy_circular._core.layout import Layout

from . import designs

SETTINGS = [(30, 0), (30, 10), (300, 0), (300, 10)]
COVERAGE, SIZE = (93.0, 97.0), (3.5, 6.5)
# The correlations of the dependent samples, their size, and their goals.
CORRELATIONS, LENGTH = (0.0, 0.5, 0.85, 0.95), 2000
DEPENDENT_COVERAGE, DEPENDENT_SIZE = (92.0, 97.0), (0.0, 8.0)
# With 19 resamples a test at 5% has the same size as with more, and only less power.
RESAMPLES = 19
REFUSED = "no estimate"
# Samples for the intervals and for the test, where a fit takes milliseconds. A test of four
# angles takes seconds, which is too long to repeat.
TORUS_SAMPLES = {
    "kato_pewsey": (300, 1000),
    "bivariate_vonmises": (150, 500),
    "wehrly_johnson_copula": (500, 2000),
    "trivariate_copula": (300, 1000),
    "torus_copula": (600, 0),
    "torus_joint": (300, 1000),
}


class Case(NamedTuple):
    """`trial` maps a sample, its step and a generator to named successes."""

    name: str
    law: Any
    trial: Callable[[np.ndarray, int, np.random.Generator], dict[str, bool]]
    goal: tuple[float, float]
    samples: int


def covers(law: Any, fit: tuple, x: np.ndarray, step: int, rng: Any) -> dict[str, bool]:
    result = sc.estimate(fit[0], x, *fit[1:], resolution=step)
    truth = Layout(law)
    truth = truth.arranged(truth.numbers)

    def walk(intervals: Any, true: Any) -> Iterator[bool]:
        if hasattr(intervals, "contains"):
            yield from np.ravel(intervals.contains(true))
        else:
            for pair in zip(intervals, true, strict=True):
                yield from walk(*pair)

    hits = dict(
        zip(
            Layout(law).names,
            walk(result.confidence_interval(rng=rng), truth),
            strict=True,
        )
    )
    found = {label: hits[label] for label in result.labels}
    # Fewer samples are affordable on the torus, so its parameters share one row.
    return found if x.ndim == 1 else {"": np.mean(list(found.values()))}


def misfit(fit: tuple, statistic: str, x: np.ndarray, step: int, rng: Any) -> dict[str, bool]:
    options = {"statistic": statistic, "n_resamples": RESAMPLES, "rng": rng}
    return {"": sc.goodness_of_fit(fit[0], x, *fit[1:], **options).pvalue <= 0.05}


def checked(family: Any, x: np.ndarray, step: int, rng: Any) -> dict[str, bool]:
    return {"": sc.estimate(family, x).check.pvalue <= 0.05}


def dependence(x: np.ndarray, step: int, rng: Any) -> dict[str, bool]:
    return {"": sc.independence_test(*x.T, high=360, n_resamples=199, rng=rng).pvalue <= 0.05}


def cases() -> Iterator[Case]:
    def degrees(name: str) -> Any:
        return getattr(sc, name).on(0, 360)

    cauchy, chain = degrees("circcauchy")(0.6, 0.0), np.diag([-0.15, 0.1, -0.12], 1)
    models = [
        (degrees(name), params)
        for name, params in [
            ("circcauchy", (0.6, 0.0)),
            ("vonmises", (2.0, 0.0)),
            ("wrapnorm", (50.0, 0.0)),
            ("kato_pewsey", ((0.0, 0.0), (0.5, 0.6), 0.5)),
            ("bivariate_vonmises", ((0.0, 0.0), (2.0, 3.0), [[0.0, 0.0], [0.0, 1.5]])),
            ("wehrly_johnson_copula", (cauchy, 1)),
            ("trivariate_copula", (-2.0, -1.25, 0.4)),
            ("torus_copula", (chain + chain.T, 1.0)),
            ("torus_joint", (sc.wehrly_johnson_copula(cauchy), [cauchy, cauchy])),
        ]
    ]
    for family, params in models:
        law, fit = family(*params), (family,)
        if family.name == "torus_joint":
            fit += (sc.wehrly_johnson_copula, sc.circcauchy)
        samples, tested = TORUS_SAMPLES.get(family.name, (2000, 2000))
        yield Case(f"interval, {family.name}", law, partial(covers, law, fit), COVERAGE, samples)
        for statistic in ("watson", "kuiper") if family.name == "vonmises" else ("watson",):
            trial = partial(misfit, fit, statistic)
            yield Case(f"{statistic} test, {family.name}", law, trial, SIZE, tested)
    for family, shapes, samples in [
        (sc.cardioid, (0.3,), 600),
        (sc.kato_jones, (0.5, 0.6, 25.0), 150),
        (sc.jones_pewsey, (1.5, -0.5), 150),
        (sc.sine_skewed(sc.circcauchy), (0.6, 0.5), 300),
    ]:
        law = family.on(0, 360)(*shapes, 0.0)
        yield Case(
            f"interval, {family.name}", law, partial(covers, law, (law.dist,)), COVERAGE, samples
        )
    two = sc.mixture(degrees("vonmises"), 2)
    winds = two([degrees("vonmises")(6.0, 0.0), degrees("vonmises")(10.0, 150.0)], [0.75, 0.25])
    yield Case("interval, mixture", winds, partial(covers, winds, (two,)), COVERAGE, 400)
    for family, law in (two, winds), (cauchy.dist, cauchy):
        yield Case(f"check, {family.name}", law, partial(checked, family), SIZE, 400)
    for name, xi in ("uniform", 0.0), ("concentrated", 0.8):
        law = degrees("kato_pewsey")((0, 0), (xi, xi), 0.0)
        yield Case(f"independence_test, {name}", law, dependence, SIZE, 5000)


def rates(case: Case, n: int, step: int, samples: int, seed: int) -> dict[str, float]:
    """Return percentages. A sample with no estimate counts as neither covered nor rejected."""
    rng = np.random.default_rng([seed, zlib.crc32(case.name.encode()), n, step])
    totals = {REFUSED: 0.0}
    for _ in range(samples):
        x = case.law.rvs(size=n, random_state=rng)
        try:
            hits = case.trial(step * np.round(x / step) % 360 if step else x, step, rng)
        except FitError:
            hits = {REFUSED: True}
        for label, hit in hits.items():
            totals[label] = totals.get(label, 0) + float(hit)
    return {label: 100.0 * total / samples for label, total in totals.items()}


def outcomes(sample: designs.Sample, every_kind: bool, rng: Any) -> dict[str, bool]:
    """Tell which intervals cover and which tests reject, under the default options."""
    x, law, options = sample
    fit, found = sc.estimate(law.dist, x, **options), {}
    for method in ("profile", "wald", "bootstrap")[: 3 if every_kind else 1]:
        intervals = fit.confidence_interval(method=method, n_resamples=199, rng=rng)
        for label, interval, true in zip(fit.labels, intervals, law.args, strict=False):
            found[f"{method} interval `{label}`"] = true in interval
    if every_kind:
        share = fit.derived(lambda law: law.prob(0, 90))
        found["derived interval"] = law.prob(0, 90) in share.interval
    found["check"] = fit.check.pvalue <= 0.05
    for statistic in ("watson", "kuiper")[: 1 + every_kind]:
        test = sc.goodness_of_fit(fit, statistic=statistic, n_resamples=RESAMPLES, rng=rng)
        found[f"{statistic} test"] = test.pvalue <= 0.05
    return found


def dependent_rows(process: designs.Process, samples: int, seed: int) -> Iterator[str]:
    columns = []
    for rho in CORRELATIONS:
        rng = np.random.default_rng([seed, zlib.crc32(process.__name__.encode()), round(100 * rho)])
        every_kind = process is designs.chain  # Its cells make the bootstrap quick.
        columns.append(
            [outcomes(process(LENGTH, rho, rng), every_kind, rng) for _ in range(samples)]
        )
    for label in columns[0][0]:
        goal = DEPENDENT_COVERAGE if "interval" in label else DEPENDENT_SIZE
        found = (100.0 * np.mean([trial[label] for trial in column]) for column in columns)
        cells = " | ".join(shown(rate, *goal) for rate in found)
        yield f"| {process.__name__.replace('_', ' ')}: {label} | {samples} | {cells} |"


def shown(rate: float, low: float, high: float) -> str:
    """Put a rate outside its band in bold."""
    return f"{rate:.1f}" if low <= round(rate, 1) <= high else f"**{rate:.1f}**"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", nargs="*", default=[""], help="run rows that contain any of these"
    )
    parser.add_argument("--effort", type=float, default=1.0, help="a factor on the samples")
    options = parser.parse_args()
    headings = [f"n = {n}" + f", {step}°" * bool(step) for n, step in SETTINGS]
    print(f"| Per cent | Samples | Error | {' | '.join(headings)} | Mean |\n{'|---' * 8}|")
    for case in cases():
        if case.samples and any(text in case.name for text in options.only):
            samples = round(case.samples * options.effort)
            columns = [rates(case, *setting, samples, options.seed) for setting in SETTINGS]
            error = 100.0 * (0.05 * 0.95 / samples) ** 0.5
            for label in columns[0]:
                found = [column[label] for column in columns]
                name, goal = f"{case.name} `{label}`" if label else case.name, case.goal
                if label == REFUSED:
                    if not any(found):
                        continue
                    name, goal = f"{case.name}: {label}", (0.0, 100.0)
                cells = " | ".join(shown(rate, *goal) for rate in [*found, np.mean(found)])
                print(f"| {name} | {samples} | {error:.1f} | {cells} |", flush=True)
    print(f"\n| Per cent | Samples | {' | '.join(f'ρ = {rho:g}' for rho in CORRELATIONS)} |")
    print(f"{'|---' * (2 + len(CORRELATIONS))}|")
    for process in designs.PROCESSES:
        if any(text in f"dependent {process.__name__}" for text in options.only):
            rows = dependent_rows(process, round(800 * options.effort), options.seed)
            print(*rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
