import json
import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import hashtag_lib as hl

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public():
    """The path of a file or folder of public data, relative to HASHTAG_LIB_DATA, or a skip."""

    def find(name):
        path = Path(os.environ.get("HASHTAG_LIB_DATA", "unset"), name).resolve()
        if not path.exists():
            pytest.skip(f"needs {name} in the folder that HASHTAG_LIB_DATA names")
        return path

    return find


@pytest.fixture(scope="session")
def real(public):
    """A public data set by name, read once, or a skip."""

    @cache
    def load(name):
        if name != "us-baby-names":
            public(name)
        return hl.load(name)

    return load


@pytest.fixture
def saved(tmp_path):
    """Write text, bytes or JSON records under a name, and give the path."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
