"""Missing periods, stray dates, the options that fit any panel, and panel.parquet."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hashtag_lib as hl
from hashtag_lib.sources import stored

from .test_tables import cells


def daily(days=14, tags=100):
    """From Monday 1 March 2021, with a size of 100 plus the tag's number."""
    dates = pd.date_range("2021-03-01", periods=days).strftime("%Y-%m-%d")
    rows = [(f"tag{tag}", 100 + tag, date) for date in dates for tag in range(tags)]
    return pd.DataFrame(rows, columns=["tag", "n", "date"])


def missing(panel):
    return list(np.array(panel.labels)[panel.missing])


def with_row(table, date):
    return pd.concat([table, pd.DataFrame({"tag": ["odd"], "n": 100, "date": date})])


def save_days(folder, table, columns=("tag", "n", "date")):
    for date, rows in table.groupby("date"):
        rows[list(columns)].to_csv(folder / f"{date}.csv", index=False)


def test_damaged_daily_files(public):
    folder = public("damaged-daily-files")
    panel = hl.load(folder)
    assert missing(panel) == ["2021-03-11", "2021-03-12"]
    whole = [path for path in folder.iterdir() if path.stat().st_size > 1000]
    rows = pd.concat(pd.read_csv(p, keep_default_na=False, dtype={"hashtags": str}) for p in whole)
    assert cells(panel) == {(tag, date): n for tag, n, date in rows.to_numpy()}
    lines = sum(len(path.read_bytes().splitlines()) - 1 for path in folder.iterdir())
    assert panel.source.rows["read"] == lines


@pytest.mark.parametrize("lost", range(2, 20, 2))
def test_a_file_cut_anywhere_in_its_last_line(tmp_path, lost):
    save_days(tmp_path, daily(12, 5))
    path = tmp_path / "2021-03-12.csv"
    path.write_bytes(path.read_bytes()[:-lost])
    panel = hl.load(tmp_path)
    assert missing(panel) == ["2021-03-12"]
    assert cells(panel) == cells(hl.load(daily(11, 5)))


def test_files_cut_within_a_count_a_header_or_a_gzip_stream(tmp_path):
    save_days(tmp_path, daily(8, 300), ["tag", "n"])
    content = (tmp_path / "2021-03-02.csv").read_bytes()
    (tmp_path / "2021-03-02.csv").write_bytes(content[: content.index(b"tag150,") + 8])
    with pytest.raises(hl.InputError, match=r"02\.csv is short and alone lacks"):
        hl.load(tmp_path)
    (tmp_path / "2021-03-02.csv").unlink()
    (tmp_path / "2021-03-03.csv").write_bytes(b"ta")
    (tmp_path / "2021-03-04.csv").write_bytes(b"")
    (tmp_path / "2021-03-05.csv").unlink()
    (tmp_path / "2021-03-05.csv.gz").write_bytes(gzip.compress(content)[:-100])
    assert missing(hl.load(tmp_path)) == [f"2021-03-0{day}" for day in (2, 3, 4, 5)]


def test_an_export_date_in_the_name_is_no_period(tmp_path):
    daily(3, 5).to_csv(tmp_path / "export-2021-03-03.csv", index=False)
    assert hl.load(tmp_path).n_periods == 3


def test_a_lasting_fall_in_volume_is_kept():
    table = daily(30, 500)
    assert not missing(hl.load(table[(table["date"] < "2021-03-16") | (table["n"] < 125)]))


@pytest.mark.parametrize("tags", [2, 100])
@pytest.mark.parametrize(
    "date", ["1970-01-01", "0001-01-01", "2020-03-01", "2022-03-01", "9999-12-31"]
)
def test_a_stray_date(date, tags):
    panel = hl.load(with_row(daily(tags=tags), date))
    assert (panel.span, panel.source.rows["stray date"]) == ("2021-03-01 to 2021-03-14", 1)
    assert date in " ".join(panel.source.notes)


def test_strays_do_not_hide_a_weekly_period():
    weekly = daily(29).query("date.str[-2:] in ['01', '08', '15', '22']")
    assert hl.load(with_row(with_row(weekly, "1970-01-01"), "2099-01-01")).step == "week"


def test_far_apart_data_are_not_strays():
    table = pd.DataFrame({"tag": "a", "year": [1950, 2018, 2019], "n": 1})
    assert hl.load(table).n_periods == 3
    spring = daily(5)
    assert hl.load(pd.concat([spring.replace("2021", "2011", regex=True), daily()])).n_periods == 19


def test_the_window_accounts_for_rows():
    panel = hl.load(daily(), start="2021-03-03", end="2021-03-09", exclude=["2021-03-05"])
    rows = {fate: n for fate, n in panel.source.rows.items() if n}
    assert rows == {
        "read": 1400,
        "outside the window": 700,
        "in a missing period": 100,
        "counted": 600,
    }
    assert panel.window(length=2).source.rows["outside the window"] == 1200


