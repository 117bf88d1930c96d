import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from hashtag_lib import InputError
from hashtag_lib.study.outputs import LEDGER, Folder
from hashtag_lib.study.tables import csv_bytes, table_views
from tests.stand_ins import contents


def results(folder):
    return {name: content for name, content in contents(folder).items() if name != LEDGER}


def test_a_writer_replaces_and_removes_only_its_own_untouched_files(tmp_path):
    folder = Folder(tmp_path, "run")
    folder.write({"a": b"1", "sub/stale": b"1", "edited": b"1"})
    Folder(tmp_path, "notebook").write({"extra": b"other"})
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "notes").write_bytes(b"mine")
    folder.write({"a": b"2"}, replace_all=True)
    assert results(tmp_path) == {"a": b"2", "edited": b"mine", "notes": b"mine", "extra": b"other"}


@pytest.mark.parametrize("whose", ["edited", "never written", "input", "link"])
def test_one_foreign_file_stops_the_whole_write(tmp_path, whose):
    target = tmp_path / "b"
    Folder(tmp_path, "run").write({"a": b"1"} | ({} if whose == "never written" else {"b": b"1"}))
    if whose == "link":
        target.unlink()
        target.symlink_to("a")
    elif whose != "input":
        target.write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r": b\. Move"):
        Folder(tmp_path, "run", [str(target)] * (whose == "input")).write({"a": b"2", "b": b"2"})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("step", "error", "left"),
    [("write_bytes", OSError, b"1"), ("replace", KeyboardInterrupt, b"2")],
)
def test_a_write_that_breaks_halfway_leaves_all_old_or_all_new(
    tmp_path, monkeypatch, step, error, left
):
    folder, real, calls = Folder(tmp_path, "run"), getattr(Path, step), []
    folder.write({"a": b"1", "b": b"1"})

    def second_fails(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise error
        return real(*arguments)

    monkeypatch.setattr(Path, step, second_fails)
    with pytest.raises(error):
        folder.write({"a": b"2", "b": b"2"})
    assert results(tmp_path) == {"a": left, "b": left}


def test_no_cell_of_a_table_is_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {"@x": ["-2+3", "东京", "a\r=1"], "n": [-1, 2, 3], "r": [-0.5, None, 1 / 3]},
        index=pd.Index(["=1+1", " +1", "it's"], name="tag"),
    )
    content = csv_bytes(table)
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))) == [
        ["tag", "'@x", "n", "r"],
        ["'=1+1", "'-2+3", "-1", "-0.5"],
        ["' +1", "东京", "2", ""],
        ["it's", "a\r=1", "3", repr(1 / 3)],
    ]


def test_a_table_is_shown_rounded_with_each_interval_beside_its_estimate():
    columns = {"x": [1.234, -0.001], "x_low": [1, None], "x_high": [float("inf"), None]}
    views = table_views(pd.DataFrame(columns, pd.Index(["<b>", "c"], name="tag")), digits=2)
    assert [" ".join(line.split()) for line in views["text/plain"].splitlines()] == [
        "Tag x",
        "<b> 1.23 (1.00 to ∞)",
        "c 0.00",
    ]
    assert "<b>" not in views["text/html"]


def test_results_may_go_to_a_folder_named_like_a_named_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Folder("weibo-like", "run", ["weibo-like"]).write({"a": b"1"})
    assert (tmp_path / "weibo-like/a").read_bytes() == b"1"
