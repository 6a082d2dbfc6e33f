"""Fit three families to angles, rank them, ask the best about an arc, and draw it over a rose."""

import argparse
import math
from pathlib import Path

import numpy as np
import pandas as pd

import scipy_circular as sc

TURNS = {"radians": math.tau, "degrees": 360.0, "hours": 24.0}
ORIENTATIONS = {"radians": "math", "degrees": "compass", "hours": "clock"}


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("csv", nargs="?", help="a file with a header row; default: simulated wind")
    options.add_argument("unit", nargs="?", choices=TURNS, help="the unit of the file's angles")
    options.add_argument("--unit", dest="named_unit", choices=TURNS, help="the same, by name")
    options.add_argument("--column", help="the column of angles; default: the first")
    options.add_argument("--counts", help="a column that says how often each angle was seen")
    options.add_argument("--figure", type=Path, default="rose.png", help="default: rose.png")
    return options


def read(path: str, name: str | None, counts: str | None) -> tuple[pd.Series, pd.Series | None]:
    """Return a file's angles, and their counts if it has any."""
    table = pd.read_csv(path, index_col=False)
    columns = [column for column in table if not column.startswith("Unnamed:")]
    if pd.to_numeric(pd.Series(columns), errors="coerce").notna().all():
        raise ValueError(f"{path} has no header row; add a first line that names its columns")
    name = name or columns[0]
    for column in filter(None, (name, counts)):
        if column not in table or not pd.api.types.is_numeric_dtype(table[column]):
            held = f", which holds {table[column].head(3).tolist()}" if column in table else ""
            raise ValueError(
                f"{path} has no numbers in a column {column!r}{held}; its comma-separated columns "
                f"are {columns}, so choose one with --column"
            )
    if len(columns) > 1:
        print(f"Of the columns {columns}, --column picks the angles and --counts their counts.")
    return table[name], table[counts] if counts else None


def load(options: argparse.Namespace) -> tuple[pd.Series, pd.Series | None, str]:
    """Return the angles, their counts and their unit, and say where they came from."""
    if options.csv is None:
        print("Simulated wind directions, in degrees clockwise from north.\n")
        wind = sc.circcauchy.on(0, 360).rvs(0.7, loc=350, size=300, random_state=1)
        return pd.Series(wind, name="Simulated wind"), None, "degrees"
    if not (unit := options.named_unit or options.unit):
        raise ValueError(f"give the unit of {options.csv}: {', '.join(TURNS)}")
    angles, counts = read(options.csv, options.column, options.counts)
    largest = angles.abs().max()
    if largest > 2 * TURNS[unit]:
        raise ValueError(
            f"{angles.name} reaches {largest:g}, over two turns in {unit}; check the unit, and "
            "leave the cell empty where a value is missing"
        )
    if unit != "radians" and largest <= math.tau:
        print(f"Warning: no angle is beyond {largest:.3g}. Are they radians, and not {unit}?")
    missing = f"; {angles.isna().sum()} missing left out" if angles.hasnans else ""
    print(f"{angles.name} of {options.csv}, in {unit}{missing}.\n")
    return angles.dropna(), None if counts is None else counts[angles.notna()], unit


def report(angles: pd.Series, counts: pd.Series | None, unit: str) -> sc.Comparison:
    turn = TURNS[unit]
    families = [family.on(0, turn) for family in (sc.circcauchy, sc.vonmises, sc.wrapnorm)]
    ranking = sc.compare(angles, families, weights=counts, resolution="auto")
    best = ranking.best
    print(ranking, best, sep="\n\n")

    start, end = turn * 7 / 8, turn / 8
    chance = best.dist.prob(start, end)
    observed = np.average((angles - start) % turn <= turn / 4, weights=counts)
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
