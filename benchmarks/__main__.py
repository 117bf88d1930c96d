"""`python -m benchmarks [NAME...]` prints a Markdown table from each benchmarks/speed_NAME.py.

It exits with 1 if a target is missed.
"""

import importlib
import sys
from pathlib import Path

from .harness import Row


def main(names):
    found = sorted(path.stem for path in Path(__file__).parent.glob("speed_*.py"))
    missed = False
    for name in names or [stem.removeprefix("speed_") for stem in found]:
        module = importlib.import_module(f"benchmarks.speed_{name}")
        print(f"\n### {name.capitalize()}\n\n{getattr(module, 'HEADER', Row.HEADER)}")
        for row in module.rows():
            print(row, flush=True)
            missed |= isinstance(row, Row) and not row.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
