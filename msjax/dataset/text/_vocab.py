"""`Vocab`: tokens and their ids."""

import collections
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax.dataset._dataset import Dataset, Names
from msjax.dataset._files import FilePath, all_lines
from msjax.dataset._plan import Epoch


class Vocab:
    """Tokens and their ids. `special_tokens` get the first ids, or without `special_first` the last."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._tokens: dict[int, str] = {}

    @classmethod
    def from_dict(cls, word_dict: dict[str, int]) -> Self:
        """A vocabulary with these ids."""
        vocab = cls()
        for word, number in check_type("from_dict", "word_dict", word_dict, dict).items():
            vocab._ids[check_type("Vocab", "word", word, str)] = check_int("from_dict", "word_dict", number, 0)
            vocab._tokens[number] = word
        return vocab

    @classmethod
    def from_list(
        cls, word_list: Sequence[str], special_tokens: Sequence[str] | None = None, special_first: bool = True
    ) -> Self:
        """A vocabulary that numbers the words in order."""
        words, special = check_type("from_list", "word_list", word_list, list, tuple), special_tokens or ()
        words = [*special, *words] if check_bool("Vocab", "special_first", special_first) else [*words, *special]
        if repeated := [word for word, count in collections.Counter(words).items() if count > 1]:
            reject(ValueError, "Vocab", "words", "distinct", repeated)
        return cls.from_dict({word: number for number, word in enumerate(words)})

    @classmethod
    def from_file(
        cls,
        file_path: FilePath,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Self:
        """A vocabulary of the first `vocab_size` lines of a file, each up to `delimiter`. An empty one counts too."""
        words = [line.partition(delimiter)[0] if delimiter else line for line in all_lines(Path(file_path))]
        return cls.from_list(words[: None if vocab_size == -1 else vocab_size], special_tokens, special_first)

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        columns: Names = None,
        freq_range: tuple[int | None, int | None] | None = None,
        top_k: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Self:
        """A vocabulary of the `top_k` commonest tokens whose counts lie in `freq_range`, the commonest first."""
        rows = (dataset.project(columns) if columns else dataset)._run_(Epoch())
        counts = collections.Counter(word for row in rows for cell in row for word in cell.ravel().tolist())
        low, high = freq_range or (None, None)
        words = [w for w, n in counts.items() if (low or 0) <= n <= (high or n) and w not in (special_tokens or ())]
        words.sort(key=lambda word: (-counts[word], word))
        return cls.from_list(words[:top_k], special_tokens, special_first)

    def vocab(self) -> dict[str, int]:
        """The id of each token."""
        return dict(self._ids)

    def tokens_to_ids(self, tokens: Any) -> int | list[int]:
        """The id of each token, or -1. A single one comes without a list."""
        ids = [self._ids.get(token, -1) for token in np.ravel(tokens).tolist()]
        return ids[0] if len(ids) == 1 else ids

    def ids_to_tokens(self, ids: Any) -> str | list[str]:
        """The token of each id, or "". A single one comes without a list."""
        tokens = [self._tokens.get(number, "") for number in np.ravel(ids).tolist()]
        return tokens[0] if len(tokens) == 1 else tokens
