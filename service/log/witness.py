"""Every checkpoint that was ever signed, noted outside the database.

A restored older database would sign a second history. This file is how the service notices, and since each line also
names the post that the checkpoint went out with, it tells which posts the lost history answered.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from service.problems import Problem

#: The format's version, size, root, and the post's id if there is one. A line torn by a power cut does not match.
_LINE = re.compile(rb"v1 (\d+) ([0-9a-f]{64}) (\S*) \.\n")
#: Several processes append, so the largest size is near the end but not always last.
_TAIL_BYTES = 4096


@dataclass(frozen=True, order=True, slots=True)
class Sighting:
    size: int
    root: bytes
    post_id: str


class Witness:
    def __init__(self, data: Path, forum: str) -> None:
        self.forum = forum
        self.file = data / "keys" / f"{forum}.checkpoints"

    @classmethod
    def all_in(cls, data: Path) -> list["Witness"]:
        return [cls(data, file.stem) for file in data.glob("keys/*.checkpoints")]

    def note(self, size: int, root: bytes, post_id: str = "") -> None:
        self.extend([Sighting(size, root, post_id)])

    def extend(self, sightings: Iterable[Sighting]) -> None:
        lines = "".join(
            f"v1 {one.size} {one.root.hex()} {quote(one.post_id, safe='')} .\n" for one in sightings
        ).encode()
        try:
            descriptor = os.open(self.file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                # A disk that fills up takes a part without complaint, and refuses only the rest.
                while lines:
                    lines = lines[os.write(descriptor, lines) :]
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Problem(f"{self.file}: cannot be written: {error.strerror}") from error

    def newest(self) -> Sighting | None:
        lines = self._lines(_TAIL_BYTES)
        return _sighting(*max(lines, key=lambda line: int(line[0]))) if lines else None

    def sightings(self) -> list[Sighting]:
        return [_sighting(*line) for line in self._lines()]

    def retire(self, suffix: str) -> None:
        """Puts the file aside once its history has been abandoned."""
        if self.file.exists():
            self.file.replace(self.file.with_name(f"{self.file.name}.{suffix}"))

    def _lines(self, last_bytes: int | None = None) -> list[tuple[bytes, bytes, bytes]]:
        try:
            with self.file.open("rb", buffering=0) as lines:
                if last_bytes:
                    lines.seek(max(0, lines.seek(0, os.SEEK_END) - last_bytes))
                return _LINE.findall(lines.read())
        except FileNotFoundError:
            return []


def _sighting(size: bytes, root: bytes, post_id: bytes) -> Sighting:
    return Sighting(int(size), bytes.fromhex(root.decode()), unquote(post_id))
