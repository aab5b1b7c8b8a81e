"""MindSpore's encrypted files: blocks of 64 MiB, each with its own header and IV."""

import dataclasses
import io
import os
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from msjax._core.arguments import check_choice, check_type
from msjax._support.errors import FormatError

BLOCK_BYTES = 64 * 2**20
MAGICS = {"AES-GCM": b"\xd8\x5e\x3a\x7f", "AES-CBC": b"\xd9\x5e\x3a\x7f", "SM4-CBC": b"\xda\x5e\x3a\x7f"}
_HEADER = struct.Struct("<II16sI")  # the bytes that follow this field, the IV's length, the IV, the ciphertext's length
_UNIT = 16  # the bytes in an IV, a GCM tag and a cipher block
_NONCE_BYTES = 12


@dataclasses.dataclass(frozen=True)
class Key:
    """A secret and the mode to use it in."""

    secret: bytes = dataclasses.field(repr=False)
    mode: str

    def cipher(self, iv: bytes, tag: bytes | None = None) -> Any:
        """The `cryptography` Cipher for one block."""
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        algorithm = (algorithms.SM4 if self.mode == "SM4-CBC" else algorithms.AES)(self.secret)
        return Cipher(algorithm, modes.GCM(iv[:_NONCE_BYTES], tag) if self.mode == "AES-GCM" else modes.CBC(iv))


def as_key(owner: str, prefix: str, secret: Any, mode: str) -> Key | None:
    """The arguments `{prefix}_key` and `{prefix}_mode`, checked. No message shows the secret."""
    check_type(owner, f"{prefix}_mode", mode, str)
    if secret is None:
        return None
    if not isinstance(secret, bytes):
        raise TypeError(f"For '{owner}', '{prefix}_key' must be bytes, but got {type(secret).__name__}.")
    lengths = [16] if check_choice(owner, f"{prefix}_mode", mode, MAGICS) == "SM4-CBC" else [16, 24, 32]
    if len(secret) not in lengths:
        raise ValueError(f"For '{owner}', the length of '{prefix}_key' must be one of {lengths}, not {len(secret)}.")
    return Key(secret, mode)


def encrypted(pieces: Iterable[bytes | memoryview], key: Key) -> Iterator[bytes]:
    """The pieces of the encrypted file."""
    block = bytearray()
    for piece in pieces:
        rest = memoryview(piece)
        while len(rest) >= (room := BLOCK_BYTES - len(block)):
            block += rest[:room]
            yield from _seal(block, key)
            block, rest = bytearray(), rest[room:]
        block += rest
    if block:
        yield from _seal(block, key)


def _seal(block: bytearray, key: Key) -> tuple[bytes, bytes]:
    from cryptography.hazmat.primitives.padding import PKCS7

    iv, authenticated = os.urandom(_UNIT), key.mode == "AES-GCM"
    if not authenticated:
        padder = PKCS7(8 * _UNIT).padder()
        block = bytearray(padder.update(bytes(block)) + padder.finalize())
    encryptor = key.cipher(iv).encryptor()
    text = encryptor.update(block) + encryptor.finalize()
    header = _HEADER.pack(_HEADER.size - 4 + len(text), _UNIT, iv, len(text))
    return MAGICS[key.mode] + (encryptor.tag if authenticated else b"") + header, text


def decrypted(file: io.BufferedReader, key: Key | None) -> io.BufferedReader:
    """The plain content of `file`, which must be encrypted if and only if there is a key."""
    mode = next((mode for mode, magic in MAGICS.items() if file.peek(4).startswith(magic)), None)
    if key is None and mode is None:
        return file
    if mode is None:
        raise FormatError("a key was given, but it is not encrypted")
    if key is None or key.mode != mode:
        raise FormatError(f"it is encrypted, and needs its key and the mode {mode!r}")
    return io.BufferedReader(_Decrypting(file, key))


class _Decrypting(io.RawIOBase):
    def __init__(self, file: io.BufferedReader, key: Key) -> None:
        self._file, self._key, self._block = file, key, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._block.readinto(buffer)) and self._file.peek(1):
            self._block = io.BytesIO(self._next_block())
        return count

    def _take(self, count: int) -> bytes:
        if len(data := self._file.read(count)) != count:
            raise FormatError(f"it is cut short inside an encrypted block, at byte {self._file.tell()}")
        return data

    def _next_block(self) -> bytes:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.padding import PKCS7

        magic, tag = self._take(4), self._take(_UNIT) if self._key.mode == "AES-GCM" else None
        total, iv_length, iv, length = _HEADER.unpack(self._take(_HEADER.size))
        expected = (MAGICS[self._key.mode], _HEADER.size - 4 + length, _UNIT)
        if (magic, total, iv_length) != expected or length > BLOCK_BYTES + _UNIT:
            raise FormatError(f"the header of an encrypted block is damaged, before byte {self._file.tell()}")
        text, decryptor = self._take(length), self._key.cipher(iv, tag).decryptor()
        try:
            plain = decryptor.update(text) + decryptor.finalize()
            if tag is None:
                unpadder = PKCS7(8 * _UNIT).unpadder()
                plain = unpadder.update(plain) + unpadder.finalize()
        except (InvalidTag, ValueError):
            raise FormatError("the key is wrong, or the file is damaged") from None
        return plain
