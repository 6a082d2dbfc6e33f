"""Show how the time and the memory of a large mixture's fit grow with the rows."""

import time
import tracemalloc

import numpy as np

import scipy_circular as sc

from .timing import readable, table, versions

COMPONENTS, ANGLES, SIZES = 20, 4, (10**4, 10**5, 10**6)


def measured(truth: sc.rv_torus_frozen, size: int) -> list[str]:
    x = truth.rvs(size, random_state=0)
    family = sc.mixture(sc.product(*[sc.vonmises] * ANGLES), COMPONENTS)
    tracemalloc.start()
    start = time.process_time()
    fitted = family(*family.fit(x))
    spent, (_, peak) = time.process_time() - start, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    gain = np.sum(fitted.logpdf(x) - truth.logpdf(x))
    return [f"{size:,}", readable(spent), f"{peak / 1e6:.0f} MB", f"{gain:.0f}"]


def main() -> None:
    rng, shape = np.random.default_rng(0), (COMPONENTS, ANGLES)
    clusters = zip(rng.uniform(2, 10, shape), rng.uniform(-np.pi, np.pi, shape), strict=True)
    truth = sc.mixture([sc.product(*map(sc.vonmises, *own, strict=True)) for own in clusters])
    print(versions())
    header = ["Rows", "Time", "Peak memory", "Log-likelihood above the truth's"]
    for line in table(header, (measured(truth, size) for size in SIZES)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
