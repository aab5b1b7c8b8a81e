"""Encrypted MindRecord files. While a key is set, all files are written with it and must have been.

A file and its index are each a run of encrypted blocks, every one after its length (big-endian, 4 bytes). The length 0,
the name of the mode and "ENCRYPT" end it.
"""

import io
import mmap
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from msjax._core import encryption
from msjax._core.arguments import reject

Mode = str | Callable[[IO[bytes], int, IO[bytes], str], Any]

_MODE, _OWN_MODE, _END = "AES-GCM", b"UDF-ENC", b"ENCRYPT"
_settings: dict[str, Any] = {"key": None, "enc_mode": _MODE, "dec_mode": _MODE}


def set_enc_key(enc_key: str | None) -> None:
    """Encrypt and decrypt MindRecord files with a text of 16, 24 or 32 bytes. `None` turns that off."""
    if enc_key is not None and (not isinstance(enc_key, str) or len(enc_key.encode()) not in (16, 24, 32)):
        raise ValueError("For 'set_enc_key', 'enc_key' must be a str of 16, 24 or 32 bytes, or None.")
    _settings["key"] = enc_key


def _set_mode(name: str, mode: Mode) -> None:
    if mode != _MODE and not callable(mode):
        reject(ValueError, f"set_{name}", name, f"{_MODE!r} or a function", mode)
    _settings[name] = mode


def set_enc_mode(enc_mode: Mode = _MODE) -> None:
    """Encrypt with "AES-GCM", or by a function of the plain file, its size, the file to write and the key."""
    _set_mode("enc_mode", enc_mode)


def set_dec_mode(dec_mode: Mode | None = _MODE) -> None:
    """Like `set_enc_mode`, for reading. `None` means "AES-GCM"."""
    _set_mode("dec_mode", dec_mode or _MODE)


def _name_of(mode: Mode) -> bytes:
    return _OWN_MODE if callable(mode) else _MODE.encode()


def sealed(path: Path) -> Path:
    """`path`, or if a key is set, an encrypted copy beside it."""
    key, mode = _settings["key"], _settings["enc_mode"]
    if key is None:
        return path
    with path.open("rb") as plain, tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as target:
        if callable(mode):
            mode(plain, path.stat().st_size, target, key)
        else:
            while block := plain.read(encryption.BLOCK_BYTES):
                pieces = list(encryption.encrypted([block], encryption.Key(key.encode(), mode)))
                target.writelines([sum(map(len, pieces)).to_bytes(4), *pieces])
        target.write(bytes(4) + _name_of(mode) + _END)
    return Path(target.name)


def unsealed(path: Path) -> mmap.mmap | None:
    """The content of an encrypted file, held in one that has no name. This gives `None` if no key is set."""
    key, mode = _settings["key"], _settings["dec_mode"]
    if key is None:
        return None
    with path.open("rb") as source, tempfile.TemporaryFile() as plain:
        size = source.seek(0, os.SEEK_END)
        source.seek(max(size - 2 * len(_END), 0))
        if not (ending := source.read()).endswith(_END):
            raise ValueError("a key is set, but it is not encrypted or is cut short. See mindrecord.set_enc_key.")
        if ending != _name_of(mode) + _END:
            raise ValueError("it was encrypted in another way than the one given to mindrecord.set_dec_mode.")
        source.seek(0)
        if callable(mode):
            mode(source, size - len(_END), plain, key)
        else:
            while length := int.from_bytes(source.read(4)):
                block: Any = io.BufferedReader(io.BytesIO(source.read(min(length, 2 * encryption.BLOCK_BYTES))))
                plain.write(encryption.decrypted(block, encryption.Key(key.encode(), mode)).read())
        plain.flush()
        return mmap.mmap(plain.fileno(), 0, access=mmap.ACCESS_READ)
