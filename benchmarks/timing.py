"""Time our code beside a peer in the same run, and print the ratios.

A file of this folder joins the benchmark by having ``rows(rng)``, which yields `Row` objects. The
names in its list `HEADLINES`, if it has one, go into docs/speed.md.
"""

import argparse
import functools
import itertools
import math
import platform
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.lib.introspect import opt_func_info

# NumPy vectorises `tan` only with AVX-512. Some goals are lower without.
VECTOR_TAN = not opt_func_info("^tan$", "float64")["tan"]["dd"]["current"].startswith("baseline")
GOAL = 2.0  # Of every fit and resampling, and of a call of LONG values or more.
LONG = 10_000
BUDGET = 0.006  # Seconds that the sweep spends on timing one call.
# The seconds to spend on a row, and the fewest rounds.
THOROUGH, QUICK = (1.0, 4), (0.3, 1)

Call = Callable[[], Any]


@dataclass
class Row:
    """One piece of work, done by both sides from the same starting point.

    A frozen law keeps what it has computed, so build it inside `ours` unless the peer is given
    the same set-up. `peer_share` is the part of the work that the peer is timed on. With `rtol`,
    the two answers must agree. A row with no peer or no goal is timed, but not judged.
    `floor` names a part of our work that cannot be left out, and does that part alone.
    """

    work: str
    ours: Call
    peer: Call | None = None
    peer_name: str = "SciPy"
    goal: float | None = GOAL
    peer_share: float = 1.0
    rtol: float | None = None
    floor: tuple[str, Call] | None = None


Rows = Callable[[np.random.Generator], Iterable[Row]]


def goal_for(size: int | None, peer_name: str = "SciPy", long: float = GOAL) -> float | None:
    """Return the goal of a call on `size` values. A short one need only beat SciPy."""
    if (size or 1) >= LONG:
        return long
    return 1.0 if "SciPy" in peer_name else None


def uncached(call: Call) -> Call:
    """Return `call`, made to forget the tables that the package keeps for recent parameters.

    Caches of unlimited size hold constants such as quadrature nodes, which a peer keeps too.
    """
    caches = {
        value
        for name, module in list(sys.modules.items())
        if name.startswith("scipy_circular")
        for value in vars(module).values()
        if isinstance(value, functools._lru_cache_wrapper) and value.cache_info().maxsize
    }
    for cache in caches:
        cache.cache_clear()
    call()
    used = [cache for cache in caches if cache.cache_info().currsize]

    def afresh() -> Any:
        for cache in used:
            cache.cache_clear()
        return call()

    return afresh if used else call


def _cpu_seconds(function: Call, calls: int) -> float:
    return timeit.timeit(function, timer=time.process_time, number=calls) / calls


def seconds(*functions: Call, effort: tuple[float, int] = THOROUGH) -> list[float]:
    """Return each function's best processor time for a call, from rounds of taking turns."""
    (budget, fewest), first = effort, [_cpu_seconds(function, 1) for function in functions]
    calls = [max(1, int(0.005 / max(once, 1e-6))) for once in first]

    def timed(function: Call, count: int, once: float) -> float:
        if once < 0.05:
            function()  # The other function has left the caches and the heap in its own state.
        return _cpu_seconds(function, count)

    rounds, end = [], time.process_time() + budget
    while len(rounds) < fewest or time.process_time() < end:
        rounds.append(list(map(timed, functions, calls, first, strict=True)))
    return np.min(rounds, axis=0).tolist()


def quick_seconds(function: Call) -> float:
    """Return the best processor time for one call of a function that has been called before."""
    best, spent, calls, rounds = np.inf, 0.0, 1, 0
    while spent < BUDGET or (rounds < 3 and spent < 5 * BUDGET):
        once = _cpu_seconds(function, calls)
        best, spent, rounds = min(best, once), spent + once * calls, rounds + 1
        calls = max(1, int(3e-4 / max(best, 1e-7)))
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
    ratio: float | None  # None if there is no correct peer.
    goal: float | None
    note: str = ""

    @property
    def judged(self) -> bool:
        return self.ratio is not None and self.goal is not None

    @property
    def missed(self) -> bool:
        return self.judged and self.ratio < self.goal

    def __str__(self) -> str:
        ratio = "none" if self.ratio is None else rounded(self.ratio)
        goal = f"{self.goal:.3g}" + " (missed)" * self.missed if self.judged else "none"
        peer = self.peer_name + (f" ({self.note})" if self.note else "")
        return f"| {self.work} | {readable(self.our_time)} | {peer} | {ratio} | {goal} |"


def measure(row: Row, effort: tuple[float, int] = THOROUGH) -> Result:
    ours = uncached(row.ours)
    if row.peer is None:
        return Result(row.work, *seconds(ours, effort=effort), "none", None, None)
    if row.rtol is not None:
        np.testing.assert_allclose(ours(), row.peer(), row.rtol, 1e-9, err_msg=row.work)
    mine, theirs, *least = seconds(ours, row.peer, *(row.floor or ())[1:], effort=effort)
    theirs /= row.peer_share
    note = f"{row.floor[0]} would give {rounded(theirs / least[0])}" if row.floor else ""
    return Result(row.work, mine, row.peer_name, theirs / mine, row.goal, note)


def wanted(name: str, only: Sequence[str]) -> bool:
    return not only or any(text in name for text in only)


def chosen(rows: Rows, seed: int, only: Sequence[str] = ()) -> Iterator[Row]:
    rng = np.random.default_rng(seed)
    for row in rows(rng):
        if wanted(row.work, only):
            # Timed calls draw from it as often as time allows, which must not move later inputs.
            state = rng.bit_generator.state
            yield row
            rng.bit_generator.state = state


def row_files() -> list[str]:
    """Return the name of each module of this folder that has rows."""
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return [f"{__package__}.{p.stem}" for p in paths if "\ndef rows(" in p.read_text("utf-8")]


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="seed of the inputs")
    add("--only", nargs="+", default=[], help="run the rows whose name contains one of these texts")
    quick = {"action": "store_const", "const": QUICK, "default": THOROUGH}
    add("--quick", dest="effort", help="spend less time on each row", **quick)
    return parser


def parse_options(description: str | None) -> argparse.Namespace:
    return option_parser(description).parse_args()


def versions() -> str:
    return f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"


def table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    """Yield the lines of a Markdown table."""
    for cells in itertools.chain([header, ["---"] * len(header)], rows):
        yield f"| {' | '.join(cells)} |"


def tally(results: Sequence[Result]) -> str:
    judged = [result for result in results if result.judged]
    return (
        f"{sum(not result.missed for result in judged)} of the {len(judged)} rows with a goal meet "
        f"it. Another {len(results) - len(judged)} have no correct peer or no goal."
    )


def report(results: Iterable[Result]) -> list[Result]:
    """Print results as they come, and return them."""
    print(versions())
    print("\n| Work | Our time | Peer | Times faster | Goal |\n|---|---|---|---|---|")
    printed = []
    for result in results:
        print(result, flush=True)
        printed.append(result)
    print(f"\n{tally(printed)}")
    return printed


def measure_all(rows: Rows, options: argparse.Namespace) -> Iterator[Result]:
    return (measure(row, options.effort) for row in chosen(rows, options.seed, options.only))


def main(rows: Rows) -> None:
    """Run a file of rows from the command line and print a Markdown table."""
    report(measure_all(rows, parse_options(rows.__doc__)))
