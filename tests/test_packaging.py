"""The declared dependencies, their pins and the versions of Python agree."""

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


def test_every_route_asks_for_the_same_python():
    wanted = PROJECT["requires-python"].removeprefix(">=")
    conda = yaml.safe_load((HOME / "environment.yml").read_text("utf-8"))["dependencies"]
    assert f"python={wanted}" in conda
    assert (HOME / ".python-version").read_text("utf-8").strip() == wanted
