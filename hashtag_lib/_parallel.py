"""Threads for kernels that release the GIL, and progress for long work."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tqdm import tqdm


def thread_count() -> int:
    """NUMBA_NUM_THREADS where it is set, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS") or cores or 1)


class _Bar(tqdm):
    """Bars for threads. tqdm's own lock is for processes, and starts one to watch over it."""


_Bar.set_lock(threading.RLock())


def progress[Item](items: Iterable[Item] | None, label: str, **options: Any) -> tqdm:
    """A bar that appears after two seconds, on a terminal or in a notebook run by hand."""
    if "JPY_SESSION_NAME" in os.environ and "ipykernel" in sys.modules:
        options |= {"file": _NotebookLine(), "position": 0}
    watched = "file" in options or sys.stderr.isatty()
    outermost = threading.current_thread() is threading.main_thread()
    hidden = not (watched and outermost)
    return _Bar(items, desc=label, delay=2, leave=False, disable=hidden, **options)


class _NotebookLine:
    """One output, redrawn in place and emptied at the end. A bar on stderr would stay."""

    encoding = "utf-8"
    handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self.handle:
            self.handle.update(shown, raw=True)
        elif shown:
            self.handle = display(shown, raw=True, display_id=True)

    def flush(self) -> None:
        pass


def thread_map[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], label: str = "Working"
) -> list[Result]:
    """`work` on each item, on all threads, with the results in order."""
    if len(items) == 1:
        return [work(items[0])]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(progress(pool.map(work, items), label, total=len(items)))
