"""What a panel holds: its rows, its periods, and who passes the every-period filter."""

import numpy as np
import pandas as pd

from ..panel import Panel


def accounts(panel: Panel) -> pd.DataFrame:
    """The rows read, and the number and percentage that met each fate that any row met."""
    rows = pd.Series(panel.source.rows or dict.fromkeys(["read", "counted"], len(panel.sizes)))
    table = pd.DataFrame({"rows": rows, "% of rows read": 100 * rows / rows["read"]})
    return table[rows > 0].rename_axis("fate")


def by_period(panel: Panel) -> pd.DataFrame:
    """Each period's total size and number of series as they were recorded, and if it is usable."""
    recorded = panel if panel.recorded is None else panel.recorded.cells
    present = np.bincount(recorded.period, minlength=len(recorded.periods))
    table = pd.DataFrame(
        {"volume": recorded.volume, "series": present}, recorded.periods, dtype=float
    )
    table[recorded.missing] = np.nan
    table["usable"] = recorded.periods.isin(panel.periods[~panel.missing])
    return table.rename_axis("period")


def survivors(panel: Panel) -> pd.Series:
    """The number of series present in all of the first k usable periods, by k."""
    place_in_window = (np.cumsum(~panel.missing) - 1)[panel.period]
    place_in_series = np.arange(len(panel.series)) - np.searchsorted(panel.series, panel.series)
    # The two agree for as long as a series has missed no period.
    unbroken = place_in_window[place_in_window == place_in_series]
    alive = np.bincount(unbroken, minlength=panel.n_periods)
    return pd.Series(alive, pd.RangeIndex(1, panel.n_periods + 1, name="periods"), name="series")


def kept_by_size(panel: Panel) -> pd.DataFrame:
    """How many series are present in every period, by their mean size in the periods they have.

    The bins are a factor of 4 wide, from the floor up.
    """
    present = np.bincount(panel.series)
    mean = np.bincount(panel.series, panel.sizes) / present
    bins = np.floor(np.log2(np.maximum(mean / panel.floor, 1)) / 2)
    table = pd.Series(present == panel.n_periods).groupby(bins).agg(series="size", kept="sum")
    edges = panel.floor * 4**table.index
    table.index = pd.Index([f"{_plain(e)} to {_plain(4 * e)}" for e in edges], name="mean size")
    return table.assign(percent=100 * table["kept"] / table["series"])


def largest_lost(panel: Panel, most: int = 5) -> pd.DataFrame:
    """The largest series that are absent from some period."""
    present, total = np.bincount(panel.series), np.bincount(panel.series, panel.sizes)
    table = pd.DataFrame({"total size": total, "periods present": present}, panel.names)
    table = table[present < panel.n_periods].nlargest(most, "total size").rename_axis("series")
    return table.astype(np.int64) if panel.discrete else table


def _plain(size: float) -> str:
    return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
