"""A table: files that share a header, whatever their kind. It has a sample, and SQL can read it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...reading import listed
from .column_names import BLANK, ERRORS, NAMES, NO_SIZE, plain
from .workspace import File, Workspace, list_sql, literal

SAMPLE_ROWS = 1000
BATCH_ROWS = 250_000
_NUMBER = re.compile(r"[-+<>]?[\d\s.,'’]*\d[\d.,]*([eE][-+]?\d+)?")
_DATE = re.compile(r"X?(\d{4}([-/年]\d|\.\d+\.)|\d\d?[-/. ]+\w+[-/., ]+\d{4}).*")
_HASHTAG = re.compile(r"(^|[^0-9A-Za-z/])[#＃][^\W\d]")
_ONE_HASHTAG = re.compile(r"[#＃]([^#＃\s]+|[^#]+#)")

Row = list[str]
Mend = Callable[[Sequence[str], Row], Row]  # a header and a row of another length, to a better row


@dataclass(frozen=True)
class Table:
    """A field is a column's name, or a path into a column of records, such as "user.id".

    In a path, [0] is a list's first item, and [*] is all of them.
    """

    workspace: Workspace
    files: tuple[File, ...]
    columns: tuple[str, ...]
    separator: str = ""  # between the cells of a text file
    skip: int = 0  # rows up to and including the header
    mend: Mend | None = None
    typed: ClassVar[bool] = False  # whether its numbers were numbers, and not text

    def read(self, file: File, positions: Sequence[int]) -> Iterator[pa.Table]:
        """Some columns of one file, in parts, as made by `part`."""
        raise NotImplementedError

    @property
    def by_lines(self) -> bool:
        """Whether a file that stops short can be read up to there."""
        return bool(self.separator)

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first cells of each column, as text."""
        sample: list[list[str]] = [[] for _ in self.columns]
        wanted = min(SAMPLE_ROWS, 20 + 100_000 // len(self.columns))
        for batch in self._batches(range(len(self.columns))):
            for cells, column in zip(sample, batch.columns[3:], strict=True):
                cells += map(as_text, column[: wanted - len(cells)].to_pylist())
            if len(sample[0]) == wanted:
                break
        return sample

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        """The sample's filled cells, by column, and by path within a column of records."""
        fields: dict[str, list[str]] = {}
        for name, cells in zip(self.columns, self.sample, strict=True):
            fields.setdefault(name, [cell for cell in cells if cell])
            for cell in cells[:100]:
                if cell.startswith(("{", "[{")):
                    with suppress(ValueError, RecursionError):
                        for path, value in list(paths_in({name: json.loads(cell)}))[1:]:
                            fields.setdefault(path, []).append(as_text(value))
        return fields

    @cached_property
    def words(self) -> set[str]:
        """The columns that do not hold numbers."""
        return {name for at, name in enumerate(self.columns) if not self.holds_numbers(at)}

    def holds_numbers(self, at: int) -> bool:
        """Whether at least half of a column's first filled cells are numbers, or none is filled."""
        cells = [cell for cell in self.sample[at][:100] if cell not in (*NO_SIZE, *ERRORS)]
        return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)

    def holds_dates(self, at: int) -> bool:
        """Whether most are spelt as nothing but a date is."""
        cells = [cell for cell in self.sample[at][:100] if cell]
        return 2 * sum(bool(_DATE.fullmatch(cell)) for cell in cells) > len(cells)

    def holds_hashtags(self, field: str) -> bool:
        """Whether any first cell has a hashtag among other text."""
        tagged = (cell for cell in self.fields[field] if _HASHTAG.search(cell))
        return any(not _ONE_HASHTAG.fullmatch(cell) for cell in tagged)

    def usual(self, *names: str) -> str | None:
        """The field with the first of `names`, whatever its case and punctuation."""
        for name in names:
            if found := self._by_plain_name.get(plain(name)):
                return name if name in found else found[0]
        return None

    def named(self, name: str, option: str) -> str:
        """The field that the user gave in `option`."""
        if (found := name if name in self.fields else self.usual(name)) is not None:
            return found
        if "[" in name and self.locate(name):
            return name
        raise InputError(f"{option} names {name!r}, but {self.described}.")

    def find(self, role: str) -> str | None:
        """The field that the user named for `role`, or else one with a usual name."""
        for name in self.workspace.options.named(role):
            return self.named(name, f"{role}_column")
        return self.usual(*NAMES[role])

    @cached_property
    def ignored(self) -> set[str]:
        unwanted = set(map(plain, self.workspace.options.ignore))
        return {name for name in self.fields if plain(name) in unwanted}

    @cached_property
    def where(self) -> dict[str, tuple[str, ...]]:
        """The option `where`, by field."""
        where = self.workspace.options.where or {}
        return {self.named(name, "where"): values for name, values in where.items()}

    @property
    def described(self) -> str:
        return f"{self.files[0].name} has the columns {listed(map(repr, self.columns), 12)}"

    def place(self, file: int, line: int) -> str:
        return f"{self.files[file].name}, {'line' if self.separator else 'row'} {line}"

    def locate(self, field: str) -> tuple[int, str] | None:
        """A field's column, and the rest of its path."""
        ends = [len(field), *(mark.start() for mark in re.finditer(r"[.\[]", field))]
        for head in (field[:end] for end in sorted(ends, reverse=True)):
            name = head if head in self.columns or "[" in head else self.usual(head)
            if name in self.columns:
                return self.columns.index(name), field[len(head) :]
        return None

    def select(self, fields: Iterable[str], melt: Sequence[int] = ()) -> tuple[str, dict[str, str]]:
        """SQL for the rows, which can be read once, and for each of `fields` that they have.

        Rows have a `file`, `line` and `surplus`. With `melt`, there is one for each filled cell of
        those columns, with its `position` among them and its `size`.
        """
        located = {field: found for field in fields if (found := self.locate(field))}
        batches = self._batches([*sorted({at for at, _ in located.values()}), *melt])
        if melt:
            batches = (_melted(batch, len(melt)) for batch in batches)
        if (first := next(batches, None)) is None:
            raise InputError(f"{self.files[0].name} holds no rows of data.")
        reader = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        self.workspace.db.register("the_rows", reader)
        cells = {}
        for field, (at, path) in located.items():
            nested = pa.types.is_nested(first.schema.field(f"c{at}").type)
            if nested and path == "[*]":
                cells[field] = f"c{at}::VARCHAR[]"
            elif nested or path:
                cells[field] = inside(f"try_cast(c{at} AS JSON)", path)
            else:
                cells[field] = f"nullif(c{at}, '')"
        return "the_rows", cells

    @staticmethod
    def name_sql(cells: Sequence[str]) -> str:
        """SQL for the name that one cell gives a series, or several: Mary (F)."""
        first, *rest = cells
        if not rest:
            return first
        others = ", ".join(f"coalesce({trimmed(cell)}, '')" for cell in rest)
        bracket = f"nullif(' (' || concat_ws(', ', {others}) || ')', ' ()')"
        return f"{trimmed(first)} || coalesce({bracket}, '')"

    def chosen_sql(self, cells: dict[str, str]) -> str:
        """SQL for whether a row meets `where`."""
        conditions = [_among(cells[field], values) for field, values in self.where.items()]
        return " AND ".join(conditions) or "true"

    def holding(self, field: str, values: Sequence[str]) -> set[str]:
        """Those of `values` that some row has in `field`."""
        rows, cells = self.select([field])
        found = ", ".join(f"bool_or({_among('cell', [value])})" for value in values)
        query = f"SELECT [{found}] FROM (SELECT DISTINCT {cells[field]} AS cell FROM {rows})"
        [batch] = self.stream(query)
        return set(compress(values, batch[0][0].as_py()))

    def nothing_chosen(self) -> InputError:
        shown = {
            field: dict.fromkeys(map(repr, self.fields.get(field, []))) for field in self.where
        }
        told = "; ".join(f"{field!r} holds {listed(values)}" for field, values in shown.items())
        return InputError(f"No row meets where. In the first rows of {self.files[0].name}, {told}.")

    def stream(self, query: str) -> Iterator[pa.RecordBatch]:
        yield from self.workspace.db.sql(query).to_arrow_reader(BATCH_ROWS)
        self.workspace.db.unregister("the_rows")  # or Arrow would keep all that it has read ahead

    def _batches(self, positions: Sequence[int]) -> Iterator[pa.RecordBatch]:
        try:
            for number, file in enumerate(self.files):
                for rows in self.read(file, positions):
                    numbers = pa.array(np.full(len(rows), number, np.int32))
                    yield from rows.add_column(0, "file", numbers).to_batches()
        except InputError as refusal:
            self.workspace.refusal = refusal
            raise

    @cached_property
    def _by_plain_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.fields:
            if name not in self.ignored and "[0]" not in name:
                names.setdefault(plain(name), []).append(name)
        return names


