"""Times in their usual spellings, and the periods that they fall in."""

import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.sources._files.workspace import Workspace
from hashtag_lib.sources._periods.file_names import period_in_name
from hashtag_lib.sources._periods.times import read_times
from hashtag_lib.sources.options import ReadOptions


def read(texts, **zones):
    with Workspace(ReadOptions()) as workspace:
        times = read_times(workspace, texts, **zones)
    return [None if pd.isna(time) else str(time) for time in times]


SPELLINGS = {
    "2021-07-21 00:00:00": [
        *["2021-07-21", "2021/7/21", "2021.07.21", "20210721", "2021年7月21日", " 2021-07-21\t"],
        *["21 Jul 2021", "21-Jul-2021", "21-Jul-21", "July 21, 2021", "Jul. 21, 2021", "44398"],
        *[
            "21/07/2021",
            "21.7.21",
            "Wednesday, July 21, 2021",
            "21st July 2021",
            "2021/7/21 上午12:00",
        ],
    ],
    "2021-07-21 18:30:00": [
        *["2021-07-21 18:30", "2021-07-21T18:30:00", "2021-07-21T18:30:00.000Z", "202107211830"],
        *["2021-07-22T02:30:00+08:00", "2021-07-22 02:30+0800", "2021-07-21 13:30:00-05"],
        *["2021-07-22 02:30:00 +0800", "2021-07-21 18:30:00 UTC", "2021/07/21 6:30 PM"],
        *["Thu Jul 22 02:30:00 +0800 2021", "Wed, 21 Jul 2021 18:30:00 GMT", "21.07.2021 18:30"],
        *["2021-07-22 02:30:00 GMT+8", "2021-07-22 02:30 UTC+08:00", "2021-07-21 13:30:00 EST"],
        *["2021-07-21T10:30:00 PST", "22/07/2021 02:30:00 +0800", "2021-07-22 00:00 GMT+5:30"],
        *["2021-07-22 02:30:00 +0800 CST", "Wed Jul 21 14:30:00 EDT 2021", "2021-07-21 18:30 utc"],
        *["Jul 21, 2021 11:30 AM PDT", "2021-07-21 15:00:00.000 GMT-0330"],
        *["2021-07-21T18:30:00.000000000 UTC", "2021/7/21 下午 06:30:00", "2021年7月21日下午6:30"],
        "Thu Jul 22 2021 02:30:00 GMT+0800 (China Standard Time)",
        *["1626892200", "1626892200000", "1626892200.0", "1626892200000000", "44398.7708333333"],
        *[
            "2021年07月21日 18:30",
            "21/07/2021 06:30:00 pm",
            "20210721T183000Z",
            "2021-7-21 18:30:00",
        ],
    ],
    "2021-07-01 00:00:00": ["2021-07", "202107", "2021年7月", "Jul 2021", "2021Q3", "Q3 2021"],
    "2021-07-19 00:00:00": ["2021-W29"],
    None: [
        "",
        "soon",
        "06-14",
        "2021-07-21 18:30:00 CST",
        "21/07/2021 18:30 IST",
        "昨天 12:00",
        "2021-13-01",
        "2021-02-30",
        "7",
        "-1",
        "1e30",
        "nan",
        "infinity",
    ],
}


@pytest.mark.parametrize("expected", SPELLINGS)
def test_spellings(expected):
    texts = SPELLINGS[expected]
    assert dict(zip(texts, read(texts), strict=True)) == dict.fromkeys(texts, expected)


def test_zones():
    texts = ["2021-07-21 18:30", "2021-07-21T18:30:00Z", "2021-01-21T18:30:00Z"]
    assert [time[11:16] for time in read(texts, zone="America/New_York")] == [
        "18:30",
        "14:30",
        "13:30",
    ]
    assert read(texts[:1], zone="UTC", written_in="Asia/Shanghai") == ["2021-07-21 10:30:00"]
    with pytest.raises(hl.InputError, match="Asia/Shanghai"):
        read(texts, zone="Beijing")


@pytest.mark.parametrize(
    ("period", "start"),
    [
        ("hour", "2021-08-21 19"),
        ("6 hours", "2021-08-21 18"),
        ("day", "2021-08-21 00"),
        ("week", "2021-08-16 00"),
        ("30 days", "2021-08-20 00"),  # from 21 July, not from the stray date
        ("month", "2021-08-01 00"),
        ("quarter", "2021-07-01 00"),
        ("year", "2021-01-01 00"),
    ],
)
def test_buckets(period, start):
    texts = ["1970-01-01 00:00", "2021-07-21 00:00", "2021-07-22 00:00", "2021-08-21 19:30"]
    panel = hl.load(pd.DataFrame({"time": texts, "text": "#a#"}), period=period, keep="all")
    assert (str(panel.periods[-1])[:13], panel.step) == (start, period)


@pytest.mark.parametrize(
    ("labels", "step", "missing"),
    [
        (["2021-07-01", "2021-07-02", "2021-07-04"], "day", 1),
        (["2021-07-04", "2021-07-11", "2021-07-25"], "week", 1),
        (["2021-01-31", "2021-02-28", "2021-03-31"], "month", 0),
        (["2023-03-31", "2023-04-28", "2023-05-31"], "month", 0),
        (["2023-03-01", "2023-04-03", "2023-06-01"], "month", 1),
        (["2023-03-30", "2023-03-31", "2023-04-28"], "day", 27),
        (["2021Q1", "2021Q2", "2021Q4"], "quarter", 1),
        (["2021-07-01 22:00", "2021-07-01 23:00", "2021-07-02 01:00"], "hour", 1),
        (["2021-07-01 08:03", "2021-07-02 08:10", "2021-07-03 07:59"], "day", 0),
        (["2019年", "2020年", "2021年"], "year", 0),
        ([1990, 2000, 2020], "10 years", 1),
        (["t1", "t2", "t5"], "period", 2),
    ],
)
def test_a_tables_own_period(labels, step, missing):
    panel = hl.load(pd.DataFrame({"tag": "a", "time": labels, "count": [1, 2, 3]}))
    assert (panel.step, panel.missing.sum(), list(panel.sizes)) == (step, missing, [1, 2, 3])


def test_periods_in_file_names():
    names = {
        "co19_2021-03-01_nort.csv.gz": "2021-03-01",
        "fortune500-1996.csv": "1996",
        "top100_2021_07.xlsx": "2021-07",
        "2021072118.csv": "2021-07-21 18:00",
        "date=2021-07-21/part-0.parquet": "2021-07-21",
        "run3/day12.csv": "12",
        "counts.csv": "",
    }
    assert {name: period_in_name(name) for name in names} == names
