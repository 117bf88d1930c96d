"""The command line. Imports are lazy, so that --help is quick and kernels start early."""

import gc
import re
import signal
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..sources.collector.command import collect
lazy from . import run as one
lazy from . import sweep as many
lazy from .catalogue import copies, find
lazy from .grid import Grid
lazy from .kernels import keep_warm, kernel_count
lazy from .outputs import Folder
lazy from .parameters import checked
lazy from .run import Result

_FOLDER = click.Path(file_okay=False, path_type=Path)
_out = click.option("--out", type=_FOLDER, help="The folder for results.  [default: results/NAME]")
_parameters = click.option(
    "-p",
    "--parameter",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter, as in -p population all or -p edges [1,8,64].",
)
_notebooks = click.option(
    "--notebooks", "folder", type=_FOLDER, help="Run the edited notebooks in this folder."
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (InputError, OSError) as error:
            click.echo(_printable(str(error)), err=True)
            context.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hashtag-study")
def commands() -> None:
    """Measure and model size-dependent power laws in counts over time."""


commands.add_command(collect)


@commands.command()
@click.argument("data", required=False)
@_out
@_parameters
@click.option("--only", multiple=True, metavar="NN", help="Run only this notebook; repeatable.")
@click.option("--replace", is_flag=True, help="Replace whatever study the folder holds.")
@_notebooks
def run(
    data: str | None,
    out: Path | None,
    pairs: tuple,
    only: tuple[str, ...],
    replace: bool,
    folder: Path | None,
) -> None:
    """Run the study on DATA and write a report.

    DATA is a file, folder or glob of posts or counts, or a named set such as twitter-covid.
    The default is weibo-like, which is synthetic and needs no network.
    """
    given = _given((*pairs, ("data", data)) if data else pairs)
    keep_warm(len(only) or kernel_count(), kernel_count())

    notebooks = find(folder, only)
    given = checked(given, {name for notebook in notebooks for name in notebook.declared})

    _finish(one.run(notebooks, given, out, replace, announce=_say))


@commands.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_out
@_parameters
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@_notebooks
def sweep(
    file: Path, out: Path | None, pairs: tuple, scheduler: str | None, folder: Path | None
) -> None:
    """Run notebooks over the grid in a YAML FILE, and gather one table.

    Run again, it does only what is missing or has changed.
    """
    if not scheduler:
        keep_warm(kernel_count(), kernel_count())

    grid = Grid.read(file, folder, _given(pairs))
    _finish(many.sweep(grid, out or Path("results", f"sweep-{file.stem}"), scheduler))


@commands.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
def init(folder: Path) -> None:
    """Copy the notebooks, the manual and the example sweeps into DIR for editing."""
    Folder(folder, "init").write(copies())
    home, notebooks = map(click.format_filename, (folder, folder / "notebooks"))
    click.echo(f'Edit them:  jupyter lab "{home}"   (pip install jupyterlab, if need be)')
    click.echo(f'Run them:   hashtag-study run DATA --notebooks "{notebooks}"')


def main() -> None:
    # Where it is installed, jsonschema spends a second on a grammar that no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    commands()


def _given(pairs: tuple) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name} is given twice. A list is written as [a,b].")
    if "out" in names:
        raise InputError("Give the folder for results with --out.")
    return dict(pairs)


def _finish(result: Result) -> None:
    for line in result.lines:
        _say(line)
    click.echo(f"\n{click.format_filename(result.path)}")
    if result.failed:
        click.get_current_context().exit(1)


def _say(text: str) -> None:
    for line in _printable(text).split("\n"):
        click.echo(textwrap.fill(line, 100, subsequent_indent="    "))


def _printable(text: str) -> str:
    """Names come from other people's posts, and must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
