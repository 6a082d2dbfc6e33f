"""Measure, and write the tables of docs/speed.md. Run as ``python -m benchmarks.record PART...``.

Each part replaces the lines between its two comments on that page.
"""

import multiprocessing
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from . import scale, sweep
from .cases import POINTWISE, Case
from .timing import Result, parse_options, readable, rounded, table, versions

PAGE = Path(__file__).resolve().parents[1] / "docs" / "speed.md"
# NumPy's names for these features changed in 2.4.
AVX512 = (
    "X86_V4 AVX512_ICL AVX512_SPR"
    if np.lib.NumpyVersion(np.__version__) >= "2.4.0"
    else "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
)
LONG = 10**4


def _listed(function: Callable[..., Iterable[Any]], *args: Any) -> list[Any]:
    return list(function(*args))


def on_and_off(function: Callable[..., Iterable[Any]], *args: Any) -> Iterator[list[Any]]:
    """Run a benchmark in a fresh process with NumPy's AVX-512 paths, and in one without."""
    for disabled in "", AVX512:
        with (
            mock.patch.dict(os.environ, NPY_DISABLE_CPU_FEATURES=disabled, OMP_NUM_THREADS="1"),
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            results = pool.submit(_listed, function, *args).result()
        yield results


def goals(seed: int, only: str) -> Iterator[str]:
    def ratio(result: Result) -> str:
        return f"**{rounded(result.ratio)}**" if result.missed else rounded(result.ratio)

    def cells(on: Result, off: Result) -> list[str]:
        goal = f"{on.goal:g}" + f" ({off.goal:g} off)" * (on.goal != off.goal)
        return [on.work, readable(on.our_time), on.peer_name, goal, ratio(on), ratio(off)]

    runs = list(on_and_off(sweep.other_results, seed, only))
    on, off = (sum(not result.missed for result in run) for run in runs)
    yield f"Of {len(runs[0])} rows, {on} meet their goal with AVX-512 on, and {off} with it off.\n"
    yield from table(["Work", "Our time", "Peer", "Goal", "On", "Off"], map(cells, *runs))


def _kind(case: Case) -> str:
    size = "scalar" if case.size is None else f"{case.size:,} values"
    if case.method not in POINTWISE:
        return "Summaries and freezing, " + ("scalar" if case.size is None else "array shapes")
    return f"Evaluations, draws and fits, {size}"


def _tally(results: list[Result]) -> list[str]:
    ratios = np.array([result.ratio for result in results if result.goal is not None])
    counts = np.histogram(ratios, [0, 1, sweep.GOAL, np.inf])[0][::-1]
    return [" / ".join(map(str, counts)), rounded(np.median(ratios))]


def _span(results: list[Result]) -> str:
    ratios = sorted(result.ratio for result in results if result.missed)
    return " to ".join(dict.fromkeys(map(rounded, ratios[:1] + ratios[-1:]))) or "met"


def families(seed: int, only: str) -> Iterator[str]:
    kinds, calls = (defaultdict(lambda: ([], [])) for _ in range(2))
    for side, run in enumerate(on_and_off(sweep.family_results, seed, only)):
        for case, result in run:
            kinds[_kind(case)][side].append(result)
            if case.method in POINTWISE and (case.size or 1) >= LONG:
                calls[case.family, case.method, case.variant == "array shapes"][side].append(result)
    yield from table(
        ["Calls", "Rows", "On: met / faster / slower", "Median", "Off", "Median"],
        ([kind, str(len(on)), *_tally(on), *_tally(off)] for kind, (on, off) in kinds.items()),
    )
    yield f"\nThe evaluations, draws and fits that miss on {LONG:,} values or more:\n"
    groups = defaultdict(lambda: ([], [], []))
    for (family, method, arrays), (on, off) in calls.items():
        if missed := [result for result in on + off if result.missed]:
            peer = min(missed, key=lambda result: result.ratio).peer_name
            group = groups[family, arrays, method == "rvs", peer]
            for part, more in zip(group, ([f"`{method}`"], on, off), strict=True):
                part += more
    yield from table(
        ["Family", "Methods", "Peer", "Misses, on", "Misses, off"],
        (
            [f"`{family}`" + ", array shapes" * arrays, ", ".join(names), peer, *map(_span, runs)]
            for (family, arrays, _, peer), (names, *runs) in sorted(groups.items())
        ),
    )


PARTS = {"goals": goals, "families": families, "scale": scale.lines}


def main() -> None:
    options = parse_options(__doc__, PARTS)
    for part in options.parts:
        lines = PARTS[part](options.seed, options.only)
        text = "\n".join([*lines, f"\n{versions()}; seed {options.seed}."])
        print(text)
        if not options.only:
            pattern = rf"(?s)(?<=<!-- {part} -->\n).*?(?=<!-- end -->)"
            before, after = re.split(pattern, PAGE.read_text("utf-8"), maxsplit=1)
            PAGE.write_text(f"{before}\n{text}\n\n{after}", "utf-8")


if __name__ == "__main__":
    main()
