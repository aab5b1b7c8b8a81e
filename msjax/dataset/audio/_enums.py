"""The choices that audio transforms take."""

import enum


class BorderType(enum.StrEnum):
    """How to pad. The values are the modes of `numpy.pad`."""

    CONSTANT, EDGE, REFLECT, SYMMETRIC = "constant", "edge", "reflect", "symmetric"


class FadeShape(enum.StrEnum):
    """The curve of a `Fade`."""

    QUARTER_SINE, HALF_SINE, LINEAR = "quarter_sine", "half_sine", "linear"
    LOGARITHMIC, EXPONENTIAL = "logarithmic", "exponential"


class GainType(enum.StrEnum):
    """The unit of a gain."""

    AMPLITUDE, POWER, DB = "amplitude", "power", "db"


class MelType(enum.StrEnum):
    """The mel scale: logarithmic throughout, or Slaney's, which is linear below 1 kHz."""

    HTK, SLANEY = "htk", "slaney"


class NormMode(enum.StrEnum):
    """Whether a cosine transform is orthonormal."""

    ORTHO, NONE = "ortho", "none"


class NormType(enum.StrEnum):
    """Whether mel filters have an area of one, rather than a height of one."""

    SLANEY, NONE = "slaney", "none"


class ResampleMethod(enum.StrEnum):
    """The window of a resampling filter: Hann's or Kaiser's."""

    SINC_INTERPOLATION, KAISER_WINDOW = "sinc_interpolation", "kaiser_window"


class ScaleType(enum.StrEnum):
    """Whether values are magnitudes or their squares."""

    POWER, MAGNITUDE = "power", "magnitude"


class WindowType(enum.StrEnum):
    """The window of a spectrogram."""

    BARTLETT, BLACKMAN, HAMMING, HANN, KAISER = "bartlett", "blackman", "hamming", "hann", "kaiser"
