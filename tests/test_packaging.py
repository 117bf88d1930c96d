"""The three lists of dependencies agree."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement

from hashtag_lib.study.catalogue import HOME

PROJECT = tomllib.loads((HOME / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def bounds(*lists):
    wanted = (Requirement(line) for lines in lists for line in lines)
    return {r.name.replace("_", "-"): r.specifier for r in wanted if r.name != PROJECT["name"]}


def test_every_dependency_has_a_lower_bound_and_a_pin_within_it():
    text = (HOME / "requirements.txt").read_text("utf-8")
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", text, re.M))
    for name, bound in bounds(PROJECT["dependencies"], *EXTRAS.values()).items():
        assert str(bound).startswith(">="), name
        assert pins[name] in bound, name
    assert "://" not in text


def test_conda_has_the_same_bounds():
    listed = yaml.safe_load((HOME / "environment.yml").read_text("utf-8"))["dependencies"]
    conda = bounds(line.replace("-base", "") for line in listed if ">=" in line)
    pip = bounds(PROJECT["dependencies"], EXTRAS["lab"], EXTRAS["collect"])
    del pip["duckdb"]  # which pip adds
    assert conda == pip
