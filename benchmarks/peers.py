"""Other libraries' circular distributions, each called in its own unit and convention."""

import importlib
import importlib.util
import shutil
import subprocess
import tempfile
import threading
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from .guard import Guard, limit_memory
from .timing import BUDGET, quick_seconds

PI = np.pi


class Job(NamedTuple):
    """A call in our names. Without a `loc`, the law sits where the peer's `frame` says."""

    family: str
    shapes: tuple[Any, ...]
    method: str
    args: tuple[Any, ...]
    kwds: dict[str, Any]
    frozen: bool = False
    loc: float | None = None
    looped: bool = False


class Peer:
    """A Python library. It runs in a process of its own, which is replaced if it fails."""

    name: str
    module: str
    patience = 2.5  # Seconds, after which a call counts as hung.
    renamed: dict[str, str] = {}
    place_of_shape = 0  # In the result of `fit`.

    def __init__(self) -> None:
        self._guard = Guard(self._load, self.patience)

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def _load(self) -> None:
        warnings.simplefilter("ignore")
        importlib.import_module(self.module)

    def frame(self, family: str) -> tuple[float, float, float]:
        """Return the low and high ends of the window, and the mean direction."""
        return (0.0, 2 * PI, PI)

    def law(self, job: Job) -> tuple[Any, tuple[Any, ...]] | None:
        """Return the library's object and its parameters, if it has this family."""
        raise NotImplementedError

    def call(self, job: Job) -> Callable[[], Any] | None:
        if (found := self.law(job)) is None:
            return None
        (law, parameters), method, args = found, job.method, job.args
        if method == "freeze":
            return partial(law, *parameters)
        if method == "fit":
            return lambda: law.fit(*args, **job.kwds)[self.place_of_shape]
        if job.frozen:
            law, parameters = law(*parameters), ()
        if method == "prob":
            return lambda: (law.cdf(args[1], *parameters) - law.cdf(args[0], *parameters)) % 1
        function = getattr(law, self.renamed.get(method, method), None)
        if method == "expect" and not job.frozen:
            return partial(function, *args, parameters)
        return function and partial(function, *args, *parameters, **job.kwds)

    def _looped(self, job: Job) -> Callable[[], Any]:
        """Make a call with array shapes one element at a time."""

        def element(i: int) -> Job:
            args = tuple(x[i] if np.ndim(x) else x for x in job.args)
            kwds = {**job.kwds, "size": None} if job.method == "rvs" else job.kwds
            return job._replace(shapes=(job.shapes[0][i],), args=args, kwds=kwds)

        calls: Any = [self.call(element(i)) for i in range(len(job.shapes[0]))]
        return lambda: np.transpose([call() for call in calls])

    def _run_here(self, job: Job, timed: bool) -> tuple[Any, float] | None:
        try:
            if (function := self._looped(job) if job.looped else self.call(job)) is None:
                return None
            answer = function()
            time = quick_seconds(function) if timed else np.nan
            return (None if job.method == "freeze" else np.asarray(answer)), time
        except Exception:  # Libraries refuse a call in many ways, MemoryError among them.
            return None

    def run(self, job: Job, timed: bool = True) -> tuple[Any, float] | None:
        """Return a call's answer and time, or None if it is refused; TimeoutError if it hangs."""
        return self._guard.call(self._run_here, job, timed)

    def close(self) -> None:
        self._guard.close()


class SciPy(Peer):
    name, module = "SciPy", "scipy.stats"

    def frame(self, family: str) -> tuple[float, float, float]:
        if family == "vonmises":
            return (-PI, PI, 0.0)
        return (0.0, 2 * PI, 0.0 if family == "wrapcauchy" else PI)

    def law(self, job: Job) -> tuple[Any, tuple[Any, ...]] | None:
        if job.family == "circuniform":
            return stats.uniform, (0.0, 2 * PI)
        return (getattr(stats, job.family), job.shapes) if hasattr(stats, job.family) else None

    def call(self, job: Job) -> Callable[[], Any] | None:
        if job.method == "fit" and job.family == "wrapcauchy":
            job = job._replace(kwds={"fscale": 1})
        if job.method in ("fit", "expect") and job.family == "circuniform":
            return None  # On the line, these are different jobs.
        return super().call(job)


def rho_or_kappa(family: str, shape: Any) -> Any:
    """Convert our shape to the one that the other libraries take and report."""
    return np.exp(-0.5 * shape**2) if family == "wrapnorm" else shape


