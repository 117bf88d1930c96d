"""How an input was read: what became of each file and each column, as plain data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

UNUSED = "not used"


@dataclass(frozen=True)
class TableReading:
    """How the files that share a header were read.

    Attributes
    ----------
    files : their names, below the folder that the whole input shares.
    row : what one row is, such as "a post" or "one series in one period".
    columns : each column's role, or why it was left out.
    format : the program or service whose format was recognised, if any.
    grammar : how tags were found in text, such as "#tag#".
    timezone : the clock that divided the periods, if the times have one.
    """

    files: tuple[str, ...]
    row: str
    columns: dict[str, str]
    format: str = ""
    grammar: str = ""
    timezone: str = ""

    def lines(self) -> list[str]:
        """The same in a few sentences."""
        written = f", as {self.format} writes it" if self.format else ""
        by_role = _grouped(self.columns)
        roles = [f"{role}: {listed(map(repr, names))}" for role, names in by_role.items()]
        lines = [f"In {listed(self.files, 3)}, a row is {self.row}{written}."]
        lines.append(f"Its columns are: {'; '.join(roles)}.")
        if self.grammar:
            lines.append(f"Tags in the text are written {self.grammar}.")
        if self.timezone:
            lines.append(f"Periods follow the clock of {self.timezone}.")
        return lines


@dataclass(frozen=True)
class Reading:
    """What `load` took an input to be. A panel keeps it as `panel.source.reading`.

    It holds no path of the machine. Files that are named for users are numbered instead.

    Attributes
    ----------
    tables : how each group of like files was read.
    passed_over : why each other file was not.
    period : the length of the periods that were read, such as "day".
    series_word, size_word : the data's own words, such as "species" and "abundance".
    where : the values that a row had to have, by column.
    private : whether the input's own name may be a user's, and so must not be shown.

    Examples
    --------
    >>> table = TableReading(("voles.csv",), "a sighting", {"year": "period", "species": "series"})
    >>> print(Reading((table,), period="year", where={"site": ("north",)}))
    In voles.csv, a row is a sighting.
    Its columns are: period: 'year'; series: 'species'.
    Only rows with site = north count.
    Each period is one year.
    """

    tables: tuple[TableReading, ...] = ()
    passed_over: dict[str, str] = field(default_factory=dict)
    period: str = ""
    series_word: str = "series"
    size_word: str = "size"
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    private: bool = False

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Reading:
        """The inverse of `dataclasses.asdict`, also after a trip through JSON."""
        tables = [
            TableReading(**{**table, "files": tuple(table["files"])}) for table in stored["tables"]
        ]
        where = {column: tuple(values) for column, values in stored["where"].items()}
        return cls(**{**stored, "tables": tuple(tables), "where": where})

    @property
    def group(self) -> str:
        """The rows kept, such as "sex = F", or "" for all."""
        return group_name(self.where)

    def lines(self) -> list[str]:
        """The same in plain sentences, for a terminal or a report."""
        lines = [line for table in self.tables for line in table.lines()]
        for reason, files in _grouped(self.passed_over).items():
            lines.append(f"Passed over ({reason}): {listed(files)}.")
        if self.where:
            lines.append(f"Only rows with {self.group} count.")
        if self.period:
            length = self.period if self.period[0].isdigit() else f"one {self.period}"
            lines.append(
                "Periods are numbered." if "period" in length else f"Each period is {length}."
            )
        if self.private:
            lines.append("Files are numbered in order of name, since the names are those of users.")
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines())


def group_name(where: Mapping[str, Sequence[str]]) -> str:
    """
    >>> group_name({"country": ["NL", "BE"], "sex": ["F"]})
    'country = NL or BE, sex = F'
    """
    return ", ".join(f"{column} = {' or '.join(values)}" for column, values in where.items())


def listed(items: Iterable[str], most: int = 6) -> str:
    """
    >>> listed("abcde", 3)
    'a, b, c and 2 more'
    """
    texts = list(items)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def _grouped(fates: Mapping[str, str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name, fate in fates.items():
        groups[fate].append(name)
    return groups
