"""Vocabularies, tokenizers and other transforms of text."""

from msjax.dataset.text._sequences import (
    AddToken as AddToken,
    Lookup as Lookup,
    ToNumber as ToNumber,
    Truncate as Truncate,
    TruncateSequencePair as TruncateSequencePair,
    to_bytes as to_bytes,
    to_str as to_str,
)
from msjax.dataset.text._tokenizers import (
    BasicTokenizer as BasicTokenizer,
    BertTokenizer as BertTokenizer,
    NormalizeForm as NormalizeForm,
    PythonTokenizer as PythonTokenizer,
    UnicodeCharTokenizer as UnicodeCharTokenizer,
    WhitespaceTokenizer as WhitespaceTokenizer,
    WordpieceTokenizer as WordpieceTokenizer,
)
from msjax.dataset.text._vocab import Vocab as Vocab
