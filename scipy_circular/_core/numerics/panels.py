"""Adaptive Chebyshev panels, for densities that are known only as functions.

A panel is halved until a polynomial through its nodes is right to rounding. The nodes all but
touch its ends, so a jump or a narrow peak at a break point cannot hide between panels.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from ..elementwise import EPS, INF, Real, patch

DEGREE = 15
MAX_PANELS = 50_000
_NODES = chebyshev.chebpts2(DEGREE + 1) * (1.0 - 1e-9)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, DEGREE)).T
# The mean of each Chebyshev polynomial over its interval.
_MEANS = np.array([0.0 if n % 2 else 1.0 / (1.0 - n * n) for n in range(DEGREE + 1)])
_TINY = 1e-290
# An integral that wants this many panels at once is resolving its integrand's rounding.
_NOISE_PANELS = 200
# A density may vary by this factor within a panel, which bounds its relative error there.
_MAX_RANGE = 100.0


class Panels(NamedTuple):
    """Sorted, adjacent panels. In a rough one, `series` has the right mean and nothing more."""

    edges: Real
    series: Real
    masses: Real
    rough: Real
    error: float


def _nodes(lefts: Real, rights: Real) -> Real:
    """Return a column of nodes for each panel. NumPy reduces short rows slowly."""
    nodes = (1.0 + _NODES[:, None]) * (0.5 * (rights - lefts))
    nodes += lefts
    return nodes.clip(np.nextafter(lefts, rights), np.nextafter(rights, lefts), out=nodes)


def _fit(values: Real, lefts: Real, rights: Real) -> tuple[Real, Real, Real, Real]:
    """Return the series, its error, the error that rounding explains, and which cannot be split."""
    series = np.einsum("np,nk->kp", values, _TO_SERIES, order="C").T
    highest, lowest = values.max(axis=0), values.min(axis=0)
    grain = EPS * np.maximum(abs(lefts), abs(rights)) / (rights - lefts)
    rounding = 2e-14 * highest + 2.0 * np.minimum(grain, 1e-4) * (highest - lowest)
    atomic = (grain > 0.1) | (rights - lefts < _TINY)
    return series, abs(series[:, -2:]).sum(axis=1), rounding, atomic


def _halves(lefts: Real, rights: Real) -> tuple[Real, Real]:
    middles = 0.5 * (lefts + rights)
    return np.concatenate([lefts, middles]), np.concatenate([middles, rights])


@np.errstate(all="ignore")
def resolve(
    density: Callable[[Real], Real],
    breaks: Real,
    exact_mass: Callable[[Real, Real], Real] | None = None,
) -> Panels:
    """Cover the sorted `breaks` with panels. `exact_mass` serves at singularities."""
    lefts, rights = breaks[:-1], breaks[1:]
    previous = np.full(lefts.size, INF)
    done: list[tuple[Real, ...]] = []
    settled, count, depth = 0.0, 0, 0
    while lefts.size:
        nodes, widths = _nodes(lefts, rights), rights - lefts
        values = np.asarray(density(nodes.ravel()), dtype=float).reshape(nodes.shape)
        if (wrong := ~(values >= -1e-15)).any():
            raise ValueError(
                f"the density is {values[wrong][0]} at {nodes[wrong][0]} radians from loc; "
                "it must be a number, at least 0, all round the circle, so restrict the shapes in "
                "_argcheck"
            )
        values = np.where(values < INF, np.maximum(values, 0.0), 0.0)
        series, errors, rounding, atomic = _fit(values, lefts, rights)
        highest, masses = values.max(axis=0), widths * (series @ _MEANS)
        relative = errors / highest
        # Noise in the density itself shows as a small error that halving no longer shrinks.
        noisy = (relative < 1e-9) & (relative > 0.7 * previous)
        smooth = ((errors <= rounding) | noisy) & (highest <= _MAX_RANGE * values.min(axis=0))
        smooth &= highest >= _TINY
        # A zero, a jump or a singularity is closed in on until nothing depends on it.
        hopeless = ((depth > 45) & (highest * widths < 1e-15)) | (lefts.size > 2000)
        negligible = hopeless & (errors * widths < 1e-17 * (settled + masses.sum()))
        final = smooth | atomic | negligible | (highest < _TINY)
        errors *= widths
        # Beside a singularity away from zero, rounding the nodes spoils smooth panels too.
        singular = (atomic & ~smooth) | (smooth & (errors > 1e-13))
        singular |= EPS * highest > 1e-13
        if exact_mass is not None and singular.any():
            exact = exact_mass(lefts[singular], rights[singular])
            series[singular, 0] += (exact - masses[singular]) / widths[singular]
            masses[singular], errors[singular] = exact, 0.0
        done.append((lefts[final], series[final], masses[final], ~smooth[final], errors[final]))
        settled, count, depth = settled + masses[final].sum(), count + final.sum(), depth + 1
        previous = np.tile(relative[~final], 2)
        lefts, rights = _halves(lefts[~final], rights[~final])
        if count + lefts.size > MAX_PANELS:
            raise ValueError(
                f"the density is too noisy or intricate to resolve in {MAX_PANELS} panels; "
                "write it in a form that keeps 10 digits"
            )
    lefts, series, masses, rough, errors = map(np.concatenate, zip(*done, strict=True))
    order = np.argsort(lefts)
    edges = np.append(lefts[order], breaks[-1])
    series, masses, rough = series[order], np.maximum(masses[order], 0.0), rough[order]
    series[rough] = 0.0
    series[rough, 0] = (masses / np.diff(edges))[rough]
    # Errors of different panels are independent, and the last terms overstate them.
    return Panels(edges, series, masses, rough, float(np.linalg.norm(errors)))


def _headroom(logs: Real) -> Real:
    ranked = np.sort(logs, axis=0)
    return np.nan_to_num(ranked[-1] - ranked[-3], posinf=0.0)


@np.errstate(all="ignore")
def log_integrals(
    log_integrand: Callable[[Real, Real], Real], breaks: Real, tolerance: float | None = None
) -> Real:
    """Integrate exp(log_integrand(row, x)) over each row of sorted `breaks`, in logs.

    The default is to rounding, and a noisy integrand is refused. With a relative `tolerance`, the
    integrand's own noise is accepted as a limit.
    """
    count, least = len(breaks), np.log(tolerance or 3.0 * EPS)
    rows = np.repeat(np.arange(count), breaks.shape[1] - 1)
    lefts, rights = breaks[:, :-1].ravel(), breaks[:, 1:].ravel()
    rows, lefts, rights = (array[lefts < rights] for array in (rows, lefts, rights))
    totals, previous = np.full(count, -INF), np.full(rows.size, INF)
    while rows.size:
        nodes = _nodes(lefts, rights)
        logs = log_integrand(np.tile(rows, DEGREE + 1), nodes.ravel()).reshape(nodes.shape)
        logs[logs == INF] = -INF  # A node has been rounded on to a singularity.
        tops = logs.max(axis=0).clip(-1e300, INF)
        series, errors, rounding, atomic = _fit(np.exp(logs - tops), lefts, rights)
        sizes = tops + np.log(rights - lefts)
        pieces = np.where(tops > -1e300, sizes + np.log(series @ _MEANS), -INF)
        so_far = totals.copy()
        np.logaddexp.at(so_far, rows, pieces)
        # A steep integrand may rise well above its highest node, between two nodes.
        headroom = patch(np.zeros(rows.size), errors > 1e-3, _headroom, logs)
        negligible = ~(sizes + np.log(errors) + headroom > so_far[rows] + least)
        noisy = (errors < 1e-8) & (errors > 0.7 * previous)
        final = (errors <= rounding + 4.0 * EPS * abs(tops)) | noisy | atomic | negligible
        if tolerance:
            final |= np.bincount(rows, ~final)[rows] > _NOISE_PANELS
        np.logaddexp.at(totals, rows[final], pieces[final])
        rows, previous = np.tile(rows[~final], 2), np.tile(errors[~final], 2)
        lefts, rights = _halves(lefts[~final], rights[~final])
        if rows.size > 2000 * count:
            raise ValueError("the density is too noisy to integrate; it must keep 10 digits")
    return totals
