"""`torus_joint`, and the families that it makes of a copula family and marginal families."""

from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ..._core.data.dataset import count_columns, read
from ..._core.elementwise import NAN
from ..._core.hints import AnyLaw, Array, Entry, NanPolicy, OptionalArray, Resolution
from ..._core.specification import spelled_out
from ..._core.storage import remembered
from ..base import rv_torus_frozen
from ..family import rv_torus
from ..specification import TorusSpecification
from .law import TorusJoint
from .marginals import is_list, specify_marginal, with_options
from .specification import TwoStages, WholeLikelihood

_FAMILIES = "copula_family", "marginal_families"


def _is_family(entry: Any) -> bool:
    return hasattr(with_options(entry)[0], "fit")


def _specify_copula(entry: Any, dim: int, options: dict[str, Any]) -> TorusSpecification:
    copula, own = with_options(entry)
    if not isinstance(copula, rv_torus | rv_torus_frozen):
        raise ValueError(f"copula_family must be a family such as tree_copula, not {copula!r}")
    part: Any = copula._specify(dim, **own | options)
    if len(part.windows) != dim:
        raise ValueError(
            f"{copula!r} has {len(part.windows)} components but the data have {dim} columns; "
            "tree_copula and torus_copula take any number"
        )
    return part


def _fitted(fit: TwoStages, data: ArrayLike, weights: Any, nan_policy: str, resolution: Any) -> Any:
    rows = read(
        data, fit.windows, weights, nan_policy, stacklevel=3, weighting="auto", speed=fit.speed
    )
    if rows.spoiled:
        return NAN, NAN, np.full(rows.dim, NAN), np.full(rows.dim, NAN)
    return tuple(fit.fit(rows.rounded(resolution))._arguments().values())


class _joint_gen(rv_torus):
    """A family of joint laws, whose window is its circular marginals'."""

    _frozen: type[TorusJoint] = TorusJoint
    _moves_marginals = False

    def _is_moved(self) -> bool:
        return self._moves_marginals

    def __repr__(self) -> str:
        return f"{self.name}.on{self._window!r}" if self._moves_marginals else self.name

    def __call__(self, *args: Any, **kwds: Any) -> TorusJoint:
        """Fix the parameters."""
        frozen = super().__call__(*args, **kwds)
        return frozen.on(*self._window.ends) if self._moves_marginals else frozen

    def on(self, low: float, high: float) -> Self:
        """Return this family with every circular marginal in the window [low, high)."""
        family = super().on(low, high)
        family._moves_marginals = True
        return family

    def _parts(
        self, dim: int, copula: Any, marginals: Any, options: dict[str, Any], free_loc: bool
    ) -> tuple[Any, Any]:
        entries = marginals if is_list(marginals) else [marginals] * dim
        if len(entries) != dim:
            raise ValueError(
                f"the data have {dim} columns but there are {len(entries)} marginal families; "
                "give one for each column"
            )
        ends = self._window.ends if self._moves_marginals else None
        parts = [specify_marginal(entry, ends, free_loc) for entry in entries]
        return _specify_copula(copula, dim, options), parts


class joint_family(_joint_gen):
    """A copula family with marginal families, as made by `torus_joint`.

    Calling it with what its `fit` returns gives the frozen law.

    Attributes
    ----------
    copula, marginals
        As they were given.
    """

    def __init__(self, copula: Any, marginals: Any, seed: Any = None) -> None:
        super().__init__(seed)
        self.copula, self.marginals = copula, list(marginals) if is_list(marginals) else marginals
        self.name += spelled_out((copula, self.marginals), {})
        self._specify(0)  # Mistakes show at once.

    def _specify(self, dim: int, *args: Any, **options: Any) -> TwoStages:
        if args:
            raise TypeError(f"{self!r} has its families, so its fit takes options only by name")
        title = repr(self) + spelled_out((), options)
        kind = TwoStages if options.pop("two_stage", False) else WholeLikelihood
        copula = with_options(self.copula)[0]
        own = getattr(getattr(copula, "_frozen", copula), "dim", max(dim, 2))
        dim = len(self.marginals) if is_list(self.marginals) else own
        return kind(title, *self._parts(dim, self.copula, self.marginals, options, False))

    def fit(
        self,
        data: ArrayLike,
        *,
        two_stage: bool = False,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
        resolution: Resolution = 0,
        **options: Any,
    ) -> tuple[AnyLaw, tuple[AnyLaw, ...], Array, Array]:
        """Maximise the whole likelihood, starting from the two stages.

        The likelihood of a `torus_copula` of four angles or more has poles. Its couplings are
        then its own fit to the marginals, by pseudo-likelihood beyond six angles, and the
        marginals and offsets maximise the whole likelihood given the couplings.

        Parameters
        ----------
        data : array_like, shape (n, d)
            Raw observations, each column in its marginal's unit.
        two_stage : bool, optional
            Stop after fitting each marginal to its column, and then the copula.
        weights, nan_policy
            As for `kato_pewsey.fit`.
        resolution : float, sequence or "auto", optional
            As for `estimate`, but by default the data are exact.
        **options
            For the copula's `fit`, such as `binding`.

        Returns
        -------
        copula, marginals, signs, offsets

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.kato_pewsey((1, -2), (0.5, 0.7), -0.6).rvs(size=2000, random_state=1)
        >>> family = sc.torus_joint(sc.wehrly_johnson_copula, sc.circcauchy)
        >>> family(*family.fit(x)).copula.q
        -1
        """
        fit = self._specify(count_columns(data), two_stage=two_stage, **options)
        return _fitted(fit, data, weights, nan_policy, resolution)


