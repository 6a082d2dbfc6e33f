import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import scipy_circular as sc

from .test_plot_manners import assert_unclipped

SCRIPT = Path(__file__).resolve().parents[1] / "examples" / "quickstart.py"


@pytest.fixture
def quickstart(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), *map(str, arguments)])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def times(tmp_path):
    hours = sc.vonmises.on(0, 24).rvs(3.0, loc=23.5, size=400, random_state=3)
    hours[:5] = np.nan
    path = tmp_path / "times.csv"
    pd.DataFrame({"ward": "north", "hour": hours}).to_csv(path, index=False)
    return path, hours[5:]


def test_without_arguments_it_says_that_the_wind_is_simulated(quickstart):
    output = quickstart()
    assert output.startswith("Simulated")
    assert output.index("circcauchy") < output.index("vonmises") < output.index("wrapnorm")


def test_it_saves_a_compass_rose_and_says_where(quickstart, tmp_path):
    assert str((tmp_path / "rose.png").resolve()) in quickstart()
    assert_unclipped(plt.imread(tmp_path / "rose.png"))
    assert plt.gca().get_xticklabels()[0].get_text().startswith("N")
    assert plt.gca().get_title().startswith("Simulated")


def test_hours_go_on_a_clock_in_the_file_named(quickstart, times, tmp_path):
    quickstart(times[0], "hours", "--column", "hour", "--figure", "clock.svg")
    assert (tmp_path / "clock.svg").exists()
    assert plt.gca().get_xticklabels()[0].get_text() == "00:00"


@pytest.mark.parametrize("unit", [["hours"], ["--unit", "hours"]])
def test_a_named_column_with_gaps(quickstart, times, unit):
    path, hours = times
    output = quickstart(path, *unit, "--column", "hour")
    clock = sc.vonmises.on(0, 24)
    assert "5 missing" in output
    assert f"{clock(*clock.fit(hours)).prob(21, 3):.3f} by vonmises" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "give the unit"), (["hours"], "north"), (["hours", "--column", "minute"], "minute")],
)
def test_mistakes_get_a_short_message(quickstart, times, capsys, arguments, message):
    with pytest.raises(SystemExit):
        quickstart(times[0], *arguments)
    assert message in capsys.readouterr().err


def test_real_wind(quickstart, data_folder):
    output = quickstart(data_folder / "col_de_la_roa_wind.csv", "radians")
    assert output.index("-381.79") < output.index("-417.07") < output.index("-435.73")


@pytest.mark.parametrize(
    "text", ["wind,speed\n350,3,\n10,4,\n21,5,\n", ",wind\n0,350\n1,10\n2,21\n"], ids=repr
)
def test_it_finds_the_angles_in_untidy_files(quickstart, tmp_path, text):
    (tmp_path / "wind.csv").write_text(text)
    assert f"loc={sc.circmean([350, 10, 21], high=360):.4g}" in quickstart("wind.csv", "degrees")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("350\n10\n20\n", "no header row"),
        ("wind\n350\n999\n20\n", "reaches 999"),
        ("day;wind\n1;350\n", "comma-separated"),
    ],
)
def test_files_that_would_be_misread_are_refused(quickstart, tmp_path, capsys, text, message):
    (tmp_path / "wind.csv").write_text(text)
    with pytest.raises(SystemExit):
        quickstart("wind.csv", "degrees")
    assert message in capsys.readouterr().err


def test_counts(quickstart, tmp_path):
    (tmp_path / "birds.csv").write_text("heading,n\n0,30\n45,12\n90,3\n180,1\n270,4\n315,10\n")
    assert "60 observations rounded to 45" in quickstart("birds.csv", "degrees", "--counts", "n")
