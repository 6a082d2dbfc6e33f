import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# Seeded and quick by default. HYPOTHESIS_PROFILE=thorough has fresh seeds and 50 times as many.
settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=1500, derandomize=False, print_blob=True
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
if settings().derandomize:
    # Hypothesis borrows numbers from the modules loaded so far, so a seed would not fix its draws.
    providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def data_folder():
    """The folder of real data, which its licences keep out of this repository."""
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SCIPY_CIRCULAR_DATA", default))
    if not folder.is_dir():
        pytest.skip("set SCIPY_CIRCULAR_DATA to the folder of real data")
    return folder


@pytest.fixture
def real_data(data_folder):
    return lambda name: pd.read_csv(data_folder / f"{name}.csv")
