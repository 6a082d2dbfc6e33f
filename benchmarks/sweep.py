"""Time every public call beside its fastest correct peer, and list the worst ratios first.

Run as ``python -m benchmarks.sweep``. The rows of the other benchmarks are in the same list.
"""

import importlib
import itertools
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from . import peers
from .cases import FRAMES, Case, Frame, Inputs, cases, our_call
from .guard import limit_memory
from .plain import Plain
from .timing import Result, measure_all, parse_options, quick_seconds, readable, report

GOAL = 2.0
OTHER_BENCHMARKS = ["circle", "algebra", "torus", "inference"]
# Each library has its own convention for these, so only their time is compared.
UNCHECKED = {"freeze", "support", "mean", "median", "interval", "moment", "stats", "var", "std"}
# A peer gets ten times more of the input until it takes this long; the rest is extrapolated.
LONG_ENOUGH = 0.004


class Entry(NamedTuple):
    name: str
    fault: str  # Empty if the answer is right.
    time: float


def agrees(job: peers.Job, frame: Frame, answer: Any) -> bool:
    """Check a peer leniently: 6 digits or 1e-9 for values, and 2 digits for a fitted shape."""
    if job.method in UNCHECKED:
        return True
    if job.method == "rvs":
        levels = our_call(job._replace(method="cdf", args=(answer,), kwds={}), frame)()
        return bool(stats.kstest(np.ravel(levels) % 1, "uniform", method="asymp").pvalue > 1e-6)
    ours = our_call(job, frame)()
    if job.method == "fit":
        return bool(np.allclose(answer, peers.rho_or_kappa(job.family, ours[0]), 1e-2, 1e-2))
    same_size = np.size(answer) == np.size(ours)
    return same_size and np.allclose(np.ravel(answer), np.ravel(ours), 1e-6, 1e-9)


class Field:
    """The peers, and what is known of them so far."""

    def __init__(self, libraries: list[peers.Peer], plain: peers.Peer) -> None:
        self._libraries, self._plain = libraries, plain
        self._entries: dict[Case, list[Entry]] = {}
        self._hung: set[tuple[str, ...]] = set()

    def _try(self, peer: peers.Peer, inputs: Inputs, looped: bool = False) -> Iterator[Entry]:
        case, frame = inputs.case, peer.frame(inputs.case.family)
        name = f"a loop over {peer.name}" if looped else peer.name
        kind = name, case.family, case.method, case.concentration
        count = min(inputs.count, 100 if case.method in ("fit", "pdf", "logpdf", "rvs") else 10)
        while kind not in self._hung:
            job = inputs.job(frame, count)
            try:
                outcome = peer.run(job._replace(looped=looped))
            except TimeoutError:
                self._hung.add(kind)
                break
            if outcome is None:
                return
            answer, time = outcome
            # A call's fixed cost must not be extrapolated, so a fit always gets 10,000 angles.
            if count == inputs.count or (
                time > LONG_ENOUGH and (case.method != "fit" or count > 100)
            ):
                fault = "" if agrees(job, frame, answer) else "wrong"
                yield Entry(name, fault, time * inputs.count / count)
                return
            count = min(inputs.count, count * (100 if case.method == "fit" else 10))
        yield Entry(name, f"crashes, or takes over {peer.patience:g} s", np.inf)

    def entries(self, inputs: Inputs, afresh: bool = False) -> list[Entry]:
        # A peer keeps its own window, and is not charged for converting to it.
        case = inputs.case
        key = replace(case, variant="") if case.variant in FRAMES else case
        if afresh or key not in self._entries:
            found = [entry for peer in self._libraries for entry in self._try(peer, inputs)]
            if all(entry.fault for entry in found):
                found += self._try(self._plain, inputs)
            if all(entry.fault for entry in found) and case.variant == "array shapes":
                found += [e for peer in self._libraries[:2] for e in self._try(peer, inputs, True)]
            self._entries[key] = self._entries.get(key, []) + found
        return self._entries[key]


def floor(inputs: Inputs) -> str:
    """Describe what a large call would cost if it did no arithmetic."""
    if inputs.count < 10**4:
        return ""
    if inputs.case.method == "rvs":
        draw = inputs.rng.standard_normal if inputs.case.family == "wrapnorm" else inputs.rng.random
        return f"the generator alone takes {readable(quick_seconds(partial(draw, inputs.count)))}"
    return f"a copy of the input takes {readable(quick_seconds(inputs.levels.copy))}"


def contest(inputs: Inputs, field: Field) -> Result:
    case, time = inputs.case, np.inf
    call = our_call(inputs.job(case.frame, inputs.count), case.frame)
    call()
    # A miss is timed again, on both sides, in case something else had the processor.
    for again in (False, True):
        time, entries = min(time, quick_seconds(call)), field.entries(inputs, again)
        best = min(entries, key=lambda e: (bool(e.fault), e.time), default=Entry("", "none", 0.0))
        if best.fault or best.time >= GOAL * time:
            break
    notes = [*dict.fromkeys(f"{entry.name}: {entry.fault}" for entry in entries if entry.fault)]
    if best.fault:
        return Result(str(case), time, "none is right", np.nan, None, "; ".join(notes))
    if best.time < GOAL * time:
        notes.append(floor(inputs))
    return Result(
        str(case), time, best.name, best.time / time, GOAL, "; ".join(filter(None, notes))
    )


def family_results(seed: int, only: str) -> Iterator[tuple[Case, Result]]:
    limit_memory()
    with ExitStack() as stack:
        *libraries, plain = (stack.enter_context(closing(p)) for p in [*peers.installed(), Plain()])
        print("Peers:", ", ".join(peer.name for peer in libraries))
        field = Field(libraries, plain)
        yield from ((c, contest(Inputs(c, seed), field)) for c in cases() if only in str(c))


def other_results(seed: int, only: str) -> Iterator[Result]:
    limit_memory()
    for name in OTHER_BENCHMARKS:
        yield from measure_all(importlib.import_module(f"benchmarks.{name}").rows, seed, only)


def main() -> None:
    options, results = parse_options(__doc__), []
    first = (result for _, result in family_results(options.seed, options.only))
    for result in itertools.chain(first, other_results(options.seed, options.only)):
        print(result, file=sys.stderr)  # Progress.
        results.append(result)
    judged = sorted((r for r in results if r.goal is not None), key=lambda r: r.ratio / r.goal)
    print(
        f"{sum(not result.missed for result in judged)} of {len(judged)} rows meet their goal, "
        f"with a median ratio of {np.median([result.ratio for result in judged]):.0f}. "
        f"In {len(results) - len(judged)} more, no peer is right."
    )
    report([*judged, *(result for result in results if result.goal is None)])


if __name__ == "__main__":
    main()
