"""What becomes of a notebook when one of its cells fails, in JupyterLab and in a run alike.

A cell that raises InputError is left out: it says why, its names are forgotten, and the notebook
goes on. A cell that needs a forgotten name is skipped in the same way. Any other error stops the
notebook as usual. No failed cell leaves behind the values that it gave for earlier data.
"""

import ast
import html
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from IPython import get_ipython
from IPython.display import display

from ..errors import InputError
from .parameters import TYPES
from .tables import NO_MATH

_OWN_SCOPE = (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


def show(text: str, markup: str = "", /, **record: Any) -> None:
    """Show a text, with the record from which a run assembles its report."""
    page = f'<p class="{NO_MATH}">{markup or html.escape(text)}</p>'
    metadata = {"study": {"text": text} | record}
    output({"text/html": page, "text/plain": text}, metadata)


def output(views: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    """Show the best of `views` in a notebook, and the plain one in a script."""
    if get_ipython():
        display(views, raw=True, metadata=metadata)
    else:
        print(views["text/plain"])


def show_left_out(error: InputError) -> None:
    show(str(error), f"<em>Left out:</em> {html.escape(str(error))}", kind="skipped")


def assigned(source: str) -> list[str]:
    """The variables that a cell assigns, apart from those inside functions and comprehensions."""

    def names(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, _OWN_SCOPE):
                yield from names(child)

    return list(names(ast.parse(source)))


class Watcher:
    """Follows the cells that one IPython shell runs."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.fresh: set[str] = set()  # computed since the latest Study was made
        self.stale: set[str] = set()  # computed before that
        self.forgotten: set[str] = set()
        self.opening = True  # in the cell that makes the Study
        shell.events.register("post_run_cell", self.after_cell)
        shell.set_custom_exc((InputError, NameError), self.on_error)

    def new_study(self) -> None:
        self.stale |= self.fresh
        self.fresh, self.opening = set(), True

    def goes_on_after(self, error: BaseException | None) -> bool:
        forgotten = isinstance(error, NameError) and error.name in self.forgotten
        return not self.opening and (forgotten or isinstance(error, InputError))

    def on_error(self, _shell: Any, kind: type, error: Any, trace: Any, **_options: Any) -> None:
        if not self.goes_on_after(error):
            self.shell.showtraceback((kind, error, trace))
            return
        if isinstance(error, InputError):
            show_left_out(error)
        else:
            show(f"Skipped: this needs {error.name}, which was left out above.", kind="remark")
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # or a half-drawn figure would show

    def after_cell(self, result: Any) -> None:
        if result is None:
            return
        names = self._results_of(result.info.raw_cell)
        if result.success:
            self.fresh |= names
            self.stale -= names
            self.forgotten -= names
        elif self.goes_on_after(result.error_in_exec):
            result.error_in_exec = None
            self._forget(names)
            # It may not have reached its functions. Those that it did reach stay usable.
            self.forgotten.update(re.findall(r"^(?:def|class) (\w+)", result.info.raw_cell, re.M))
        elif self.opening:
            self._forget(names | self.stale)
        else:
            self._forget(names & self.stale)
        self.opening = False

    def _results_of(self, cell: str) -> set[str]:
        with suppress(SyntaxError):
            names = set(assigned(self.shell.transform_cell(cell)))
            if "data" not in names:  # the parameters cell holds choices, not results
                return names - set(TYPES)
        return set()

    def _forget(self, names: set[str]) -> None:
        for name in names:
            self.shell.user_ns.pop(name, None)
        self.forgotten |= names
        self.fresh -= names
        self.stale -= names


_watcher: Watcher | None = None


def watch() -> None:
    """Begin a study in this IPython shell, if there is one."""
    global _watcher
    if _watcher:
        _watcher.new_study()
    elif shell := get_ipython():
        _watcher = Watcher(shell)


def unwatch() -> None:
    """Give the shell back its own handling of errors."""
    global _watcher
    if _watcher:
        _watcher.shell.events.unregister("post_run_cell", _watcher.after_cell)
        _watcher.shell.set_custom_exc((), None)
    _watcher = None
