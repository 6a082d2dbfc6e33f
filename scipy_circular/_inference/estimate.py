"""A fit with its uncertainty."""

import importlib
import math
import warnings
from collections.abc import Callable
from functools import cached_property
from numbers import Real as RealNumber
from typing import Any, Literal, overload

import numpy as np
from scipy.stats import CensoredData, FitError
lazy import pandas as pd

from .._core.checks import check_choice, real_array
from .._core.data.observations import Axis, Observations
from .._core.data.screening import unscreened
from .._core.data.weights import are_relative
from .._core.elementwise import NAN, Real
from .._core.hints import (
    Angles,
    AnyLaw,
    Array,
    Axes,
    Covariates,
    DataFrame,
    Dependence,
    Distribution,
    Estimates,
    Integrand,
    LawArray,
    Numbers,
    Objects,
    OptionalArray,
    Progress,
    Resolution,
    Seed,
    Size,
    Weighting,
)
from .._core.progress import reporting_to
from .._core.records import Interval, Record, SignificanceResult, record
from .._core.storage import Stored, snapshot
from .._core.window import CENTRED
from .._models.regression.law import Regression
from . import derived, intervals, report
from .calms import with_calms
from .check import MISFIT, Check, quick_check
from .derived import Derived
from .model import Model, fit_model
from .resampling import Workers
from .tables import Table, Tabular
from .terms import term_tests

_COVARIANCE_RESAMPLES = 199
# Beyond this a profile takes many seconds, and the sample is so large that Wald's method agrees.
_QUICK_PROFILE = 10**7
_MOST_REFITTED = 12
_METHOD_NAMES = {"profile": "profile-likelihood", "wald": "Wald", "bootstrap": "bootstrap"}


def _private_copy(values: Any) -> Any:
    """Copy as floats, with NaN for what is masked."""
    if values is None or isinstance(values, CensoredData):
        return values
    return real_array(values, "data").astype(float)


def _stored_call(state: dict[str, Any]) -> tuple[Any, Any, tuple[Any, ...], dict[str, Any], bool]:
    call, data = state["estimate"], state["data"]
    if np.dtype(call["dtype"]).kind == "f" and not isinstance(data, CensoredData):
        data = data.astype(call["dtype"], copy=False)
    options = call["options"] | {"weights": state["weights"]}
    return call["family"], data, call["args"], options, call["ranked"]


def _check_level(level: Any) -> None:
    if not (isinstance(level, RealNumber) and 0.0 < float(level) < 1.0):
        raise ValueError(f"confidence_level must lie between 0 and 1, such as 0.95, not {level!r}")


