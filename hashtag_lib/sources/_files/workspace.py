"""What lasts for one reading of an input: its options, files and notes, and a database."""

import glob
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import duckdb

from ..._parallel import thread_count
from ...errors import InputError
from ..options import ReadOptions


class Misread(InputError):
    """A refusal that holds the text at fault, so that its place can be looked up."""

    def __init__(self, text: str, complaint: str) -> None:
        super().__init__(f"{text!r} {complaint}")
        self.text = text


@dataclass(eq=False)
class File:
    """One file of the input, or one member of an archive."""

    name: str  # below the folder that the whole input shares. Errors use this.
    path: Path  # of its content: itself, or an unpacked copy
    folder: Path = Path()  # that the whole input shares
    broken: bool = False  # whether its compressed stream ends too soon
    passed_over: str = ""  # the reason
    alias: str = ""  # a number, where the name may be a user's

    def __str__(self) -> str:
        """The name for anything that is kept."""
        return self.alias or self.name

    def tail(self, length: int) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.path.stat().st_size - length))
            return stream.read()

    @property
    def open_ended(self) -> bool:
        """Whether a text file lacks its last line end, or the end of its compressed stream."""
        return self.broken or self.tail(1) not in b"\r\n"


class Workspace:
    """A DuckDB connection, a second thread and a temporary folder, with the user's options."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.notes: list[str] = []
        self.refusal: InputError | None = None  # one raised in a stream, which DuckDB rewords
        self._folder = tempfile.TemporaryDirectory(prefix="hashtag-")
        # DuckDB takes as long to start as the first rows take to read, so both are done at once.
        self.background = ThreadPoolExecutor(1)
        self._db = self.background.submit(_connect, self._folder.name)

    @property
    def db(self) -> duckdb.DuckDBPyConnection:
        return self._db.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.background.shutdown()
        self.db.close()
        self._folder.cleanup()

    def all(self, query: str) -> list[Any]:
        return self.db.execute(query).fetchall()

    def note(self, text: str) -> None:
        """Record a sentence for the panel's source."""
        if text not in self.notes:
            self.notes.append(text)

    def rewrite(self, file: File, content: bytes) -> None:
        """Point `file` at a temporary one with other content."""
        file.path = self.scratch()
        file.path.write_bytes(content)

    def scratch(self) -> Path:
        """A new path in the temporary folder."""
        return Path(self._folder.name, uuid4().hex)


def _connect(folder: str) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(
        config={
            "threads": min(thread_count(), 6),
            "memory_limit": "1GB",
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
        }
    )
    # With a buffer, DuckDB's threads read on while Python handles a batch of their results.
    db.execute("SET TimeZone = 'UTC'; SET streaming_buffer_size = '50MB'")
    # In Jupyter without ipywidgets the bar is off, and it is an error to set it either way.
    if db.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        db.execute("SET enable_progress_bar = false")
    return db


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def list_sql(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, texts))}]"


def paths_sql(files: Iterable[File]) -> str:
    """An SQL list of files, in which no name is taken for a glob."""
    return list_sql(glob.escape(str(file.path.absolute())) for file in files)
