"""Time every file's rows, print them all, and write the main ones into docs/speed.md.

Run as ``python -m benchmarks.record``. With ``--only`` the page is left as it is.
"""

import importlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import scale
from .guard import limit_memory
from .timing import (
    VECTOR_TAN,
    Result,
    measure_all,
    option_parser,
    readable,
    report,
    rounded,
    row_files,
    table,
    tally,
    versions,
)

PAGE = Path(__file__).resolve().parents[1] / "docs" / "speed.md"


def _cells(result: Result) -> list[str]:
    ratio = "none" if result.ratio is None else rounded(result.ratio)
    goal = f"{result.goal:.3g}" if result.judged else "none"
    shown = f"**{ratio}**" if result.missed else ratio
    return [result.work, readable(result.our_time), result.peer_name, shown, goal]


def goal_lines(results: list[Result], headlines: list[str]) -> Iterator[str]:
    shown = (result for result in results if result.work in headlines)
    yield f"{tally(results)}\n"
    yield from table(["Work", "Our time", "Peer", "Times faster", "Goal"], map(_cells, shown))


def write(part: str, lines: Iterable[str], seed: int) -> None:
    """Replace the lines between a part's two comments."""
    setting = f"{versions()}; AVX-512 {'on' if VECTOR_TAN else 'off'}; seed {seed}."
    text = "\n".join([*lines, f"\n{setting}"])
    pattern = rf"(?s)(?<=<!-- {part} -->\n).*?(?=<!-- end -->)"
    before, after = re.split(pattern, PAGE.read_text("utf-8"), maxsplit=1)
    PAGE.write_text(f"{before}\n{text}\n\n{after}", "utf-8")


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--scale", action="store_true", help="also record growth and import")
    options = parser.parse_args()
    limit_memory()
    files = list(map(importlib.import_module, row_files()))
    results = report(result for file in files for result in measure_all(file.rows, options))
    if options.only:
        return
    headlines = [work for file in files for work in getattr(file, "HEADLINES", [])]
    write("goals", goal_lines(results, headlines), options.seed)
    if options.scale:
        write("scale", scale.lines(options.seed, []), options.seed)
    if unknown := set(headlines) - {result.work for result in results}:
        raise SystemExit(f"these headlines name no row: {sorted(unknown)}")


if __name__ == "__main__":
    main()
