"""What a run's kernel does before its first notebook, and between notebooks."""

import gc
import os

import matplotlib.pyplot as plt
import numba
from IPython import get_ipython

from . import _cells

plt.switch_backend(plt.get_backend())  # which changes some settings as it loads
_SETTINGS = plt.rcParams.copy()


def preload() -> None:
    """Do now, while the input is being read, what every notebook would do first."""
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    from ..plots import style  # noqa: F401
    from . import notebook  # noqa: F401

    numba.njit(lambda: 0)()  # loads Numba's own machinery
    gc.freeze()  # so that collections pass over the libraries' many objects


def clear(folder: str) -> None:
    """Forget all variables, figures and Matplotlib settings, and go to `folder`."""
    os.chdir(folder)
    _cells.unwatch()
    plt.close("all")
    plt.rcParams.update(_SETTINGS)
    get_ipython().reset()
