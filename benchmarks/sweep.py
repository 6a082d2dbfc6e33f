"""Time every public call beside its fastest correct peer, and list the worst ratios first.

Each method of each circular family is timed frozen and unfrozen at four sizes, and then with one
thing changed at a time. The rows of the other benchmarks follow in the same list.
"""

import importlib
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import scipy_circular as sc

from . import peers
from .timing import Result, measure, parse_options, report, seconds

PI = np.pi
OTHER_BENCHMARKS = ["circle", "algebra", "torus", "inference"]
SHAPES = {
    "wrapcauchy": {"low": 0.05, "moderate": 0.6, "extreme": 1 - 1e-8},
    "vonmises": {"low": 0.1, "moderate": 3.0, "extreme": 1e6},
    "wrapnorm": {"low": 2.5, "moderate": 0.7, "extreme": 1e-3},
    "circuniform": {"moderate": None},
}
POINTWISE = ["pdf", "logpdf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf", "prob", "rvs", "fit"]
SUMMARIES = {
    **dict.fromkeys("freeze support mean median mode var std stats entropy".split(), ()),
    **dict.fromkeys(["mean_resultant_length", "circvar", "circstd"], ()),
    "interval": (0.9,),
    "moment": (2,),
    "trig_moment": (2,),
    "expect": (np.cos,),
}
# Their meaning depends on the library's convention, or they are random, so only time is compared.
UNCHECKED = {
    "rvs",
    "fit",
    "freeze",
    "support",
    "mean",
    "median",
    "mode",
    "interval",
    "moment",
    "stats",
    "var",
    "std",
}
# A peer is timed on as much of the input as it gets through in about this many seconds.
PEER_PATIENCE = 0.05


@dataclass(frozen=True)
class Case:
    family: str
    method: str
    size: int | None = None
    frozen: bool = False
    concentration: str = "moderate"
    variant: str = ""

    def __str__(self) -> str:
        traits = [
            "scalar" if self.size is None else f"n = {self.size:,}",
            "frozen" * self.frozen,
            f"{self.concentration} concentration" * (self.concentration != "moderate"),
            self.variant,
        ]
        return f"{self.family}.{self.method}, " + ", ".join(filter(None, traits))


def cases() -> Iterator[Case]:
    for family, method in itertools.product(SHAPES, [*POINTWISE, *SUMMARIES]):
        sizes = [None, 100, 10**4, 10**6][method == "fit" :] if method in POINTWISE else [None]
        for size in sizes:
            case = Case(family, method, size)
            yield case
            if method not in ("fit", "freeze"):
                yield replace(case, frozen=True)
            if size == 10**6:
                continue
            yield from (
                replace(case, variant=variant) for variant in ("degrees", "loc on the seam")
            )
            yield from (replace(case, concentration=c) for c in SHAPES[family] if c != "moderate")
        if family != "circuniform" and method not in ("fit", "freeze", "expect"):
            yield from (Case(family, method, n, variant="array shapes") for n in (100, 10**4))


class Inputs:
    """A case's random inputs, which can be laid out in any window and cut to any length."""

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng, count = case, rng, case.size or 1
        shape = SHAPES[case.family][case.concentration]
        self.shapes = [] if shape is None else [shape]
        if case.variant == "array shapes":
            self.shapes = [shape * rng.uniform(0.5, 1.5, count)]
        draws = getattr(sc, case.family).on(-PI, PI).rvs(*self.shapes, size=count, random_state=rng)
        # Half of the angles are typical of the law, and half are anywhere.
        typical = rng.random(count) < (1.0 if case.method == "fit" else 0.5)
        self.offsets = np.where(typical, draws, rng.uniform(-PI, PI, count))
        self.levels = rng.random(count)

    def job(self, frame: tuple[float, float, float], count: int) -> tuple[tuple, tuple, dict]:
        """Return the shapes, the leading arguments and the keywords."""
        (low, high, loc), case = frame, self.case
        part = 0 if case.size is None else slice(count)
        unit = (high - low) / (2 * PI)
        shapes = [shape[part] if np.ndim(shape) else shape for shape in self.shapes]
        shapes = tuple(shape * unit if case.family == "wrapnorm" else shape for shape in shapes)
        x, q = sc.wrap(loc + unit * self.offsets[part], low, high), self.levels[part]
        if case.method == "rvs":
            return shapes, (), {"size": case.size and count, "random_state": self.rng}
        special = {"ppf": (q,), "isf": (q,), "prob": (x, low + (high - low) * q), **SUMMARIES}
        return shapes, special.get(case.method, (x,)), {}

    def our_call(self, frame: tuple[float, float, float], count: int) -> Any:
        case, (low, high, loc) = self.case, frame
        family = getattr(sc, case.family).on(low, high)
        shapes, args, kwds = self.job(frame, count)
        if case.frozen:
            return partial(getattr(family(*shapes, loc), case.method), *args, **kwds)
        parameters = {"fit": (), "expect": (shapes, loc)}.get(case.method, (*shapes, loc))
        return partial(getattr(family, case.method), *args, *parameters, **kwds)