def _among(cell: str, values: Sequence[str]) -> str:
    """SQL for whether a cell is one of `values`, as text or as a number: 40 is 040."""
    cell = f"coalesce({trimmed(cell)}, '')"
    matches = [f"{cell} IN {list_sql(values)}"]
    if truths := [value.lower() for value in values if value.lower() in ("true", "false")]:
        matches.append(f"lower({cell}) IN {list_sql(truths)}")
    if numbers := [value for value in values if re.fullmatch(r"-?\d{1,15}(\.\d+)?", value)]:
        matches.append(f"try_cast({cell} AS DOUBLE) IN {list_sql(numbers)}::DOUBLE[]")
    return f"({' OR '.join(matches)}) IS true"


def part(lines: Any, columns: dict[int, pa.Array], surplus: Any = 0) -> pa.Table:
    """Some rows: each one's line, its number of cells beyond the header's, and its cells."""
    arrays = {"line": np.asarray(lines, np.int32)}
    arrays["surplus"] = np.broadcast_to(surplus, len(lines)).astype(np.int32)
    return pa.table(arrays | {f"c{at}": column for at, column in columns.items()})


def _melted(batch: pa.RecordBatch, n_melted: int) -> pa.RecordBatch:
    n_keys = batch.num_columns - n_melted
    sizes = pa.concat_arrays(batch.columns[n_keys:]).fill_null("")
    empty = pc.is_in(sizes, pa.array(["", "0", "0.0"])).to_numpy(zero_copy_only=False)
    row, position = np.nonzero(~empty.reshape(n_melted, -1).T)
    keys = batch.select(range(n_keys)).take(row).append_column("position", pa.array(position))
    return keys.append_column("size", sizes.take(position * len(batch) + row))


def inside(records: str, path: str) -> str:
    """SQL for the text, or list of texts, at a path such as ".a[*].b" in the SQL `records`."""
    quoted = re.sub(r"(?<=\.)[^.\[]+", lambda key: json.dumps(key[0], ensure_ascii=False), path)
    return f"({records} ->> {literal('$' + quoted)})"


def paths_in(record: dict[str, Any], depth: int = 4) -> Iterator[tuple[str, Any]]:
    """Each path of up to `depth` keys, with its value."""
    for key, value in record.items():
        if value is not None:
            yield key, value
        if isinstance(value, list) and value:
            key, value = f"{key}[0]", value[0]
        if isinstance(value, dict) and depth > 1:
            yield from ((f"{key}.{path}", deep) for path, deep in paths_in(value, depth - 1))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip(BLANK)
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def trimmed(text: str) -> str:
    """SQL for text without the blanks around it."""
    return f"trim({text}, {literal(BLANK[:-1])})"
