"""What a printed estimate shows of its parameters."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .._core.elementwise import NAN, Real
from .model import Model
from .tables import number

# A longer line would swamp a ranking.
_WIDEST = 200


class Row(NamedTuple):
    parameter: str
    estimate: float
    stderr: float
    low: float
    high: float

    def shown(self, value: float) -> str:
        """Show a sign or an index as a whole number, and the rest to the digits that count."""
        return str(value) if isinstance(value, int) else number(value, self.stderr)

    def cells(self) -> list[str]:
        value, low, high = map(self.shown, (self.estimate, self.low, self.high))
        return [self.parameter, value, number(self.stderr), low, high]


def _to_data_unit(model: Model) -> Real:
    """Return factors for the parameters. A copula's angles need not be in the data's unit."""
    turns = [period for period in model.data.periods if period]
    return np.array(
        [
            turns[0] / p.turn
            if p.is_angle and turns and not any(math.isclose(p.turn, turn) for turn in turns)
            else 1.0
            for p in model.fitted.parameters
        ]
    )


def parameter_rows(model: Model, errors: Real = NAN, ends: Real = NAN) -> list[Row]:
    """Return the estimated numbers in the data's unit, and then the signs that were chosen."""
    fitted, table = model.fitted, np.empty((len(model.fitted.labels), 4))
    table[:, 0], table[:, 1], table[:, 2:] = fitted.values, errors, ends
    table *= _to_data_unit(model)[:, None]
    rows = [Row(label, *own) for label, own in zip(fitted.labels, table.tolist(), strict=True)]
    return rows + [Row(name, int(x), NAN, NAN, NAN) for name, x in fitted.choices.items()]


def in_one_line(model: Model) -> str:
    """Show the estimates briefly, with those that differ only in an index together."""
    rows, groups = parameter_rows(model), defaultdict(list)
    for row in rows:
        groups[re.sub(r"\[.*?\]", "", row.parameter)].append(row.shown(row.estimate))
    line = ", ".join(
        f"{name}={own[0]}" if len(own) == 1 else f"{name}=({', '.join(own)})"
        for name, own in groups.items()
    )
    return line if len(line) <= _WIDEST else f"{len(rows)} numbers, which its estimate prints"


def notes(model: Model, errors: Real) -> list[str]:
    found = [] if model.data.spoiled else model.specification.notes(model.law)
    labels = np.array(model.fitted.labels, dtype=str)
    if (converted := labels[_to_data_unit(model) != 1.0]).size:
        found.append(f"shown in the data's unit, unlike in params: {_listed(converted)}")
    if (pinned := labels[np.isnan(errors)]).size and math.isfinite(model.loglik):
        found.append(f"on a boundary, or not told apart by the data: {_listed(pinned)}")
    return found


def allowance(model: Model, subject: str) -> list[str]:
    """Say what was allowed for, unless the rows were taken as counted and independent."""
    design = model.design
    if design.is_plain:
        return []
    causes = []
    if design.kind == "series":
        causes.append(f"serial dependence (strongest lag-1 correlation {design.correlation:.2f})")
    if design.kind == "groups":
        causes.append(f"dependence within {design.group_count} groups")
    if design.rows.relative:
        causes.append("relative weights")
    size = model.size / model.design_effect
    shown = f"{size:.0f}" if size >= 10.0 else f"{size:.1f}"
    return [f"{subject} allow for {' and '.join(causes)}; effective sample size {shown}"]


def _listed(labels: Real) -> str:
    return ", ".join(labels[:4]) + f" and {len(labels) - 4} more" * (len(labels) > 4)
