"""The maximum of a log-likelihood, within bounds and joint constraints, from many starts at once.

Each climb takes Newton's steps, with derivatives by differences. One that meets a constraint goes
on along it, in the coordinates of a `Chart`. Any number of bounds and one curved constraint may
hold at the top. Where two curved ones meet, the climb stops close to the corner.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..elementwise import INF, NAN, Real
from ..scales import Scale
from .differences import STEP, Differences, Function
from .newton import LAST_GAIN, MAX_STEPS, ascend
from .walls import Chart, last_inside

# Tells, for points as rows, which of them meet the joint constraints.
type Valid = Callable[[Real], Real]

_MAX_LEGS = 16
_OVERSHOOTS = 2
# A climb that gets this far from its wall, in units of curvature, goes on without it.
_CLEAR = 0.1


def box(scales: Sequence[Scale]) -> tuple[Real, Real, Real]:
    """Return the lower bounds, the upper bounds and the reaches of working scales."""
    rows = [[s.low, s.high, min(s.reach, s.high - s.low)] for s in scales]
    low, high, reach = np.array(rows, dtype=float).reshape(-1, 3).T
    return low, high, reach


@np.errstate(all="ignore")
def maximise(
    height: Function,
    starts: Real,
    scales: Sequence[Scale],
    *,
    valid: Valid | None = None,
    score: Function | None = None,
    free: Real = True,
    size: float = 1.0,
    units: Real = None,
    longest: Real = None,
    last_gain: float | None = None,
    max_steps: int = MAX_STEPS,
) -> tuple[Real, Real]:
    """Climb from each start, and return the tops and their heights; -inf for an invalid start.

    Parameters
    ----------
    height
        Takes working values, one point a row, and the index of the start that each point belongs
        to, so that the starts can belong to different problems. It is called only on valid
        points. Any value that is not finite counts as -inf.
    starts
        One a row. `best_in_group` picks each problem's best top.
    scales
        They give each axis its bounds and its reach.
    valid
        A cheap test of the joint constraints. Without it, they are found from `height`, slowly.
    score
        The exact gradient of `height`, with the same arguments.
    free
        Which axes move, for all starts or for each.
    size
        The total weight, if `height` is a sum over observations and not their mean.
    units
        A guess at the distances over which ``height / size`` falls by a half.
    longest
        The longest step on each axis. The default follows from its reach.
    last_gain
        A step that promises less is the last. The default leaves about ten digits.
    max_steps
        The most steps between one wall and the next.
    """
    low, high, reach = box(scales)
    tops = np.minimum(np.maximum(np.array(starts, dtype=float), low), high)
    everywhere = np.ones(tops.shape)
    climbs = _Climbs(
        Region(height, valid, size, len(tops)),
        score,
        reach,
        1.5 * reach if longest is None else longest,
        LAST_GAIN if last_gain is None else last_gain / size,
        max_steps,
    )
    units = (reach if units is None else units) * everywhere * free
    tops, heights = climbs.run(tops, low * everywhere, high * everywhere, units)
    return tops, size * heights


class Region:
    """A mean log-likelihood, and the test of where it exists."""

    def __init__(self, height: Function, valid: Valid | None, size: float, count: int) -> None:
        self._height, self.valid, self.size = height, valid, size
        # The climbs that have met a wall which only the height reveals.
        self._by_height = np.zeros(count, dtype=bool)

    def allows(self, points: Real, rows: Real = None) -> Real:
        # A chart marks the points that it cannot place by NaN on every axis.
        good = ~np.isnan(points[:, 0])
        return good if self.valid is None or not good.any() else good & self.valid(points)

    def where_allowed(self, function: Function, points: Real, rows: Real, blank: Real) -> Real:
        good = self.allows(points)
        if good.all() and good.size:
            return function(points, rows) / self.size
        if good.any():
            blank[good] = function(points[good], rows[good]) / self.size
        return blank

    def height(self, points: Real, rows: Real) -> Real:
        heights = self.where_allowed(self._height, points, rows, np.full(len(points), -INF))
        return np.where(heights < INF, heights, -INF)

    def inside(self, points: Real, rows: Real) -> Real:
        good = self.allows(points)
        if (doubtful := good & self._by_height[rows]).any():
            good[doubtful] = self.height(points[doubtful], rows[doubtful]) > -INF
        return good

    def chart(self, points: Real, rows: Real, low: Real, high: Real, units: Real) -> Chart:
        """Return coordinates in which the walls beside these points are bounds."""
        axes = np.eye(points.shape[1])
        moves = np.vstack([axes, -axes]) * (4.0 * STEP * units[:, None])
        probes = (points[:, None] + moves).clip(low[:, None], high[:, None]).reshape(-1, len(axes))
        owners = rows.repeat(2 * len(axes))
        hidden = self.allows(probes) & (self.height(probes, owners) == -INF)
        self._by_height[owners[hidden]] = True
        costly = bool(self._by_height[rows].any())
        return Chart(self.inside, points, rows, (low, high), units, costly)


class _Climbs:
    """Climbs in legs. Each leg ends at a top, at a wall, or on leaving one."""

    def __init__(
        self,
        region: Region,
        score: Function | None,
        reach: Real,
        longest: Real,
        last_gain: float,
        max_steps: int,
    ) -> None:
        self.region, self.score = region, score
        self.reach, self.longest, self.last_gain = reach, longest, last_gain
        self.max_steps = max_steps

    def run(self, tops: Real, low: Real, high: Real, units: Real) -> tuple[Real, Real]:
        rows = np.arange(len(tops))
        tops, heights, units, going = self._leg(None, tops, rows, low, high, units)
        for _ in range(_MAX_LEGS):
            if not (rows := rows[going & (heights[rows] > -INF)]).size:
                break
            chart = self.region.chart(tops[rows], rows, low[rows], high[rows], units[rows])
            pivots = chart.outward != 0.0
            low[rows] = np.where(pivots, low[rows], chart.low)
            high[rows] = np.where(pivots, high[rows], chart.high)
            found, reached, suited, going = self._leg(
                chart, chart.origins, rows, chart.low, chart.high, units[rows]
            )
            gains = reached - heights[rows]
            # Where a curved wall meets the bound on its pivot, another pivot may lead further.
            room = np.minimum(found - low[rows], high[rows] - found)
            going |= (pivots & (room < 4.0 * STEP * suited)).any(axis=1)
            going &= gains > self.last_gain
            kept = gains > -1e-10
            tops[rows[kept]], heights[rows[kept]] = found[kept], reached[kept]
            units[rows[kept]] = suited[kept]
        return tops, heights

    def _leg(
        self, chart: Chart | None, starts: Real, rows: Real, low: Real, high: Real, units: Real
    ) -> tuple[Real, Real, Real, Real]:
        """Return the ends, their heights, their units, and whether each was cut short."""
        region, exact = self.region, self.score
        curved = chart if chart is not None and chart.curved.any() else None

        def height(points: Real, legs: Real) -> Real:
            return region.height(curved.points(points, legs) if curved else points, rows[legs])

        def score(points: Real, legs: Real) -> Real:
            assert exact is not None
            return region.where_allowed(exact, points, rows[legs], np.full(points.shape, NAN))

        differences = Differences(
            height, score if exact and not curved else None, low, high, units, self.reach
        )

        def surface(points: Real, legs: Real) -> tuple[Real, Real, Real]:
            heights, slopes, hessians = differences(points, legs)
            if curved:
                clear = curved.depth(points, legs) > _CLEAR
                slopes[clear] = hessians[clear] = 0.0
            return heights, slopes, hessians

        meetings = np.zeros(len(starts))

        def confine(points: Real, trials: Real, legs: Real) -> Real:
            outside = ~region.allows(trials)
            if curved:
                outside &= ~curved.curved[legs]
            if outside.any():
                here, barred = points[outside], legs[outside]
                walls = last_inside(region.allows, here, trials[outside], barred, 0.01 * STEP)
                # Most steps that meet a wall have only overshot, and following one is costly.
                meetings[barred] += 1
                short = meetings[barred, None] <= _OVERSHOOTS
                trials[outside] = np.where(short, here + 0.7 * (walls - here), walls)
            return trials

        ends, heights = ascend(
            surface,
            starts,
            low,
            high,
            free=units > 0.0,
            unit=self.longest,
            longest=1.0,
            last_gain=self.last_gain,
            max_steps=self.max_steps,
            confine=confine if region.valid else None,
        )
        left = False
        if curved:
            left = curved.depth(ends, np.arange(len(ends))) > _CLEAR
            ends = curved.points(ends, np.arange(len(ends)))
            heights[~region.allows(ends)] = -INF
        return ends, heights, differences.units, differences.blocked | left
