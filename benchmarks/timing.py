"""Time our code beside a peer in the same run, and print the ratios."""

import argparse
import itertools
import math
import platform
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.introspect import opt_func_info

# NumPy vectorises `tan` only with AVX-512. Some goals are lower without.
VECTOR_TAN = not opt_func_info("^tan$", "float64")["tan"]["dd"]["current"].startswith("baseline")
BUDGET = 0.006  # Seconds that the sweep spends on timing one call.


@dataclass
class Row:
    """One piece of work. `peer_share` is the part of it that the peer is timed on."""

    work: str
    ours: Callable[[], object]
    peer: Callable[[], object]
    peer_name: str = "SciPy"
    goal: float = 2.0
    peer_share: float = 1.0


Rows = Callable[[np.random.Generator], Iterable[Row]]


def seconds(*functions: Callable[[], object], budget: float = 0.2) -> list[float]:
    """Return each function's best time for one call, from rounds in which they take turns."""

    def timed(function: Callable[[], object], calls: int) -> float:
        function()  # Untimed: the other function has left the caches and the heap in its own state.
        start = time.perf_counter()
        for _ in range(calls):
            function()
        return (time.perf_counter() - start) / calls

    first = [timed(function, 1) for function in functions]
    calls = [max(1, int(0.002 / once)) for once in first]
    round_length = sum(once * n for once, n in zip(first, calls, strict=True))
    rounds = [
        [timed(function, n) for function, n in zip(functions, calls, strict=True)]
        for _ in range(max(2, int(budget / round_length)))
    ]
    return np.min(rounds, axis=0).tolist()


def quick_seconds(function: Callable[[], object]) -> float:
    """Return the best time for one call of a function that has been called before."""
    best, spent, calls, rounds = np.inf, 0.0, 1, 0
    while spent < BUDGET or (rounds < 3 and spent < 5 * BUDGET):
        lasted = timeit.timeit(function, number=calls)
        best, spent, rounds = min(best, lasted / calls), spent + lasted, rounds + 1
        calls = max(1, int(3e-4 / best))
    return best


def readable(time_in_seconds: float) -> str:
    for unit, size in ("s", 1.0), ("ms", 1e-3):
        if time_in_seconds >= 0.9995 * size:
            return f"{time_in_seconds / size:.3g} {unit}"
    return f"{time_in_seconds / 1e-6:.3g} µs"


def rounded(ratio: float) -> str:
    """Round down, so that a miss never shows as its goal."""
    places = max(0, 1 - math.floor(math.log10(ratio)))
    return f"{math.floor(ratio * 10**places) / 10**places:,.{places}f}"


class Result(NamedTuple):
    work: str
    our_time: float
    peer_name: str
    ratio: float
    goal: float | None  # None if the peer's answer is wrong.
    note: str = ""

    @property
    def missed(self) -> bool:
        return self.goal is not None and self.ratio < self.goal

    def __str__(self) -> str:
        ratio = "none" if self.goal is None else rounded(self.ratio)
        goal = "none" if self.goal is None else f"{self.goal:g}" + " (missed)" * self.missed
        peer = self.peer_name + (f" ({self.note})" if self.note else "")
        return f"| {self.work} | {readable(self.our_time)} | {peer} | {ratio} | {goal} |"


def measure(row: Row) -> Result:
    ours, peer = seconds(row.ours, row.peer)
    return Result(row.work, ours, row.peer_name, peer / row.peer_share / ours, row.goal)


def parse_options(description: str | None, parts: Iterable[str] = ()) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    if parts:
        parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--seed", type=int, default=0, help="seed of the inputs")
    parser.add_argument("--only", default="", help="run the rows whose name contains this text")
    return parser.parse_args()


def versions() -> str:
    return f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"


def table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    """Yield the lines of a Markdown table."""
    for cells in itertools.chain([header, ["---"] * len(header)], rows):
        yield f"| {' | '.join(cells)} |"


def report(results: Iterable[Result]) -> None:
    print(versions())
    print("\n| Work | Our time | Peer | Times faster | Goal |\n|---|---|---|---|---|")
    for result in results:
        print(result)


def measure_all(rows: Rows, seed: int, only: str) -> Iterator[Result]:
    rng = np.random.default_rng(seed)
    for row in rows(rng):
        if only in row.work:
            # Timed calls draw from it as often as time allows, which must not move later inputs.
            state = rng.bit_generator.state
            yield measure(row)
            rng.bit_generator.state = state


def main(rows: Rows) -> None:
    """Run a benchmark from the command line and print a Markdown table."""
    options = parse_options(rows.__doc__)
    report(measure_all(rows, options.seed, options.only))
