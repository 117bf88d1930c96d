"""Finding an input's files, and the scratch space in which DuckDB reads them."""

import codecs
import glob
import gzip
import hashlib
import math
import os
import re
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import charset_normalizer
import duckdb

from .._parallel import thread_count
from ..errors import InputError
from .options import ReadOptions

TEXT = {".csv", ".tsv", ".tab", ".txt"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
DOCUMENTS = {".json", ".jsonl", ".ndjson"}
# Among all encodings, a short Chinese file passes for Korean.
ENCODINGS = ["ascii", "utf_8", "utf_16", "gb18030", "cp1252"]
BLOCK = 1 << 20


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find(pattern: str | os.PathLike[str]) -> list[Path]:
    """A file, the data files in and below a folder, or those that a glob matches."""
    path = Path(pattern).expanduser()
    everything = Path(glob.escape(str(path)), "**") if path.is_dir() else path
    matches = [path] if path.is_file() else _matching(everything) or _matching(f"{path}.partial")
    for match in matches:
        if match.suffix == ".partial":
            raise InputError(
                f"{match.name} is an unfinished collection. Run its collect command again, or "
                "delete it."
            )
    if path.is_file():
        return matches
    found = [
        match
        for match in matches
        if suffix(match) in TEXT | WORKBOOKS | PARQUET | DOCUMENTS
        and match.is_file()
        and not match.name.lower().startswith(("~$", "readme", "license"))
    ]
    if path.is_dir():
        # Beside other data files, a .txt is a note or a crawler's list of users.
        return [match for match in found if suffix(match) != ".txt"] or found
    return found


def _matching(pattern: str | Path) -> list[Path]:
    return sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207


def checksum(paths: Sequence[Path]) -> str:
    """The SHA-256 of one file, or of several files' digests in order."""
    digests = []
    for path in paths:
        with path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def paths_sql(paths: Sequence[Path]) -> str:
    """An SQL list of files, in which no name is taken for a glob."""
    return f"[{', '.join(literal(glob.escape(str(path.absolute()))) for path in paths)}]"


class Workspace:
    """A DuckDB connection and a temporary folder, which last for one reading of an input."""

    def __init__(
        self, options: ReadOptions, paths: Sequence[Path] = (), tolerant: bool = False
    ) -> None:
        self.options = options
        self.notes: list[str] = []
        self.tolerant = tolerant  # whether to parse text row by row, which is slower
        self.broken: set[Path] = set()  # gzip files that end too soon
        self.names_are_private = False  # whether files are named for the users in them
        self._paths = paths
        self._root = os.path.commonpath([path.absolute().parent for path in paths] or [Path()])
        self._folder = tempfile.TemporaryDirectory(prefix="hashtag-")
        self._plain: dict[Path, Path] = {}
        self.db = duckdb.connect(
            config={
                "threads": min(thread_count(), 6),
                "memory_limit": "1GB",
                "temp_directory": self._folder.name,
                "autoinstall_known_extensions": False,
            }
        )
        self.db.execute("SET TimeZone = 'UTC'")
        # In Jupyter without ipywidgets the bar is off, and it is an error to set it either way.
        if self.all("SELECT current_setting('enable_progress_bar')") == [(True,)]:
            self.db.execute("SET enable_progress_bar = false")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        self._folder.cleanup()

    def all(self, query: str) -> list[Any]:
        return self.db.execute(query).fetchall()

    def note(self, text: str) -> None:
        """Record a sentence for the panel's source."""
        if text not in self.notes:
            self.notes.append(text)

    def shareable_notes(self) -> list[str]:
        """The notes, with a number in place of each file's name if that may be a user's."""
        if not self.names_are_private:
            return self.notes
        told = "\n".join(self.notes)
        names = enumerate(sorted(map(self.name, self._paths)), 1)
        numbers = {name: f"file {number}" for number, name in names if name in told}
        if not numbers:
            return self.notes
        named = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\S)({named})(?!\w)")
        notes = [pattern.sub(lambda found: numbers[found[1]], note) for note in self.notes]
        return [*notes, "Files are numbered in order of name, since the names are those of users."]

    def name(self, path: Path) -> str:
        """The file's path below the folder that all the input shares."""
        return Path(os.path.relpath(path, self._root)).as_posix()

    def utf8(self, path: Path) -> Path:
        """The file as uncompressed UTF-8: itself, or a temporary copy."""
        if path not in self._plain:
            copy = Path(self._folder.name, f"text{len(self._plain)}")
            plain = self._unzip(path, copy) if path.suffix.lower() == ".gz" else path
            try:
                self._plain[path] = self._decode(plain, copy.with_suffix(".utf8"))
            except (UnicodeError, LookupError):
                raise self.undecodable(path) from None
        return self._plain[path]

    def open_ended(self, path: Path) -> bool:
        """Whether a text file lacks its last line end, or the end of its gzip stream."""
        with self.utf8(path).open("rb") as stream:
            stream.seek(-1, os.SEEK_END)
            return stream.read() not in b"\r\n" or path in self.broken

    def undecodable(self, path: Path) -> InputError:
        return InputError(
            f"{self.name(path)} is not text in {self.options.encoding or 'one usual encoding'}. "
            'Name its encoding, as in encoding="big5" or "utf-16-le", or save it as UTF-8.'
        )

    def _unzip(self, path: Path, copy: Path) -> Path:
        with gzip.open(path) as source, copy.open("wb") as target:
            try:
                while block := source.read1(BLOCK):
                    target.write(block)
            except EOFError:
                self.broken.add(path)
                self.note(f"{self.name(path)} is cut off.")
            except (gzip.BadGzipFile, zlib.error) as error:
                raise InputError(f"{self.name(path)} cannot be unzipped: {error}.") from None
        return copy

    def _decode(self, path: Path, copy: Path) -> Path:
        with path.open("rb") as source:
            encoding = self.options.encoding or _encoding(source.read(BLOCK))
            if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
                return path
            source.seek(0)
            decoder = codecs.getincrementaldecoder(encoding)()
            with copy.open("wb") as target:
                while block := source.read(BLOCK):
                    target.write(decoder.decode(block).encode())
        self.note(f"Text was read as {encoding}. If names look wrong, set encoding.")
        return copy


def _encoding(head: bytes) -> str:
    # Whole lines and an even number of bytes, so that no character is split.
    end = head.rfind(b"\n")
    lines = head[: end + end % 2] if end > 0 else head
    # Tags are not prose: no reading is too messy to keep, and UTF-8, if it fits, beats the rest.
    matches = charset_normalizer.from_bytes(
        lines, cp_isolation=ENCODINGS, threshold=math.inf, language_threshold=math.inf
    )
    if not matches:
        raise UnicodeError
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding
