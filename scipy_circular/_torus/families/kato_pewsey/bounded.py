"""When the Kato-Pewsey likelihood has no maximum.

The density is a product of three Cauchy factors: one for each angle, and one for their lag. As
one of them narrows by a factor k, the rows on its peak gain log k, and the others lose as much.
So it must not hold over half the weight. If all three narrow together, a row on all three peaks
gains 3 log k and the others lose only log k, so no row may hold over a quarter.
"""

import itertools

import numpy as np

from ...._core.elementwise import Real, remainder
from ...fitting import Rows, no_maximum
from ...ties import REMEDY, Tie, refuse_tied_pairs, ties, tolerance

# Lengths within 2e-12 of 1 are taken for a climb that never ends.
_STEEPEST = 27.6
_EACH_COLUMN, _WHOLE_ROW = np.eye(2)[:, None], np.eye(2)[None]
_HEAVIEST = 12


def _refuse_heavy_triples(rows: Rows) -> None:
    """A ridge passes through any three rows that share no angle."""
    if rows.weights.max() <= 1.0 / 6.0:
        return
    heaviest = np.argsort(-rows.weights)[:_HEAVIEST]
    for triple in itertools.combinations(heaviest, min(3, rows.weights.size)):
        points = rows.columns[:, triple]
        tie = Tie(0, points, rows.weights[list(triple)].sum())
        if tie.exceeds(0.5):
            gaps = abs(remainder(points - np.roll(points, 1, axis=1)))
            if gaps.min() > tolerance(rows):
                raise no_maximum(
                    f"three distinct rows hold {tie.weight:.0%} of the weight, and a ridge fits "
                    f"any three; use more rows, or {REMEDY}"
                )


def refuse_ties(rows: Rows, held: Real, free: Real) -> None:
    """Raise if the free parameters can close in on a tie. Equal rows have been merged."""

    def reaches(j: int, angle: float) -> bool:
        return bool(free[2 + j] and (free[j] or abs(remainder(angle - held[j])) <= tolerance(rows)))

    in_columns = list(ties(rows, _EACH_COLUMN, 0.25))
    for tie in in_columns:
        if tie.exceeds(0.5) and reaches(tie.group, tie.angles.item()):
            raise no_maximum(f"{tie.weight:.0%} of column {tie.group} lies on one angle; {REMEDY}")
    if free.all():
        _refuse_heavy_triples(rows)
        refuse_tied_pairs(rows, aligning=True)
    for tie in ties(rows, _WHOLE_ROW, 0.25) if in_columns else ():
        if free[4] and all(map(reaches, (0, 1), tie.angles.tolist(), strict=True)):
            raise no_maximum(f"{tie.weight:.0%} of the rows are equal, over a quarter; {REMEDY}")


def refuse_collapse(rows: Rows, steepness: Real, free: Real) -> None:
    """Raise if an estimate has narrowed without end, or down to the rounding of the data."""
    causes = (
        "about half the weight or more of the first column lies on one angle",
        "about half the weight or more of the second column lies on one angle",
        "in about half the rows or more, one column is a copy of the other, up to a rotation, "
        "a reflection or a Möbius map",
    )
    # Making an angle uniform stretches its rounding, by cosh(steepness) on average.
    noise = 0.5 * rows.rounding * np.array([1.0, 1.0, np.cosh(steepness[:2]).mean()])
    collapsed = (steepness > _STEEPEST) | (np.exp(-steepness) < noise)
    for cause in itertools.compress(causes, collapsed & free[2:]):
        raise no_maximum(cause)
