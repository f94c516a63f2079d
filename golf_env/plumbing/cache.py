"""What is slow to work out, kept in the user's cache folder. An entry that is amiss counts as missing."""

import contextlib
import hashlib

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import cache_folder, write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def read_cached(name: str, stamp: bytes = b"") -> bytes | None:
    """What was written under that name, if it is whole and had the same `stamp`."""
    with contextlib.suppress(OSError), (cache_folder() / name).open("rb") as file:
        checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
        if hashlib.sha256(stamp + payload).digest() == checksum:
            return payload
    return None


def write_cached(name: str, payload: bytes, stamp: bytes = b"") -> None:
    content = hashlib.sha256(stamp + payload).digest() + payload
    with contextlib.suppress(InputError):  # a read-only or full disk only costs time
        write_atomically(cache_folder() / name, content, durable=False)
