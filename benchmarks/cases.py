"""The calls that the sweep times, and their seeded inputs."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import scipy_circular as sc

from .peers import Job
from .timing import LONG, Row

PI = np.pi
SHAPES = {
    "wrapcauchy": {"low": 0.05, "moderate": 0.6, "extreme": 1 - 1e-8},
    "vonmises": {"low": 0.1, "moderate": 3.0, "extreme": 1e6},
    "wrapnorm": {"low": 2.5, "moderate": 0.7, "extreme": 1e-3},
    "circuniform": {"moderate": None},
}
POINTWISE = ["pdf", "logpdf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf", "prob", "rvs", "fit"]
SUMMARIES = {
    **dict.fromkeys(["freeze", "support", "mean", "median", "mode", "var", "std", "stats"], ()),
    **dict.fromkeys(["entropy", "mean_resultant_length", "circvar", "circstd"], ()),
    "interval": (0.9,),
    "moment": (2,),
    "trig_moment": (2,),
    "expect": (np.cos,),
}
# The low and high ends of a window, and the mean direction.
Frame = tuple[float, float, float]
FRAMES = {"degrees": (0.0, 360.0, 100.0), "loc on the seam": (-PI, PI, PI)}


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

    @property
    def long(self) -> bool:
        """Whether it is held to the full goal, and not only to beating SciPy."""
        return self.method == "fit" or (self.size or 1) >= LONG

    @property
    def frame(self) -> Frame:
        family = getattr(sc, self.family)
        return FRAMES.get(self.variant, (family.a, family.b, 1.0))


def cases() -> Iterator[Case]:
    """Yield each method frozen and not at four sizes, and then with one thing changed at a time."""
    for family, method in itertools.product(SHAPES, [*POINTWISE, *SUMMARIES]):
        if (family, method) == ("circuniform", "fit"):
            continue  # It has nothing to estimate.
        sizes = [None, 100, 10**4, 10**6][method == "fit" :] if method in POINTWISE else [None]
        for size in sizes:
            case = Case(family, method, size)
            yield case
            if method not in ("fit", "freeze"):
                yield replace(case, frozen=True)
            if size != 10**6:
                yield from (replace(case, variant=variant) for variant in FRAMES)
                others = (c for c in SHAPES[family] if c != "moderate")
                yield from (replace(case, concentration=c) for c in others)
        if family != "circuniform" and method not in ("fit", "freeze", "expect"):
            yield from (Case(family, method, n, variant="array shapes") for n in (100, 10**4))


class Inputs:
    """A case's random inputs, which can be laid out in any window and cut to any length."""

    def __init__(self, case: Case, seed: int) -> None:
        self.case, self.count = case, case.size or 1
        self.rng = rng = np.random.default_rng([seed, self.count])
        shape = SHAPES[case.family][case.concentration]
        self.shapes = [] if shape is None else [shape]
        if case.variant == "array shapes":
            self.shapes = [shape * rng.uniform(0.5, 1.5, self.count)]
        family = getattr(sc, case.family).on(-PI, PI)
        draws = family.rvs(*self.shapes, size=self.count, random_state=rng)
        # Half of the angles are typical of the law, and half are anywhere.
        typical = rng.random(self.count) < (1.0 if case.method == "fit" else 0.5)
        self.offsets = np.where(typical, draws, rng.uniform(-PI, PI, self.count))
        self.levels = rng.random(self.count)

    def job(self, frame: Frame, count: int) -> Job:
        (low, high, loc), case = frame, self.case
        part = 0 if case.size is None else slice(count)
        unit = (high - low) / (2 * PI)
        shapes = [shape[part] if np.ndim(shape) else shape for shape in self.shapes]
        shapes = tuple(shape * unit if case.family == "wrapnorm" else shape for shape in shapes)
        x, q = sc.wrap(loc + unit * self.offsets[part], low, high), self.levels[part]
        special = {"ppf": (q,), "isf": (q,), "prob": (x, low + (high - low) * q), "rvs": ()}
        args = {**special, **SUMMARIES}.get(case.method, (x,))
        draws = {"size": case.size and count, "random_state": self.rng}
        kwds = draws if case.method == "rvs" else {}
        return Job(case.family, shapes, case.method, args, kwds, case.frozen)


def our_call(job: Job, frame: Frame) -> Callable[[], Any]:
    low, high, loc = frame
    family = getattr(sc, job.family).on(low, high)
    if job.frozen:
        return partial(getattr(family(*job.shapes, loc), job.method), *job.args, **job.kwds)
    parameters = {"fit": (), "expect": (job.shapes, loc)}.get(job.method, (*job.shapes, loc))
    return partial(getattr(family, job.method), *job.args, *parameters, **job.kwds)


def long_calls(rng: np.random.Generator) -> Iterator[Row]:
    """Yield the fits and the long calls, without their peers."""
    seed = int(rng.integers(2**32))
    for case in cases():
        if case.long and not case.frozen:
            job = Inputs(case, seed).job(case.frame, case.size)
            yield Row(f"sweep: {case}", our_call(job, case.frame))
