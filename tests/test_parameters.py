import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hashtag_lib import InputError, Study
from hashtag_lib.study.parameters import TYPES, Parameters, checked


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("edges", "[1,8]", (1.0, 8.0)),
        ("edges", "1, 8, 1e3", (1.0, 8.0, 1000.0)),
        ("edges", np.array([1, 8]), (1.0, 8.0)),
        ("edges", "None", None),
        ("drop", "007", ("007",)),
        ("drop", "Apple, Inc.", ("Apple, Inc.",)),
        ("drop", "[abc]*", ("[abc]*",)),
        ("drop", "[*19, 007, it's]", ("*19", "007", "it's")),
        ("drop", "['a,b', 'c']", ("a,b", "c")),
        ("drop", "[]", ()),
        ("tag", "None", "None"),
        ("tag", "1e5", "1e5"),
        ("normalise", "false", False),
        ("n_steps", "2e5", 200_000),
        ("lam", 3, 3.0),
        ("start", 1996, 1996),
        ("start", datetime.date(2024, 3, 1), "2024-03-01"),
        ("exclude", "2024-03-01,2024-03-02", ("2024-03-01", "2024-03-02")),
        ("decimal", ",", ","),
        ("tag_column", "name", ("name",)),
        ("tag_column", "[name, sex]", ("name", "sex")),
        ("where", "city = Washington, D.C.", {"city": ("Washington, D.C.",)}),
        ("where", "country=[NL,NO]", {"country": ("NL", "NO")}),
        ("where", "{country: NO, code: [007, 8]}", {"country": ("NO",), "code": ("007", "8")}),
        ("where", '{"sex":"F"}', {"sex": ("F",)}),
        ("other_where", {"year": [2020], "own": True}, {"year": ("2020",), "own": ("True",)}),
        ("where", {}, None),
    ],
)
def test_a_value_is_read_by_its_parameters_type(name, written, meant):
    value = checked({name: written})[name]
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("name", "written", "message"),
    [
        ("normalize", True, "Did you mean 'normalise'"),
        ("SEED", 1, "Did you mean 'seed'"),
        ("seed", "1.5", "whole number"),
        ("seed", True, "whole number"),
        ("seed", None, "whole number"),
        ("seed", -1, "between 0 and"),
        ("xmin", "nan", "a number"),
        ("xmin", 0, "positive"),
        ("edges", "[8,1]", "increasing"),
        ("edges", "[]", "positive"),
        ("edges", "[1,x]", "each item is a number"),
        ("normalise", "maybe", "true or false"),
        ("population", "every", "'persistent' or 'all' or 'cohort'"),
        ("drop", 7, "-r"),
        ("where", "F", "sex=F"),
        ("where", "{sex: [F", "sex=F"),
        ("where", {"sex": []}, "values to keep"),
    ],
)
def test_a_wrong_name_or_value_is_refused(name, written, message):
    with pytest.raises(InputError, match=message):
        checked({name: written})


def test_the_defaults_pass_their_own_check():
    assert Parameters.among(vars(Parameters())) == Parameters()


@given(
    st.sampled_from(sorted(TYPES)),
    st.text() | st.floats() | st.integers() | st.none() | st.lists(st.text() | st.integers()),
)
def test_any_value_is_refused_or_stays_as_checked(name, value):
    try:
        once = checked({name: value})
    except InputError as error:
        assert name in str(error)
    else:
        assert checked(once) == once


def test_a_study_refuses_a_name_that_papermill_injected_in_vain():
    cells = ["", "seed = 0\nmine = 1", "# Parameters\nmine = 2\nsead = 1\n", "study = ..."]
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        Study({"In": cells})
    cells[2] = '# Parameters\nmine = 2\nedges = "[1,8]"\n'
    assert Study({"In": cells, "edges": "[1,8]"}).parameters.edges == (1, 8)
