"""Compare the default bandwidth of `kde` with other rules, on simulated samples.

Each figure is a rule's mean integrated squared error, over that of the best kappa for each sample.
Run it with ``python -m benchmarks.bandwidth``.
"""

from typing import Any

import numpy as np
from scipy.special import i0e, ive

import scipy_circular as sc

vm = sc.vonmises
LAWS = {
    "one mode": vm(3, 1),
    "sharp peak": sc.circcauchy(0.8),
    "opposite modes": sc.mixture([vm(6, 0), vm(6, np.pi)]),
    "unequal modes": sc.mixture([vm(20, 0), vm(2, 2)], weights=[0.3, 0.7]),
    "five modes": sc.mixture([vm(40, 0.4 * np.pi * k) for k in range(5)]),
}
SAMPLES = [(50, 0), (500, 0), (500, 10)]  # A size, and the degrees to which it is rounded.
KAPPAS, ORDERS = np.geomspace(0.1, 5000, 50), np.arange(1, 400)
REPEATS = 40


def damping(kappa: Any) -> Any:
    return ive(ORDERS, kappa) / i0e(kappa)


DAMPING = damping(KAPPAS[:, None])


def rules(x: Any, moments: Any) -> dict[str, float]:
    n, kappa = len(x), vm.fit(x)[0]
    roughness = 3 * kappa**2 * ive(2, 2 * kappa) / (4 * np.sqrt(np.pi) * i0e(kappa) ** 2)
    power = abs(moments) ** 2
    squares = DAMPING**2 @ power - 2 * DAMPING @ ((n * power - 1) / (n - 1))
    gaps = np.cos(x[:, None] - x) - 1
    np.fill_diagonal(gaps, -np.inf)
    with np.errstate(all="ignore"):
        scores = [np.log(np.exp(k * gaps).sum(axis=1) / i0e(k)).sum() for k in KAPPAS]
    return {
        "default": sc.kde(x, low=-np.pi, high=np.pi).bandwidth,
        "von Mises reference": (n * roughness) ** 0.4,
        "likelihood CV": KAPPAS[np.argmax(scores)],
        "least-squares CV": KAPPAS[np.argmin(squares)],
    }


def ratios(law: Any, size: int, degrees: float, rng: Any) -> dict[str, float]:
    truth, best, totals = law.trig_moment(ORDERS), 0.0, {}
    for x in law.rvs(size=(REPEATS, size), random_state=rng):
        if degrees:
            x = sc.wrap(np.radians(degrees * np.rint(np.degrees(x) / degrees)))
        moments = np.exp(1j * ORDERS[:, None] * x).mean(axis=1)
        best += (abs(DAMPING * moments - truth) ** 2).sum(axis=1).min()
        for name, kappa in rules(x, moments).items():
            error = (abs(damping(kappa) * moments - truth) ** 2).sum()
            totals[name] = totals.get(name, 0.0) + error
    return {name: total / best for name, total in totals.items()}


def main() -> None:
    rng = np.random.default_rng(0)
    for size, degrees in SAMPLES:
        for name, law in LAWS.items():
            found = ratios(law, size, degrees, rng)
            figures = ", ".join(f"{rule} {ratio:.2f}" for rule, ratio in found.items())
            print(f"n = {size}, step {degrees}, {name}: {figures}")


if __name__ == "__main__":
    main()
