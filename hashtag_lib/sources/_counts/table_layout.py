"""The look at a count table: long, or wide either way round, and each column's role."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ...errors import InputError
from ...reading import UNUSED, TableReading, listed
from .._files.column_names import NAMES, is_id, plain
from .._files.table import Table
from .._periods.file_names import dated_name, period_in_name
from .._periods.period_labels import read_periods
from .._periods.time_columns import TimeColumns, holds_years, with_parts

# These name the series only where no column such as "hashtag" does.
_PLACES = (
    *("countryname", "country.value", "country", "countryregion", "location", "geo"),
    *("geotimeperiod", "geotime", "geographicarea", "area", "city", "state"),
)
_ROW_NUMBERS = re.compile(r"(?i)|rank|index|level_0|X|\.\.\.1|排名|序号|unnamed: ?\d+")
# Beside a wide table's series, these describe the row.
_ABOUT_A_ROW = re.compile(
    r"(sample|subject|patient|participant|site|plot)|year|month|day|week(day)?|dayofweek"
    r"|label|numotus"
)
_REMARKS = re.compile("(remark|note|comment)s?|备注")
_LINEAGE = ("taxonomy", "consensuslineage")
MANY_NUMBERS = 20  # columns, more than a long table has
_WIDE = "If each column of numbers is a series, set wide=True."


@dataclass(frozen=True)
class CountLayout:
    """A long table has a `count`. A wide one has `labels`, in place of its `tags` or its `time`."""

    table: Table
    tags: tuple[str, ...]
    time: TimeColumns  # empty in a long table that is dated by its file's name
    count: str | None = None
    labels: dict[int, str] = field(default_factory=dict)  # by position

    @property
    def dated_by_name(self) -> bool:
        return not self.time and not self.labels

    @property
    def reading(self) -> TableReading:
        roles = dict.fromkeys(self.table.where, "chooses rows") | dict.fromkeys(self.time, "period")
        roles |= dict.fromkeys(self.tags, "series")
        if not self.labels:
            row, roles[str(self.count)] = "one series in one period", "size"
        else:
            row, each = ("one series", "periods") if self.tags else ("one period", "series")
            first, *rest = (self.table.columns[at] for at in self.labels)
            span = f"{first} … {rest[-1]}" if rest else first
            roles[span] = f"sizes of {len(self.labels):,} {each}"
        if self.dated_by_name:
            row += ", which the file's name gives"
        others = [name for at, name in enumerate(self.table.columns) if at not in self.labels]
        columns = roles | {name: UNUSED for name in others if name and name not in roles}
        return TableReading(tuple(map(str, self.table.files)), row, columns)


def look(table: Table) -> CountLayout:
    """A role comes from the user, a usual name, or being the only column of words or of dates."""
    options, time = table.workspace.options, _time_column(table)
    if options.count_column and table.usual(options.count_column) is not None:
        return _long(table, time)
    layout = _row_per_period(table, time) or _row_per_series(table)
    return layout or _long(table, time)


def _time_column(table: Table) -> str | None:
    named = {period_in_name(file.name) for file in table.files}
    if (time := table.find("time")) is not None or len(named) > 1:
        return time
    ends = dict.fromkeys([*range(len(table.columns))[:20], len(table.columns) - 1])
    dates = [table.columns[at] for at in ends if table.holds_dates(at)]
    if len(dates) == 1:
        return dates[0]
    first = table.columns[0]
    return first if first in ("", "index") and holds_years(table, first) else None


def _long(table: Table, time: str | None) -> CountLayout:
    options, parts = table.workspace.options, with_parts(table, time)
    spare = [table.columns[at] for at in _spare(table, *parts)]
    numbers = [name for name in spare if name not in table.words and not is_id(name)]
    sizes = [name for name in numbers if plain(name) in NAMES["count"]]
    # Beside other numbers, these two are mostly there to divide by.
    chief = [name for name in sizes if plain(name) not in ("total", "population")]
    sizes = chief or (numbers if sizes else [])
    count = table.find("count") if options.count_column or not sizes else sizes[0]
    others = [name for name in spare if name != count]
    # Of several columns of numbers, each may be a series, even one called count or item.
    may_be_wide = time is not None and len(numbers) > 1 and not options.count_column
    may_be_wide = may_be_wide and not _long_by_repeats(table, parts, len(numbers))
    tags = _named_tags(table, list(table.words) if may_be_wide and numbers[2:] else spare)
    if count is None or (len(sizes) > 1 and not options.count_column):
        _refuse_posts(table, others)
        tags = tags[:1] or tuple(name for name in others if name in table.words)
        numbers = sizes or [name for name in numbers if table.fields[name] and name not in tags]
        raise InputError(_sizes_unknown(table, tags, time, numbers))
    if not tags:
        _refuse_posts(table, others)
        if may_be_wide:
            raise InputError(f"{_names_unknown(table, others)} {_WIDE}")
        tags = _only_names(table, others)
    if not tags:
        raise InputError(_names_unknown(table, others))
    if time is None and not all(period_in_name(dated_name(file)) for file in table.files):
        raise InputError(
            f"No period was found, in a column or the file's name: {table.described}. "
            "Set time_column, or put a date like 2024-01-31 in each file's name."
        )
    return CountLayout(table, tags, parts, count)


def _only_names(table: Table, others: list[str]) -> tuple[str, ...]:
    """The only column that has no role, or the only one of words, if there is such a one."""
    names = [name for name in others if name in table.words] or others
    return tuple(names) if len(names) == 1 else ()


def _names_unknown(table: Table, others: list[str]) -> str:
    words_first = sorted(others, key=lambda name: name not in table.words)
    choices = listed(f"tag_column={name!r}" for name in words_first) or "tag_column"
    return f"{table.described}. Say which names the series: {choices}."


def _long_by_repeats(table: Table, time: TimeColumns, n_numbers: int) -> bool:
    """Whether a period has several rows, and too few columns of numbers to be several samples."""
    periods = list(zip(*(table.fields[name] for name in time), strict=False))
    return n_numbers < MANY_NUMBERS and len(set(periods)) < len(periods)


def _sizes_unknown(
    table: Table, tags: tuple[str, ...], time: str | None, numbers: list[str]
) -> str:
    """Each reading of a table that has no one column of sizes, with the option that chooses it."""
    told = [f"No one column of sizes was recognised: {table.described}."]
    stems = Counter(found[1] for name in numbers if (found := _stem_and_year(name)))
    choices = [stem for stem, n in stems.items() if n > 1]
    choices = choices or [name for name in numbers if not name.isdigit()]
    if choices:
        named = listed(f"count_column={name!r}" for name in choices)
        told.append(f"If a row holds sizes, say which: {named}.")
    if time is not None and tags:
        dated = "" if table.find("time") else f", time_column={time!r}"
        named = listed(f"tag_column={name!r}" for name in tags)
        told.append(f"If each row counts once, set {named}{dated}.")
    repeats = _long_by_repeats(table, with_parts(table, time), len(numbers)) and not table.where
    if time is not None and numbers and not repeats:
        told.append(_WIDE)
    if any(name.isdigit() for name in table.columns) or not (tags or time):
        told.append("A table needs a header. Name its columns with tag_column and time_column.")
    return " ".join(told)


def _refuse_posts(table: Table, names: list[str]) -> None:
    for name in names:
        if table.holds_hashtags(name):
            raise InputError(
                f"In {table.files[0].name}, the column {name!r} has hashtags among other text. If "
                f"it holds posts, set text_column={name!r}. If it names the series, set "
                f"tag_column={name!r}."
            )


def _row_per_period(table: Table, time: str | None) -> CountLayout | None:
    """A wide table whose header holds the series, some of which may be words like "count"."""
    options, columns = table.workspace.options, table.columns
    if not options.time_column and not (time in columns and table.holds_dates(columns.index(time))):
        # A series may be called "time", but the index of a DataFrame comes first or last.
        if plain(columns[0]) in NAMES["time"] or (not columns[0] and table.holds_dates(0)):
            time = columns[0]
        elif columns[-1] == "__index_level_0__" and table.holds_dates(-1):
            time = columns[-1]
    if time not in columns or options.tag_column or options.count_column:
        return None
    parts = with_parts(table, time)
    spare = [at for at in _spare(table, *parts) if columns[at] not in table.where]
    remarks = {name for name in table.words if _REMARKS.fullmatch(plain(name))}
    series = [at for at in spare if columns[at] not in remarks]
    series = [at for at in series if not re.search("(?i)[ _]id$", columns[at])]
    for end in (0, -1):
        while series and _describes_row(columns[series[end]], options.wide):
            series.pop(end)
    labels = {at: columns[at] for at in series if table.holds_numbers(at)}
    layout = CountLayout(table, (), parts, labels=labels)
    if options.wide or not labels:
        return layout if labels else None

    # With no option, a row is a period only if it has one of its own, and nothing else but sizes.
    others = [name for name in labels.values() if plain(name) not in NAMES["count"]]
    twice = _long_by_repeats(table, parts, len(labels)) and options.duplicates == "refuse"
    if twice or len(labels) < len(series) or len(labels) == 1 < len(spare):
        return None
    if len(labels) == 2 and len(others) == 1:  # as in date,value,rain
        return None
    _refuse_outsiders(table, list(labels.values()))
    return layout


def _describes_row(name: str, wide: bool) -> bool:
    return is_id(name) or (not wide and bool(_ABOUT_A_ROW.fullmatch(plain(name))))


def _refuse_outsiders(table: Table, names: list[str]) -> None:
    """Ahead of Otu1, Otu2 and so on, a column called depth may be no series."""
    forms = [re.sub(r"\d+", "0", name) for name in names]
    [(usual, n)] = Counter(forms).most_common(1)
    ahead = names[: forms.index(usual)]
    if ahead and 3 <= n == len(names) - len(ahead) > len(ahead):
        raise InputError(
            f"In {table.files[0].name}, {listed(map(repr, ahead))} may describe the rows, unlike "
            f"{names[-1]!r}. If so, set ignore={ahead!r}. If they are series too, set wide=True."
        )


def _row_per_series(table: Table) -> CountLayout | None:
    """A wide table whose header holds the periods, alone or after the `count_column`."""
    options, headings = table.workspace.options, list(table.columns)
    if options.time_column or not re.search(r"\d", "".join(headings)):
        return None
    if stem := options.count_column:
        split = (_stem_and_year(name) for name in headings)
        headings = [found[2] if found and plain(found[1]) == plain(stem) else "" for found in split]
    tags = _named_tags(table, list(table.columns))
    is_period = read_periods(table.workspace, headings).notna()
    spare = _spare(table, *tags)
    periods = {at: headings[at] for at in spare if is_period.iloc[at]}
    if len(periods) < (1 if len(headings) == 2 and tags else 2):
        return None
    tags = tags or _naming_column(table, periods)
    # A footnote's star or a fraction does not make 2020 any less a period.
    forms = [re.sub(r"\d+", "0", re.sub(r"(\*+|\.\d+)$", "", name)) for name in headings]
    usual = {forms[at] for at in periods}
    for at in spare:
        if at not in periods and forms[at] in usual:
            raise InputError(
                f"{table.files[0].name}, header: {headings[at]!r} looks like the periods beside "
                "it, but cannot be read as one. Write periods like 2024, 2024-01-31, 2024-W05 or "
                f"12, or set ignore={[headings[at]]!r}."
            )
    return CountLayout(table, tags, {}, labels=periods)


def _naming_column(table: Table, periods: dict[int, str]) -> tuple[str, ...]:
    """Beside the periods: R's or pandas' row names, an id, or the only column that could be."""
    columns = table.columns
    others = [name for at, name in enumerate(columns) if at not in periods]
    others = [name for name in others if plain(name) not in _LINEAGE] or others or [columns[0]]
    row_names = [name for name in others[:1] if name in ("", "index") and name in table.words]
    tags = _only_names(table, row_names or [name for name in others if is_id(name)] or others)
    if not tags:
        raise InputError(_names_unknown(table, others))
    if all(map(str.isdigit, periods.values())) and not (tags[0] in table.words or is_id(tags[0])):
        raise InputError(
            f"Either the rows or the columns could be periods: {table.described}. "
            f"Set time_column={tags[0]!r}, or tag_column={tags[0]!r}."
        )
    return tags


def _named_tags(table: Table, among: list[str]) -> tuple[str, ...]:
    """The columns that the user gave for the series, or else one of `among` with a usual name."""
    if given := table.workspace.options.tag_column:
        return tuple(table.named(name, "tag_column") for name in given)
    usual = filter(None, map(table.usual, (*NAMES["tag"], *_PLACES)))
    return tuple([name for name in usual if name.removesuffix(".value") in among][:1])


def _spare(table: Table, *taken: str) -> list[int]:
    """The positions of the columns that could have a role, less the first with each name taken."""
    used = {table.columns.index(name) for name in taken if name in table.columns}
    return [
        at
        for at, name in enumerate(table.columns)
        if at not in used and name not in table.ignored and not _numbers_rows(table, at)
    ]


def _numbers_rows(table: Table, at: int) -> bool:
    name = table.columns[at]
    # Further in, "X" or "index" may be a series.
    return not name or (bool(_ROW_NUMBERS.fullmatch(name)) and not 1 < at < len(table.columns) - 1)


def _stem_and_year(heading: str) -> re.Match[str] | None:
    return re.fullmatch(r"([^\W\d][\D]*?)[ _.]?((?:19|20)\d\d)", heading)
