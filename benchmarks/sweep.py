"""Time every method of the circular families beside its fastest correct peer, the worst first.

Run as ``python -m benchmarks.sweep``.
"""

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
from .timing import (
    GOAL,
    LONG,
    Result,
    parse_options,
    quick_seconds,
    readable,
    report,
    uncached,
    wanted,
)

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
    if inputs.count < LONG:
        return ""
    if inputs.case.method == "rvs":
        draw = inputs.rng.standard_normal if inputs.case.family == "wrapnorm" else inputs.rng.random
        return f"the generator alone takes {readable(quick_seconds(partial(draw, inputs.count)))}"
    return f"a copy of the input takes {readable(quick_seconds(inputs.levels.copy))}"


def contest(inputs: Inputs, field: Field) -> Result:
    case, time = inputs.case, np.inf
    call = uncached(our_call(inputs.job(case.frame, inputs.count), case.frame))
    # A miss is timed again, on both sides, in case something else had the processor's caches.
    for again in (False, True):
        time, entries = min(time, quick_seconds(call)), field.entries(inputs, again)
        notes = [*dict.fromkeys(f"{entry.name}: {entry.fault}" for entry in entries if entry.fault)]
        right = [entry for entry in entries if not entry.fault]
        if not right:
            return Result(str(case), time, "none is right", None, None, "; ".join(notes))
        scipy = [entry for entry in right if entry.name == peers.SciPy.name]
        rivals, goal = (right, GOAL) if case.long else (scipy, 1.0) if scipy else (right, None)
        best = min(rivals, key=lambda entry: entry.time)
        result = Result(str(case), time, best.name, best.time / time, goal)
        if not result.missed:
            return result._replace(note="; ".join(notes))
    return result._replace(note="; ".join(filter(None, [*notes, floor(inputs)])))


def main() -> None:
    options, results = parse_options(__doc__), []
    limit_memory()
    with ExitStack() as stack:
        *libraries, plain = (stack.enter_context(closing(p)) for p in [*peers.installed(), Plain()])
        print("Peers:", ", ".join(peer.name for peer in libraries))
        field = Field(libraries, plain)
        for case in cases():
            if wanted(str(case), options.only):
                results.append(contest(Inputs(case, options.seed), field))
                print(results[-1], file=sys.stderr)  # Progress.
    report(sorted(results, key=lambda r: r.ratio / r.goal if r.judged else np.inf))


if __name__ == "__main__":
    main()
