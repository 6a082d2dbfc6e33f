"""Save our own processor times, or compare them with another version's.

python -m benchmarks.times save FILE           time the package on PYTHONPATH, or else this one
python -m benchmarks.times compare OLD [NEW]   each is a saved file, or a checkout to time now

NEW is this checkout by default. The rows are every fit, resampling and call of 10,000 values or
more. The command fails if one is over 20% slower.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .timing import (
    GOAL,
    QUICK,
    chosen,
    option_parser,
    readable,
    row_files,
    seconds,
    table,
    uncached,
)

ROOT = Path(__file__).resolve().parents[1]
MOST_SLOWDOWN = 1.2


def own_times(options: argparse.Namespace) -> Iterator[tuple[str, float]]:
    # `python -m` puts this checkout first on the path, so the package is imported only now.
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    print("Timing", importlib.import_module("scipy_circular").__path__[0], file=sys.stderr)
    sources = {**dict.fromkeys(row_files(), "rows"), f"{__package__}.cases": "long_calls"}
    budget, fewest = options.effort
    for module, function in sources.items():
        try:
            rows = getattr(importlib.import_module(module), function)
            for row in chosen(rows, options.seed, options.only):
                if row.peer is None or (row.goal or 0) >= GOAL:
                    yield row.work, *seconds(uncached(row.ours), effort=(budget / 4, fewest + 1))
        except (AttributeError, TypeError) as error:  # An older version lacks a name or an option.
            print(f"Left out the rest of {module}: {error}", file=sys.stderr)


def times_of(source: Path, options: argparse.Namespace, only: list[str]) -> dict[str, float]:
    if source.is_file():
        return json.loads(source.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "times.json"
        command = [sys.executable, "-m", __spec__.name, "save", saved, f"--seed={options.seed}"]
        command += ["--quick"] * (options.effort == QUICK) + ["--only"] * bool(only) + only
        settings = {**os.environ, "PYTHONPATH": str(source.resolve(strict=True))}
        subprocess.run(command, cwd=ROOT, env=settings, check=True)
        return times_of(saved, options, only)


def compare(options: argparse.Namespace) -> bool:
    """Print the rows that both have, the most slowed first, and return whether all pass."""
    sources = options.path, options.new
    old, new = (times_of(source, options, options.only) for source in sources)
    shared = [work for work in old if work in new]

    def slower() -> list[str]:
        return [work for work in shared if new[work] > MOST_SLOWDOWN * old[work]]

    # A miss is timed again, on both sides, in case something else had the processor's caches.
    if suspects := slower():
        for times, source in zip((old, new), sources, strict=True):
            again = times_of(source, options, suspects)
            times.update({work: min(times[work], again[work]) for work in suspects})
    shared.sort(key=lambda work: old[work] / new[work])
    rows = ([w, readable(old[w]), readable(new[w]), f"{new[w] / old[w]:.2f}"] for w in shared)
    print(*table(["Work", "Old", "New", "New over old"], rows), sep="\n")
    print(f"\n{len(slower())} of {len(shared)} rows are over {MOST_SLOWDOWN - 1:.0%} slower.")
    if lost := [work for work in old if work not in new]:
        print("Only the old version has:", "; ".join(lost))
    return not (slower() or lost)


def main() -> None:
    parser = option_parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("action", choices=["save", "compare"])
    parser.add_argument("path", type=Path)
    parser.add_argument("new", type=Path, nargs="?", default=ROOT)
    options = parser.parse_args()
    if options.action == "save":
        options.path.write_text(json.dumps(dict(own_times(options)), indent=0), "utf-8")
    elif not compare(options):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
