"""Transforms of waveforms, whose samples lie between -1 and 1."""

import math
from collections.abc import Callable

import numpy as np

from msjax._core.arguments import reject
from msjax.dataset.audio._base import AudioTensorOperation
from msjax.dataset.audio._enums import FadeShape, GainType, ResampleMethod

_RISES: dict[FadeShape, Callable[[np.ndarray], np.ndarray]] = {
    FadeShape.LINEAR: lambda t: t,
    FadeShape.QUARTER_SINE: lambda t: np.sin(t * np.pi / 2),
    FadeShape.HALF_SINE: lambda t: np.sin(t * np.pi / 2) ** 2,
    FadeShape.LOGARITHMIC: lambda t: np.log10(0.1 + t) + 1,
    FadeShape.EXPONENTIAL: lambda t: t * 2 ** (t - 1),
}


class Gain(AudioTensorOperation):
    """Amplifies by `gain_db` decibels."""

    def __init__(self, gain_db: float = 1.0) -> None:
        self.gain_db = self._number("gain_db", gain_db)

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return waveform * 10 ** (self.gain_db / 20)


class Vol(AudioTensorOperation):
    """Amplifies, and clips to [-1, 1]."""

    def __init__(self, gain: float, gain_type: GainType = GainType.AMPLITUDE) -> None:
        self.gain_type = self._member("gain_type", gain_type, GainType)
        self.gain = self._number("gain", gain, "(-inf, inf)" if gain_type == GainType.DB else "[0, inf)")
        exponent = 0.5 if gain_type == GainType.POWER else 1
        self._factor = 10 ** (gain / 20) if gain_type == GainType.DB else gain**exponent

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return np.clip(waveform * self._factor, -1, 1)


class Contrast(AudioTensorOperation):
    """Compresses the dynamic range, so that a sound seems louder. The amount is from 0 to 100."""

    def __init__(self, enhancement_amount: float = 75.0) -> None:
        self.enhancement_amount = self._number("enhancement_amount", enhancement_amount, "[0, 100]")

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return np.sin(waveform * np.pi / 2 + self.enhancement_amount / 750 * np.sin(2 * np.pi * waveform))


class Fade(AudioTensorOperation):
    """Fades in over the first `fade_in_len` samples, and out over the last `fade_out_len`."""

    def __init__(self, fade_in_len: int = 0, fade_out_len: int = 0, fade_shape: FadeShape = FadeShape.LINEAR) -> None:
        self.fade_in_len = self._count("fade_in_len", fade_in_len, 0)
        self.fade_out_len = self._count("fade_out_len", fade_out_len, 0)
        self.fade_shape = self._member("fade_shape", fade_shape, FadeShape)

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        if (longer := max(self.fade_in_len, self.fade_out_len)) > (length := waveform.shape[-1]):
            reject(RuntimeError, "Fade", "input", f"at least {longer} samples long", waveform.shape)
        waveform[..., : self.fade_in_len] *= _RISES[self.fade_shape](np.linspace(0, 1, self.fade_in_len))
        waveform[..., length - self.fade_out_len :] *= _RISES[self.fade_shape](np.linspace(1, 0, self.fade_out_len))
        return waveform


class _MuLaw(AudioTensorOperation):
    def __init__(self, quantization_channels: int = 256) -> None:
        self.quantization_channels = self._count("quantization_channels", quantization_channels, 2)
        self._mu = quantization_channels - 1


class MuLawEncoding(_MuLaw):
    """Int32 codes below `quantization_channels`, which are finer for quiet samples."""

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        compressed = np.sign(waveform) * np.log1p(self._mu * np.abs(waveform)) / np.log1p(self._mu)
        return ((compressed + 1) / 2 * self._mu + 0.5).astype(np.int32)


class MuLawDecoding(_MuLaw):
    """Undoes `MuLawEncoding`."""

    def _apply(self, codes: np.ndarray) -> np.ndarray:
        compressed = 2 * codes / self._mu - 1
        return np.sign(compressed) * np.expm1(np.abs(compressed) * np.log1p(self._mu)) / self._mu


class Resample(AudioTensorOperation):
    """Changes the sample rate by windowed sinc interpolation.

    Args:
        lowpass_filter_width: The zero crossings on either side of the filter. More are sharper, and slower.
        rolloff: The cut-off, as a share of the lower of the two Nyquist frequencies.
        beta: The shape of Kaiser's window.
    """

    def __init__(
        self,
        orig_freq: float = 16000,
        new_freq: float = 16000,
        resample_method: ResampleMethod = ResampleMethod.SINC_INTERPOLATION,
        lowpass_filter_width: int = 6,
        rolloff: float = 0.99,
        beta: float | None = None,
    ) -> None:
        self.orig_freq = int(self._number("orig_freq", orig_freq, "[1, inf)"))
        self.new_freq = int(self._number("new_freq", new_freq, "[1, inf)"))
        self.resample_method = self._member("resample_method", resample_method, ResampleMethod)
        self.lowpass_filter_width = self._count("lowpass_filter_width", lowpass_filter_width)
        self.rolloff = self._number("rolloff", rolloff, "(0, 1]")
        self.beta = 14.769656459379492 if beta is None else self._number("beta", beta, "[0, inf)")

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        from scipy.signal import resample_poly

        if self.orig_freq == self.new_freq:
            return waveform
        common = math.gcd(self.orig_freq, self.new_freq)
        up, down = self.new_freq // common, self.orig_freq // common
        return resample_poly(waveform, up, down, -1, self._filter(self.rolloff / max(up, down)))

    def _filter(self, cutoff: float) -> np.ndarray:
        """The taps at the least common multiple of the rates, of whose Nyquist frequency `cutoff` is a share."""
        reach = int(self.lowpass_filter_width / cutoff)
        times = np.arange(-reach, reach + 1) * cutoff
        places = times / self.lowpass_filter_width
        if self.resample_method == ResampleMethod.KAISER_WINDOW:
            window = np.i0(self.beta * np.sqrt(np.maximum(1 - places**2, 0))) / np.i0(self.beta)
        else:
            window = np.cos(places * np.pi / 2) ** 2
        return cutoff * np.sinc(times) * window
