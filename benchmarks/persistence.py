"""Set the autocorrelations of hidden chains beside those of the wind that they were fitted to.

It reads marylebone_wind_hourly.csv from the folder that SCIPY_CIRCULAR_DATA names.
"""

import os
import time
from pathlib import Path
from typing import Any

import pandas as pd

import scipy_circular as sc

from .timing import table

LAGS, STATES, DRAWS = (1, 6, 24), (8, 12, 16), 1_000_000


def correlations(x: Any) -> list[str]:
    return [f"{sc.circcorr(x[:-lag], x[lag:], high=360, nan_policy='omit'):.2f}" for lag in LAGS]


def main() -> None:
    record = pd.read_csv(Path(os.environ["SCIPY_CIRCULAR_DATA"]) / "marylebone_wind_hourly.csv")
    wind = record.direction_deg.where(record.speed_m_per_s > 0).to_numpy()
    lines = [["the record", *correlations(wind), "", ""]]
    for k in STATES:
        start = time.process_time()
        fit = sc.estimate(sc.hidden_markov(sc.vonmises.on(0, 360), k), wind)
        spent, draws = time.process_time() - start, fit.dist.rvs(DRAWS, 1).round(-1)
        lines.append([f"{k} states", *correlations(draws), f"{fit.bic:,.0f}", f"{spent:.0f} s"])
    print(*table(["Series", *(f"Lag {lag}" for lag in LAGS), "BIC", "Fit"], lines), sep="\n")


if __name__ == "__main__":
    main()
