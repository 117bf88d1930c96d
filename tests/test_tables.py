"""A count table gives the same panel however it is shaped and saved."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hashtag_lib as hl

from .test_reading_cases import offered

TAGS = ["东京奥运会", "NA", "007", "1e5", 'it\'s, "so"', "date", "Covid", "covid"]
DAYS = pd.date_range("2021-07-11", periods=3)
SIZES = np.arange(1, 25).reshape(8, 3) ** 2
SIZES[0] = [25_500, 1_204, 1_019_100]
SIZES[2, 1] = 0
WIDE = pd.DataFrame(SIZES, pd.Index(TAGS, name="tag"), DAYS.strftime("%Y-%m-%d").rename("date"))
LONG = WIDE.stack().rename("count").reset_index().query("count > 0")
EXPECTED = {(tag, day): size for tag, day, size in LONG.to_numpy()}


def cells(panel):
    keys = zip(panel.names[panel.series], np.array(panel.labels)[panel.period], strict=True)
    return dict(zip(keys, panel.sizes, strict=True))


def text(table=LONG, **options):
    return table.to_csv(index=table is not LONG and table.index.dtype.kind != "i", **options)


def respelt(column, spell):
    return LONG.assign(**{column: LONG[column].map(spell)})


def dated(pattern):
    return text(respelt("date", lambda day: pd.Timestamp(day).strftime(pattern)))


@pytest.fixture
def load(tmp_path):
    def saved(content, name="counts.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return hl.load(tmp_path / name, **options)

    return saved


SAVED = {
    "long": text(),
    "row per tag": text(WIDE),
    "row per day": text(WIDE.T),
    "row per day, with remarks": text(WIDE.T.assign(Remarks="dry")),
    "blank corner": text(WIDE.rename_axis(None)),
    "blank corner, row per day": text(WIDE.T.rename_axis(None)),
    "blank for zero": text(WIDE.astype(object).replace(0, "")),
    "total column": text(WIDE.assign(Total=WIDE.sum(axis=1))),
    "total row": text(pd.concat([WIDE, WIDE.sum().to_frame("合计").T])),
    "total line": text() + f"Total,,{SIZES.sum()}\n",
    "row numbers": LONG.to_csv(),
    "reversed columns": text(LONG.iloc[:, ::-1]),
    "extra column": text(LONG.assign(rank=1, remark="none")),
    "Chinese names": text(header=["话题", "日期", "次数"]),
    "unusual names": text(header=["thing", "when", "count"]),
    "header case": text(header=["HashTag ", "DATE", "Count (posts)"]),
    "semicolons": text(sep=";"),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaced": text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "padded": text().replace("\n007,", "\n007 ,", 1),
    "Windows": text(lineterminator="\r\n").encode("utf-8-sig"),
    "old Mac": text(lineterminator="\r"),
    "mixed line ends": text().replace("\n", "\r\n", 4),
    "no last line end": text().rstrip(),
    "GB18030": text().encode("gb18030"),
    "UTF-16": text(sep="\t").encode("utf-16"),
    "title": "Hashtags, by day\n\nExported:,2024-01-05\n" + text(),
    "title above wide": "Hashtags by day,,,\n,,,\n" + text(WIDE),
    "separator line": "sep=;\n" + text(sep=";"),
    "empty rows": text().replace("\n", "\n\n,,\n  \n", 3),
    "repeated header": text(LONG[:5]) + "\ufeff" + text(LONG[5:]),
    "footer": text() + "Source: our own count\n",
    "thousands commas": text(respelt("count", "{:,}".format)),
    "thousands points": text(respelt("count", lambda n: f"{n:,}".replace(",", ".")), sep=";"),
    "thousands spaces": text(respelt("count", lambda n: f"{n:,}".replace(",", "\u202f"))),
    "decimal commas": text(LONG.astype({"count": float}), sep=";", decimal=","),
    "exponents": text(respelt("count", "{:E}".format)),
    "day first": dated("%d.%m.%Y"),
    "month first": dated("%m/%d/%Y"),
    "compact dates": dated("%Y%m%d"),
    "Chinese dates": dated("%Y年%m月%d日"),
    "offsets": dated("%Y-%m-%dT00:00:00+08:00"),
    "serial dates": text(respelt("date", lambda day: 44377 + int(day[-2:]))),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_is_saved(load, how):
    panel = load(SAVED[how])
    assert cells(panel) == EXPECTED
    read, *fates = panel.source.rows.values()
    assert read == sum(fates) and panel.source.rows["counted"] == len(EXPECTED)


@pytest.mark.parametrize("table", [LONG.set_index("tag"), WIDE, WIDE.T], ids=["long", "wide", "T"])
def test_other_containers(tmp_path, table):
    table.to_parquet(tmp_path / "a.parquet")
    table.to_excel(tmp_path / "a.XLSX", startrow=2, startcol=1, engine="openpyxl")
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(text(table, sep="\t").encode("gb18030")))
    for data in [table, *tmp_path.iterdir()]:
        assert cells(hl.load(data)) == EXPECTED


def test_typed_frames():
    days = pd.to_datetime(LONG["date"])
    for date in [days, days.dt.date, days.dt.to_period("D"), days.dt.tz_localize("Asia/Shanghai")]:
        assert cells(hl.load(LONG.assign(date=date).astype({"tag": "category"}))) == EXPECTED
    assert cells(hl.load(hl.load(LONG).counts)) == EXPECTED
    assert cells(hl.load(LONG.pivot(index="tag", columns="date"))) == EXPECTED


@pytest.mark.parametrize(
    "name", ["tags_%Y-%m-%d_v2.csv", "%Y%m%d.csv", "%Y/%m/%d/top.csv", "%d.%m.%Y.csv"]
)
def test_a_file_per_period(tmp_path, name):
    folder = tmp_path / "it's [my] 数据"
    for day, rows in LONG.groupby("date"):
        path = folder / pd.Timestamp(day).strftime(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        rows[["tag", "count"]].to_csv(path, index=False)
    (folder / "notes.txt").write_text("Collected in July.")
    panel = hl.load(folder)
    assert cells(panel) == EXPECTED
    assert str(tmp_path) not in repr(panel.source)
    assert panel.source.reading.passed_over == {"notes.txt": "no rows of data"}
    for data in (sorted(folder.rglob("*.csv")), f"{tmp_path}/**/*.csv"):
        assert cells(hl.load(data)) == EXPECTED


def test_very_wide():
    wide = pd.DataFrame(np.eye(3, 1200) + 1, index=pd.Index([0, 1, 3], name="day"))
    panel = hl.load(wide)
    assert (panel.n_series, panel.step, list(panel.missing)) == (1200, "day", [0, 0, 1, 0])
    assert list(panel.counts.loc["2"]) == [1, 1, 2]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-8"])
@pytest.mark.parametrize("header", ["tag,date,count", "话题,日期,次数"])
def test_short_files_in_other_encodings(load, encoding, header):
    assert list(load(f"{header}\n奥运,2021-07-21,5\n".encode(encoding)).names) == ["奥运"]


@pytest.mark.parametrize("names", [["Müller", "Größe"], ["Société", "Citroën"], ["año", "España"]])
def test_windows_1252_does_not_pass_for_chinese(load, names):
    rows = "".join(f"{name};2021-07-21;5\n" for name in names)
    assert set(load(f"tag;date;count\n{rows}".encode("cp1252")).names) == set(names)


def test_accented_utf8_and_named_encodings(load):
    assert list(load("tag,day,n\nSoë Gäsä-Teçnüdä,1,5\n").names) == ["Soë Gäsä-Teçnüdä"]
    assert list(load("tag,day,n\n奧運,1,5\n".encode("big5"), encoding="big5").names) == ["奧運"]


@pytest.mark.parametrize(
    ("sizes", "separator", "expected"),
    [
        (["1.234", "5.678"], ",", [1.234, 5.678]),
        (["1.234", "2000"], ",", [1.234, 2000]),
        (['"1,234"', "17"], ",", [1234, 17]),
        (["1,234", "17"], "\t", [1234, 17]),
        (["1.234", "17"], ";", [1234, 17]),
        (["1.234", "5.678"], "\t", [1.234, 5.678]),
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1,234,567", "1,234"], "\t", [1234567, 1234]),
        (["1.234,5", "2.000"], ";", [1234.5, 2000]),
        (["1'234.5", "7"], ";", [1234.5, 7]),
        (["１２", "7"], ",", [12, 7]),
    ],
)
def test_number_marks(load, sizes, separator, expected):
    rows = ["tag;year;size", *(f"t{i};2020;{size}" for i, size in enumerate(sizes))]
    assert list(load("\n".join(rows).replace(";", separator)).sizes) == expected


def test_workbook_numbers_and_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.Series(["Sizes"]).to_excel(book, sheet_name="about", index=False)
        for sheet, size in [("typed", 1.125), ("text", "1.125")]:
            rows = pd.DataFrame({"tag": ["a", 7], "year": 2020, "size": [size, 2]})
            rows.to_excel(book, sheet_name=sheet, index=False)
    assert cells(hl.load(path, sheet="typed")) == {("a", "2020"): 1.125, ("7", "2020"): 2}
    with pytest.raises(hl.InputError, match="thousands mark"):
        hl.load(path, sheet="text")
    assert hl.load(path, sheet="text", decimal=",").sizes.max() == 1125
    with pytest.raises(hl.InputError, match=r"'about', 'typed', 'text'.*sheet='typed'"):
        hl.load(path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,2024-01-02,-3", r"counts.csv, line 4: the count '-3' is negative"),
        ("b,2024-01-02,many", r"counts.csv, line 4: the count 'many' is not a number"),
        ("b,2024-01-02,1e999", r"line 4: the count '1e999'"),
        ("b,2024-01-02,1,234", r"line 4 has more cells than the header"),
        ("b,2024-01-02,1.234", r"line 4: '1.234' could have .* decimal="),
        ('"b,2024-01-02,3\nc,2024-01-02,3', r"line 4: a quote opens a cell"),
        ("b,21-07-11,3\nb,21-07-12,3", r"line 4: '21-07-11' could have the year first"),
        ("b,soon,3", r"line 4: 'soon' is not a period"),
        ("b,2024-02-30,3", r"line 4: '2024-02-30' is not a period"),
        ("b,01/02/2024,3", r"line 4: '01/02/2024' could have .* dayfirst="),
        ("b,13/01/2024,3\nb,01/14/2024,3", r"line 5: '01/14/2024' has the month first"),
        ("b,2024-01-01,1\na,2024/1/1,5", r"line 2 and counts.csv, line 5: 'a' .* duplicates"),
    ],
)
def test_refusals_name_the_place(load, rows, message):
    with pytest.raises(hl.InputError, match=message):
        load(f"tag,date,count\na,2024-01-01,5\n\n{rows}\n")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("tag,2020,2021\na,1,2\nb,3,x\n", "a.csv", "a.csv, line 3, column '2021'"),
        ("tag,01/02/2024,02/02/2024\na,1,2\n", "a.csv", "a.csv, header: .*dayfirst"),
        (",1,2\n1,5,6\n2,7,8\n", "a.csv", "rows or the columns could be periods"),
        ("tag,count\na,1\n", "a.csv", "No period was found"),
        ("a,2024-01-01,5\nb,2024-01-01,6\n", "a.csv", "needs a header"),
        ("tag,date,likes,shares\na,2024-01-01,5,6\n", "a.csv", "count_column"),
        ("tag,date,count\n", "a.csv", "no rows"),
        ("", "a.csv", "no rows"),
        ("tag,date,count\na,2024-01-01,0\n", "a.csv", "no size above zero"),
        ("tag,day,n\na,1,1\n".encode("utf-16-le"), "a.csv", "utf-16-le"),
        ("text", "a.xlsx", "not a whole workbook"),
        ("text", "a.parquet", "not a whole Parquet file"),
        ("text", "a.csv.gz", "cannot be unpacked"),
        (b"tag,day,n\n" + b"a,1,1\n" * 200_000 + b"\xff\xfe,1,1\n", "a.csv", "encoding="),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_files(load, content, name, message):
    with pytest.raises(hl.InputError, match=message):
        load(content, name)


def test_the_remedies_work(load):
    content = (
        "who;when;likes;shares\na;01/02/2024;1,234;9\na;01/02/2024;2,000;8\na;02/02/2024;3,000;7\n"
    )
    named = {"tag_column": "who", "time_column": "When", "count_column": "likes"}
    for rule, size in {"sum": 3234, "first": 1234, "last": 2000, "max": 2000}.items():
        panel = load(content, **named, dayfirst=True, decimal=".", duplicates=rule)
        assert cells(panel) == {("a", "2024-02-01"): size, ("a", "2024-02-02"): 3000}
        assert panel.source.rows["duplicate"] == 1
    panel = load(content, **named, dayfirst=False, decimal=",", duplicates="first")
    assert (panel.step, list(panel.sizes)) == ("month", [1.234, 3])


def test_a_tag_called_total_is_kept_unless_it_is_the_sum(load):
    assert "total" in load("tag,year,n\na,2020,1\nb,2020,2\ntotal,2020,4\n").names


names = st.text(st.sampled_from(list("ab 7,;'\"\t\n|é奥😀=%\\")), min_size=1, max_size=5).map(
    str.strip
)


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.tuples(names.filter(bool), st.integers(0, 4)), st.integers(1, 10**9), min_size=1
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_names_survive(tmp_path_factory, written, separator, encoding):
    content = io.StringIO()
    rows = [(tag, day, size) for (tag, day), size in written.items()]
    csv.writer(content, delimiter=separator).writerows([("tag", "day", "n"), *rows])
    path = tmp_path_factory.mktemp("any") / "counts.csv"
    path.write_bytes(content.getvalue().encode(encoding))
    assert cells(hl.load(path)) == {(tag, str(day)): size for tag, day, size in rows}


BY_DAY = WIDE.T.drop(columns="date").reset_index()
OTHERS = {key: size for key, size in EXPECTED.items() if key[0] != "date"}


@pytest.mark.parametrize(
    "content",
    [
        "\t".join(WIDE.columns) + "\n" + WIDE.to_csv(sep="\t", header=False),  # R's write.table
        "tag,date,count\n" + LONG.to_csv(header=False),
        WIDE.rename(columns=lambda day: "X" + day.replace("-", ".")).to_csv(),
        WIDE.to_csv() + "\nSource: a survey, 2024\n",
        dated("%d. Juli %Y"),
        dated("%d juil. %Y"),
        text().replace("tag,date,count", "Thema,Tag,Anzahl"),
        LONG.assign(year=2021, month=7.0, day=LONG["date"].str[-2:]).drop(columns="date").to_csv(),
    ],
)
def test_what_r_and_european_spreadsheets_write(load, content):
    assert cells(load(content)) == EXPECTED


@pytest.mark.parametrize(
    "extra", [{"Unnamed: 0": [4, 7, 9]}, {"index": [0, 1, 2]}, {"year": 2021, "month": 7}]
)
def test_row_numbers_and_parts_of_the_date_are_no_series(extra):
    assert cells(hl.load(BY_DAY.assign(**extra))) == OTHERS


@pytest.mark.parametrize(
    ("part", "values", "starts"),
    [
        ("month", [12, 1], ["2023-12-01", "2024-01-01"]),
        ("month", ["December", "January"], ["2023-12-01", "2024-01-01"]),
        ("quarter", ["Q4", "Q1"], ["2023-10-01", "2024-01-01"]),
        ("week", [52, 1], ["2023-12-25", "2024-01-01"]),
    ],
)
def test_a_period_beside_its_year(part, values, starts):
    table = pd.DataFrame({"year": [2023, 2024], part: values, "rain": [3, 4], "fog": [5, 6]})
    for shaped in (table, table.melt(["year", part], var_name="tag")):
        panel = hl.load(shaped)
        assert (panel.labels, panel.counts.to_numpy().tolist()) == (starts, [[5, 6], [3, 4]])


def test_years_in_an_unnamed_index(load):
    table = pd.DataFrame({"fog": [5, 6], "rain": [3, 4]}, [1999, 2000])
    for panel in (hl.load(table), load(table.to_csv())):
        assert panel.counts.T.equals(table)


def test_an_index_that_only_looks_like_years():
    assert cells(hl.load(BY_DAY.set_axis([1999, 2000, 2001]))) == OTHERS


def test_a_series_of_counts():
    assert cells(hl.load(LONG.set_index(["tag", "date"])["count"])) == EXPECTED


def test_a_taxonomy_does_not_name_the_series(load):
    panel = load(",2021-07-11,2021-07-12,taxonomy\n101,1,2,k__A\n202,3,4,k__B\n")
    assert list(panel.names) == ["101", "202"]


def test_text_in_a_series_is_refused(load):
    with pytest.raises(hl.InputError, match="line 3, column 'NA': the count 'few'"):
        load(BY_DAY.assign(NA=[4, "few", 5]).to_csv(index=False))


@pytest.mark.parametrize("series", [["rain", "fog"], ["count", "fog"], ["count", "item", "fog"]])
def test_words_beside_a_row_per_period_have_two_readings(series):
    table = pd.DataFrame({"year": [2020, 2021], "sky": ["dry", "wet"]} | dict.fromkeys(series, 3))
    assert {"wide": True} in offered(table)
    assert set(hl.load(table, wide=True).names) == set(series)


def test_samples_of_two_hosts_do_not_pass_for_a_long_table():
    taxa = {f"{letter}us": [1, 2, 3, 4] for letter in "abcdefghijklmnopqrstu"}
    table = pd.DataFrame({"day": [1, 1, 2, 2], "host": list("ABAB"), "reads": 90} | taxa)
    assert {"wide": True} in offered(table)
    assert hl.load(table, where={"host": "A"}, ignore="reads").n_series == 21


def test_two_series_do_not_pass_for_tags_and_their_counts(load):
    table = pd.DataFrame({"year": [2020, 2021], "value": [5, 6], "rain": [7, 9]})
    readings = [list(hl.load(table, **option).names) for option in offered(table)]
    assert readings == [["7", "9"], ["rain", "value"]]
    assert list(hl.load(table.assign(year=2020)).names) == ["7", "9"]
    assert list(hl.load(table.rename(columns={"rain": "tag"})).names) == ["7", "9"]


@pytest.mark.parametrize("index", [["tag", "date"], ["date", "tag"]])
def test_merged_cells_hold_for_all_their_rows(tmp_path, index):
    LONG.set_index(index).sort_index().to_excel(tmp_path / "merged.xlsx")
    assert cells(hl.load(tmp_path / "merged.xlsx")) == EXPECTED


@pytest.mark.parametrize("remark", [None, "more"])
@pytest.mark.parametrize(("column", "values"), [("count", [1, 1]), ("text", ["#a#", "#b#"])])
def test_a_row_that_is_merged_over_two_counts_once(tmp_path, column, values, remark):
    book = openpyxl.Workbook()
    first, second = (["2024-03-01", *pair, "a remark"] for pair in zip("ab", values, strict=True))
    for row in (["date", "tag", column, "remark"], first, [None, None, None, remark], second):
        book.active.append(row)
    for letter in "ABC":
        book.active.merge_cells(f"{letter}2:{letter}3")
    book.save(tmp_path / "merged.xlsx")
    assert cells(hl.load(tmp_path)) == {("a", "2024-03-01"): 1, ("b", "2024-03-01"): 1}


def test_a_merged_subtotal_hides_no_row(tmp_path):
    table = LONG.assign(Total=LONG.groupby("tag")["count"].transform("sum"))
    table.set_index(["tag", "Total", "date"]).sort_index().to_excel(tmp_path / "merged.xlsx")
    assert cells(hl.load(tmp_path)) == EXPECTED


@pytest.mark.parametrize(("size", "separator"), [("3.747", ";"), ("3,747", ";"), ("3,747", "\t")])
def test_a_mark_that_no_size_settles_is_asked_for(saved, size, separator):
    path = saved("a.csv", f"tag;year;n\na;2020;{size}\nb;2020;0\n".replace(";", separator))
    assert {hl.load(path, **option).sizes[0] for option in offered(path)} == {3.747, 3747}


def test_a_fiscal_year_beside_a_date(load):
    rows = "a,2024-01-01,2024,1\na,2024-04-01,2024,2\n"
    assert load(f"company,ds,fiscal_year,sales\n{rows}").step == "quarter"
    with pytest.raises(hl.InputError, match=r"time_column='filed'"):
        load(f"company,filed,fiscal_year,sales\n{rows}")


def test_blank_tags_and_periods(load):
    with pytest.raises(hl.InputError, match=r"line 3 has no tag, like 50%.*pivot"):
        load("tag,year,n\na,2019,1\n,2020,2\nb,2019,3\n,2020,4\n")
    panel = load("tag,year,n\na,2019,1\nb,2019,2\nc,2019,2\n#N/A,2019,3\n,2019,4\n")
    assert list(panel.names) == ["a", "b", "c"]
    assert "Left out the rows that have no tag: 2." in panel.source.notes
    with pytest.raises(hl.InputError, match="line 3: the period is empty"):
        load("tag,year,n\na,2019,1\nb,,2\n", "v2.csv")


def test_a_workbooks_errors(tmp_path):
    table = pd.DataFrame({"tag": ["a", "b"], 2019: [1, 2], 2020: [3, "#N/A"]})
    table.to_excel(path := tmp_path / "book.xlsx", index=False, engine="openpyxl")
    assert hl.load(path).counts.to_numpy().tolist() == [[1, 3], [2, 0]]
    table.replace("#N/A", "#DIV/0!").to_excel(path, index=False, engine="openpyxl")
    with pytest.raises(hl.InputError, match="row 3, column '2020': the count '#DIV/0!'"):
        hl.load(path)


@pytest.mark.parametrize("name", ["id", "post_id", "user", "accountId", "Firm ID"])
def test_an_id_is_never_the_size(load, name):
    panel = load(f"tag,date,{name}\na,2024-03-01,9001\na,2024-03-01,9002\n")
    assert panel.sizes.tolist() == [2]


def test_the_only_number_is_not_taken_for_the_size(load):
    content = "thing,when,paid\n#a,2024-03-01,1\n#b c#,2024-03-01,2\nC#m,2024-03-01,2\n"
    for options in ({}, {"tag_column": "thing", "time_column": "when", "split": "never"}):
        with pytest.raises(hl.InputError, match="count_column='paid'"):
            load(content, **options)
    [table] = load(content, count_column="paid").source.reading.tables
    assert table.columns == {"thing": "series", "when": "period", "paid": "size"}


@pytest.mark.parametrize("header", ["created_at,status,likes", "date,text,n"])
@pytest.mark.parametrize("post", ["so much #rain", "#rain #snow", "#雨#好大"])
def test_posts_do_not_pass_for_names(load, header, post):
    rows = "".join(f"2024-03-01,post {i},1\n" for i in range(99))
    content, column = f"{header}\n{rows}2024-03-01,{post},2\n", header.split(",")[1]
    with pytest.raises(hl.InputError, match=r"text_column=.*tag_column="):
        load(content)
    assert post in load(content, tag_column=column, count_column=header.split(",")[2]).names


@pytest.mark.parametrize(
    ("n_series", "added", "kept"),
    [
        (3, {"Total:": [301, 299]}, []),
        (3, {"Gesamtergebnis": [300, 300]}, []),
        (3, {"Total": [300, 300], "All": [300, 300]}, []),
        (3, {"Total": [390, 390], "all": [90, 90]}, ["all"]),
        (3, {"total": [400, 400], "#total": [300, 300]}, ["#total", "total"]),
        (10, {"all": [1500, 700]}, ["all"]),
        (10, {"all": [1500, 0]}, ["all"]),
    ],
)
def test_totals_that_are_rounded(n_series, added, kept):
    sizes = {f"x{i}": [100, 100] for i in range(n_series)} | added
    panel = hl.load(pd.DataFrame(sizes, [2019, 2020]))
    assert [name for name in panel.names if name[0] != "x"] == kept


def test_a_total_above_the_sum_has_two_readings():
    table = pd.DataFrame({f"x{i}": 100 for i in range(10)} | {"Total": [1500, 1200]}, [2019, 2020])
    assert [hl.load(table, **option).n_series for option in offered(table)[1:]] == [10, 11]


@pytest.mark.parametrize("axes", [("tag", "year"), ("year", "tag")])
@pytest.mark.parametrize("margin", ["mean", "sum"])
def test_a_pivot_tables_margins_are_no_series(axes, margin):
    rows = [("a", 2020, 1), ("b", 2020, 6), ("c", 2020, 20), ("a", 2021, 3), ("b", 2021, 8)]
    long = pd.DataFrame(rows, columns=["tag", "year", "n"])
    pivot = long.pivot_table("n", *axes, aggfunc=margin, margins=True)
    assert hl.load(pivot).counts.equals(hl.load(long).counts)


def test_a_tag_called_all_may_meet_the_mean_by_chance():
    sizes = pd.DataFrame({"a": [1, 2], "b": [3, 6], "all": [2, 4]}, [2020, 2021])
    assert "all" in hl.load(sizes).names
    sizes.loc[2021, "all"] = 0
    assert "all" in hl.load(sizes.T.assign(Total=sizes.sum())).names


SERIES = pd.DataFrame(np.arange(36).reshape(3, 12) ** 2 + 1, columns=list("abcdefghijkl"))


@pytest.mark.parametrize(
    ("name", "at", "values", "kept"),
    [
        ("sample_id", 7, [501, 77, 320], False),
        ("id", 0, [9, 4, 7], False),
        ("week", 0, [9, 9, 10], False),
        ("weekday", 1, [4, 5, 6], False),
        ("subject", 13, [1, 1, 1], False),
        ("id", 7, [1, 2, 3], True),
        ("week", 7, [40, 12, 31], True),
    ],
)
def test_ids_and_weeks_beside_a_date(name, at, values, kept):
    table = SERIES.copy()
    table.insert(0, "date", WIDE.columns)
    table.insert(at, name, values)
    assert set(hl.load(table).names) == {*SERIES.columns, *[name] * kept}


@pytest.mark.parametrize(
    "content",
    [
        '"","firm_id","X2019","X2020"\n"3",1001,1,2\n"7",1002,4,5\n',
        ",firm_id,sector,2019,2020\n0,1001,oil,1,2\n1,1002,oil,4,5\n",
        "CIK,2024-03-01,2024-03-02\n1001,1,2\n1002,4,5\n",
    ],
)
def test_numeric_ids_name_the_series(load, content):
    assert list(load(content).names) == ["1001", "1002"]


def test_two_columns_could_name_the_series(load):
    with pytest.raises(hl.InputError, match="tag_column='Symbol', tag_column='Sector'"):
        load("Symbol,Sector,2019,2020\nAA,oil,1,2\nBB,gas,4,5\n")
    with pytest.raises(hl.InputError, match="tag_column='Rank', tag_column='CIK'"):
        load("Rank,CIK,2024-03-01,2024-03-02\n2,1001,1,2\n1,1002,4,5\n")


@pytest.mark.parametrize("columns", [{"n": 1}, {}])
def test_an_accent_is_one_letter_however_it_is_stored(columns):
    table = pd.DataFrame({"name": ["Zoe\u0308", "Zo\u00eb"], "year": [2020, 2021]} | columns)
    assert list(hl.load(table).names) == ["Zo\u00eb"]
