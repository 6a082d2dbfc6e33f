"""Fit wind directions at every cell of a simulated weather grid, on a local Dask cluster."""

import warnings

import dask.array as da
import numpy as np
import xarray as xr
from dask.distributed import Client, LocalCluster, progress

import scipy_circular as sc

WIND = sc.circcauchy.on(0, 360)
TWO_WINDS = sc.mixture(sc.vonmises.on(0, 360), 2)


def simulate(cells: int = 120, hours: int = 720, chunk: int = 20) -> xr.DataArray:
    """Return lazy, simulated hourly directions about a cyclone, with gaps and one empty corner."""
    axis = np.linspace(-1, 1, cells)

    def block(y: np.ndarray, x: np.ndarray, block_id: tuple[int, ...]) -> np.ndarray:
        rng, size = np.random.default_rng(block_id), (y.size, x.size, hours)
        steadiness = 0.9 * np.exp(-0.5 * (x**2 + y**2))
        wind = WIND.rvs(steadiness, np.degrees(np.arctan2(y, x)), size=size, random_state=rng)
        return np.where((rng.random(size) < 0.02) | (x + y > 1.6), np.nan, wind)

    y, x = (da.from_array(axis, chunk).reshape(shape) for shape in [(-1, 1, 1), (1, -1, 1)])
    chunks = y.chunks[0], x.chunks[1], (hours,)
    values = da.map_blocks(block, y, x, chunks=chunks, meta=np.empty((0, 0, 0)))
    return xr.DataArray(values, {"y": axis, "x": axis}, ("y", "x", "time"))


def fit_cells(direction: xr.DataArray) -> xr.Dataset:
    """Fit each cell's series. The result is lazy if `direction` is."""
    xi, loc, _ = xr.apply_ufunc(
        WIND.fit,
        direction,
        kwargs={"axis": -1, "nan_policy": "omit"},
        input_core_dims=[["time"]],
        output_core_dims=[[], [], []],
        dask="parallelized",
        output_dtypes=[float] * 3,
    )
    return xr.Dataset({"xi": xi, "direction": loc})


def simulate_coast(cells: int = 12, hours: int = 720, chunk: int = 4) -> xr.DataArray:
    """Return simulated sea and land breezes, which turn along a coast, with gaps."""
    rng, shape = np.random.default_rng(0), (cells, cells, hours)
    onshore = np.linspace(200, 290, cells)[:, None] + 180 * (rng.random(shape) < 0.35)
    wind = sc.vonmises.on(0, 360).rvs(6, onshore, random_state=rng)
    wind[rng.random(shape) < 0.02] = np.nan
    return xr.DataArray(wind, dims=("y", "x", "time")).chunk(y=chunk, x=chunk)


def fit_two_winds(direction: xr.DataArray) -> xr.Dataset:
    """Fit two prevailing winds to each cell, the more frequent first along the axis `wind`."""

    def fit(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        winds, shares = TWO_WINDS.fit(values, axis=-1, nan_policy="omit")
        return np.moveaxis(shares, 0, -1), np.stack([wind.mean() for wind in winds], axis=-1)

    share, mean = xr.apply_ufunc(
        fit,
        direction,
        input_core_dims=[["time"]],
        output_core_dims=[["wind"], ["wind"]],
        dask="parallelized",
        output_dtypes=[float] * 2,
        dask_gufunc_kwargs={"output_sizes": {"wind": 2}},
    )
    return xr.Dataset({"share": share, "direction": mean})


def local_cluster() -> LocalCluster:
    """Start two worker processes that listen on loopback only, with no dashboard."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def run(client: Client, direction: xr.DataArray) -> xr.Dataset:
    """Fit the grid and test one cell's fit, both on the client's cluster."""
    # Empty cells are expected here, and each chunk that has some would warn of them.
    client.run(warnings.filterwarnings, "ignore", ".*slices have no estimate")
    future = client.compute(fit_cells(direction))
    progress(future)
    fits = future.result()
    print(f"\nFitted {int(fits.xi.count()):,} of {fits.xi.size:,} cells of simulated wind.")

    cell = {"y": 0, "x": 0}
    print(f"First cell: xi = {fits.xi[cell]:.3f}, direction {fits.direction[cell]:.1f} degrees.")
    series = direction[cell].compute().dropna("time")
    test = sc.goodness_of_fit(WIND, series, rng=0, workers=client.map)
    print(f"Test of its fit, bootstrapped on the cluster: p = {test.pvalue:.3f}")
    return fits


if __name__ == "__main__":
    with local_cluster() as cluster, Client(cluster) as client:
        run(client, simulate())
        coast = fit_two_winds(simulate_coast()).compute()
        print(f"Two winds at each of {coast.share[..., 0].size} cells of a simulated coast.")
        for share, mean in zip(coast.share[0, 0], coast.direction[0, 0], strict=True):
            print(f"First cell: {share:.0%} of the hours from {mean:.0f} degrees.")
