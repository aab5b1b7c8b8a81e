"""From waveforms to spectrograms and cepstra, and back."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msjax._core.arguments import check_bool, check_choice, reject
from msjax.dataset.audio._base import AudioTensorOperation
from msjax.dataset.audio._enums import BorderType, MelType, NormMode, NormType, ScaleType, WindowType
from msjax.dataset.audio._filter_banks import create_dct, linear_fbanks, melscale_fbanks

_WINDOWS: dict[WindowType, Any] = {
    WindowType.BARTLETT: np.bartlett,
    WindowType.BLACKMAN: np.blackman,
    WindowType.HAMMING: np.hamming,
    WindowType.HANN: np.hanning,
    WindowType.KAISER: lambda length: np.kaiser(length, 12),
}


def padded(values: np.ndarray, width: int, mode: Any = "constant") -> np.ndarray:
    """`values` with `width` more at both ends of time."""
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(width, width)], mode)


class Spectrogram(AudioTensorOperation):
    """The short-time Fourier transform, of shape (..., frequency, time).

    Args:
        n_fft: The length of a frame.
        win_length: The length of the window in its middle; by default `n_fft`.
        hop_length: The step from frame to frame; by default half a window.
        pad: Zeros to add at both ends.
        window: The kind of window.
        power: The exponent of the magnitudes. With 0 the result is complex.
        normalized: Divide by the window's norm.
        center: Pad by `pad_mode`, so that frames are centred on their times.
        onesided: Leave out the negative frequencies.
    """

    def __init__(
        self,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
    ) -> None:
        self.n_fft, self.pad = self._count("n_fft", n_fft), self._count("pad", pad, 0)
        self.win_length = self._count("win_length", win_length or n_fft)
        if self.win_length > n_fft:
            reject(ValueError, self._name, "win_length", f"at most n_fft = {n_fft}", win_length)
        self.hop_length = self._count("hop_length", hop_length or self.win_length // 2)
        self.window = self._member("window", window, WindowType)
        self.pad_mode = self._member("pad_mode", pad_mode, BorderType)
        self.power = self._number("power", power, "[0, inf)")
        self.normalized = check_bool(self._name, "normalized", normalized)
        self.center = check_bool(self._name, "center", center)
        self.onesided = check_bool(self._name, "onesided", onesided)
        spare = n_fft - self.win_length
        self._taper = np.pad(_WINDOWS[self.window](self.win_length + 1)[:-1], (spare // 2, spare - spare // 2))
        self._norm = np.linalg.norm(self._taper) if normalized else 1
        self._bins = n_fft // 2 + 1 if onesided else n_fft

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        signal = padded(padded(waveform, self.pad), self.n_fft // 2 * self.center, self.pad_mode)
        if signal.shape[-1] < self.n_fft:
            reject(RuntimeError, self._name, "input", f"at least n_fft = {self.n_fft} long", waveform.shape)
        frames = sliding_window_view(signal, self.n_fft, -1)[..., :: self.hop_length, :] * (self._taper / self._norm)
        spectrum = (np.fft.rfft(frames) if self.onesided else np.fft.fft(frames)).swapaxes(-1, -2)
        return np.abs(spectrum) ** self.power if self.power else spectrum


class InverseSpectrogram(Spectrogram):
    """The waveform, of `length` samples if that is given, whose complex `Spectrogram` is closest to the input."""

    _axes = ("frequency", "time", "2")

    def __init__(
        self,
        length: int | None = None,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
    ) -> None:
        super().__init__(n_fft, win_length, hop_length, pad, window, 0, normalized, center, pad_mode, onesided)
        self.length = self._count("length", length or 0, 0)

    def _apply(self, spectrum: np.ndarray) -> np.ndarray:
        if spectrum.shape[-2] != self._bins:
            reject(RuntimeError, self._name, "input", f"of {self._bins} frequencies", spectrum.shape[-2])
        frames = np.fft.irfft(spectrum.swapaxes(-1, -2), self.n_fft) * (self._taper * self._norm)
        span, margin = self.n_fft + self.hop_length * (frames.shape[-2] - 1), self.n_fft // 2 * self.center
        kept = (
            slice(margin + self.pad, margin + self.pad + self.length) if self.length else slice(margin, span - margin)
        )
        sums = np.zeros((*frames.shape[:-2], max(span, kept.stop)))
        weights = (np.arange(sums.shape[-1]) >= span).astype(float)  # what no frame reaches stays 0
        for number, frame in enumerate(np.moveaxis(frames, -2, 0)):
            place = slice(number * self.hop_length, number * self.hop_length + self.n_fft)
            sums[..., place] += frame
            weights[place] += self._taper**2
        if weights[kept].min(initial=1) < 1e-11:
            raise RuntimeError(f"For '{self._name}', the windows leave gaps. Try 'center', or a shorter 'hop_length'.")
        return sums[..., kept] / weights[kept]


class SpectralCentroid(Spectrogram):
    """The mean frequency of each frame, weighted by magnitude, of shape (..., 1, time)."""

    def __init__(
        self,
        sample_rate: int,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
    ) -> None:
        super().__init__(n_fft, win_length, hop_length, pad, window, 1.0)
        self.sample_rate = self._count("sample_rate", sample_rate)

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        magnitudes = super()._apply(waveform)
        return np.linspace(0, self.sample_rate // 2, self._bins)[None] @ magnitudes / magnitudes.sum(-2, keepdims=True)


class MelScale(AudioTensorOperation):
    """Takes a spectrogram of `n_stft` frequencies to `n_mels` bands, by `melscale_fbanks`."""

    _axes = ("frequency", "time")

    def __init__(
        self,
        n_mels: int = 128,
        sample_rate: int = 16000,
        f_min: float = 0.0,
        f_max: float | None = None,
        n_stft: int = 201,
        norm: NormType = NormType.NONE,
        mel_type: MelType = MelType.HTK,
    ) -> None:
        self.n_mels, self.n_stft = n_mels, n_stft
        top = self._count("sample_rate", sample_rate) // 2 if f_max is None else f_max
        self._filters = melscale_fbanks(n_stft, f_min, top, n_mels, sample_rate, norm, mel_type).T

    def _apply(self, spectrogram: np.ndarray) -> np.ndarray:
        if spectrogram.shape[-2] != self.n_stft:
            reject(RuntimeError, self._name, "input", f"of n_stft = {self.n_stft} frequencies", spectrogram.shape)
        return self._filters @ spectrogram


class MelSpectrogram(Spectrogram):
    """`Spectrogram`, and then `MelScale`."""

    def __init__(
        self,
        sample_rate: int = 16000,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        f_min: float = 0.0,
        f_max: float | None = None,
        pad: int = 0,
        n_mels: int = 128,
        window: WindowType = WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
        norm: NormType = NormType.NONE,
        mel_scale: MelType = MelType.HTK,
    ) -> None:
        self._number("power", power, "(0, inf)")
        check_choice(self._name, "onesided", onesided, [True])
        super().__init__(n_fft, win_length, hop_length, pad, window, power, normalized, center, pad_mode)
        self.n_mels, self._scale = n_mels, MelScale(n_mels, sample_rate, f_min, f_max, self._bins, norm, mel_scale)

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return self._scale._apply(super()._apply(waveform))


class AmplitudeToDB(AudioTensorOperation):
    """Decibels relative to `ref_value`, of values no less than `amin`, down to `top_db` below the loudest channel."""

    _axes = ("frequency", "time")

    def __init__(
        self, stype: ScaleType = ScaleType.POWER, ref_value: float = 1.0, amin: float = 1e-10, top_db: float = 80.0
    ) -> None:
        self.stype = self._member("stype", stype, ScaleType)
        self.ref_value = self._number("ref_value", ref_value, "(0, inf)")
        self.amin, self.top_db = self._number("amin", amin, "(0, inf)"), self._number("top_db", top_db, "[0, inf]")

    def _apply(self, spectrogram: np.ndarray) -> np.ndarray:
        ratios = np.maximum(spectrogram, self.amin) / max(self.ref_value, self.amin)
        decibels = np.log10(ratios) * (10 if self.stype == ScaleType.POWER else 20)
        return np.maximum(decibels, decibels.max((-1, -2, -3)[: decibels.ndim], keepdims=True) - self.top_db)


class _Cepstrum(AudioTensorOperation):
    def _prepare(self, name: str, count: int, bands: int, dct_type: int, norm: NormMode, natural_log: bool) -> None:
        check_choice(self._name, "dct_type", dct_type, [2])
        if self._count(name, count) > bands:
            reject(ValueError, self._name, name, f"at most the number of bands, {bands}", count)
        self._cosines, self._natural_log = create_dct(count, bands, norm).T, natural_log

    def _of_bands(self, bands: np.ndarray) -> np.ndarray:
        return self._cosines @ (np.log(bands + 1e-6) if self._natural_log else AmplitudeToDB()._apply(bands))


class MFCC(_Cepstrum):
    """The cosine transform of a `MelSpectrogram(**melkwargs)`, in decibels or with `log_mels` natural logarithms."""

    def __init__(
        self,
        sample_rate: int = 16000,
        n_mfcc: int = 40,
        dct_type: int = 2,
        norm: NormMode = NormMode.ORTHO,
        log_mels: bool = False,
        melkwargs: dict[str, Any] | None = None,
    ) -> None:
        self._bands = MelSpectrogram(sample_rate, **melkwargs or {})
        self._prepare("n_mfcc", n_mfcc, self._bands.n_mels, dct_type, norm, check_bool("MFCC", "log_mels", log_mels))

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return self._of_bands(self._bands._apply(waveform))


class LFCC(_Cepstrum):
    """Like `MFCC`, with `n_filter` evenly spaced bands of a `Spectrogram(**speckwargs)`."""

    def __init__(
        self,
        sample_rate: int = 16000,
        n_filter: int = 128,
        n_lfcc: int = 40,
        f_min: float = 0.0,
        f_max: float | None = None,
        dct_type: int = 2,
        norm: NormMode = NormMode.ORTHO,
        log_lf: bool = False,
        speckwargs: dict[str, Any] | None = None,
    ) -> None:
        self._spectrogram = Spectrogram(**speckwargs or {})
        if not (self._spectrogram.onesided and self._spectrogram.power):
            reject(ValueError, "LFCC", "speckwargs", "one-sided, with a positive 'power'", speckwargs)
        top = self._count("sample_rate", sample_rate) // 2 if f_max is None else f_max
        self._filters = linear_fbanks(self._spectrogram._bins, f_min, top, n_filter, sample_rate).T
        self._prepare("n_lfcc", n_lfcc, n_filter, dct_type, norm, check_bool("LFCC", "log_lf", log_lf))

    def _apply(self, waveform: np.ndarray) -> np.ndarray:
        return self._of_bands(self._filters @ self._spectrogram._apply(waveform))
