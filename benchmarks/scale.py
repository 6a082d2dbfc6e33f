"""Growth from 1e6 to 1e7 values, and the cost of import. Run as ``python -m benchmarks.scale``."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .cases import POINTWISE, Case, Inputs, our_call
from .timing import parse_options, readable, table, versions, wanted

FAMILIES = "wrapcauchy", "vonmises", "wrapnorm"
SIZES = 10**6, 10**7
# Linear growth is 10. The rest allows for the caches, which hold only the smaller input.
MOST_GROWTH = 15.0
MOST_MEGABYTES = 32.0
MOST_IMPORT_SHARE = 0.1
_TIME_IMPORTS = """
from time import process_time as now
start = now(); import scipy.stats; middle = now(); import scipy_circular
print(middle - start, now() - middle)
"""


def cost(call: Callable[[], Any], count: int) -> tuple[float, float]:
    """Return the processor time, and the peak of allocated megabytes beyond the result."""
    tracemalloc.start()
    size = np.asarray(call()).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = timeit.repeat(call, timer=time.process_time, repeat=2, number=count)
    return min(times) / count, (peak - size) / 1e6


def costs_by_size(case: Case, seed: int) -> Iterator[tuple[float, float]]:
    inputs = Inputs(case, seed)
    for size in SIZES:
        # Rounds of equal length meet the same disturbances.
        yield cost(our_call(inputs.job(case.frame, size), case.frame), SIZES[1] // size)


def marked(text: str, met: bool) -> str:
    return text if met else f"{text} (missed)"


def row(family: str, methods: list[str], seed: int) -> list[str]:
    """Describe the worst of these methods, by each measure."""
    costs = [list(costs_by_size(Case(family, method, SIZES[1]), seed)) for method in methods]
    (small_times, small_peaks), (times, peaks) = np.transpose(costs, (1, 2, 0))
    growth, small_peak, peak = max(times / small_times), max(small_peaks), max(peaks)
    limit = MOST_GROWTH * small_peak if methods == ["fit"] else MOST_MEGABYTES
    return [
        f"`{family}`, {methods[0] if len(methods) == 1 else 'evaluations and draws'}",
        readable(max(times)),
        marked(f"{growth:.1f}", growth <= MOST_GROWTH),
        f"{small_peak:.1f} MB",
        marked(f"{peak:.1f} MB", peak <= limit),
    ]


def import_cost() -> str:
    # The first run compiles both packages to bytecode, as installing them does.
    with tempfile.TemporaryDirectory() as cache:
        settings = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-c", _TIME_IMPORTS]
        runs = [subprocess.check_output(command, env=settings) for _ in range(6)]
    theirs, ours = np.min([list(map(float, run.split())) for run in runs], axis=0)
    share = marked(f"{ours / theirs:.1%}", ours <= MOST_IMPORT_SHARE * theirs)
    return (
        f"`import scipy_circular` adds {readable(ours)} to the {readable(theirs)} of "
        f"`import scipy.stats`, or {share}."
    )


def lines(seed: int, only: list[str]) -> Iterator[str]:
    groups = [method for method in POINTWISE if method != "fit"], ["fit"]
    yield from table(
        ["Work", "Time at 1e7", "Growth in time", "Memory at 1e6", "Memory at 1e7"],
        (
            row(family, group, seed)
            for family in FAMILIES
            if wanted(family, only)
            for group in groups
        ),
    )
    yield f"\n{import_cost()}"


def main() -> None:
    options = parse_options(__doc__)
    print(versions(), end="\n\n")
    for line in lines(options.seed, options.only):
        print(line)


if __name__ == "__main__":
    main()
