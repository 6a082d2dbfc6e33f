import re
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
STATIONS = Path(__file__).with_name("stations")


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
        ("wind\n350\n999\n20\n", "999.*--missing"),
        ("wind\nN\nVRB\n#REF!\n", "'VRB', '#REF!'.*--missing"),
        ("wind,speed\n350,3\n22,5,4\n", "line 3.*decimal comma"),
        ("time,wind\n2024-01-01T06:00,350\n", "not in degrees.*--column"),
        ("wind,Wind\n1,2\n", "exactly one"),
        ("wind\n", "no angle"),
        ("", "no line names"),
    ],
)
def test_files_that_would_be_misread_are_refused(quickstart, tmp_path, capsys, text, message):
    (tmp_path / "wind.csv").write_text(text)
    with pytest.raises(SystemExit):
        quickstart("wind.csv", "degrees")
    assert re.search(message, capsys.readouterr().err)


def test_a_gap_between_spaces_is_refused(quickstart, tmp_path, capsys):
    (tmp_path / "wind.txt").write_text("day wind speed\n1   350  3\n2        4\n")
    with pytest.raises(SystemExit):
        quickstart("wind.txt", "degrees", "--column", "wind")
    assert "line 3" in capsys.readouterr().err


def load(path, *arguments):
    script = runpy.run_path(str(SCRIPT))
    return script["load"](script["parser"]().parse_args([str(path), "degrees", *arguments]))[0]


@pytest.mark.parametrize("path", sorted(STATIONS.iterdir()), ids=lambda path: path.name)
def test_every_layout_of_the_simulated_station_gives_one_fit(path, capsys):
    angles = load(path, "--column", "direction", "--missing", "0", "990", "MM", "calm", "VRB")
    ranking = runpy.run_path(str(SCRIPT))["report"](angles, None, "degrees")
    fit = ranking["vonmises"].estimate
    assert ranking[0].name == "wrapnorm"
    assert fit.resolution == 22.5
    assert fit.params[:2] == pytest.approx((2.754232, 339.9262), rel=1e-6)
    reasons = {"compass": "22 coded Calm, 8 coded VRB", "preamble": "22 coded 0, 8 coded 990"}
    assert f"30 missing left out: {reasons.get(path.stem, '30')}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffWind Dir\r\n350\r\n22,5\r\n-99,9\r\n",
        "day\t WINDDIR \n\t(deg)\n1\t350°\n2\t22.5°\n",
        "day|winddir\n|-\n1|350\nday|winddir\n# moved\n2|N.N.E.\nMean|186\n",
        'Monthly winddir report\n\n"day; UTC",winddir\n1,350\n2,"22,5"\n3,NA\n',
    ],
    ids=ascii,
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "wind.csv").write_bytes(text.encode())
    angles = load(tmp_path / "wind.csv", "--column", "wind dir", "--missing", "-99.9")
    assert angles.tolist() == [350, 22.5]


def test_counts(quickstart, tmp_path):
    (tmp_path / "birds.csv").write_text("heading,n\n0,30\n45,12\n90,3\n180,1\n270,4\n315,10\n")
    output = quickstart("birds.csv", "degrees", "--counts", "n")
    assert "60 observations rounded to 45" in output
    assert f"{(30 + 12 / 2 + 10 / 2) / 60:.3f} in the data" in output


def test_undeclared_codes_and_calms_name_the_option(tmp_path, capsys):
    station = STATIONS / "preamble.txt", "--column", "direction", "--missing"
    with pytest.raises(ValueError, match="--missing 990$"):
        load(*station, "0")
    with pytest.raises(ValueError, match="calms.*--missing 0$"):
        load(*station, "990")
    pd.DataFrame({"wind": [0] * 3 + [*range(10, 361, 10)]}).to_csv(tmp_path / "calms.csv")
    load(tmp_path / "calms.csv")
    assert "3 rows hold 0. For calms, add --missing 0" in capsys.readouterr().out
