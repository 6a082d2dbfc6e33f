"""Fitting a mixture on the circle to every slice of an array."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._circle.fitting.obstacles import warn_of_slices
from ..._circle.fitting.specification import CircleSpecification
from ..._core.data.dataset import Data
from ..._core.data.observations import NO_ANGLE, Axis, Observations
from ..._core.data.weights import are_relative, scale_free
from ..._core.elementwise import NAN, Real
from ..._core.hints import AnyLaw, Array
from ..._core.progress import tracked
from .specification import MixtureSpecification


def fit_slices(
    specification: MixtureSpecification,
    data: Any,
    weights: Any,
    axis: Axis,
    nan_policy: str,
    resolution: Any,
) -> tuple[tuple[AnyLaw, ...], Array]:
    """Return components whose parameters have an element for each slice, and their weights."""
    parts = _circular_parts(specification)
    observed = Observations(data, parts[0].window, weights, axis, nan_policy)
    if observed.half_widths is not None:
        raise ValueError("a mixture takes no CensoredData; pass the angles, with resolution=")
    observed.screen(stacklevel=3)
    count, failures = len(observed.counts), Counter[str]()
    families = [part.family.on(*observed.window.ends) for part in parts]
    shares = np.full((len(parts), count), NAN)
    tables = [np.full((family.numargs + 1, count), NAN) for family in families]
    (usable,) = np.nonzero(~observed.spoiled)
    for i in tracked(usable.tolist(), specification.title, len(usable)):
        try:
            law = specification.fit(_slice(observed, i, weights is not None).rounded(resolution))
        except FitError as error:
            failures[str(error)] += 1
            continue
        shares[:, i] = law.weights
        for table, component in zip(tables, law.components, strict=True):
            table[:, i] = component._parameters()[:-1]
    warn_of_slices(failures, count, stacklevel=3)

    def arranged(rows: Real) -> Real:
        return rows.reshape(len(rows), *observed.shape)

    pairs = zip(families, tables, strict=True)
    return tuple(family(*arranged(table)) for family, table in pairs), arranged(shares)


def _circular_parts(specification: MixtureSpecification) -> Sequence[CircleSpecification]:
    if specification.chosen:
        raise ValueError(
            f"with axis, every slice has the same number of components, but {specification.title} "
            "would choose one for each; give k, as in mixture(vonmises, 2)"
        )
    parts = [part for part in specification.parts if isinstance(part, CircleSpecification)]
    if len(parts) < len(specification.parts):
        raise ValueError(
            f"axis needs a mixture of plain families on the circle, not {specification.title}; "
            "fit each sample in a loop"
        )
    return parts


def _slice(observed: Observations, i: int, weighted: bool) -> Data:
    if not observed.counts[i]:
        raise FitError(NO_ANGLE)
    kept = slice(None) if observed.weights is None else observed.weights[i] > 0.0
    counts = observed.weights[i, kept] if weighted else None
    if relative := are_relative(counts, "auto"):
        counts = scale_free(counts)
    angles = observed.angles[i, kept, None].astype(float)
    return Data(angles, (observed.window,), counts, dtype=observed.dtype, relative=relative)
