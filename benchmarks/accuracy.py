"""Measure us, SciPy and pycircstat2 against mpmath. Run as ``python -m benchmarks.accuracy``.

Each library is asked in its own window, so a difference of convention never counts as an error.
"""

import importlib.metadata
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

import scipy_circular as sc
from tests import hard_cases
from tests.oracle import Exact

from .peers import Job, Peer, Pycircstat2, SciPy
from .timing import parse_options, versions

OURS = "scipy_circular"
FAMILIES = {"wrapcauchy": "circcauchy", "vonmises": "vonmises", "wrapnorm": "wrapnorm"}
GROUPS = {
    "pdf, logpdf": ("pdf", "logpdf"),
    "cdf, sf": ("cdf", "sf"),
    "logcdf, logsf": ("logcdf", "logsf"),
    "ppf, isf": ("ppf", "isf"),
}


def shapes(family: str) -> Iterator[float]:
    for shape in hard_cases.SHAPES[FAMILIES[family]]:
        # pycircstat2 takes exp(-sigma**2/2). Its rounding must not count against that library.
        if family == "wrapnorm" and (length := math.exp(-0.5 * shape**2)) < 1:
            shape = math.sqrt(-2 * math.log(length))
        if shape:  # The peers do not have the uniform limit.
            yield shape


def is_right(exact: Exact, method: str, point: float, value: float) -> bool:
    if method in GROUPS["ppf, isf"]:
        return math.isfinite(value) and exact.brackets(method, value, point)
    return exact.excess(method, [value], point) <= 1


def peer_value(peer: Peer, job: Job) -> float:
    """Return the peer's answer, or NaN if it refuses, crashes or hangs."""
    with suppress(TimeoutError):
        if outcome := peer.run(job, timed=False):
            return float(outcome[0])
    return math.nan


def verdicts(peer: Peer, family: str, rng: np.random.Generator) -> Iterator[tuple[str, str, bool]]:
    """Yield a group of methods, a library and whether it is right, for each value on the grid."""
    low, high, loc = peer.frame(family)
    ours = getattr(sc, family).on(low, high)
    for shape in shapes(family):
        if isinstance(peer, Pycircstat2):  # SciPy's `loc` would move the window.
            loc = rng.uniform(low, high)
        exact = Exact(family, shape, loc, low, high)
        # The window's two ends are left out, because libraries differ on which belongs to it.
        x = [x for x in hard_cases.angles(ours, shape, loc, rng) if low < x < high]
        for group, methods in GROUPS.items():
            points = hard_cases.levels(rng) if group == "ppf, isf" else x
            # One value at a time, because some of pycircstat2's methods refuse arrays.
            for method, point in itertools.product(methods, points):
                job = Job(family, (shape,), method, (point,), {}, loc=loc)
                value = float(getattr(ours, method)(point, shape, loc))
                yield group, OURS, is_right(exact, method, point, value)
                yield group, peer.name, is_right(exact, method, point, peer_value(peer, job))


def share(marks: list[bool]) -> str:
    # Rounded down, so that 100% means every value.
    return f"{100 * sum(marks) // len(marks)}% of {len(marks):,}" if marks else "not offered"


def main() -> None:
    options = parse_options(__doc__)
    families = [family for family in FAMILIES if options.only in family]
    marks: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for peer in SciPy(), Pycircstat2():
        with closing(peer):
            for family in families:
                if peer.law(Job(family, (0.5,), "pdf", (), {})) is None:
                    continue
                rng = np.random.default_rng(options.seed)
                for group, name, right in verdicts(peer, family, rng):
                    marks[f"`{family}`", group, name].append(right)
                    marks["all", "all", name].append(right)
    names = [OURS, SciPy.name, Pycircstat2.name]
    print(f"{versions()}, pycircstat2 {importlib.metadata.version('pycircstat2')}\n")
    print(f"| Family | Methods | {' | '.join(names)} |\n|---|---|---|---|---|")
    for row in [*((f"`{f}`", group) for f in families for group in GROUPS), ("all", "all")]:
        print("|", " | ".join([*row, *(share(marks[*row, name]) for name in names)]), "|")


if __name__ == "__main__":
    main()
