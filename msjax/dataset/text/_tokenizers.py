"""Transforms that cut a string into tokens. `with_offsets` adds where each starts and ends, in bytes of UTF-8."""

import enum
import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax.dataset.text._sequences import to_str
from msjax.dataset.text._vocab import Vocab
from msjax.dataset.transforms._base import TensorOperation

Token = tuple[str, int, int]
_SPECIAL = re.compile(r"(\[(?:CLS|SEP|UNK|PAD|MASK|unused\d+)\])")
_IDEOGRAPH = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ceaf\U0002f800-\U0002fa1f]")


class NormalizeForm(enum.IntEnum):
    """Unicode's normal forms."""

    NONE = 0
    NFC = 1
    NFKC = 2
    NFD = 3
    NFKD = 4


def _size(text: str) -> int:
    return len(text.encode())


def _one_string(owner: str, text: np.ndarray) -> str:
    if text.ndim or text.dtype.kind not in "SU":
        reject(RuntimeError, owner, "input", "a single string", text)
    return str(to_str(text))


def _matches(pattern: str, text: str) -> Iterator[Token]:
    done = offset = 0
    for match in re.finditer(pattern, text, re.DOTALL):
        start = offset + _size(text[done : match.start()])
        done, offset = match.end(), start + _size(match[0])
        yield match[0], start, offset


class _Tokenizer(TensorOperation):
    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = check_bool(self._name, "with_offsets", with_offsets)

    def _tokens(self, text: np.ndarray) -> Iterator[Token]:
        raise NotImplementedError

    def _apply(self, text: np.ndarray) -> Any:
        tokens, *offsets = zip(*(list(self._tokens(text)) or [("", 0, 0)]), strict=True)
        return (np.array(tokens), *np.array(offsets, np.uint32)) if self.with_offsets else np.array(tokens)


class UnicodeCharTokenizer(_Tokenizer):
    """Cuts into characters."""

    def _tokens(self, text: np.ndarray) -> Iterator[Token]:
        return _matches(".", _one_string(self._name, text))


class WhitespaceTokenizer(_Tokenizer):
    """Cuts at white space."""

    def _tokens(self, text: np.ndarray) -> Iterator[Token]:
        return _matches(r"[\S\x1c-\x1f]+", _one_string(self._name, text))  # white space to Python, but not to Unicode


class BasicTokenizer(_Tokenizer):
    """Cuts at white space, and around punctuation and Chinese characters, as BERT does.

    `lower_case` also removes accents. `preserve_unused_token` keeps the likes of [CLS] whole.
    """

    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.lower_case, self.keep_whitespace = lower_case, keep_whitespace
        self.normalization_form = check_type(self._name, "normalization_form", normalization_form, NormalizeForm)
        self.preserve_unused_token = preserve_unused_token

    def _normalized(self, text: str) -> str:
        if self.lower_case:
            text = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", text).casefold())
            text = "".join(char for char in text if unicodedata.category(char) != "Mn")
        elif self.normalization_form:
            text = unicodedata.normalize(self.normalization_form.name, text)  # type: ignore[arg-type]
        return "".join(" " if unicodedata.category(char) in ("Cc", "Cf") else char for char in text)

    def _tokens(self, text: np.ndarray) -> Iterator[Token]:
        whole, offset = _one_string(self._name, text), 0
        for number, part in enumerate(_SPECIAL.split(whole) if self.preserve_unused_token else [whole]):
            pieces = [part]
            if number % 2 == 0:  # NUL, which normalizing has removed, marks the cuts
                marked = "".join(f"\0{char}\0" if _stands_alone(char) else char for char in self._normalized(part))
                pieces = re.findall(r"\s+|[^\s\0]+", marked)
            for piece in pieces:
                if self.keep_whitespace or not piece.isspace():
                    yield piece, offset, offset + _size(piece)
                offset += _size(piece)


def _stands_alone(char: str) -> bool:
    return char in string.punctuation or unicodedata.category(char)[0] == "P" or bool(_IDEOGRAPH.match(char))


class WordpieceTokenizer(_Tokenizer):
    """Cuts words into the longest pieces that the vocabulary has. A word that cannot be cut is `unknown_token`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.vocab = check_type(self._name, "vocab", vocab, Vocab)
        self.max_bytes_per_token = check_int(self._name, "max_bytes_per_token", max_bytes_per_token, 0)
        self.suffix_indicator, self.unknown_token = suffix_indicator, unknown_token

    def _words(self, text: np.ndarray) -> Iterator[Token]:
        return ((word, 0, 0) for word in to_str(text).ravel().tolist())

    def _tokens(self, text: np.ndarray) -> Iterator[Token]:
        for word, offset, _ in self._words(text):
            pieces = self._pieces(word, offset) if _size(word) <= self.max_bytes_per_token else []
            yield from pieces or [(self.unknown_token or word, offset, offset + _size(word))]

    def _pieces(self, word: str, offset: int) -> list[Token]:
        pieces, start = [], 0
        while start < len(word):
            mark = self.suffix_indicator if start else ""
            end = next((end for end in range(len(word), start, -1) if mark + word[start:end] in self.vocab._ids), 0)
            if not end:
                return []
            pieces.append((mark + word[start:end], offset + _size(word[:start]), offset + _size(word[:end])))
            start = end
        return pieces


class BertTokenizer(WordpieceTokenizer):
    """`BasicTokenizer`, and then `WordpieceTokenizer`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(vocab, suffix_indicator, max_bytes_per_token, unknown_token, with_offsets)
        self._basic = BasicTokenizer(lower_case, keep_whitespace, normalization_form, preserve_unused_token)

    def _words(self, text: np.ndarray) -> Iterator[Token]:
        return self._basic._tokens(text)


class PythonTokenizer:
    """Cuts with a function from a string to a list of them."""

    def __init__(self, tokenizer: Callable[[str], Sequence[str]]) -> None:
        if not callable(tokenizer):
            reject(TypeError, "PythonTokenizer", "tokenizer", "callable", tokenizer)
        self.tokenizer = tokenizer

    def __call__(self, in_array: Any) -> np.ndarray:
        return np.array(self.tokenizer(_one_string("PythonTokenizer", np.asarray(in_array))))
