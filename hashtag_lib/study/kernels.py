"""Kernels of this environment's Python, kept warm from one notebook to the next.

A kernel takes seconds to import the scientific libraries, and a moment to forget a notebook.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop, run_sync

from .._parallel import thread_count

MAX_KERNELS = 8
CELLS_PER_CORE = 2_500_000
START_SECONDS = 300
MAX_SOCKET_FOLDER = 85  # the longest path of a Unix socket, less the file's own name
_INSIDE = "hashtag_lib.study._inside_kernel"


class Kernel:
    """It starts at once, and imports its libraries while the caller goes on."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        # Other users of the machine can listen to a port, but not to a private socket file.
        private = sys.platform != "win32" and len(bytes(folder)) < MAX_SOCKET_FOLDER
        self.manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # none that the user registered
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            connection_file=str(folder / "kernel.json"),
            transport="ipc" if private else "tcp",
            ip=str(folder / "socket") if private else "127.0.0.1",
        )
        self.manager.start_kernel(
            extra_arguments=[
                "--HistoryManager.enabled=False",
                f"--IPKernelApp.exec_lines=import {_INSIDE}; {_INSIDE}.preload()",
            ],
            cwd=folder,
            env=_environment(folder),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.client: Any = self.manager.client()
        self.client.allow_stdin = False
        self._connected = False

    def clear(self, folder: Path | None = None) -> None:
        """Forget everything, and work in `folder` or else in the kernel's own."""
        if not self._connected:
            self.client.start_channels(hb=False)
            run_sync(self.client.wait_for_ready)(timeout=START_SECONDS)
            self._connected = True
        code = f"import {_INSIDE}; {_INSIDE}.clear({str(folder or self._folder.name)!r})"
        reply = self._reply_to(self.client.execute(code, silent=True))
        if reply["status"] != "ok":
            raise RuntimeError(f"The kernel could not be prepared: {reply['evalue']}")

    def _reply_to(self, request: str) -> Any:
        """The client's own wait would not notice that the kernel had been killed."""
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if not self.manager.is_alive():
                raise RuntimeError("The kernel died between notebooks.")
            with suppress(Empty):
                message: Any = run_sync(self.client.get_shell_msg)(timeout=0.2)
                if message["parent_header"].get("msg_id") == request:
                    return message["content"]
        raise TimeoutError(f"The kernel did not answer in {START_SECONDS} seconds.")

    def kill(self) -> None:
        with suppress(RuntimeError):  # it is gone already
            self.manager.shutdown_kernel(now=True)
        self._folder.cleanup()

    def close(self) -> None:
        """Kill it and disconnect, once no other thread is listening to it."""
        self.kill()
        self.client.stop_channels()


_lock = threading.Lock()
_idle: list[Kernel] = []
_busy: set[Kernel] = set()


def kernel_count(cells: int = 0) -> int:
    """How many notebooks run at once on an input of so many cells.

    Memory grows with the input, so a large one gets fewer kernels, each with more of the cores.
    """
    cores_each = 1 + cells // CELLS_PER_CORE
    return max(1, min(thread_count() // cores_each, MAX_KERNELS))


def keep_warm(wanted: int, most: int) -> None:
    """Start idle kernels up to the number `wanted`, and end any beyond `most`."""
    with _lock:
        _idle.extend([Kernel() for _ in range(min(wanted, most) - len(_idle))])
        while len(_idle) > most:
            _idle.pop().close()


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads to talk to kernels from.

    Jupyter opens an event loop in each. Left to the garbage collector, it can print a traceback.
    """
    with ExitStack() as loops:

        def open_loop() -> None:
            loops.callback(ensure_event_loop().close)

        with ThreadPoolExecutor(count, initializer=open_loop) as pool:
            yield pool


@contextmanager
def borrowed(folder: Path) -> Iterator[Kernel]:
    """A kernel for one notebook, working in `folder`. If an error escapes, it is ended."""
    with _lock:
        _idle[:] = [kernel for kernel in _idle if kernel.manager.is_alive()]
        kernel = _idle.pop() if _idle else Kernel()
        _busy.add(kernel)
    try:
        kernel.clear(folder)
        yield kernel
        kernel.clear()
    except BaseException:
        with _lock:
            _busy.discard(kernel)
            kernel.close()
        raise
    with _lock:
        _busy.discard(kernel)
        _idle.append(kernel)


@atexit.register
def kill_all() -> None:
    """End every kernel now. A kernel also ends by itself if this process is killed."""
    keep_warm(0, 0)
    with _lock:
        for kernel in _busy:
            kernel.kill()


def _environment(folder: Path) -> dict[str, str]:
    env = {
        # Kernels run side by side, where the spinning threads of BLAS only get in each other's way.
        "OPENBLAS_NUM_THREADS": "1",
        # With one heap, what a notebook frees is there for the next.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "MALLOC_ARENA_MAX": "1",
        **os.environ,
    }
    env["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    env["IPYTHONDIR"] = str(folder)  # keeps the user's start-up files out of the results
    env["TMPDIR"] = str(folder)  # a killed kernel cannot tidy up
    env.pop("JPY_SESSION_NAME", None)
    if env.get("HASHTAG_LIB_DATA"):
        env["HASHTAG_LIB_DATA"] = str(Path(env["HASHTAG_LIB_DATA"]).expanduser().resolve())
    return env
