"""A count table's periods, as labels and the names of files spell them."""

import pandas as pd
import pytest

import hashtag_lib as hl

from .test_reading_cases import offered


def long(labels, column="date", **options):
    return hl.load(pd.DataFrame({"tag": "a", column: labels, "count": 5}), **options)


def wide(labels):
    return hl.load(pd.DataFrame(5, pd.Index(["a", "b"], name="tag"), labels))


@pytest.mark.parametrize(
    ("column", "labels", "first", "step"),
    [
        ("week", [202401, 202402, 202403], "2024-01-01", "week"),
        ("week", [202351, 202352, 202401], "2023-12-18", "week"),
        ("Woche", ["2024-12", "2024-13"], "2024-03-18", "week"),
        ("week", ["2024w9", "2024w10"], "2024-02-26", "week"),
        ("week", [45292, 45299], "2024-01-01", "week"),
        ("quarter", ["2023-3", "2023-4", "2024-1"], "2023-07-01", "quarter"),
        ("quarter", [20234, 20241], "2023-10-01", "quarter"),
        ("quarter", [202301, 202302, 202303], "2023-01-01", "quarter"),
        ("quarter", ["2023-01", "2023-04"], "2023-01-01", "quarter"),
        ("month", ["2011-12", "2012-01"], "2011-12-01", "month"),
        ("month", ["2024m9", "2024m10"], "2024-09-01", "month"),
        ("date", ["29feb2024", "01mar2024"], "2024-02-29", "day"),
        ("fyear", [2019, 2020], "2019", "year"),
        ("fiscal_year", ["FY1999/00", "FY2000/01"], "1999", "year"),
        ("year", ["2019-2020", "2020-2021"], "2019", "year"),
        ("day", [101, 102, 103], "101", "day"),
    ],
)
def test_labels_are_read_as_their_column_says(column, labels, first, step):
    panel = long(labels, column)
    assert (panel.labels[0], panel.step, len(panel.labels)) == (first, step, len(labels))


@pytest.mark.parametrize("load", [long, wide])
def test_fiscal_years_and_excels_months(load):
    fiscal = [f"{year}-{year - 1999:02}" for year in range(2005, 2018)]
    assert load(fiscal).labels == [str(year) for year in range(2005, 2018)]
    assert load(["Dec-23", "Jan-24", "Feb-24"]).labels == ["2023-12-01", "2024-01-01", "2024-02-01"]


def test_a_change_between_two_years_is_no_fiscal_year():
    assert wide(["2019", "2020", "2019-2020"]).sizes.tolist() == [5] * 4


@pytest.mark.parametrize(("days", "step"), [(5, "D"), (366, "D"), (52, "W"), (3, "MS"), (9, "ME")])
def test_days_without_a_year_do_not_pass_for_months(days, step):
    with pytest.raises(hl.InputError, match="not a period"):
        long(pd.date_range("2024-01-01", periods=days, freq=step).strftime("%b-%d"))


@pytest.mark.parametrize("labels", [[240130, 240131, 240201], ["0131", "0201"]])
def test_dates_do_not_pass_for_whole_numbers(labels):
    with pytest.raises(hl.InputError, match="no full year"):
        long(labels)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([f"2024-{week:02}" for week in range(1, 21)], "'2024-13' looks like the periods"),
        (["2019", "2020*", "2021"], r"'2020\*' looks like the periods"),
        (["revenue_2019", "revenue_2020"], "count_column='revenue'"),
    ],
)
def test_no_period_of_a_header_is_lost(labels, message):
    with pytest.raises(hl.InputError, match=message):
        wide(labels)


@pytest.mark.parametrize("zone", ["GMT+8", "+0800", "PST", "CST"])
def test_counts_are_dated_as_written(zone):
    assert long([f"2024-03-13 23:00 {zone}", f"2024-03-14 03:00 {zone}"]).labels[0][:10] == (
        "2024-03-13"
    )
    assert long([f"13/03/2024 03:00:00 {zone}"]).labels == ["2024-03-13"]


def test_counts_are_moved_only_from_a_clear_zone():
    assert long(["2024-03-13 23:00 PST"], timezone="UTC").labels == ["2024-03-14"]
    with pytest.raises(hl.InputError, match="names an unknown or ambiguous zone"):
        long(["2024-03-13 23:00 CST"], timezone="UTC")


@pytest.mark.parametrize(
    ("names", "first", "step"),
    [
        (["tags_January_2024", "tags_February_2024"], "2024-01-01", "month"),
        (["2024-may", "2024-jun"], "2024-05-01", "month"),
        (["March_1_2024", "March_2_2024"], "2024-03-01", "day"),
        (["tags_01-2024", "tags_02-2024"], "2024-01-01", "month"),
        (["2024_week1", "2024_week2"], "2024-01-01", "week"),
        (["week_01_2024", "week_02_2024"], "2024-01-01", "week"),
        (["Q1_2024", "Q2_2024"], "2024-01-01", "quarter"),
        (["Q1_2024-01", "Q1_2024-02"], "2024-01-01", "month"),
        (["Jan2024_pulled_2024-02", "Feb2024_pulled_2024-03"], "2024-01-01", "month"),
        (["2024Q1_release_2024-05", "2024Q2_release_2024-08"], "2024-01-01", "quarter"),
        (["12-2023", "01-2024"], "2023-12-01", "month"),
        (["day1_top100", "day2_top99"], "1", "period"),
        (["top10_2019", "top10_2020"], "2019", "year"),
        (["market_2019", "market_2020"], "2019", "year"),
    ],
)
def test_the_period_in_a_files_name(tmp_path, names, first, step):
    for name in names:
        (tmp_path / f"{name}.csv").write_text("tag,count\na,1\nb,2\n")
    panel = hl.load(tmp_path)
    assert (panel.labels[0], panel.step, len(panel.labels)) == (first, step, 2)


@pytest.mark.parametrize(
    "name", ["survey_w{n}_{year}", "{year}_w{n}", "0{n}_{year}", "top_10_{year}"]
)
def test_one_file_a_year_has_two_readings(saved, name):
    paths = [saved(name.format(n=n, year=2018 + n) + ".csv", "tag,n\na,1\n") for n in (1, 2, 3)]
    assert hl.load(paths, **offered(paths)[0]).labels == ["2019", "2020", "2021"]


def test_weeks_that_are_not_isos():
    assert long([202053, 202101], "week").labels == ["2020-12-28", "2021-01-04"]
    for weeks in ([202400, 202401], ["2025-W52", "2025-W53"]):
        with pytest.raises(hl.InputError, match=r"(00|53)' is no ISO week"):
            long(weeks, "week")
    apart = pd.DataFrame({"tag": "a", "year": 2024, "week": [0, 1], "n": 5})
    assert hl.load(apart, time_column="week").labels == ["0", "1"]


@pytest.mark.parametrize("name", ["2000_part{n}.csv", "199{n}_global2000.csv"])
def test_files_whose_names_give_one_period_stop(saved, name):
    paths = [saved(name.format(n=n), "tag,count\na,1\n") for n in (1, 2)]
    with pytest.raises(hl.InputError, match="period '2000' was read from the file's name"):
        hl.load(paths)
