"""Metrics of language models and translations."""

import functools
import math
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int
from msjax._metrics.metric import Metric, RunningMean, rearrange_inputs


class Perplexity(RunningMean):
    """exp(-mean log p) of the labels under probabilities (..., C). Labels equal to `ignore_label` do not count."""

    def __init__(self, ignore_label: int | None = None) -> None:
        super().__init__()
        self.ignore_label = None if ignore_label is None else check_int("Perplexity", "ignore_label", ignore_label)

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        preds, labels = self._arrays(inputs, "preds", "labels")
        if labels.size != math.prod(preds.shape[:-1]):
            raise RuntimeError(f"For 'Perplexity', 'preds' of shape {preds.shape} do not fit 'labels' {labels.shape}.")
        rows = np.flatnonzero(labels != self.ignore_label)
        classes = self._check_classes("labels", labels.ravel()[rows], preds.shape[-1])
        likelihoods = preds.reshape(labels.size, -1)[rows, classes].astype(np.float64)
        self._add(-np.log(np.maximum(likelihoods, 1e-10)).sum(), len(rows))

    def eval(self) -> float:
        return math.exp(super().eval())


def _grams(words: Sequence[Any], n: int) -> Counter[tuple[Any, ...]]:
    return Counter(zip(*(words[start:] for start in range(n)), strict=False))


class BleuScore(Metric):
    """The BLEU of a corpus. `update` takes translations as lists of tokens, and a list of references for each.

    Args:
        n_gram: The longest run of tokens that is compared, from 1 to 4.
        smooth: Add one to the counts of matches and of runs.
    """

    def __init__(self, n_gram: int = 4, smooth: bool = False) -> None:
        self.n_gram = check_choice("BleuScore", "n_gram", check_int("BleuScore", "n_gram", n_gram), range(1, 5))
        self.smooth = check_bool("BleuScore", "smooth", smooth)
        self.clear()

    def clear(self) -> None:
        self._matches, self._runs = np.zeros(self.n_gram), np.zeros(self.n_gram)
        self._sentences = self._reference_length = 0

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        candidates, all_references = self._check_count(inputs, "candidate_corpus", "reference_corpus")
        if len(candidates) != len(all_references):
            raise ValueError(f"BleuScore got {len(candidates)} translations, but references for {len(all_references)}.")
        for candidate, references in zip(candidates, all_references, strict=True):
            self._sentences += 1
            self._reference_length += min(map(len, references), key=lambda length: abs(length - len(candidate)))
            for index in range(self.n_gram):
                found = _grams(candidate, index + 1)
                allowed = functools.reduce(operator.or_, (_grams(each, index + 1) for each in references))
                self._matches[index] += (found & allowed).total()
                self._runs[index] += found.total()

    def eval(self) -> float:
        self._check_updated(self._sentences)
        if not self._matches.all():
            return 0.0
        log_precision = np.log((self._matches + self.smooth) / (self._runs + self.smooth)).mean()
        return math.exp(log_precision + min(0, 1 - self._reference_length / self._runs[0]))
