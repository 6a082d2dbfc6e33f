"""Fit three families to angles, rank them, ask the best about an arc, and draw it over a rose."""

import argparse
import math
from pathlib import Path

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
    options.add_argument("--figure", type=Path, default="rose.png", help="default: rose.png")
    return options


def load(options: argparse.Namespace) -> tuple[pd.Series, str]:
    """Return the angles and their unit, and say where they came from."""
    if options.csv is None:
        print("Simulated wind directions, in degrees clockwise from north.\n")
        wind = sc.circcauchy.on(0, 360).rvs(0.7, loc=350, size=300, random_state=1)
        return pd.Series(wind, name="Simulated wind"), "degrees"
    if not (unit := options.named_unit or options.unit):
        raise ValueError(f"give the unit of {options.csv}: {', '.join(TURNS)}")
    column = pd.read_csv(options.csv, usecols=[options.column or 0], dtype=float).iloc[:, 0]
    missing = f"; {column.isna().sum()} missing left out" if column.hasnans else ""
    print(f"{column.name} of {options.csv}, in {unit}{missing}.\n")
    return column.dropna(), unit


def report(angles: pd.Series, unit: str) -> sc.Comparison:
    turn = TURNS[unit]
    families = [family.on(0, turn) for family in (sc.circcauchy, sc.vonmises, sc.wrapnorm)]
    ranking = sc.compare(angles, families)
    best = ranking.best
    print(ranking, best, sep="\n\n")

    start, end = turn * 7 / 8, turn / 8
    chance = best.dist.prob(start, end)
    observed = ((angles - start) % turn <= turn / 4).mean()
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
        angles, unit = load(options)
        draw(report(angles, unit), unit, angles.name, options.figure)
    except (OSError, ValueError, RuntimeError) as error:
        command.error(str(error))
