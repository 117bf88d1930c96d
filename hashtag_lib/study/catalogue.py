"""Finding the notebooks, and copying them out for editing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jupytext
import nbformat

from .._checking import refuse_unknown
from ..errors import InputError
from .parameters import assigned

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them beside it.
HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent
NOT_OF_ONE_STUDY = "09_other_data"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class Notebook:
    name: str
    title: str
    declared: tuple[str, ...]  # the names in its parameters cell
    text: str  # in the .ipynb format, with no outputs

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        try:
            cells = jupytext.read(path).cells
            tagged = [cell for cell in cells if "parameters" in cell.metadata.get("tags", [])]
            declared = assigned(tagged[0].source) if tagged else []
        except (ValueError, SyntaxError) as error:
            raise InputError(f"{path} cannot be read as a notebook: {error}") from None
        if not tagged:
            raise InputError(f'{path} needs a cell tagged "parameters".')
        for number, cell in enumerate(cells):
            cell.id = f"cell-{number}"
            cell.metadata = {k: v for k, v in cell.metadata.items() if k == "tags"}
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        prose = (cell.source for cell in cells if cell.cell_type == "markdown")
        title = next(prose, path.stem).partition("\n")[0].lstrip("# ")
        plain = nbformat.v4.new_notebook(cells=cells, metadata=METADATA)
        return cls(path.stem, title, tuple(declared), nbformat.writes(plain))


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
    numbered = {name[:2]: name for name in paths}
    wanted = {numbered.get(name.zfill(2), name) for name in only}
    refuse_unknown(wanted, paths, "notebook")
    return [Notebook.read(paths[name]) for name in sorted(wanted or {*paths} - {NOT_OF_ONE_STUDY})]


def copies() -> dict[str, bytes]:
    """The executed notebooks and the example sweeps, by their names in a user's folder."""
    paths = [*HOME.glob("notebooks/*.ipynb"), *HOME.glob("sweeps/*.yml")]
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in paths}
