"""Finding the notebooks, and copying them out for editing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
import nbformat

from .._checking import refuse_unknown
from ..errors import InputError
from ._cells import assigned
from .inputs import STORED_AS, locate
from .parameters import COMMON, SECOND_SIDE, SHARED, TYPES, changed, checked

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them beside it.
HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent
NOT_OF_ONE_STUDY = {"09_other_data", "10_your_model"}
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class Notebook:
    name: str
    title: str
    declared: tuple[str, ...]  # the names in its parameters cell
    edits: dict[str, Any]  # the parameters that this cell moves from their defaults
    takes: set[str]  # the parameters that can make a difference to it
    text: str  # in the .ipynb format, with no outputs

    @classmethod
    def read(cls, path: Path) -> Notebook:
        try:
            cells = jupytext.read(path).cells
        except ValueError as error:
            raise InputError(f"{path} cannot be read as a notebook: {error}") from None
        code = [cell for cell in cells if cell.cell_type == "code"]
        tagged = [cell for cell in code if "parameters" in cell.metadata.get("tags", [])]
        if not tagged:
            raise InputError(f'{path} needs a cell tagged "parameters".')
        edits = _edits(tagged[0].source, path)
        declared = assigned(tagged[0].source)
        words = set(re.findall(r"\w+", "\n".join(cell.source for cell in code)))
        takes = {*COMMON, *declared, *(words & TYPES.keys())}
        takes |= {*SECOND_SIDE} if takes & {*SECOND_SIDE} else set()

        for cell in code:
            cell.update(outputs=[], execution_count=None)
        notebook = plain(cells)
        title = title_of(notebook, path.stem)
        return cls(path.stem, title, tuple(declared), edits, takes, nbformat.writes(notebook))


def plain(cells: list[Any]) -> Any:
    """A notebook of these cells, without times, paths or random ids."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        cell.metadata = {k: v for k, v in cell.metadata.items() if k == "tags" and v}
    return nbformat.v4.new_notebook(cells=cells, metadata=METADATA)


def title_of(notebook: Any, default: str) -> str:
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return next(prose, default).partition("\n")[0].lstrip("# ")


def _edits(cell: str, path: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    try:
        exec(cell, values)
        edits = changed(checked({name: values[name] for name in TYPES if name in values}))
    except Exception as error:
        alone = "" if isinstance(error, InputError) else " That cell must run on its own."
        raise InputError(f"In the parameters cell of {path}: {error}{alone}") from None
    edits.pop("out", None)  # a run has its own folder
    return edits | {name: locate(edits[name], path.parent) for name in STORED_AS if name in edits}


def settle(notebooks: Sequence[Notebook], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, and what any of the parameters cells says about the data, which all share."""
    shared: dict[str, Any] = {}
    setter: dict[str, str] = {}
    for notebook in notebooks:
        for name, value in notebook.edits.items():
            if name in SHARED and name not in given:
                if shared.setdefault(name, value) != value:
                    raise InputError(
                        f"{setter[name]} and {notebook.name} set {name} differently, and a study "
                        f"has only one. Make them agree, or choose with -p {name} VALUE."
                    )
                setter[name] = notebook.name
    return {**shared, **given}


def find(folder: Path | None = None, only: Sequence[str] = ()) -> list[Notebook]:
    """The notebooks NN_name in `folder`, or those that `only` gives by number or name."""
    folder = folder or HOME / "notebooks"
    files = [path for kind in ("ipynb", "py") for path in folder.glob(f"[0-9][0-9]_*.{kind}")]
    # Of a pair, the one saved last holds the latest edit.
    paths = {path.stem: path for path in sorted(files, key=lambda path: path.stat().st_mtime)}
    if not paths:
        raise InputError(
            f"{folder} holds no notebook named like 04_growth.ipynb. "
            "`hashtag-study init DIR` puts copies in DIR/notebooks."
        )
    # Where two share a number, the user's own is meant.
    numbered = {name[:2]: name for name in sorted(paths, key=lambda n: n not in NOT_OF_ONE_STUDY)}
    wanted = {numbered.get(name.zfill(2), name) for name in only}
    refuse_unknown(wanted, paths, "notebook")
    return [Notebook.read(paths[name]) for name in sorted(wanted or {*paths} - NOT_OF_ONE_STUDY)]


def copies() -> dict[str, bytes]:
    """The paired notebooks, the manual that they link to, and the example sweeps, by path."""
    paths = [
        *HOME.glob("docs/*.md"),
        *HOME.glob("sweeps/*.yml"),
        *sorted(HOME.glob("notebooks/*.*")),
    ]
    # Each script comes after its notebook: Jupytext refuses a notebook that is the newer of a pair.
    return {
        f"{path.parent.name}/{path.name}": path.read_bytes() for path in paths if path.is_file()
    }
