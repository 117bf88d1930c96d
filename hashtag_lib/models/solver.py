"""Being replaced by `exact_law` and `Process.has_stationary_law`."""

from .exact_law import stationary_law
from .process import Process

__all__ = ["has_stationary_law", "stationary_law"]


def has_stationary_law(process: Process) -> bool:
    return process.has_stationary_law
