"""The weather grid example, on a real Dask cluster that listens on loopback."""

import runpy
import tracemalloc
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from dask.distributed import Client

import scipy_circular as sc

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "weather_grid.py"
grid = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


@pytest.fixture(scope="module")
def client():
    with grid.local_cluster() as cluster, Client(cluster, set_as_default=True) as client:
        client.run(warnings.filterwarnings, "ignore", ".*slices have no estimate")
        yield client


def test_the_cluster_listens_on_loopback_only(client):
    processes = map(psutil.Process, [None, *client.run(lambda: psutil.Process().pid).values()])
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_the_cluster_gives_the_in_memory_result(client, capsys):
    direction = grid.simulate(cells=14, hours=200, chunk=4)
    fits = grid.run(client, direction)
    assert "100% Completed" in capsys.readouterr().out

    values = direction.to_numpy()
    with pytest.warns(RuntimeWarning, match="no angle is left"):
        xi, loc, _ = grid.WIND.fit(values, axis=-1, nan_policy="omit")
    np.testing.assert_allclose(fits.xi, xi, rtol=1e-12)
    np.testing.assert_allclose(fits.direction, loc, rtol=1e-12)
    empty = np.isnan(values).all(axis=-1)
    assert 0 < empty.sum() < empty.size
    for estimate in fits.xi, fits.direction:
        np.testing.assert_array_equal(np.isnan(estimate), empty)
    x, y = np.meshgrid(fits.x, fits.y)
    errors = sc.wrap(fits.direction - np.degrees(np.arctan2(y, x)), -180, 180)
    assert np.nanmedian(abs(errors)) < 5


def test_each_cell_has_two_winds(client):
    direction = grid.simulate_coast(cells=3, hours=400, chunk=2)
    fits = grid.fit_two_winds(direction).compute()
    winds, shares = grid.TWO_WINDS.fit(direction[2, 1].to_numpy(), nan_policy="omit")
    np.testing.assert_allclose(fits.share[2, 1], shares, rtol=1e-12)
    np.testing.assert_allclose(fits.direction[2, 1], [wind.mean() for wind in winds], rtol=1e-12)
    assert abs(fits.direction - np.array([[200, 20], [245, 65], [290, 110]])).max() < 8


def test_the_chunk_bounds_a_workers_memory(client):
    direction = grid.simulate(cells=128, hours=1000, chunk=16)
    chunk = direction[:16, :16]
    grid.fit_cells(direction[:48, :48]).compute()  # So that imports are not counted.
    client.run(tracemalloc.start)
    grid.fit_cells(direction).compute()
    peaks = [peak for _, peak in client.run(tracemalloc.get_traced_memory).values()]
    client.run(tracemalloc.stop)
    assert chunk.nbytes < max(peaks) < 10 * chunk.nbytes < direction.nbytes / 6


def test_the_clients_map_serves_a_bootstrap(client):
    x = grid.WIND.rvs(0.6, loc=350, size=400, random_state=0)
    here, there = (
        sc.goodness_of_fit(grid.WIND, x, n_resamples=299, rng=1, workers=workers)
        for workers in (1, client.map)
    )
    np.testing.assert_array_equal(there.null_distribution, here.null_distribution)
