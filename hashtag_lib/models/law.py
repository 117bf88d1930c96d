"""Being replaced by `distribution`."""

from .distribution import Distribution as Law

__all__ = ["Law"]
