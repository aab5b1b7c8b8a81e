"""Matrices that take a spectrum to fewer bands, and those to cepstral coefficients."""

import numpy as np

from msjax._core.arguments import check_choice, check_float, check_int
from msjax.dataset.audio._enums import MelType, NormMode, NormType

_HERTZ_PER_MEL, _KNEE, _LOG_STEP = 200 / 3, 15, np.log(6.4) / 27  # Slaney's scale, whose knee is at 1 kHz


def _to_mel(hertz: float, scale: MelType) -> float:
    if scale == MelType.HTK:
        return np.log1p(hertz / 700)  # without the usual factor, which cancels
    return hertz / _HERTZ_PER_MEL if hertz < 1000 else _KNEE + np.log(hertz / 1000) / _LOG_STEP


def _to_hertz(mels: np.ndarray, scale: MelType) -> np.ndarray:
    if scale == MelType.HTK:
        return 700 * np.expm1(mels)
    return np.where(mels < _KNEE, mels * _HERTZ_PER_MEL, 1000 * np.exp(_LOG_STEP * (mels - _KNEE)))


def _band(owner: str, f_min: float, f_max: float) -> tuple[float, float]:
    return check_float(owner, "f_min", f_min, "[0, inf)"), check_float(owner, "f_max", f_max, f"({f_min}, inf)")


def _triangles(owner: str, corners: np.ndarray, n_freqs: int, sample_rate: int) -> np.ndarray:
    """A column for each three neighbouring corners, which is 1 at the middle one and 0 outside the others."""
    top = check_int(owner, "sample_rate", sample_rate, 1) // 2
    frequencies = np.linspace(0, top, check_int(owner, "n_freqs", n_freqs, 1))
    return np.stack([np.interp(frequencies, corners[i : i + 3], (0, 1, 0)) for i in range(len(corners) - 2)], 1)


def linear_fbanks(n_freqs: int, f_min: float, f_max: float, n_filter: int, sample_rate: int) -> np.ndarray:
    """Evenly spaced triangular filters, of shape (n_freqs, n_filter)."""
    owner = "linear_fbanks"
    corners = np.linspace(*_band(owner, f_min, f_max), check_int(owner, "n_filter", n_filter, 1) + 2)
    return _triangles(owner, corners, n_freqs, sample_rate).astype(np.float32)


def melscale_fbanks(
    n_freqs: int,
    f_min: float,
    f_max: float,
    n_mels: int,
    sample_rate: int,
    norm: NormType = NormType.NONE,
    mel_type: MelType = MelType.HTK,
) -> np.ndarray:
    """Triangular filters that are evenly spaced on the mel scale, of shape (n_freqs, n_mels)."""
    owner = "melscale_fbanks"
    check_choice(owner, "mel_type", mel_type, list(MelType))
    low, high = (_to_mel(hertz, mel_type) for hertz in _band(owner, f_min, f_max))
    corners = _to_hertz(np.linspace(low, high, check_int(owner, "n_mels", n_mels, 1) + 2), mel_type)
    by_area = check_choice(owner, "norm", norm, list(NormType)) == NormType.SLANEY
    heights = 2 / (corners[2:] - corners[:-2]) if by_area else 1
    return (_triangles(owner, corners, n_freqs, sample_rate) * heights).astype(np.float32)


def create_dct(n_mfcc: int, n_mels: int, norm: NormMode = NormMode.NONE) -> np.ndarray:
    """The matrix of the cosine transform of type II, of shape (n_mels, n_mfcc)."""
    bands = np.arange(check_int("create_dct", "n_mels", n_mels, 1))[:, None]
    orders = np.arange(check_int("create_dct", "n_mfcc", n_mfcc, 1))
    orthonormal = check_choice("create_dct", "norm", norm, list(NormMode)) == NormMode.ORTHO
    scales = np.sqrt(np.where(orders, 2, 1) / n_mels) if orthonormal else 2
    return (np.cos(np.pi / n_mels * (bands + 0.5) * orders) * scales).astype(np.float32)
