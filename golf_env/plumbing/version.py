"""The number of this release, which the package's metadata and every result take from here."""

from typing import TypedDict

__version__ = "0.2.0"


class Provenance(TypedDict):
    version: str
    seed: int | None  # None where nothing was drawn
    agents: dict[str, str]  # the SHA-256 of each file, by the name under which it played
