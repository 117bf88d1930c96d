"""What the tests' processes and nbval's kernels need.

The fixtures are in tests/conftest.py.
"""

import gc
import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run side by side
# The command does the same, and says why.
sys.modules.setdefault("rfc3987_syntax", None)
gc.set_threshold(50_000)

DATA = "HASHTAG_LIB_DATA"
if os.environ.get(DATA):
    os.environ[DATA] = str(Path(os.environ[DATA]).resolve())  # kernels start in notebooks/


def pytest_collection_modifyitems(items):
    if not Path(os.environ.get(DATA) or "unset", "twitter-covid").is_dir():
        reason = f"needs the public data sets in the folder that {DATA} names"
        for item in items:
            if item.path.name in ("09_other_data.ipynb", "10_your_model.ipynb"):
                item.add_marker(pytest.mark.skip(reason=reason))
