"""Many notebooks at once, on this machine or on a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import as_completed, wait
from contextlib import closing
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from .._parallel import progress
from ..errors import InputError
from . import kernels
from .execution import Task, execute
from .results import Outcome

SCHEDULER_SECONDS = 10

Finished = tuple[int, Outcome]


def execute_all(tasks: Sequence[Task], scheduler: str | None = None) -> Iterator[Finished]:
    """Each task's position and outcome, as they finish."""
    if not tasks:
        return
    finished = _on_cluster(tasks, scheduler) if scheduler else _on_this_machine(tasks)
    with closing(finished), progress(None, "Notebooks", total=len(tasks)) as bar:
        bar.refresh()  # the first to finish may be a while
        for pair in finished:
            bar.update()
            yield pair


@cache
def code_digest() -> str:
    """Changes whenever the library's source does."""
    library = sorted(Path(__file__).parents[1].rglob("*.py"))
    source = [path.read_text("utf-8") for path in library if path.parent.name != "notebooks"]
    return sha256("".join(source).encode()).hexdigest()


def _on_this_machine(tasks: Sequence[Task]) -> Generator[Finished]:
    count = kernels.kernel_count(max(task.cells for task in tasks))
    kernels.keep_warm(len(tasks), count)
    with kernels.threads(count) as pool:
        futures = {pool.submit(execute, task): at for at, task in enumerate(tasks)}
        try:
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        except BaseException:
            begun = [future for future in futures if not future.cancel()]
            while wait(begun, timeout=0.1).not_done:
                kernels.kill_all()
            raise


def _on_cluster(tasks: Sequence[Task], scheduler: str) -> Generator[Finished]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = distributed.Client(scheduler, timeout=SCHEDULER_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        # Each input leaves this machine once, however many points use it.
        contents = {content for task in tasks for content in task.inputs.values()}
        sent = {content: client.submit(bytes, content) for content in contents}
        futures = {}
        for at, task in enumerate(tasks):
            inputs = {name: sent[content] for name, content in task.inputs.items()}
            arguments = (replace(task, inputs={}), inputs, code_digest())
            futures[client.submit(_remote, *arguments, pure=False)] = at
        for future in distributed.as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Outcome("failed", f"{type(error).__name__}: {error}")
            yield futures.pop(future), outcome


def _remote(task: Task, inputs: dict[str, bytes], digest: str) -> Outcome:
    if digest != code_digest():
        raise InputError("A worker has other hashtag_lib code. Install this copy and restart it.")
    return execute(replace(task, inputs=inputs))
