"""Families ranked by an information criterion."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.stats import FitError

from .._core.checks import check_choice
from .._core.data.dataset import count_columns, read
from .._core.data.screening import unscreened
from .._core.hints import (
    Angles,
    Candidates,
    Dependence,
    OptionalArray,
    Progress,
    Resolution,
    Weighting,
)
from .._core.progress import reporting_to, tracked
from .._core.specification import Specification, spelled_out
from .._core.storage import Call, Stored
from .._core.window import Window
from .._models.combined import moved
from .._models.series import series_table
from . import report
from .candidates import default_candidates
from .estimate import Estimate, describe_data, misfit_notes, nan_notes
from .model import ROW_OPTIONS, Model, in_series, read_design, specify, split_options
from .tables import Table, Tabular


class Ranked(NamedTuple):
    """One fitted family of a comparison. `Comparison` lists its fields."""

    name: str
    n_params: int
    loglik: float
    aic: float
    bic: float
    delta: float
    weight: float
    estimate: Estimate


class Comparison(Stored, Tabular):
    """Fitted families from best to worst, as returned by `compare`. It prints as a table.

    It is a sequence of named tuples with the fields `name`, `n_params`, `loglik`, `aic`, `bic`,
    `delta` (the criterion less the best one), `weight` (Akaike's) and `estimate`. A name serves
    as an index too. Where the rows are dependent or their weights relative, `delta` and `weight`
    come from the log-likelihoods divided by the best fit's design effect: QAIC or QBIC.

    Attributes
    ----------
    best : Estimate
        The first family's estimate.
    failures : dict
        The reason for each family that could not be fitted, by name.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> ranking = sc.compare([0.1, 0.2, 0.25, 0.4, 3.0], [sc.vonmises, sc.circcauchy])
    >>> print(ranking[0].name, round(ranking["vonmises"].weight, 2))
    circcauchy 0.01
    """

    def __init__(self, fits: dict[str, Estimate], failures: dict[str, str], criterion: str) -> None:
        self.failures, self.criterion = failures, criterion
        # Misfit can pass for dependence, so the design effect is that of the closest fit.
        self._closest = min(fits.values(), key=lambda fit: getattr(fit, criterion), default=None)
        self._effect = max(self._closest._model.design_effect, 1.0) if self._closest else 1.0
        ranked = sorted(fits.items(), key=lambda item: self._score(item[1]))
        scores = np.array([self._score(fit) for _, fit in ranked])
        with np.errstate(under="ignore", invalid="ignore"):
            deltas = scores - scores[:1]
            weights = np.exp(-0.5 * deltas)
            weights /= weights.sum()
        self._rows = [
            Ranked(name, fit.n_params, fit.loglik, fit.aic, fit.bic, delta, weight, fit)
            for (name, fit), delta, weight in zip(
                ranked, deltas.tolist(), weights.tolist(), strict=True
            )
        ]

    def _score(self, fit: Estimate) -> float:
        size = max(fit._model.size / self._effect, 1.0)
        penalty = 2.0 if self.criterion == "aic" else math.log(size)
        return penalty * fit.n_params - 2.0 * fit.loglik / self._effect

    def _call(self) -> Call:
        fits = {row.name: row.estimate for row in self._rows}
        return Call(Comparison, fits, self.failures, self.criterion)

    @property
    def best(self) -> Estimate:
        if not self._rows:
            raise FitError("; ".join(f"{name}: {why}" for name, why in self.failures.items()))
        return self._rows[0].estimate

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Ranked]:
        return iter(self._rows)

    def __getitem__(self, key: int | str) -> Ranked:
        if not isinstance(key, str):
            return self._rows[key]
        by_name = {row.name: row for row in self._rows}
        if key not in by_name:
            raise KeyError(self.failures.get(key, f"{key!r} is not one of {list(by_name)}"))
        return by_name[key]

    def _table(self) -> Table:
        criterion = "Q" * (self._effect > 1.0) + self.criterion.upper()
        rows = [["family", "k", "log-lik", criterion, f"d{criterion}", "weight", "estimates"]]
        for row in self._rows:
            scores = row.loglik, self._score(row.estimate), row.delta
            values = report.in_one_line(row.estimate._model)
            shown = [f"{score:.2f}" for score in scores]
            rows.append([row.name, str(row.n_params), *shown, f"{row.weight:.3f}", values])
        data = f" on {describe_data(self.best)}" if self._rows else ""
        notes = (
            report.allowance(self._closest._model, "the ranks and weights") if self._closest else []
        )
        notes += [f"{name} was not fitted: {why}" for name, why in self.failures.items()]
        notes += {note for row in self._rows for note in nan_notes(row.estimate)}
        if self._rows and not self.best._model.data.spoiled:
            model = self.best._model
            notes += [f"{self[0].name}: {note}" for note in model.specification.notes(model.law)]
            notes += misfit_notes(self.best, "even the best")
        return Table(f"Families ranked by {criterion}{data}", rows, notes, text_columns=(0, 6))


def _parts(entry: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """Split an entry into a family, and the arguments and options of its fit."""
    family, *args = entry if isinstance(entry, tuple) and entry else (entry,)
    options = dict(args.pop()) if args and isinstance(args[-1], Mapping) else {}
    return family, tuple(args), options


def compare(
    data: Angles,
    families: Candidates = None,
    *,
    high: float | None = None,
    low: float | None = None,
    linear: Sequence[int | str] = (),
    criterion: Literal["aic", "bic"] = "aic",
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    progress: Progress = None,
    **options: Any,
) -> Comparison:
    """Fit several families to the same data, and rank them.

    Parameters
    ----------
    data : array_like or scipy.stats.CensoredData
        Angles, as for `estimate`.
    families : iterable or dict, optional
        The default is our own choice for the data's number of columns, mixtures included. Else,
        families or frozen laws, all in the data's unit; a dict names them. An entry may be a tuple
        of a family, further arguments of its `fit`, and a dict of its own options, such as
        ``(vonmises, {"floc": 0})`` or ``(torus_joint, trivariate_copula, [vonmises] * 3)``.
    high, low : float, optional
        One turn of the data, in which every family is put: ``high=360`` for degrees. The default
        is each family's own window, and radians for ours.
    linear : list of int or str, optional
        For our own choice, the columns that are not angles: ``linear=[1]`` for direction and speed.
    criterion : {"aic", "bic"}, optional
        What to rank by.
    resolution, dependence, groups, weighting, progress, **options
        As for `estimate`, for every family.

    Returns
    -------
    Comparison
        A ranked table with differences and Akaike weights. `best` is the winner's estimate, and
        `failures` says why any family could not be fitted.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = [340, 350, 352, 0, 3, 10, 12, 20, 40, 150]
    >>> sc.compare(wind, [f.on(0, 360) for f in (sc.circcauchy, sc.vonmises, sc.circuniform)])
    Families ranked by AIC on 10 observations
    family       k  log-lik     AIC   dAIC  weight  estimates
    circcauchy   2   -47.81   99.62   0.00   0.968  xi=0.8077, loc=3.372
    vonmises     2   -51.21  106.42   6.80   0.032  kappa=2.666, loc=9.302
    circuniform  0   -58.86  117.72  18.10   0.000
    """
    check_choice("criterion", criterion, ("aic", "bic"))
    reading, options = split_options(options)
    reading |= {"dependence": dependence, "groups": groups, "weighting": weighting}
    window = None if high is None and low is None else Window.given(low, high)
    chosen = families is None
    if chosen:
        window = window or Window.given(None, None)
        lines = _columns(linear, data)
        columns = [None if j in lines else window for j in range(count_columns(data))]
        weights, policy = reading.get("weights"), reading.get("nan_policy", "raise")
        policy = "omit" if lines else policy  # A calm may have no direction.
        with unscreened():
            families = default_candidates(read(data, columns, weights, policy, weighting=weighting))
    elif np.size(linear):
        raise ValueError("each family knows its own columns; give linear= or families, not both")
    candidates, calls = _candidates(families, data, options, window)
    windows = next(iter(candidates.values())).windows
    # The data are read once, so that every row of the table has the same likelihood.
    copulas = all(specification.is_copula for specification in candidates.values())
    speed = next((one.speed for one in candidates.values() if one.speed is not None), None)
    if has_series := any(one.is_series for one in candidates.values()):
        reading.setdefault("nan_policy", "omit")
    design = read_design(data, windows, copulas, speed, 3, **reading)
    rows = design.rows.rounded(resolution, always=any(c.needs_cells for c in candidates.values()))
    shared = reading | {"resolution": resolution}
    views = {False: (rows, design)}
    if has_series:
        table = series_table(data, design.rows, speed, whole_rows=True)
        views[True] = in_series(table, rows, resolution, reading)
    fits: dict[str, Estimate] = {}
    failures: dict[str, str] = {}
    with reporting_to(progress):
        for name, specification in tracked(candidates.items(), "families", len(candidates)):
            rows, design = views[specification.is_series]
            try:
                model = Model(
                    specification, specification.arranged(design.rows, rows), design=design
                )
            except FitError as error:
                failures[name] = str(error)
                continue
            # A mixture of one is among our own candidates already, and would halve its weight.
            if not (chosen and np.shape(getattr(model.law, "weights", ())) == (1,)):
                family, args, own = calls[name]
                fits[name] = Estimate(model, family, data, args, own | shared, ranked=True)
    return Comparison(fits, failures, criterion)


def _columns(keys: Any, data: Any) -> set[int]:
    """Return the indices of the columns on the line, given by index or by name."""
    dim, given = count_columns(data), np.array(keys, dtype=object, ndmin=1).tolist()
    places = {name: j for j, name in enumerate(getattr(data, "columns", ()))}
    found = {places.get(key) if isinstance(key, str) else key for key in given}
    if not found < set(range(dim)):
        raise ValueError(
            f"linear must name some of the {dim} column(s), by index or by name, and leave an "
            f"angle, not {keys!r}"
        )
    return found  # type: ignore[return-value]


def _candidates(
    families: Any, data: Any, options: dict[str, Any], window: Window | None
) -> tuple[dict[str, Specification], dict[str, Any]]:
    """Name each family, and return its specification and its call. All must have the same units."""
    if not isinstance(families, Iterable) or isinstance(families, str):
        raise TypeError(f"families must be a list or a dict of families, not {families!r}")
    named = families.items() if isinstance(families, Mapping) else ((None, f) for f in families)
    found: dict[str, Specification] = {}
    calls = {}
    for given, entry in named:
        family, args, own = _parts(entry)
        if shared := {*ROW_OPTIONS, "resolution"} & set(own):
            raise ValueError(f"{shared.pop()} must be the same for all; pass it to compare itself")
        name = (getattr(family, "name", None) or repr(family)) + spelled_out(args, own)
        name = name if given is None else str(given)
        family = moved(family, *window.ends) if window else family
        while name in found:
            name += "'"
        found[name] = specify(family, data, args, options | own).for_ranking()
        calls[name] = family, args, options | own
    if not found:
        raise ValueError("families is empty; pass at least one family")
    turns = {
        name: tuple(window.period if window else 0.0 for window in specification.windows)
        for name, specification in found.items()
    }
    (first, expected), *rest = turns.items()
    for name, periods in rest:
        if len(periods) != len(expected) or not np.allclose(periods, expected, rtol=1e-9):
            raise ValueError(
                f"{first} has turns of {expected} and {name} of {periods}; put every family "
                "in the data's unit with .on(low, high)"
            )
    return found, calls
