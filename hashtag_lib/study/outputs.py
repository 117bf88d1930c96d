"""Writing results without harming a file that is someone else's."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from filelock import FileLock

from ..errors import InputError
from .inputs import NAMED

LEDGER = ".written.tsv"
LOCK = ".written.lock"
FORMAT_VERSION = 1


class Entry(NamedTuple):
    """A line of the ledger."""

    writer: str
    name: str
    digest: str
    about: str = ""


class Folder:
    """A folder with a ledger of what was written to it, by which `writer`, and `about` what.

    Only a file whose content is in the ledger is ever replaced or removed, and not one that is
    about another input unless `overwrite` is set. `inputs` are paths that must not be harmed.
    """

    def __init__(
        self,
        path: str | Path,
        writer: str,
        inputs: Collection[str | Path] = (),
        about: str = "",
        overwrite: bool = False,
    ) -> None:
        self.path, self.writer, self.about = Path(path).expanduser(), writer, about
        self.overwrite = overwrite
        self.inputs = {Path(name).expanduser().resolve() for name in inputs if name not in NAMED}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from publishing here in the meantime."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / LOCK):
            yield

    def check(self, names: Iterable[str]) -> None:
        """Refuse now, before any work, if writing `names` would be refused later."""
        if any(self.path.resolve().is_relative_to(path) for path in self.inputs):
            raise InputError(
                f"{self.path} lies within the input, where the next run would read it as data. "
                "Choose a folder outside it with --out."
            )
        nearest = next(path for path in (self.path, *self.path.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{nearest} is no folder that you can write to. Choose another.")
        ledger = self._ledger()
        if foreign := [name for name in names if not self._replaceable(name, ledger)]:
            raise InputError(
                f"Nothing was written, because {self.path} holds another input's results, or your "
                f"own, edited or input files, under the names of results: {', '.join(foreign)}. "
                "Move them, or choose another folder."
            )

    def written(self) -> list[str]:
        """The files that this kind of writer has put here."""
        return sorted({entry.name for entry in self._ledger() if entry.writer == self.writer})

    def write(self, files: Mapping[str, bytes], *, replace_all: bool = False) -> None:
        """Write all of `files` or none. `replace_all` also removes this writer's other files."""
        self.check(files)
        ledger = self._ledger()
        earlier = self.written() if replace_all else []
        stale = [name for name in earlier if name not in files and self._replaceable(name, ledger)]
        drafts = {name: (self.path / name).with_name(f".{uuid4().hex}.draft") for name in files}
        try:
            for name, draft in drafts.items():
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(files[name])
            entries = {
                Entry(self.writer, k, sha256(v).hexdigest(), self.about) for k, v in files.items()
            }
            with (self.path / LEDGER).open("a", encoding="utf-8") as file:
                file.write("".join("\n" + "\t".join(entry) for entry in sorted(entries - ledger)))
            try:
                self._swap(drafts, stale)
            except KeyboardInterrupt:
                self._swap(drafts, stale)  # half old and half new would be neither
                raise
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)

    def _swap(self, drafts: Mapping[str, Path], stale: Iterable[str]) -> None:
        for name, draft in drafts.items():
            if draft.exists():
                draft.replace(self.path / name)
        for name in stale:
            (self.path / name).unlink(missing_ok=True)

    def _ledger(self) -> set[Entry]:
        path = self.path / LEDGER
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        return {Entry(*line.split("\t")) for line in lines if line.count("\t") in (2, 3)}

    def _replaceable(self, name: str, ledger: set[Entry]) -> bool:
        path = self.path / name
        if path.is_symlink() or path.is_dir() or path.resolve() in self.inputs:
            return False
        if not path.exists():
            return True
        digest = sha256(path.read_bytes()).hexdigest()
        abouts = {entry.about for entry in ledger if (entry.name, entry.digest) == (name, digest)}
        return bool(abouts if self.overwrite else abouts & {self.about, ""})


def json_bytes(content: Mapping[str, Any]) -> bytes:
    versioned = {"format_version": FORMAT_VERSION, **content}
    return json.dumps(versioned, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"