class torus_joint_gen(_joint_gen):
    """A copula on the torus with any marginals, circular or on the line.

    The copula sees ``signs[j] * 2 pi F_j(x[j]) - offsets[j]``. On the circle, the cdf F_j counts
    from the marginal's mean direction, so the model does not depend on where zero is. Each
    component keeps its marginal's window and unit; ``.on(low, high)`` sets those of all the
    circular ones. See `rv_torus_frozen` for the methods.

    Given frozen laws, it returns a frozen law. Given families, it returns a family, whose `fit`
    maximises the whole likelihood.

    Parameters
    ----------
    copula : rv_torus_frozen or rv_torus
        A law with uniform marginals, or a family of them. A family may be paired with options of
        its `fit`, as in ``(wehrly_johnson_copula, {"binding": vonmises})``.
    marginals : sequence of frozen laws or families
        Circular laws, or continuous `scipy.stats` laws on the line. A random variable such as
        ``scipy.stats.Normal()`` is given the methods of a frozen law. One family serves for every
        column. A SciPy family on the half line keeps `loc` at 0, unless it is paired with
        ``{"floc": value}``, or with ``{"floc": None}`` to estimate it.
    signs : array_like of 1 and -1, optional
        All 1 by default.
    offsets : array_like, optional
        In radians. All 0 by default.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy import stats
    >>> copula = sc.wehrly_johnson_copula(sc.circcauchy(0.5, loc=1.0))
    >>> wind = sc.torus_joint(copula, [sc.vonmises.on(0, 360)(2, 270), stats.weibull_min(2, 0, 8)])
    >>> wind.conditional({0: [250, 330]}).median().round(1)
    array([7.7, 7.2])
    >>> family = sc.torus_joint(sc.wehrly_johnson_copula, [sc.vonmises.on(0, 360), stats.gamma])
    >>> sc.estimate(family, wind.rvs(500, random_state=1)).n_params
    6
    """

    @remembered
    def __call__(  # type: ignore[override]
        self, copula: Entry, marginals: Entry | Sequence[Entry], *args: Any, **kwds: Any
    ) -> AnyLaw:
        """Fix the parameters, or make a family of families."""
        each: Any = marginals if is_list(marginals) else [marginals]
        if not any(map(_is_family, [copula, *each])):
            return cast("AnyLaw", super().__call__(copula, marginals, *args, **kwds))
        if args or set(kwds) - {"seed"}:
            raise ValueError(
                "given a family, torus_joint takes only the copula and the marginals; freeze them "
                "all to set signs and offsets, or pair the copula with options of its fit, as in "
                '(wehrly_johnson_copula, {"binding": vonmises})'
            )
        family: Any = joint_family(copula, marginals, kwds.get("seed", self._random_state))
        return family.on(*self._window.ends) if self._moves_marginals else family

    def _specify(self, dim: int, *args: Any, **options: Any) -> TwoStages:
        title = repr(self) + spelled_out(args, options)
        named = [options.pop(name) for name in _FAMILIES[len(args) :] if name in options]
        families = [*args, *named]
        if len(families) != len(_FAMILIES):
            raise TypeError(f"torus_joint.fit takes {list(_FAMILIES)} after the data")
        copula, marginals = families
        return TwoStages(title, *self._parts(max(dim, 2), copula, marginals, options, True))

    def fit(
        self,
        data: ArrayLike,
        copula_family: Entry,
        marginal_families: Entry | Sequence[Entry],
        *,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
        **options: Any,
    ) -> tuple[AnyLaw, tuple[AnyLaw, ...], Array, Array]:
        """Fit each marginal to its column, and then the copula, signs and offsets.

        ``torus_joint(copula_family, marginal_families).fit(data)`` goes on from there to the
        maximum of the whole likelihood.

        Parameters
        ----------
        data : array_like, shape (n, d)
            Raw observations, each column in its marginal's unit.
        copula_family : rv_torus
            A family with uniform marginals, such as `wehrly_johnson_copula`.
        marginal_families : sequence, or one entry for every column
            Each entry is a family; or a pair of a family and options of its `fit`, such as
            ``(scipy.stats.weibull_min, {"floc": 0})``; or a frozen law, to be kept as it is.
        weights, nan_policy
            As for `kato_pewsey.fit`.
        **options
            For the copula's `fit`: `binding` and `fq`, or `method`.

        Returns
        -------
        copula, marginals, signs, offsets
            The first sign is 1 and the first offset 0.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.kato_pewsey((1, -2), (0.5, 0.7), -0.6).rvs(size=20000, random_state=1)
        >>> law = sc.torus_joint(*sc.torus_joint.fit(x, sc.wehrly_johnson_copula, sc.circcauchy))
        >>> print(law.copula.q, law.copula.binding.mean_resultant_length().round(1))
        -1 0.6
        """
        fit = self._specify(count_columns(data), copula_family, marginal_families, **options)
        return _fitted(fit, data, weights, nan_policy, 0)


torus_joint = torus_joint_gen()
