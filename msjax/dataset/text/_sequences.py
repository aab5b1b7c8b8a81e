"""Transforms of sequences of tokens."""

from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax.dataset.text._vocab import Vocab
from msjax.dataset.transforms._base import TensorOperation


def to_str(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """An array of byte strings as one of strings."""
    return (
        array if check_type("to_str", "array", array, np.ndarray).dtype.kind == "U" else np.char.decode(array, encoding)
    )


def to_bytes(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """An array of strings as one of byte strings."""
    is_bytes = check_type("to_bytes", "array", array, np.ndarray).dtype.kind == "S"
    return array if is_bytes else np.char.encode(array, encoding)


class Lookup(TensorOperation):
    """Replaces tokens by their ids. One that the vocabulary lacks counts as `unknown_token`, or is an error."""

    def __init__(self, vocab: Vocab, unknown_token: str | None = None, data_type: Any = dtypes.int32) -> None:
        self._ids, self.data_type = check_type("Lookup", "vocab", vocab, Vocab)._ids, dtypes.as_type(data_type).dtype
        if unknown_token is not None and unknown_token not in self._ids:
            reject(RuntimeError, "Lookup", "unknown_token", "in the vocabulary", unknown_token)
        self._unknown = -1 if unknown_token is None else self._ids[unknown_token]

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        words = to_str(tokens).ravel().tolist() if tokens.size else []
        ids = [self._ids.get(word, self._unknown) for word in words]
        if -1 in ids:
            reject(RuntimeError, "Lookup", "input", "in the vocabulary, without 'unknown_token'", words[ids.index(-1)])
        return np.array(ids, self.data_type).reshape(tokens.shape)


class ToNumber(TensorOperation):
    """Parses strings as numbers."""

    def __init__(self, data_type: Any) -> None:
        self.data_type = dtypes.as_type(data_type).dtype

    def _apply(self, strings: np.ndarray) -> np.ndarray:
        try:
            return strings.astype(self.data_type)
        except (ValueError, OverflowError) as error:
            raise RuntimeError(f"For 'ToNumber', the input must spell numbers of {self.data_type}: {error}") from None


class AddToken(TensorOperation):
    """Adds a token at the start or the end of the last axis."""

    def __init__(self, token: str, begin: bool = True) -> None:
        self.token, self.begin = check_type("AddToken", "token", token, str), check_bool("AddToken", "begin", begin)

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        added = np.full((*tokens.shape[:-1], 1), self.token)
        return np.concatenate([added, tokens] if self.begin else [tokens, added], -1)


class Truncate(TensorOperation):
    """Cuts the last axis to `max_seq_len`."""

    def __init__(self, max_seq_len: int) -> None:
        self.max_seq_len = check_int("Truncate", "max_seq_len", max_seq_len, 1)

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        return tokens[..., : self.max_seq_len]


class TruncateSequencePair(TensorOperation):
    """Shortens the longer of two sequences until they have `max_length` items together."""

    def __init__(self, max_length: int) -> None:
        self.max_length = check_int("TruncateSequencePair", "max_length", max_length, 0)

    def _apply(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = min(len(first), max(self.max_length - len(second), (self.max_length + 1) // 2))
        return first[:kept], second[: self.max_length - kept]
