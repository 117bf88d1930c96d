"""A power law fitted to any sample. Read `fit.py`; the rest is its machinery."""

from .fit import PowerLaw, fit_power_law

__all__ = ["PowerLaw", "fit_power_law"]