def try_peer(peer: peers.Peer, inputs: Inputs) -> tuple[bool, float] | None:
    """Return whether the peer agrees with us to 6 digits, and its time for the whole input."""
    case, frame = inputs.case, peer.frame(inputs.case.family)
    if not peer.survives(case.family, inputs.shapes, case.method):
        return None
    whole = case.size or 1
    count = min(whole, 100 if case.method in ("fit", "pdf", "logpdf", "rvs") else 10)
    while True:
        shapes, args, kwds = inputs.job(frame, count)
        if (outcome := peer.run(case.family, shapes, case.frozen, case.method, args, kwds)) is None:
            return None
        answer, time = outcome
        if count == whole or time > PEER_PATIENCE / 3:
            break
        count = min(whole, 10 * count)
    if case.method in UNCHECKED:
        return True, time * whole / count
    ours = np.ravel(inputs.our_call(frame, count)())
    floor = 1e-9 if case.method in ("expect", "trig_moment", "mean_resultant_length") else 1e-300
    right = np.size(answer) == ours.size and np.allclose(np.ravel(answer), ours, 1e-6, floor)
    return right, time * whole / count


def numpy_baseline(inputs: Inputs) -> float:
    """Time the summary of 1000 draws that a user with no such method would take instead."""
    shapes = [np.ravel(shape)[0] for shape in inputs.shapes]
    x = getattr(sc, inputs.case.family).rvs(*shapes, size=1000, random_state=0)
    return seconds(lambda: abs(np.exp(1j * x).mean()), budget=0.02)[0] * (inputs.case.size or 1)


def contest(case: Case, libraries: list[peers.Peer], seed: int) -> Result:
    inputs = Inputs(case, np.random.default_rng([seed, case.size or 0]))
    frames = {"degrees": (0.0, 360.0, 100.0), "loc on the seam": (-PI, PI, PI)}
    family = getattr(sc, case.family)
    frame = frames.get(case.variant, (family.a, family.b, 1.0))
    (ours,) = seconds(inputs.our_call(frame, case.size or 1), budget=0.03)
    outcomes = {peer.name: found for peer in libraries if (found := try_peer(peer, inputs))}
    if not outcomes:
        return Result(str(case), ours, "NumPy on 1000 draws", numpy_baseline(inputs) / ours, 2.0)
    name = min(outcomes, key=lambda name: (not outcomes[name][0], outcomes[name][1]))
    right, time = outcomes[name]
    wrong = [name for name, (agrees, _) in outcomes.items() if not agrees]
    note = f"wrong: {', '.join(wrong)}" if wrong else ""
    return Result(str(case), ours, name, time / ours, 2.0 if right else None, note)


def main() -> None:
    options, libraries = parse_options(__doc__), peers.installed()
    print("Peers:", ", ".join(peer.name for peer in libraries))
    results = []
    for case in (case for case in cases() if options.only in str(case)):
        results.append(contest(case, libraries, options.seed))
        print(results[-1], file=sys.stderr)
    for name in OTHER_BENCHMARKS:
        rows = importlib.import_module(f"benchmarks.{name}").rows(
            np.random.default_rng(options.seed)
        )
        results += [measure(row) for row in rows if options.only in row.work]
    report(sorted(results, key=lambda r: (r.goal is None, r.ratio / (r.goal or 1.0))))
    judged = [result for result in results if result.goal is not None]
    print(
        f"\n{sum(not result.missed for result in judged)} of {len(judged)} rows meet their goal, "
        f"with a median ratio of {np.median([result.ratio for result in judged]):.0f}. "
        f"In {len(results) - len(judged)} more, no peer is right."
    )


if __name__ == "__main__":
    main()