class Estimate[Value = Any](Stored, Tabular):
    """A fitted law with its uncertainty, as returned by `estimate`. It prints as a table.

    Attributes
    ----------
    params : named tuple
        What the family's `fit` returns, so ``family(*params)`` is the fitted law.
    dist : frozen distribution
        The fitted law.
    stderr : named tuple
        Standard errors, laid out as `params`: 0 if fixed, NaN on a boundary.
    covariance : ndarray
        The covariance of the estimated numbers, in the order of `labels`.
    labels : tuple of str
        The names of the numbers that were estimated.
    loglik, aic, bic : float
        Densities are per unit of the window; rounded and censored data count by probability.
    n_params, n_obs : number
        The counts of free parameters and of observations. Relative weights count as rows.
    n_effective : float
        How many independent observations would give errors as small, on average over parameters.
    dependence : {"none", "serial", "groups"}
        What the errors, the intervals and `check` allow for.
    data, weights : ndarray
        Copies of what was passed, with NaN for masked angles; `weights` may be None.
    calm : float
        For a direction with a speed, the share of rows whose speed is 0. The law, `n_obs` and
        `loglik` describe the others.
    resolution : float or None
        The step to which the data were rounded.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> fit = sc.estimate(sc.vonmises.on(0, 360), [340, 350, 355, 5, 10, 30])
    >>> print(fit.params.loc.round(1), fit.stderr.loc.round(1), fit.n_params)
    1.6 6.5 2
    """

    params: Record[Value]
    labels: tuple[str, ...]
    n_params: int
    n_obs: float
    loglik: float
    aic: float
    bic: float
    calm: float
    resolution: float | Array | None
    data: Array | CensoredData
    weights: Array | None

    def __init__(
        self,
        model: Model,
        family: Any,
        data: Any,
        args: tuple[Any, ...],
        options: dict[str, Any],
        ranked: bool = False,
    ) -> None:
        """Keep a model with the arguments of `estimate` that give it, which a pickle holds."""
        options = dict(model.specification.stored(options))
        weights = options.pop("weights", None)
        self._arguments = snapshot({"family": family, "args": args, "options": options})
        self._arguments["ranked"] = ranked  # Whether `compare` made it, which may fit otherwise.
        self._model = model
        layout = model.fitted.layout
        self.params = record(layout.fields, (part.value for part in layout.parts))
        self.dist: AnyLaw = model.named(model.law)
        self.labels = tuple(model.fitted.labels)
        self.n_params = model.fitted.free_count
        self.n_obs = len(model.design.rows.values) if model.data.relative else model.size
        self.resolution, self.calm = model.data.resolution, model.data.calm
        self.data, self.weights = _private_copy(data), _private_copy(weights)
        if self.weights is not None:
            self.weights = np.nan_to_num(self.weights)
        self.loglik = model.loglik
        self.aic = 2.0 * self.n_params - 2.0 * self.loglik
        self.bic = self.n_params * math.log(max(model.size, 1)) - 2.0 * self.loglik

    def __getstate__(self) -> dict[str, Any]:
        rows = self._model.data
        # `data` has NaN for what was masked, and has lost the dtype that grids are judged by.
        gaps = {"nan_policy": "propagate" if rows.spoiled else "omit"}
        call = self._arguments | {"options": self._arguments["options"] | gaps}
        return super().__getstate__() | {"estimate": call | {"dtype": np.dtype(rows.dtype).str}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Read the data again, and take the stored law as their fit."""
        family, data, args, options, ranked = _stored_call(state)
        rest, rounded = dict(options), state["resolution"] is not None
        with unscreened():  # What was accepted once must open, whatever is refused today.
            resolution = rest.pop("resolution")
            model = fit_model(family, data, args, resolution, rest, rounded, state["dist"], ranked)
        Estimate.__init__(self, model, family, data, args, options, ranked)
        vars(self).update({name: value for name, value in state.items() if name != "estimate"})

    def _call_of_estimate(self) -> tuple[Any, Any, tuple[Any, ...], dict[str, Any], bool]:
        """Return the family, data, arguments and options that give it, and whether it is ranked."""
        return _stored_call(self.__getstate__())

    @property
    def dependence(self) -> Literal["none", "serial", "groups"]:
        kind = self._model.design.kind
        return "serial" if kind == "series" else "groups" if kind == "groups" else "none"

    @property
    def n_effective(self) -> float:
        return self._model.size / self._model.design_effect

    @property
    def _has_uncertainty(self) -> bool:
        return self.n_params > 0 and not math.isnan(self.loglik)

    @cached_property
    def _refits(self) -> Real:
        # Seeded, because an attribute should not change from one run to the next.
        return intervals.bootstrap_estimates(self._model, _COVARIANCE_RESAMPLES, 0, 1)

    @cached_property
    @np.errstate(all="ignore")
    def _from_information(self) -> Real:
        working = self._model.working_covariance()
        return None if working is None else self._model.natural_covariance(working)

    @cached_property
    @np.errstate(all="ignore")
    def covariance(self) -> Array:
        if not self._has_uncertainty:
            return np.full((len(self.labels),) * 2, NAN)
        if self._from_information is not None:
            return self._from_information
        widening = self._model.widening
        return np.cov(self._refits, rowvar=False) * np.outer(widening, widening)

    @property
    def _errors(self) -> Real:
        # The variance of a weight that has vanished cancels to either side of zero.
        variances = np.diag(self.covariance)
        return np.sqrt(np.where(variances < 0.0, NAN, variances))

    @property
    def stderr(self) -> Record[Value]:
        return self._model.fitted.arrange(self._errors, fixed=0.0)

    def _default_method(self) -> Literal["profile", "wald", "bootstrap"]:
        model = self._model
        has_profile = model.specification.has_profile and self.n_params <= intervals.MAX_PROFILED
        if has_profile and model.likelihood.size * self.n_params**3 <= _QUICK_PROFILE:
            return "profile"
        if self._from_information is not None and np.isfinite(self._errors).all():
            return "wald"
        if has_profile:
            return "profile"
        # Refits of a large model would take minutes, for the sake of a number on its boundary.
        cheap = self._from_information is None or self.n_params <= _MOST_REFITTED
        return "bootstrap" if cheap else "wald"

    def confidence_interval(
        self,
        confidence_level: float = 0.95,
        *,
        method: Literal["profile", "wald", "bootstrap"] | None = None,
        n_resamples: int | None = None,
        rng: Seed = None,
        workers: Workers = 1,
    ) -> Record[Interval]:
        """Return an interval for each parameter, inside the parameter space.

        Parameters
        ----------
        confidence_level : float, optional
            Between 0 and 1.
        method : {"profile", "wald", "bootstrap"}, optional
            The default is the profile likelihood, which holds on a boundary too. A fit that has
            no profile takes Wald's method if it has an information matrix, or else the bootstrap.
        n_resamples, rng, workers
            For the bootstrap; see `goodness_of_fit`.

        Returns
        -------
        named tuple
            Laid out as `params`, with a pair (low, high) for each. A direction's is an arc that
            runs upwards through the estimate and is not wrapped; it is a whole turn if the data
            rule out no direction. ``value in pair`` allows for whole turns.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> fit = sc.estimate(sc.vonmises.on(0, 360), [340, 350, 355, 5, 10, 30])
        >>> arc = fit.confidence_interval().loc
        >>> print(arc.low.round(), arc.high.round(), 355 in arc)
        -17.0 20.0 True
        """
        _check_level(confidence_level)
        if method is not None:
            check_choice("method", method, _METHOD_NAMES)
        model = self._model
        ends, periods = np.full((len(self.labels), 2), NAN), np.zeros(len(self.labels))
        if self._has_uncertainty:
            method = method or self._default_method()
            refits = None
            if method == "bootstrap":
                count = (
                    model.specification.default_resamples if n_resamples is None else n_resamples
                )
                refits = intervals.bootstrap_estimates(model, count, rng, workers)
            ends = self._ends(float(confidence_level), method, refits)
            periods[:] = [scale.period for scale in model.fitted.scales]
        fields = map(model.fitted.arrange, ends.T)
        return record(
            self.params._fields,
            map(_interval, *fields, model.fitted.arrange(periods, fixed=0.0), strict=True),
        )

    def _ends(self, level: float, method: str, refits: Real) -> Real:
        ends = self._ends_by(level, method, refits)
        for index, whole in self._model.specification.unidentified(self._model.law).items():
            ends[index] = whole
        return ends

    @np.errstate(all="ignore")
    def _ends_by(self, level: float, method: str, refits: Real) -> Real:
        if method == "profile":
            return intervals.profile(self._model, level)
        if method == "bootstrap":
            return intervals.bootstrap(self._model, level, refits)
        if not np.isfinite(self._errors).all() and self._default_method() != "wald":
            raise ValueError(
                "Wald's intervals need standard errors, and an estimate on a boundary has none; "
                "leave method out"
            )
        return intervals.wald(self._model, level, self._errors)

    @cached_property
    def check(self) -> Check:
        """A quick test of fit, with `pvalue` and `gap`. On the torus it covers the dependence too.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> degrees = sc.vonmises.on(0, 360)
        >>> wind = sc.mixture([degrees(4, 50), degrees(2, 230)]).rvs(500, random_state=1)
        >>> sc.estimate(degrees, wind).check.pvalue < 1e-6
        True
        """
        return quick_check(self._model)

    @np.errstate(all="ignore")
    def derived(
        self, function: Callable[[AnyLaw], Numbers], confidence_level: float = 0.95
    ) -> Derived:
        """Return a function of the fitted law, with a confidence interval.

        Parameters
        ----------
        function : callable
            Takes a frozen law like `dist`, and returns a number or an array. It must vary smoothly
            with the parameters. One that lies on a boundary is held there.
        confidence_level : float, optional
            Between 0 and 1.

        Returns
        -------
        value, interval
            The interval has `low` and `high`, and so has the result.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> degrees = sc.vonmises.on(0, 360)
        >>> fit = sc.estimate(degrees, degrees.rvs(2, loc=350, size=200, random_state=1))
        >>> share, (low, high) = fit.derived(lambda law: law.prob(315, 45))
        >>> print(share.round(2), low.round(2), high.round(2))
        0.61 0.56 0.66
        """
        _check_level(confidence_level)
        model, value = self._model, derived.evaluated(function, self.dist)[()]
        if not self._has_uncertainty:
            return Derived(value, Interval(value, value))
        working = model.working_covariance()
        if working is None or np.isnan(working).all():
            refits = intervals.widened(model, self._refits, confidence_level)
            ends = derived.by_refits(model, function, refits, confidence_level)
        else:
            reach = intervals.student(model, confidence_level).mean()
            ends = derived.by_information(model, function, working, reach)
        return Derived(value, Interval(*ends))

    def expect(
        self,
        func: Integrand,
        lb: OptionalArray = None,
        ub: OptionalArray = None,
        *,
        conditional: bool = False,
        confidence_level: float = 0.95,
    ) -> Derived:
        """Return the law's `expect` with a confidence interval, as `derived` does.

        It counts any calms, as points of speed 0 that lie in no sector short of the whole circle.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.abe_ley(0.0, 0.0, 0.0, 1.0, 5.0).rvs(20000, random_state=1)
        >>> x[:4000] = 0.0
        >>> fit = sc.estimate(sc.abe_ley, x)
        >>> print(fit.calm, fit.expect(lambda x: x[:, 1]).value.round(1))
        0.2 4.0
        """
        if self.calm:
            return with_calms(self, func, lb, ub, conditional, confidence_level)
        options = {"lb": lb, "ub": ub, "conditional": conditional}
        return self.derived(lambda law: law.expect(func, **options), confidence_level)

    def _regression(self) -> Regression:
        if not isinstance(self.dist, Regression):
            raise TypeError("this estimate has no covariates; fit it with regress, or use its dist")
        return self.dist

    def predict(self, X: Covariates) -> LawArray:
        """Return a regression's law at rows of covariates, frozen with array parameters.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> fit = sc.regress(sc.vonmises, [0.1, 0.5, 0.4, 1.1, 0.9, 1.6], [1, 2, 3, 4, 5, 6])
        >>> fit.predict([2, 5]).mean().shape
        (2,)
        """
        return self._regression().predict(X)

    def test_terms(self) -> dict[str, SignificanceResult]:
        """Test each covariate of a regression, given the others, and return F and its p-value.

        Independent rows take the likelihood ratio, with Bartlett's correction. Series, groups and
        relative weights take Wald's test, which is NaN if the groups are too few for the term.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> fit = sc.regress(sc.vonmises, [0.1, 0.5, 0.4, 1.1, 0.9, 1.6], [1, 2, 3, 4, 5, 6])
        >>> list(fit.test_terms())
        ['x0']
        """
        self._regression()
        return term_tests(self._model)

    def to_frame(self) -> DataFrame:
        """Return the printed table as a `pandas.DataFrame`, with a row for each parameter.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> fit = sc.estimate(sc.vonmises.on(0, 360), [340, 350, 355, 5, 10, 30])
        >>> fit.to_frame().round(1).loc["loc"].to_dict()
        {'estimate': 1.6, 'stderr': 6.5, 'low': -16.7, 'high': 19.8}
        """
        rows = report.parameter_rows(self._model, *self._shown[:2])
        frame = pd.DataFrame(rows, columns=report.Row._fields)
        return frame.set_index("parameter")

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the data with the fitted law over them; see `scipy_circular.plot.fit`.

        It needs Matplotlib, which the `plot` extra installs.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            As for `scipy_circular.plot.fit`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> fit = sc.estimate(sc.vonmises.on(0, 360), [340, 350, 355, 5, 10, 30])
        >>> ax = fit.plot()
        """
        # Imported late: Matplotlib is optional, and the plots are built on this package.
        return importlib.import_module("scipy_circular.plot").fit(self, ax=ax, **options)

    @cached_property
    def _shown(self) -> tuple[Real, Real, str]:
        """The errors and intervals of the table, and where they come from."""
        blank = np.full(len(self.labels), NAN), np.full((len(self.labels), 2), NAN)
        if not self._has_uncertainty:
            return *blank, ""
        try:
            method = self._default_method()
            ends = self._ends(0.95, method, self._refits if method == "bootstrap" else None)
            return self._errors, ends, f"{_METHOD_NAMES[method]} intervals"
        except (ValueError, FitError) as refusal:  # The estimates are still worth showing.
            return *blank, f"no intervals: {refusal}"

    def _table(self) -> Table:
        errors, ends, method = self._shown
        rows = [["parameter", "estimate", "std. error", "95% low", "95% high"]]
        rows += [row.cells() for row in report.parameter_rows(self._model, errors, ends)]
        scores = (
            f"log-likelihood {self.loglik:.2f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}, "
            f"{self.n_params} free parameter{'' if self.n_params == 1 else 's'}"
        )
        title = f"{self._model.specification.title} fitted to {describe_data(self)}"
        notes = report.allowance(self._model, "errors, intervals and the check")
        notes += [*report.notes(self._model, errors), *nan_notes(self), *misfit_notes(self)]
        return Table(title, rows, [f"{scores}; {method}" if method else scores, *notes])


def _interval(low: Any, high: Any, period: Any) -> Any:
    if isinstance(low, tuple):
        fields = map(_interval, low, high, period, strict=True)
        return record(low._fields, fields) if hasattr(low, "_fields") else tuple(fields)
    interval = Interval(low, high)
    interval.period = float(np.max(period))
    return interval


def describe_data(fit: Estimate) -> str:
    text = f"{fit.n_obs:.10g} observation{'' if fit.n_obs == 1 else 's'}"
    if fit.resolution is not None:
        text += f" rounded to {', '.join(f'{step:g}' for step in np.ravel(fit.resolution))}"
    return f"{text}, beside {100.0 * fit.calm:.3g}% calms" if fit.calm else text


def misfit_notes(fit: Estimate, subject: str = "the model") -> list[str]:
    """Say so if the check fails, or if it cannot be made."""
    try:
        _, pvalue = check = fit.check
    except ValueError as refusal:  # A limit on numerical work need not hide the estimates.
        return [f"the fit was not checked: {refusal}"]
    if not pvalue < MISFIT:
        return []
    chance = "p < 0.0001" if pvalue < 1e-4 else f"p = {pvalue:.1g}"
    return [f"{subject} does not fit ({chance}); its largest gap is {check.gap}"]


def nan_notes(fit: Estimate) -> list[str]:
    """Return the reason for a table of NaN, if it is one."""
    if not fit._model.data.spoiled:
        return []
    return ["the data hold NaN, which propagates; pass nan_policy='omit' to leave it out"]


@overload
def estimate(
    family: Distribution, data: Angles, *args: Any, axis: Size, **options: Any
) -> Objects: ...
@overload
def estimate[Value](
    family: Estimates[Value],
    data: Angles,
    *args: Any,
    resolution: Resolution = ...,
    dependence: Dependence = ...,
    groups: OptionalArray = ...,
    weighting: Weighting = ...,
    progress: Progress = ...,
    **options: Any,
) -> Estimate[Value]: ...
@overload
def estimate(
    family: Distribution,
    data: Angles,
    *args: Any,
    resolution: Resolution = ...,
    dependence: Dependence = ...,
    groups: OptionalArray = ...,
    weighting: Weighting = ...,
    progress: Progress = ...,
    **options: Any,
) -> Estimate: ...
def estimate(
    family: Distribution,
    data: Angles,
    *args: Any,
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    axis: Axis = None,
    progress: Progress = None,
    **options: Any,
) -> Estimate | Objects:
    """Fit a family, and return the estimate with its uncertainty.

    Parameters
    ----------
    family : distribution
        A family on the circle or the torus, in the data's unit, as in ``vonmises.on(0, 360)``.
        A frozen law is taken as it is, with no free parameter.
    data : array_like or scipy.stats.CensoredData
        Angles in any turn; on the torus, one row for each observation.
    resolution : float or "auto", optional
        The step to which the data were rounded, so that each observation counts by the probability
        of its cell. The default uses the grid that the data lie on, if it is coarse enough to
        matter; 0 says that they are exact.
    dependence : {"auto", "serial", "none"}, optional
        Whether the uncertainty allows for dependence between neighbouring rows. The default tests
        for it, but takes neither sorted rows nor a table of counts for a series. Omitted rows keep
        their place in time. The estimates themselves never change.
    groups : array_like, optional
        A label for each row. Groups are independent, and any dependence within one is allowed for.
        With ``dependence="serial"`` they are separate series, which suits a few long ones.
    weighting : {"auto", "counts", "relative"}, optional
        Whether `weights` count observations, or only their ratios matter, as for sampling weights.
        The default takes whole numbers as counts.
    axis : int or tuple of int, optional
        On the circle, fit each slice along this axis, and return an array of results. A slice with
        no estimate gives None, with one warning.
    progress : callable, optional
        Such as `tqdm`. Long work passes its steps through ``progress(steps, desc=, total=)``.
    *args, **options
        As for the family's `fit`: fixed parameters, `method`, `nan_policy` and `weights`.

    Returns
    -------
    Estimate
        With `params`, `dist`, `stderr`, `covariance`, `confidence_interval()`, `derived()`,
        `check`, `n_effective`, `loglik`, `aic` and `bic`.

    Raises
    ------
    scipy.stats.FitError
        If no estimate exists.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = [340, 350, 350, 0, 0, 10, 10, 20, 40, 150]
    >>> sc.estimate(sc.circcauchy.on(0, 360), wind, resolution=10)
    circcauchy.on(0, 360) fitted to 10 observations rounded to 10
    parameter  estimate  std. error  95% low  95% high
    xi           0.8143     0.07325   0.5916    0.9248
    loc           1.761       5.984   -11.48     16.25
    log-likelihood -24.79, AIC 53.58, BIC 54.19, 2 free parameters; profile-likelihood intervals
    """
    options |= {"dependence": dependence, "groups": groups, "weighting": weighting}
    if axis is None:
        with reporting_to(progress):
            model = fit_model(family, data, args, resolution, options)
        return Estimate(model, family, data, args, options | {"resolution": resolution})
    if not hasattr(getattr(family, "dist", family), "_law"):
        raise ValueError("only a family on the circle takes an axis; pass one sample at a time")
    weights = options.pop("weights", None)
    policy = options.get("nan_policy", "raise")
    slices = Observations(data, CENTRED, weights, axis, policy)
    # All slices read their weights alike, and those that only mark gaps are counts.
    relative = are_relative(None if weights is None else slices.weights, weighting)
    options["weighting"] = "relative" if relative else "counts"
    results, causes = np.empty(len(slices.angles), dtype=object), []
    for i, angles in enumerate(slices.angles):
        counts = None if slices.weights is None else slices.weights[i]
        if counts is not None:
            angles = np.where(counts > 0.0, angles, NAN)
        options.update(weights=counts, nan_policy=policy if slices.spoiled[i] else "omit")
        if not (slices.counts[i] or slices.spoiled[i]):
            causes.append("no angle is left")
            continue
        try:
            results[i] = estimate(family, angles, *args, resolution=resolution, **options)
        except FitError as error:
            causes.append(str(error))
    if causes:
        message = f"{len(causes)} of {results.size} slices have no estimate and are None"
        warnings.warn(f"{message}; in the first, {causes[0]}", RuntimeWarning, stacklevel=2)
    return results.reshape(slices.shape)[()]
