"""Find a model for a column of angles, ask it about an arc, and draw it over a rose."""

import argparse
import csv
import io
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd

import scipy_circular as sc

TURNS = {"radians": math.tau, "degrees": 360.0, "hours": 24.0, "days": 1.0}
ORIENTATIONS = {"radians": "math", "degrees": "compass", "hours": "clock", "days": "clock"}
SPACES = r"\s+"
BLANKS = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
COMMENT = re.compile(r"^#(?!N/A|[A-Z/0]+[!?]).*")  # But not a spreadsheet's error, such as #REF!
SUMMARY = r"(?i)(grand |sub)?(totals?|sum|mean|average):?"
# The library's advice on codes, which has another spelling here.
IN_PYTHON = re.compile(r"to_angles\(.*missing=\[?(.*?)\]?\) and pass.*")
UNIT_NAME = r"(?i)\W*(deg|rad|grad|°|hour|day|h\b|-+$)"


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("csv", nargs="?", help="a file with a header row; default: simulated wind")
    options.add_argument("unit", nargs="?", choices=TURNS, help="the unit of the file's angles")
    options.add_argument("--unit", dest="named_unit", choices=TURNS, help="the same, by name")
    options.add_argument("--column", help="the column of angles, in any case; default: the first")
    options.add_argument("--counts", help="a column that says how often each angle was seen")
    options.add_argument(
        "--missing",
        nargs="+",
        action="extend",
        default=[],
        metavar="CODE",
        help="values that stand for no angle, such as 0 999 calm",
    )
    options.add_argument("--figure", type=Path, default="rose.png", help="default: rose.png")
    return options


def plain(name: str) -> str:
    """Return a column's name without its case, spaces, quotes or comment sign."""
    return re.sub(r"[\s\"'#]", "", name).casefold()


