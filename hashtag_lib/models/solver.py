"""Being replaced by `exact_law` and `Process.has_stationary_law`."""

from .exact_law import has_stationary_law, stationary_law

__all__ = ["has_stationary_law", "stationary_law"]
