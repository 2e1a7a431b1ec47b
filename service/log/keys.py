"""A forum's secret keys. They live in a file or in the environment, never in the database or a log line."""

import os
import re
import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from ledger.checkpoint import origin_of
from ledger.note import Signer
from ledger.vrf import SecretKey
from service.problems import Problem
from service.textfiles import read_text, write_private

_LINE = re.compile(r"rollwarden-keys-1:([0-9a-f]{32})((?::[0-9a-f]{64}){3,})")


@dataclass(frozen=True)
class Keys:
    realm: str
    signing_seed: bytes = field(repr=False)
    #: Makes opaque ids and unguessable addresses, the same ones even after the database is lost.
    naming_seed: bytes = field(repr=False)
    #: Oldest first. An earlier one still rolls the posts written before its successor took over.
    vrf_seeds: tuple[bytes, ...] = field(repr=False)

    @classmethod
    def generate(cls) -> "Keys":
        return cls(secrets.token_hex(16), secrets.token_bytes(32), secrets.token_bytes(32), (secrets.token_bytes(32),))

    @classmethod
    def parse(cls, line: str, source: str) -> "Keys":
        match = _LINE.fullmatch(line.strip())
        if not match:
            raise Problem(f'{source}: not a forum\'s keys, which are one line that starts with "rollwarden-keys-1:".')
        signing, naming, *vrf = map(bytes.fromhex, match[2].split(":")[1:])
        return cls(match[1], signing, naming, tuple(vrf))

    def line(self) -> str:
        seeds = (self.signing_seed, self.naming_seed, *self.vrf_seeds)
        return ":".join(["rollwarden-keys-1", self.realm, *(seed.hex() for seed in seeds)])

    def rotated(self) -> "Keys":
        return replace(self, vrf_seeds=(*self.vrf_seeds, secrets.token_bytes(32)))

    @cached_property
    def signer(self) -> Signer:
        return Signer(origin_of(self.realm), self.signing_seed)

    @cached_property
    def vrf_keys(self) -> dict[bytes, SecretKey]:
        """By public key, oldest first."""
        return {key.public: key for key in map(SecretKey, self.vrf_seeds)}

    def name_for(self, *words: str, digits: int = 16) -> str:
        return blake2b("\0".join(words).encode(), key=self.naming_seed).hexdigest()[:digits]


class KeyStore:
    def __init__(self, data: Path, forum: str) -> None:
        self.file = data / "keys" / f"{forum}.key"
        self.variable = "ROLLWARDEN_KEYS_" + forum.upper().replace("-", "_")

    @property
    def in_environment(self) -> bool:
        return bool(os.environ.get(self.variable))

    @property
    def source(self) -> str:
        return self.variable if self.in_environment else str(self.file)

    def load(self) -> Keys | None:
        if self.in_environment:
            return Keys.parse(os.environ[self.variable], self.variable)
        return Keys.parse(read_text(self.file), str(self.file)) if self.file.exists() else None

    def save(self, keys: Keys) -> None:
        write_private(self.file, keys.line() + "\n")
