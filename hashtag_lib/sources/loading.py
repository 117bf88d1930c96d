"""`load`: the one way in, for every kind of input."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._checking import typed
from ..errors import InputError
from ..panel import Panel
from ..reading import group_name
from . import public, synthetic
from ._files.finding import find
from .options import PANEL_OPTIONS, POST_OPTIONS, ReadOptions
from .reader import read_files
from .reshaping import reshaped

Location = str | os.PathLike[str]


def load(
    data: Location | Sequence[Location] | pd.DataFrame | pd.Series | Panel, **options: Any
) -> Panel:
    """Read counts, posts or sightings as a panel: the size of each series in each period.

    Columns are found by a known format or a usual name. Where an input has two readings, this stops
    and gives the option for each. An option that cannot apply to the input is refused.

    Parameters
    ----------
    data : a named set, file, folder, archive, glob, list of files, DataFrame, Series or Panel.

    For any input:

    start, end : the first and last period, such as "2024-03-01", "2024-03" or 1996. Default: all.
    period : "hour", "day", "week", "month", "quarter", "year", or a multiple such as "30 days".
        Default: a day, or the table's own if its rows have no time of day or hold counts.
    exclude : periods to treat as missing.
    keep : periods to keep though they look part or broken, or "all".
    floor : the smallest size that would have been recorded. Smaller ones become absent.
        Default: as the data show.

    For rows and columns:

    where : the rows to keep, as a value or a list of values for each column: {"country": "NL"}.
        Text must match exactly, but 40 matches 040. A value that no row has is refused.
    tag_column : the column that names the series, or a list of columns that do so together, as
        in "Ash (F)". With no column of sizes, each row counts once for each tag in its cell.
    time_column : the column of times or periods.
    ignore : columns that have no role, whatever their names.

    For tables of counts:

    count_column : the column of sizes, or the start of headings such as revenue_2019.
    wide : True if a row is a period and each column of numbers a series.
    duplicates : what to do with a repeated series and period: "refuse" (the default), "sum",
        "first", "last" or "max".
    totals : the series that are totals of others, which are left out, or [] if there is none.
        Default: those that their names show. Any that only its sizes show stops the loading.

    For posts and sightings:

    text_column, id_column, user_column : the columns of a post's text, id and author. Like any
        column, each may be a path into nested records, such as "author.handle".
    platform : the grammar of tags in text: "weibo" (#tag#), "twitter" (#tag) or "instagram" (#tag,
        also run together, as on TikTok). Default: as the format or the text shows.
    split : what stands between the tags in a cell: "comma", "semicolon", "bar", "space" or "never".
    reposts : True to count the original's tags at the time of each repost, where the original is
        stored with it. Default: False.
    fold_case : whether Tea and tea are one series. Default: True for hashtags, else False.
    count : "posts" (the default), or "users" for the distinct authors in each period.

    For files:

    timezone : the clock that divides the periods, such as "Europe/Paris". Default: Beijing's for
        Weibo, UTC for other posts, and for counts the times as written.
    dayfirst : whether 01/02/2024 is 1 February, if no other date settles it.
    decimal : "." or ",", if no size settles it.
    encoding : any Python codec. Default: UTF-8, UTF-16, GB18030 or Windows-1252, as detected.
    sheet : the name of a workbook's sheet, if several are filled.
    records : the path to the records in a page of JSON, such as "result.items".

    Returns
    -------
    A Panel. Its `source.reading` gives the fate of each file and column, `source.rows` that of each
    row, and `source.notes` whatever else was inferred or left out.

    Raises
    ------
    InputError, with the cause and the remedy.

    Examples
    --------
    >>> seen = pd.DataFrame({"year": [2020, 2020, 2021], "species": "vole", "site": list("NNS")})
    >>> load(seen).counts
          2020  2021
    vole     2     1
    >>> print(load(seen, where={"site": "N"}).source.reading)
    In the DataFrame, a row is a sighting, which counts once.
    Its columns are: chooses rows: 'site'; period: 'year'; series: 'species'.
    Only rows with site = N count.
    Each period is one year.
    """
    chosen = ReadOptions(**typed(ReadOptions, options, "option"))
    panel = _whole(data, chosen)
    if chosen.where:
        title = f"{panel.source.title} ({group_name(chosen.where)})"
        panel = replace(panel, source=replace(panel.source, title=title))
    return reshaped(panel, chosen)


def _whole(data: Any, options: ReadOptions) -> Panel:
    if isinstance(data, Panel):
        options.allow(PANEL_OPTIONS, "a panel, which is already counted")
        return data
    if isinstance(data, pd.DataFrame | pd.Series):
        return read_files(pd.DataFrame(data), options)
    if isinstance(data, str) and data == synthetic.NAME:
        options.allow(PANEL_OPTIONS | POST_OPTIONS, data)
        return synthetic.read(options)
    if isinstance(data, str) and data in public.NAMES:
        options.allow(PANEL_OPTIONS | {"duplicates", "where"}, data)
        return public.read(data, options)
    return read_files(_paths(data), options)


def _paths(data: Location | Sequence[Location]) -> list[Path]:
    patterns: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not patterns or not all(isinstance(p, str | os.PathLike) and p for p in patterns):
        raise InputError("Give a name, file, folder, glob, list of files, DataFrame or Panel.")
    found: dict[Path, Path] = {}
    for pattern in patterns:
        if not (matches := find(pattern)):
            names = [synthetic.NAME, *public.NAMES]
            near = difflib.get_close_matches(str(pattern), names, 1)
            hint = f"Did you mean {near[0]}?" if near else f"The named sets are {', '.join(names)}."
            raise InputError(f"No data file was found at {pattern}. {hint}")
        found |= {match.resolve(): match for match in matches}
    return list(found.values())