def fields(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return line.split()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def find_header(lines: list[str], column: str | None) -> tuple[int, str]:
    """Return the index of the line that names the column, and its separator."""
    matching_rows = {}
    for index, line in enumerate(lines[:1000]):
        separator = max(";\t,|", key=lambda mark: len(fields(line, mark)))
        if separator not in line and column and plain(line) != plain(column):
            separator = SPACES
        names = [plain(name) for name in fields(line.lstrip("# "), separator)]
        if any(names) and column is None:
            return index, separator
        if column and plain(column) in names:
            widths = [len(fields(row, separator)) for row in lines[index + 1 : index + 21]]
            matching_rows[index, separator] = len(names) in widths
    if not matching_rows:
        wanted = f"the column {column!r}" if column else "a column"
        raise ValueError(f"no line names {wanted}; the file starts with {lines[0][:200]!r}")
    # A title can name the column too, but the rows below it have another number of fields.
    return max(matching_rows, key=matching_rows.get)


def read_table(path: str, column: str | None) -> pd.DataFrame:
    """Return the cells under the header as text, indexed by their line in the file."""
    lines = Path(path).read_text("utf-8-sig", errors="replace").split("\n")
    start, separator = find_header(lines, column)
    lines = [lines[start].lstrip("# "), *(COMMENT.sub("", line) for line in lines[start + 1 :])]
    cells = pd.read_csv(
        io.StringIO("\n".join(lines)),
        sep=separator,
        # As many as the longest row has, so that a row with too many fields is seen and not cut.
        names=range(max(len(fields(line, separator)) for line in lines)),
        dtype=str,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    ).map(str.strip)
    cells.index += start + 1
    header, rows = cells.iloc[0], cells.iloc[1:]
    if pd.to_numeric(header[header != ""], errors="coerce").notna().all():
        raise ValueError(f"{path} has no header row; add a first line that names its columns")
    rows = rows[(rows != "").any(axis=1) & (rows != header).any(axis=1)]
    last = header[header != ""].index[-1]
    ragged = (rows.loc[:, last + 1 :] != "").any(axis=1)
    if separator == SPACES:
        ragged |= rows[last] == ""
    if ragged.any():
        line = ragged.idxmax()
        raise ValueError(
            f"line {line}, {lines[line - start - 1]!r}, does not match the {last + 1} fields of "
            f"the header on line {start + 1}; fill any gap, quote any decimal comma, or name a "
            "column of the true header with --column"
        )
    return rows.loc[:, header != ""].set_axis(list(header[header != ""]), axis=1)


def pick(table: pd.DataFrame, name: str) -> pd.Series:
    matches = table.loc[:, [plain(column) == plain(name) for column in table]]
    if matches.shape[1] != 1:
        raise ValueError(f"{name!r} must name exactly one of the columns {list(table)}")
    return matches.iloc[:, 0]


def lines_without_data(table: pd.DataFrame, cells: pd.Series) -> list[int]:
    """Find a row of units at the top and totals further down, and say so."""
    kinds = dict.fromkeys(table.index[table.iloc[:, 0].str.fullmatch(SUMMARY)], "a summary")
    if len(cells) and re.match(UNIT_NAME, cells.iloc[0]):
        kinds[cells.index[0]] = "a row of units"
    for line, kind in kinds.items():
        print(f"Line {line} is left out as {kind}: {table.loc[line].tolist()}")
    return list(kinds)


def read_angles(cells: pd.Series, unit: str, missing: list[str]) -> pd.Series:
    """Convert a column of text, with NaN for blanks and codes."""
    # The codes lose their decimal commas and degree signs too, so that they still match.
    text, codes = (
        part.str.replace(r"^([-+−]?\d*),(\d+)", r"\1.\2", regex=True).str.rstrip(
            "° " if unit == "degrees" else " "
        )
        for part in (cells, pd.Series(BLANKS + missing))
    )
    # Times are no compass bearings, and compass points are no times.
    misfit = r"(?i)^[nesw]" if ORIENTATIONS[unit] == "clock" else r"\d[-:]\d"
    if len(wrong := text[text.str.contains(misfit) & ~text.str.lower().isin(codes.str.lower())]):
        raise ValueError(f"{wrong.iloc[0]!r} is not in {unit}; see --column and --missing")
    angles = sc.to_angles(text, high=TURNS[unit], missing=codes)
    kept = text[angles.notna()]
    if kept.empty:
        raise ValueError("it holds no angle")
    numbers = pd.to_numeric(kept, errors="coerce")
    largest, zeros = numbers.abs().max(), (numbers == 0).sum()
    if largest > 2 * TURNS[unit]:
        raise ValueError(
            f"it reaches {largest:g}, over two turns in {unit}; check the unit, or list the "
            "value in --missing"
        )
    if unit == "hours" and largest <= math.tau:
        print(f"Warning: no angle is beyond {largest:.3g}. Are they radians, and not {unit}?")
    if zeros and largest == 360:
        print(f"Warning: north is 360, yet {zeros} rows hold 0. For calms, add --missing 0.")
    return angles


def read_counts(cells: pd.Series) -> pd.Series:
    counts = pd.to_numeric(cells, errors="coerce")
    if counts.hasnans:
        line = counts.isna().idxmax()
        raise ValueError(f"the count {cells[line]!r} on line {line} is not a plain number")
    return counts


def load(options: argparse.Namespace) -> tuple[pd.Series, pd.Series | None, str]:
    """Return the angles, their counts and their unit, and say where they came from."""
    if options.csv is None:
        print("Simulated wind directions, in degrees clockwise from north.\n")
        wind = sc.circcauchy.on(0, 360).rvs(0.7, loc=350, size=300, random_state=1)
        return pd.Series(wind, name="Simulated wind"), None, "degrees"
    if not (unit := options.named_unit or options.unit):
        raise ValueError(f"give the unit of {options.csv}: {', '.join(TURNS)}")
    table = read_table(options.csv, options.column)
    cells = pick(table, options.column or table.columns[0])
    cells = cells.drop(lines_without_data(table, cells))
    if options.column is None and table.shape[1] > 1:
        print(f"Of the columns {list(table)}, --column picks the angles and --counts their counts.")
    try:
        angles = read_angles(cells, unit, options.missing)
    except ValueError as error:
        advice = IN_PYTHON.sub(lambda codes: f"--missing {codes[1].replace(',', '')}", str(error))
        advice = advice.replace("missing=", "--missing")
        raise ValueError(f"column {cells.name!r} of {list(table)}: {advice}") from error

    print(f"{angles.name} of {options.csv}, in {unit}: {angles.count()} of {len(angles)} rows.")
    if angles.hasnans:
        reasons = cells[angles.isna()].value_counts()
        why = (f"{n} coded {code}" if code else f"{n} empty" for code, n in reasons.items())
        print(f"{reasons.sum()} missing left out: {', '.join(why)}.")
    print()
    angles = angles.dropna()
    counts = read_counts(pick(table, options.counts)[angles.index]) if options.counts else None
    return angles, counts, unit


def report(angles: pd.Series, counts: pd.Series | None, unit: str) -> sc.Comparison:
    turn = TURNS[unit]
    ranking = sc.compare(angles, high=turn, weights=counts)
    best = ranking.best
    print(ranking, best, sep="\n\n")

    start, end = turn * 7 / 8, turn / 8
    chance = best.dist.prob(start, end)
    # An angle that was rounded to an end of the arc is as likely outside as inside.
    depth = (1 / 8 - abs(sc.wrap(angles / turn, -0.5, 0.5))).round(9)
    observed = np.average(np.heaviside(depth, 0.5), weights=counts)
    print(
        f"\nProbability of the arc from {start:.3g} to {end:.3g} {unit}, across zero: "
        f"{chance:.3f} by {ranking[0].name}, {observed:.3f} in the data."
    )
    return ranking


def draw(ranking: sc.Comparison, unit: str, source: str, path: Path) -> None:
    ax = ranking.best.plot(orientation=ORIENTATIONS[unit])
    ax.set_title(f"{source}\nwith the best fit, {ranking[0].name}", parse_math=False)
    ax.figure.savefig(path, dpi=150)
    print(f"Saved a rose with the best fit to {path.resolve()}")


if __name__ == "__main__":
    command = parser()
    try:
        options = command.parse_args()
        angles, counts, unit = load(options)
        draw(report(angles, counts, unit), unit, angles.name, options.figure)
    except (OSError, ValueError, RuntimeError) as error:
        command.error(str(error))
