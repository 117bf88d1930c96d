"""The user's cache folder, and panels remembered in it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import platformdirs

from ..panel import Panel
from . import stored

MOST_PANELS = 12


def folder() -> Path:
    return platformdirs.user_cache_path("hashtag-study", appauthor=False)


def remembered(name: str, arguments: object, make: Callable[[], Panel]) -> Panel:
    """`make()`, kept for as long as its arguments and the code that reads data stay the same."""
    here = Path(__file__).parent
    key = hashlib.sha256(repr(arguments).encode())
    for file in sorted([*here.parent.glob("*.py"), *here.rglob("*.py")]):
        key.update(file.read_bytes())
    path = folder() / "panels" / f"{name}-{key.hexdigest()[:20]}.parquet"
    with suppress(OSError, ValueError):
        return stored.read_panel(path)
    panel = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid4().hex}")
        stored.write_panel(panel, draft)
        draft.replace(path)
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime)[:-MOST_PANELS]:
            old.unlink()
    return panel
