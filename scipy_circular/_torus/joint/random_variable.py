"""SciPy's random variables, such as ``Normal()``, as frozen laws of the older kind."""

from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from ..._circle.algebra.line import Line, is_continuous_variable, without_normal
from ..._core.elementwise import Real
from ..._core.storage import Call, Stored, exported, own_seed


def _calling(method: str) -> Any:
    return lambda self, *x: getattr(self.line.law, method)(*x)


class variable_gen(Stored, rv_continuous):  # type: ignore[misc]
    """The law of one random variable. Its `Line` guards it against SciPy's faulty copies."""

    _pdf, _logpdf, _cdf, _logcdf = map(_calling, ("pdf", "logpdf", "cdf", "logcdf"))
    _sf, _logsf, _ppf, _isf = map(_calling, ("ccdf", "logccdf", "icdf", "iccdf"))
    _entropy, _munp = map(_calling, ("entropy", "moment"))

    def __init__(self, line: Line, **options: Any) -> None:
        self.line = line
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        return {**super()._updated_ctor_param(), "line": self.line}

    def _call(self) -> Call:
        """A joint law is the one public way from a variable to this family."""
        copula = exported("wehrly_johnson_copula")(exported("circuniform")())
        marginal = exported("torus_joint")(copula, [self.line.law] * 2).marginal(0)
        return marginal.dist

    def _needs_call(self) -> bool:
        return False

    def __getstate__(self) -> dict[str, Any]:
        return {"random_state": own_seed(self)}

    def _stats(self) -> tuple[Real, ...]:
        law = self.line.law
        return law.mean(), law.variance(), law.skewness(), law.kurtosis() - 3.0


def as_frozen(law: Any) -> Any:
    """Return a continuous random variable as a frozen law, and anything else unchanged."""
    law = without_normal(law)
    if not is_continuous_variable(law):
        return law
    low, high = law.support()
    if np.ndim(low):
        raise ValueError(f"each marginal needs valid scalar parameters, unlike {law!r}")
    return variable_gen(Line(law), a=low, b=high, name=type(law).__name__, shapes="")()
