"""Each lesson runs, saves a whole figure, and shows what it says it shows."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backend_bases import MouseEvent
from numpy.testing import assert_allclose

import scipy_circular as sc

from .test_plot_manners import assert_unclipped
from .test_plot_torus import assert_contours_of

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture
def lesson(monkeypatch, capsys, tmp_path):
    """Run a lesson by its number, and return its variables and what it printed."""

    def run(number):
        (script,) = EXAMPLES.glob(f"{number}_*.py")
        monkeypatch.chdir(tmp_path)
        variables = runpy.run_path(str(script), run_name="__main__")
        assert_unclipped(plt.imread(f"{script.stem[2:]}.png"))
        return variables, capsys.readouterr().out

    return run


def test_means_and_slopes_depend_on_the_window(lesson):
    _, output = lesson(1)
    assert "ordinary 0.00, circular 3.14" in output
    assert "[0, 360): -16" in output
    assert "[-180, 180): +5" in output


def test_the_families_are_equally_concentrated_and_the_turns_add_up(lesson):
    variables, _ = lesson(2)
    assert_allclose([law.mean_resultant_length() for law in variables["laws"].values()], 0.7)
    wrapped = np.interp(variables["hours"], *variables["right"].lines[0].get_data())
    assert_allclose(sum(variables["days"]), wrapped, atol=1e-4)


def test_both_routes_reach_the_cauchy_law(lesson):
    variables, _ = lesson(3)
    for angles in variables["wrapped"], np.angle(variables["walkers"]):
        assert abs(np.exp(1j * angles).mean() - variables["phi"]) < 0.04


def test_only_the_cauchy_family_is_closed(lesson):
    cauchy, von_mises, total = lesson(4)[1].splitlines()
    assert float(cauchy.split()[-1]) == 0
    assert float(von_mises.split()[-1]) > 0.05
    assert "circuniform" in total


def test_the_forecast_arc_holds_its_share(lesson):
    variables, output = lesson(5)
    assert output.startswith("Simulated")
    assert variables["ranking"][0].name == "Kato–Pewsey"
    assert variables["noon"].prob(variables["start"], variables["end"]) == pytest.approx(0.8)
    assert variables["hits"].mean() == pytest.approx(0.8, abs=0.06)


def test_the_stars_are_modes_and_the_joint_law_is_recovered(lesson):
    variables, output = lesson(6)
    assert "Simulated" in output
    for first, panel in zip(variables["firsts"], variables["ax"].child_axes, strict=True):
        mode = variables["copula"].conditional({0: first}).mode()
        assert_allclose(panel.lines[0].get_xydata(), [mode])
    truth, law, wind = (variables[name] for name in ("truth", "law", "wind"))
    assert abs((truth.logpdf(wind) - law.logpdf(wind)).mean()) < 0.03


def test_moving_a_slider_redraws(lesson):
    variables, _ = lesson(7)
    canvas, sliders = variables["figure"].canvas, variables["sliders"]
    canvas.draw()
    before = np.array(canvas.buffer_rgba())
    place = sliders["ρ"].ax.transData.transform((-0.6, 0.5))
    for name in "button_press_event", "button_release_event":
        canvas.callbacks.process(name, MouseEvent(name, canvas, *place, button=1))
    assert sliders["ρ"].val == pytest.approx(-0.6, abs=0.01)
    above_the_sliders = slice(len(before) // 2)
    assert (np.array(canvas.buffer_rgba()) != before)[above_the_sliders].any()

    sliders["μ₀"].set_val(-2.0)
    law = sc.kato_pewsey((-2, 0), (0.5, 0.3), sliders["ρ"].val)
    assert_contours_of(law, variables["square"])
    ((angle, radius),) = (line.get_data() for line in variables["circle"].lines)
    assert angle[radius.argmax()] == pytest.approx(-2.0, abs=0.01)


def test_the_mixtures_recover_the_winds_and_the_clusters(lesson):
    variables, output = lesson(8)
    assert output.startswith("Simulated")
    winds = variables["winds"].dist
    assert_allclose([part.mean() for part in winds.components], [230, 40], atol=4)
    assert_allclose(winds.weights, [0.65, 0.35], atol=0.04)
    assert_allclose(variables["backbone"].weights, [0.5, 0.42, 0.08], atol=0.03)


def test_the_mixture_finds_both_kinds_of_storm(lesson):
    variables, output = lesson(9)
    assert "finds 2 kinds" in output
    assert variables["fit"].check.pvalue > 0.01
    assert_allclose(variables["law"].weights, [0.6, 0.4], atol=0.04)
