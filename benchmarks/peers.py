"""Other libraries' circular distributions, each called in its own unit and convention."""

import importlib.util
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from .timing import seconds

PI = np.pi
# Calls that are spelt differently elsewhere, or made from other calls.
_RENAMED = {"mean_resultant_length": "r"}


class Peer:
    """A library, whose law of each family is centred at `frame(family)`, in radians."""

    name: str
    # Above this kappa its von Mises integrals crash the process, or never return.
    largest_kappa = np.inf

    def survives(self, family: str, shapes: tuple, method: str) -> bool:
        integrates = method not in ("pdf", "logpdf", "rvs", "fit", "freeze")
        return not (integrates and family == "vonmises" and np.max(shapes) > self.largest_kappa)

    def frame(self, family: str) -> tuple[float, float, float]:
        """Return the low and high ends of the window, and the mean direction."""
        return (0.0, 2 * PI, PI)

    def law(self, family: str, shapes: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]] | None:
        """Return the library's object and its parameters, if it has this family."""
        raise NotImplementedError

    def call(
        self, family: str, shapes: tuple, frozen: bool, method: str, args: tuple, kwds: dict
    ) -> Callable[[], Any] | None:
        if (found := self.law(family, shapes)) is None:
            return None
        law, parameters = found
        if method == "freeze":
            return partial(law, *parameters)
        if method == "fit":
            return partial(law.fit, *args, **kwds)
        if frozen:
            law, parameters = law(*parameters), ()
        if method == "prob":
            return lambda: (law.cdf(args[1], *parameters) - law.cdf(args[0], *parameters)) % 1
        function = getattr(law, _RENAMED.get(method, method), None)
        if method == "expect" and not frozen:
            return partial(function, *args, parameters)
        return function and partial(function, *args, *parameters, **kwds)

    def run(self, *job: Any) -> tuple[Any, float] | None:
        """Return the answer and the time of a call, or None if the library cannot make it."""
        with warnings.catch_warnings(action="ignore"):
            try:
                function = self.call(*job)
                return function and (function(), seconds(function, budget=0.02)[0])
            except Exception:  # Libraries refuse a call in many ways.
                return None


class SciPy(Peer):
    name = "SciPy"

    def frame(self, family: str) -> tuple[float, float, float]:
        return (
            (-PI, PI, 0.0) if family == "vonmises" else (0.0, 2 * PI, PI * (family != "wrapcauchy"))
        )

    def law(self, family: str, shapes: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]] | None:
        if family == "circuniform":
            return stats.uniform, (0.0, 2 * PI)
        return (getattr(stats, family), shapes) if hasattr(stats, family) else None

    def call(self, family: str, *job: Any) -> Callable[[], Any] | None:
        if job[2] == "fit" and family == "wrapcauchy":
            return partial(stats.wrapcauchy.fit, *job[3], fscale=1)
        return super().call(family, *job)


class Pycircstat2(Peer):
    name = "pycircstat2"
    largest_kappa = 700

    def law(self, family: str, shapes: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]] | None:
        from pycircstat2 import distributions

        if family == "circuniform":
            return distributions.circularuniform, ()
        shape = np.exp(-0.5 * shapes[0] ** 2) if family == "wrapnorm" else shapes[0]
        return getattr(distributions, family), (PI, shape)


class PreliZ(Peer):
    name = "PreliZ"

    def frame(self, family: str) -> tuple[float, float, float]:
        return (-PI, PI, 0.0)

    def law(self, family: str, shapes: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]] | None:
        from preliz import VonMises

        return (VonMises, (0.0, shapes[0])) if family == "vonmises" else None

    def call(
        self, family: str, shapes: tuple, frozen: bool, method: str, *job: Any
    ) -> Callable[[], Any] | None:
        if method in ("fit", "expect"):
            return None
        if frozen or method == "freeze":
            return super().call(family, shapes, frozen, method, *job)
        # It has only frozen laws, so a call with parameters has to build one.
        once = partial(super().call, family, shapes, True, method, *job)
        return once() and (lambda: once()())


class R(Peer):
    """R's package `circular`, timed inside one R process."""

    name = "R circular"
    largest_kappa = 700
    _FAMILIES = {"wrapcauchy": "wrappedcauchy", "wrapnorm": "wrappednormal", "vonmises": "vonmises"}
    _CALLS = {
        "pdf": "d{law}(a, mu, {shape})",
        "logpdf": "log(d{law}(a, mu, {shape}))",
        "cdf": "p{law}(a, mu, {shape}, from=circular(0))",
        "ppf": "q{law}(x, mu, {shape}, from=circular(0))",
        "rvs": "r{law}({size}, mu, {shape})",
        "fit": "mle.{law}(a)$mu",
    }
    _SERVER = """
        suppressMessages(library(circular)); input <- file("stdin", "r"); mu <- circular(pi)
        while (length(job <- readLines(input, 2))) {
            x <- readBin(job[1], "double", 1e7); a <- circular(x)
            f <- eval(parse(text = paste("function()", job[2])))
            time <- tryCatch({
                writeBin(as.double(f()), job[1]); start <- Sys.time(); calls <- 0
                while ((spent <- as.double(Sys.time() - start, units = "secs")) < 0.02) {
                    for (i in 0:calls) f()
                    calls <- 2 * calls + 1
                }
                spent / calls
            }, error = function(e) NaN)
            cat(time, "\\n"); flush(stdout())
        }
    """

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(["Rscript", "-e", self._SERVER], text=True, **pipes)

    def run(
        self, family: str, shapes: tuple, frozen: bool, method: str, args: tuple, kwds: dict
    ) -> tuple[Any, float] | None:
        if family not in self._FAMILIES or method not in self._CALLS or np.ndim(shapes[0]):
            return None
        shape = np.exp(-0.5 * shapes[0] ** 2) if family == "wrapnorm" else shapes[0]
        size = kwds.get("size") or 1
        code = self._CALLS[method].format(
            law=self._FAMILIES[family], shape=repr(float(shape)), size=size
        )
        path = Path(self._folder.name) / "values"
        np.asarray(args[0] if args else 0, dtype=float).tofile(path)
        print(path, code, sep="\n", file=self._process.stdin, flush=True)
        time = float(self._process.stdout.readline() or "nan")
        return None if np.isnan(time) else (np.fromfile(path), time)


def installed() -> list[Peer]:
    peers: list[Peer] = [SciPy()]
    for module, peer in ("pycircstat2", Pycircstat2), ("preliz", PreliZ):
        if importlib.util.find_spec(module):
            peers.append(peer())
    return peers + ([R()] if shutil.which("Rscript") else [])
