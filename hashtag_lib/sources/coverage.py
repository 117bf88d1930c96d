from ..reading import listed
from ._assembly import assemble
from ._stray_dates import strays

__all__ = ["assemble", "listed", "strays"]