class Pycircstat2(Peer):
    name, module = "pycircstat2", "pycircstat2.distributions"
    renamed = {"mean_resultant_length": "r", "circvar": "var", "circstd": "std"}
    place_of_shape = 1

    def law(self, job: Job) -> tuple[Any, tuple[Any, ...]] | None:
        from pycircstat2 import distributions

        if job.method in ("var", "std"):
            return None  # Its methods of these names are our `circvar` and `circstd`.
        if job.family == "circuniform":
            return distributions.circularuniform, ()
        loc = PI if job.loc is None else job.loc
        return getattr(distributions, job.family), (loc, rho_or_kappa(job.family, job.shapes[0]))


class PreliZ(Peer):
    name, module = "PreliZ", "preliz"
    patience = 30.0  # It compiles each method at its first call.
    renamed = {"circvar": "var"}

    def frame(self, family: str) -> tuple[float, float, float]:
        return (-PI, PI, 0.0)

    def law(self, job: Job) -> tuple[Any, tuple[Any, ...]] | None:
        from preliz import VonMises

        if job.method in ("var", "std"):
            return None  # They are our `circvar` and its root.
        return (VonMises, (0.0, job.shapes[0])) if job.family == "vonmises" else None

    def call(self, job: Job) -> Callable[[], Any] | None:
        if job.method in ("fit", "expect"):
            return None
        if job.frozen or job.method == "freeze":
            return super().call(job)
        # It has only frozen laws, so a call with parameters has to build one.
        once = partial(super().call, job._replace(frozen=True))
        return once() and (lambda: once()())


class R(Peer):
    """R's package `circular`, timed inside an R process."""

    name = "R circular"
    _FAMILIES = {"wrapcauchy": "wrappedcauchy", "wrapnorm": "wrappednormal", "vonmises": "vonmises"}
    _CALLS = {
        "pdf": "d{law}(a, mu, {shape})",
        "logpdf": "log(d{law}(a, mu, {shape}))",
        "cdf": "p{law}(a, mu, {shape}, from=circular(0))",
        "ppf": "q{law}(x, mu, {shape}, from=circular(0))",
        "rvs": "r{law}({size}, mu, {shape})",
        "fit": "mle.{law}(a)${estimate}",
    }
    _SERVER = f"""
        suppressMessages(library(circular)); input <- file("stdin", "r"); mu <- circular(pi)
        while (length(job <- readLines(input, 2))) {{
            x <- readBin(job[1], "double", file.size(job[1]) / 8); a <- circular(x)
            f <- eval(parse(text = paste("function()", job[2])))
            best <- tryCatch({{
                writeBin(as.double(f()), job[1]); f(); calls <- 1; total <- 0; best <- Inf
                while (total < {BUDGET}) {{
                    start <- as.double(Sys.time()); for (i in 1:calls) f()
                    spent <- as.double(Sys.time()) - start; total <- total + spent
                    if (spent < 5e-4) calls <- 4 * calls else best <- min(best, spent / calls)
                }}
                best
            }}, error = function(e) NaN)
            cat(best, "\\n"); flush(stdout())
        }}
    """

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._process: subprocess.Popen[str] | None = None

    def run(self, job: Job, timed: bool = True) -> tuple[Any, float] | None:
        if job.family not in self._FAMILIES or job.method not in self._CALLS:
            return None
        if np.ndim(job.shapes[0]):
            return None
        code = self._CALLS[job.method].format(
            law=self._FAMILIES[job.family],
            shape=repr(float(rho_or_kappa(job.family, job.shapes[0]))),
            size=job.kwds.get("size") or 1,
            estimate="kappa" if job.family == "vonmises" else "rho",
        )
        path = Path(self._folder.name) / "values"
        np.asarray(job.args[0] if job.args else 0, dtype=float).tofile(path)
        self._process = process = self._process or subprocess.Popen(
            ["Rscript", "-e", self._SERVER],
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=limit_memory,
        )
        watchdog = threading.Timer(self.patience, process.kill)
        watchdog.start()
        print(path, code, sep="\n", file=process.stdin, flush=True)
        reply = process.stdout.readline()
        watchdog.cancel()
        if not reply:
            self.close()
            raise TimeoutError
        return None if np.isnan(float(reply)) else (np.fromfile(path), float(reply))

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None


def installed() -> list[Peer]:
    found = [SciPy, Pycircstat2, PreliZ]
    peers = [peer() for peer in found if importlib.util.find_spec(peer.module.split(".")[0])]
    probe = ["Rscript", "-e", "library(circular)"]
    if shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode:
        peers.append(R())
    return peers
