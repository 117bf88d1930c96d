"""Files or a DataFrame to a panel."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..panel import Panel
from .options import ReadOptions


def read_files(source: Sequence[Path] | pd.DataFrame, options: ReadOptions) -> Panel:
    """The panel in some files or a DataFrame, before the options that apply to any panel."""
    from . import loading

    return loading.read_files(source, options)
