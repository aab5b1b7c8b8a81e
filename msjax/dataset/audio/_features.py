"""Transforms of spectrograms."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msjax._core.arguments import check_bool, check_choice, reject
from msjax.dataset._seeding import draws
from msjax.dataset.audio._base import AudioTensorOperation
from msjax.dataset.audio._enums import BorderType
from msjax.dataset.audio._spectra import padded


class Angle(AudioTensorOperation):
    """The phase of complex numbers."""

    _axes = ("2",)

    def _apply(self, values: np.ndarray) -> Any:
        return np.angle(values)


class ComplexNorm(AudioTensorOperation):
    """The magnitude of complex numbers, to a power."""

    _axes = ("2",)

    def __init__(self, power: float = 1.0) -> None:
        self.power = self._number("power", power, "[0, inf)")

    def _apply(self, values: np.ndarray) -> Any:
        return np.abs(values) ** self.power


class Magphase(ComplexNorm):
    """Both `ComplexNorm` and `Angle`."""

    def _apply(self, values: np.ndarray) -> Any:
        return super()._apply(values), np.angle(values)


class DBToAmplitude(AudioTensorOperation):
    """From decibels relative to `ref` to powers, or with a `power` of 0.5 to amplitudes."""

    def __init__(self, ref: float, power: float) -> None:
        self.ref, self.power = self._number("ref", ref), self._number("power", power)

    def _apply(self, decibels: np.ndarray) -> np.ndarray:
        return self.ref * 10 ** (decibels * self.power / 10)


class ComputeDeltas(AudioTensorOperation):
    """The slope in time of a line that is fitted to `win_length` frames."""

    _axes = ("frequency", "time")

    def __init__(self, win_length: int = 5, pad_mode: BorderType = BorderType.EDGE) -> None:
        self.win_length = self._count("win_length", win_length, 3)
        self.pad_mode = self._member("pad_mode", pad_mode, BorderType)

    def _apply(self, spectrogram: np.ndarray) -> np.ndarray:
        reach = (self.win_length - 1) // 2
        offsets = np.arange(-reach, reach + 1)
        neighbours = sliding_window_view(padded(spectrogram, reach, self.pad_mode), len(offsets), -1)
        return neighbours @ offsets / (offsets @ offsets)


class MaskAlongAxis(AudioTensorOperation):
    """Sets `mask_width` frequencies (`axis` 1) or frames (`axis` 2), from `mask_start`, to `mask_value`."""

    _axes = ("frequency", "time")
    _random = False

    def __init__(self, mask_start: int, mask_width: int, mask_value: float, axis: int) -> None:
        self.mask_start = self._count("mask_start", mask_start, 0)
        self.mask_width = self._count("mask_width", mask_width, 0)
        self.mask_value = self._number("mask_value", mask_value)
        self.axis = check_choice(self._name, "axis", axis, [1, 2])

    def _apply(self, spectrogram: np.ndarray) -> np.ndarray:
        lines = np.moveaxis(spectrogram, self.axis - 3, 0)
        start, width = 0 if self._random else self.mask_start, self.mask_width
        if start + width > len(lines):
            reject(RuntimeError, self._name, "input", f"{start + width} long on the masked axis", spectrogram.shape)
        if self._random:
            width = draws().randint(0, width)
            start = draws().randint(0, len(lines) - width)
        lines[start : start + width] = self.mask_value
        return spectrogram


class MaskAlongAxisIID(MaskAlongAxis):
    """`MaskAlongAxis` at a random place, with a random width up to `mask_param`."""

    _random = True

    def __init__(self, mask_param: int, mask_value: float, axis: int) -> None:
        super().__init__(0, self._count("mask_param", mask_param, 0), mask_value, axis)


class FrequencyMasking(MaskAlongAxis):
    """`MaskAlongAxis` of frequencies, or with `iid_masks` `MaskAlongAxisIID`."""

    def __init__(
        self, iid_masks: bool = False, freq_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None:
        super().__init__(mask_start, self._count("freq_mask_param", freq_mask_param, 0), mask_value, 1)
        self._random = check_bool(self._name, "iid_masks", iid_masks)


class TimeMasking(MaskAlongAxis):
    """`MaskAlongAxis` of frames, or with `iid_masks` `MaskAlongAxisIID`."""

    def __init__(
        self, iid_masks: bool = False, time_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None:
        super().__init__(mask_start, self._count("time_mask_param", time_mask_param, 0), mask_value, 2)
        self._random = check_bool(self._name, "iid_masks", iid_masks)


class PhaseVocoder(AudioTensorOperation):
    """Makes a complex spectrogram `rate` times as fast at the same pitch.

    `phase_advance` has the phase that each frequency is expected to gain from frame to frame.
    """

    _axes = ("frequency", "time", "2")

    def __init__(self, rate: float, phase_advance: np.ndarray) -> None:
        self.rate, self.phase_advance = self._number("rate", rate, "(0, inf)"), np.reshape(phase_advance, (-1, 1))

    def _apply(self, spectrum: np.ndarray) -> np.ndarray:
        if spectrum.shape[-2] != len(self.phase_advance):
            reject(RuntimeError, self._name, "input", f"of {len(self.phase_advance)} frequencies", spectrum.shape[-2])
        whole, share = np.divmod(np.arange(0, spectrum.shape[-1], self.rate), 1)
        before, after = (padded(spectrum, 1)[..., whole.astype(int) + offset] for offset in (1, 2))
        # Unwrapping against `phase_advance` would change each step by whole turns only.
        steps = np.angle(after) - np.angle(before)
        phases = np.angle(spectrum[..., :1]) + steps.cumsum(-1) - steps
        return ((1 - share) * np.abs(before) + share * np.abs(after)) * np.exp(1j * phases)


class TimeStretch(PhaseVocoder):
    """`PhaseVocoder` for a spectrogram of `n_freq` frequencies, whose frames are `hop_length` apart."""

    def __init__(self, hop_length: int | None = None, n_freq: int = 201, fixed_rate: float | None = None) -> None:
        hop = self._count("n_freq", n_freq) - 1 if hop_length is None else self._count("hop_length", hop_length)
        rate = 1.0 if fixed_rate is None else self._number("fixed_rate", fixed_rate, "(0, inf)")
        super().__init__(rate, np.linspace(0, np.pi * hop, n_freq))
