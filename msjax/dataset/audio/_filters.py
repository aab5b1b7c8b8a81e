"""Recursive filters. The biquads have the coefficients of Bristow-Johnson's "Audio EQ Cookbook"."""

import math
from collections.abc import Sequence

import numpy as np

from msjax._core.arguments import check_bool, check_type, reject
from msjax.dataset.audio._base import AudioTensorOperation


class LFilter(AudioTensorOperation):
    """The filter with the denominator `a_coeffs` and the numerator `b_coeffs`. `clamp` clips to [-1, 1]."""

    def __init__(self, a_coeffs: Sequence[float], b_coeffs: Sequence[float], clamp: bool = True) -> None:
        self.a_coeffs, self.b_coeffs = (
            [self._number(name, value) for value in check_type(self._name, name, values, list, tuple)]
            for name, values in (("a_coeffs", a_coeffs), ("b_coeffs", b_coeffs))
        )
        if not (any(a_coeffs[:1]) and b_coeffs):
            reject(ValueError, self._name, "a_coeffs", "led by a number other than 0, with some 'b_coeffs'", a_coeffs)
        self.clamp = check_bool(self._name, "clamp", clamp)

    def _filtered(self, waveform: np.ndarray) -> np.ndarray:
        from scipy.signal import lfilter

        return lfilter(self.b_coeffs, self.a_coeffs, waveform)

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return np.clip(self._filtered(waveform), -1, 1) if self.clamp else self._filtered(waveform)


class Filtfilt(LFilter):
    """`LFilter` forwards and then backwards, which shifts no phase."""

    def _filtered(self, waveform: np.ndarray) -> np.ndarray:
        return super()._filtered(super()._filtered(waveform)[..., ::-1])[..., ::-1]


class Biquad(LFilter):
    """`LFilter` of the second order."""

    def __init__(self, b0: float, b1: float, b2: float, a0: float, a1: float, a2: float) -> None:
        super().__init__([a0, a1, a2], [b0, b1, b2])

    def _tuned(self, sample_rate: int, frequency: float, quality: float) -> tuple[float, float]:
        """The cosine of the frequency's angle, and the half bandwidth."""
        angle = math.tau * self._number("frequency", frequency) / self._count("sample_rate", sample_rate)
        return math.cos(angle), math.sin(angle) / 2 / self._number("Q", quality, "(0, 1]")


class LowpassBiquad(Biquad):
    """Keeps what lies below `cutoff_freq`."""

    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None:
        cos, width = self._tuned(sample_rate, cutoff_freq, Q)
        super().__init__((1 - cos) / 2, 1 - cos, (1 - cos) / 2, 1 + width, -2 * cos, 1 - width)


class HighpassBiquad(Biquad):
    """Keeps what lies above `cutoff_freq`."""

    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None:
        cos, width = self._tuned(sample_rate, cutoff_freq, Q)
        super().__init__((1 + cos) / 2, -1 - cos, (1 + cos) / 2, 1 + width, -2 * cos, 1 - width)


class BandpassBiquad(Biquad):
    """Keeps what lies near `central_freq`, where the gain is 1, or with `const_skirt_gain` `Q`."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707, const_skirt_gain: bool = False) -> None:
        cos, width = self._tuned(sample_rate, central_freq, Q)
        height = width * Q if check_bool(self._name, "const_skirt_gain", const_skirt_gain) else width
        super().__init__(height, 0, -height, 1 + width, -2 * cos, 1 - width)


class BandrejectBiquad(Biquad):
    """Removes what lies near `central_freq`."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None:
        cos, width = self._tuned(sample_rate, central_freq, Q)
        super().__init__(1, -2 * cos, 1, 1 + width, -2 * cos, 1 - width)


class AllpassBiquad(Biquad):
    """Shifts the phase around `central_freq`, and changes no magnitude."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None:
        cos, width = self._tuned(sample_rate, central_freq, Q)
        super().__init__(1 - width, -2 * cos, 1 + width, 1 + width, -2 * cos, 1 - width)


class EqualizerBiquad(Biquad):
    """Amplifies what lies near `center_freq` by `gain` decibels."""

    def __init__(self, sample_rate: int, center_freq: float, gain: float, Q: float = 0.707) -> None:
        (cos, width), root = self._tuned(sample_rate, center_freq, Q), 10 ** (self._number("gain", gain) / 40)
        super().__init__(1 + width * root, -2 * cos, 1 - width * root, 1 + width / root, -2 * cos, 1 - width / root)


class _Shelf(Biquad):
    def __init__(self, sample_rate: int, gain: float, frequency: float, quality: float, side: int) -> None:
        """`side` is 1 for the low frequencies, and -1 for the high ones."""
        (cos, width), root = self._tuned(sample_rate, frequency, quality), 10 ** (self._number("gain", gain) / 40)

        def terms(level: float) -> list[float]:
            outer, slope = level + 1 - (level - 1) * side * cos, 2 * math.sqrt(level) * width
            return [outer + slope, 2 * (side * (level - 1) - (level + 1) * cos), outer - slope]

        super().__init__(*terms(root), *terms(1 / root))


class BassBiquad(_Shelf):
    """Amplifies what lies below `central_freq` by `gain` decibels."""

    def __init__(self, sample_rate: int, gain: float, central_freq: float = 100.0, Q: float = 0.707) -> None:
        super().__init__(sample_rate, gain, central_freq, Q, 1)


class TrebleBiquad(_Shelf):
    """Amplifies what lies above `central_freq` by `gain` decibels."""

    def __init__(self, sample_rate: int, gain: float, central_freq: float = 3000, Q: float = 0.707) -> None:
        super().__init__(sample_rate, gain, central_freq, Q, -1)
