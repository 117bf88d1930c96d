"""Archives, compression and encodings: each file of an input as plain bytes or UTF-8."""

import bz2
import codecs
import gzip
import lzma
import math
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from ...errors import InputError
from .finding import ARCHIVES, OTHER_ARCHIVES, suffix, why_not_data
from .workspace import File, Workspace

BLOCK = 1 << 20
# Among all encodings, a short Chinese file passes for Korean.
ENCODINGS = ["ascii", "utf_8", "utf_16", "gb18030", "cp1252"]
# Reddit's dumps are packed with a window of 2 GB, which a reader must allow outright.
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: zstd.open(path, options=_LONG_WINDOW),
}
_DAMAGED = (
    OSError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def unpacked(workspace: Workspace, paths: Sequence[Path]) -> list[File]:
    """Every file, decompressed, with each archive's members in its place."""
    paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its name)
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    files = []
    for path in paths:
        file = File(path.relative_to(folder).as_posix(), path, folder)
        file.passed_over = why_not_data(path.name) if len(paths) > 1 else ""
        if suffix(path.name) in OTHER_ARCHIVES:
            raise InputError(f"{file.name} is an archive that cannot be opened. Unpack it first.")
        try:
            is_archive = suffix(path.name) in ARCHIVES
            for member in _members(workspace, file) if is_archive else [file]:
                _decompress(workspace, member)
                files.append(member)
                if is_archive and (path.parent / member.name.rpartition("/")[2]) in paths:
                    member.passed_over = "also there unpacked"
        except (*_DAMAGED, EOFError) as error:
            remedy = "If it is whole, unpack it with the program that made it."
            raise InputError(f"{file.name} cannot be unpacked: {error}. {remedy}") from None
    return files


def _members(workspace: Workspace, archive: File) -> Iterator[File]:
    for name, stream in _streams(archive):
        member = File(f"{archive.name}/{name}", workspace.scratch(), archive.folder)
        nested = suffix(name) in ARCHIVES | OTHER_ARCHIVES
        member.passed_over = "an archive within an archive" if nested else why_not_data(name)
        if not member.passed_over:
            with member.path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        yield member


def _streams(archive: File) -> Iterator[tuple[str, IO[bytes]]]:
    if suffix(archive.name) == ".zip":
        with zipfile.ZipFile(archive.path) as zipped:
            yield from ((e.filename, zipped.open(e)) for e in zipped.infolist() if not e.is_dir())
    else:
        with tarfile.open(archive.path) as tar:
            yield from ((e.name, s) for e in tar if e.isfile() and (s := tar.extractfile(e)))


def _decompress(workspace: Workspace, file: File) -> None:
    decompressor = _DECOMPRESSORS.get(Path(file.name.lower()).suffix)
    if decompressor is None or file.passed_over:
        return
    copy = workspace.scratch()
    with decompressor(file.path) as source, copy.open("wb") as target:
        try:
            while block := source.read1(BLOCK):
                target.write(block)
        except EOFError:
            file.broken = True
    file.path = copy


def decode(workspace: Workspace, file: File) -> None:
    """Point `file` at a copy in UTF-8, if it is in another encoding."""
    copy = workspace.scratch()
    try:
        with file.path.open("rb") as source:
            encoding = workspace.options.encoding or _encoding(source.read(BLOCK))
            if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
                return
            source.seek(0)
            decoder = codecs.getincrementaldecoder(encoding)()
            with copy.open("wb") as target:
                while block := source.read(BLOCK):
                    target.write(decoder.decode(block).encode())
    except UnicodeError, LookupError:
        raise undecodable(workspace, file) from None
    workspace.note(f"Text was read as {encoding}. If names look wrong, set encoding.")
    file.path = copy


def undecodable(workspace: Workspace, file: File) -> InputError:
    return InputError(
        f"{file.name} is not text in {workspace.options.encoding or 'one usual encoding'}. "
        'Name its encoding, as in encoding="big5" or "utf-16-le", or save it as UTF-8.'
    )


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