def test_longer_periods():
    weeks = hl.load(daily(16, 2), period="week")
    assert weeks.counts.to_numpy().tolist() == [[700, 700], [707, 707]]
    assert missing(weeks) == ["2021-03-15"]
    assert weeks.source.rows["in a missing period"] == 4
    assert list(hl.load(daily(61, 1), period="month").sizes) == [3100, 3000]
    years = pd.DataFrame({"tag": "a", "year": range(2001, 2005), "n": [1, 2, 3, 4]})
    assert cells(hl.load(years, period="2 years")) == {("a", "2001"): 3, ("a", "2003"): 7}


def test_floor():
    panel = hl.load(daily(), floor=190)
    assert (panel.floor, panel.n_series, hl.load(daily()).floor) == (190, 10, 100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"peroid": "day"}, "Did you mean 'period'"),
        ({"period": "fortnight"}, "not a length of time"),
        ({"period": "hour"}, "counted by day"),
        ({"duplicates": "mean"}, "'sum' or"),
        ({"dayfirst": "maybe"}, "true or false"),
        ({"floor": 0}, "above zero"),
        ({"floor": 1000}, "largest size"),
        ({"exclude": ["2021-04-01"]}, "no period starts then"),
        ({"exclude": ["2021-03"]}, "No series is left"),
        ({"start": "01/03/2021"}, "like 2021-03-01"),
        ({"start": "2021-13-01"}, "like 2021-03-01"),
        ({"start": "2022"}, "No usable period"),
        ({"fold_case": True}, "does not apply to a count table"),
        ({"count_column": "likes"}, "'tag', 'n', 'date'"),
        ({"timezone": "Mars"}, "not known"),
    ],
)
def test_unusable_options(options, message):
    with pytest.raises(hl.InputError, match=message):
        hl.load(daily(3, 2), **options)


def test_unusable_inputs():
    with pytest.raises(hl.InputError, match="Did you mean twitter-covid"):
        hl.load("twitter-covd")
    with pytest.raises(hl.InputError, match="Give a name"):
        hl.load(7)
    with pytest.raises(hl.InputError, match="timezone does not apply to twitter-covid"):
        hl.load("twitter-covid", timezone="UTC")


def test_posts_beside_a_table_of_users(tmp_path):
    (tmp_path / "posts.csv").write_text("time,text\n2021-03-01,#rain# again\n")
    (tmp_path / "users.csv").write_text("user id,followers\n7,100\n")
    assert cells(hl.load(tmp_path)) == {("rain", "2021-03-01"): 1}
    daily(1, 1).to_csv(tmp_path / "counts.csv")
    with pytest.raises(hl.InputError, match="mixes posts"):
        hl.load(tmp_path)


def test_an_unfinished_collection_is_refused(tmp_path):
    daily(1, 1).to_csv(tmp_path / "a.csv")
    (tmp_path / "b.jsonl.partial").write_text("{}")
    for data in [tmp_path, tmp_path / "b.jsonl", tmp_path / "b.jsonl.partial"]:
        with pytest.raises(hl.InputError, match="unfinished collection"):
            hl.load(data)


@given(arrays(float, (4, 5), elements=st.sampled_from([0, 0, 1, 2.5, 1e12])), st.booleans())
def test_any_panel_is_stored_exactly(tmp_path_factory, sizes, dated):
    periods = pd.date_range("2021-03-01", periods=5, freq="h") if dated else range(-1, 4)
    panel = hl.Panel.from_matrix(sizes, ["z", "NA", "007", "奥运"], periods, floor=0.5, step="hour")
    stored.write_panel(panel, path := tmp_path_factory.mktemp("stored") / "panel.parquet")
    again = hl.load(path)
    assert np.array_equal(again.matrix(), panel.matrix(), equal_nan=True)
    assert (list(again.names), again.labels, again.floor) == (list(panel.names), panel.labels, 0.5)


def test_a_stored_panel_keeps_its_source_and_takes_a_window(tmp_path):
    panel = hl.load(with_row(daily(), "1970-01-01"), exclude=["2021-03-02"])
    stored.write_panel(panel, path := tmp_path / "panel.parquet")
    stored.write_panel(hl.load(path), again := io.BytesIO())
    assert again.getvalue() == path.read_bytes()
    assert hl.load(path).source == panel.source
    assert hl.load(path, end="2021-03-03").source.rows["counted"] == 200
    with pytest.raises(hl.InputError, match="does not apply to a stored panel"):
        hl.load(path, duplicates="sum")


def test_a_newer_format_is_refused(tmp_path):
    stored.write_panel(hl.load(daily(2, 2)), path := tmp_path / "panel.parquet")
    newer = {stored.KEY: json.dumps({"version": stored.FORMAT_VERSION + 1})}
    pq.write_table(pq.read_table(path).replace_schema_metadata(newer), path)
    with pytest.raises(hl.InputError, match=r"format version 3.*Upgrade"):
        hl.load(path)
