"""The files that a path, a folder or a glob stands for, and what kind each is."""

import glob
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError

TEXT = {".csv", ".tsv", ".tab", ".txt"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
JSON = {".json", ".jsonl", ".ndjson", ".js"}
DATA = TEXT | WORKBOOKS | PARQUET | JSON
COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
ARCHIVES = {".zip", ".tar", ".tgz"}
OTHER_ARCHIVES = {".7z", ".rar", ".lz4", ".br", ".z"}


def suffix(name: str) -> str:
    """The ending that tells a file's kind: ".csv" for counts.CSV.gz."""
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def find(pattern: str | os.PathLike[str]) -> list[Path]:
    """A file, the files in and below a folder, or those that a glob matches. None is hidden."""
    path = Path(pattern).expanduser()
    everything = Path(glob.escape(str(path)), "**") if path.is_dir() else path
    matches = [path] if path.is_file() else _matching(everything) or _matching(f"{path}.partial")
    for match in matches:
        if match.suffix == ".partial":
            raise InputError(
                f"{match.name} is an unfinished collection. Run its collect command again, or "
                "delete it."
            )
    return [match for match in matches if match.is_file()]


def _matching(pattern: str | Path) -> list[Path]:
    return sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207


def checksum(paths: Sequence[Path]) -> str:
    """The SHA-256 of one file, or of several data files' digests in order."""
    digests = []
    for path in paths:
        if len(paths) == 1 or not why_not_data(path.name):
            with path.open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    if len(digests) == 1:
        return digests[0]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def why_not_data(name: str) -> str:
    """What a file's name shows it to be, or "" if it may hold data."""
    base = Path(name).name.lower()
    if base.split(".")[0] in ("readme", "license", "licence"):
        return "a description"
    # A compressed file with no other ending, such as Reddit's RC_2019-01.zst, may be anything.
    packed = suffix(base) in ARCHIVES | OTHER_ARCHIVES or Path(base).suffix in COMPRESSED
    if base.startswith(("~$", ".")) or not (suffix(base) in DATA or packed):
        return "not a data file"
    return ""
