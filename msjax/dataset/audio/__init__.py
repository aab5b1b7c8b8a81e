"""Transforms of sound, on NumPy arrays."""

from msjax.dataset.audio._base import AudioTensorOperation as AudioTensorOperation
from msjax.dataset.audio._enums import (
    BorderType as BorderType,
    FadeShape as FadeShape,
    GainType as GainType,
    MelType as MelType,
    NormMode as NormMode,
    NormType as NormType,
    ResampleMethod as ResampleMethod,
    ScaleType as ScaleType,
    WindowType as WindowType,
)
from msjax.dataset.audio._features import (
    Angle as Angle,
    ComplexNorm as ComplexNorm,
    ComputeDeltas as ComputeDeltas,
    DBToAmplitude as DBToAmplitude,
    FrequencyMasking as FrequencyMasking,
    Magphase as Magphase,
    MaskAlongAxis as MaskAlongAxis,
    MaskAlongAxisIID as MaskAlongAxisIID,
    PhaseVocoder as PhaseVocoder,
    TimeMasking as TimeMasking,
    TimeStretch as TimeStretch,
)
from msjax.dataset.audio._filter_banks import (
    create_dct as create_dct,
    linear_fbanks as linear_fbanks,
    melscale_fbanks as melscale_fbanks,
)
from msjax.dataset.audio._filters import (
    AllpassBiquad as AllpassBiquad,
    BandpassBiquad as BandpassBiquad,
    BandrejectBiquad as BandrejectBiquad,
    BassBiquad as BassBiquad,
    Biquad as Biquad,
    EqualizerBiquad as EqualizerBiquad,
    Filtfilt as Filtfilt,
    HighpassBiquad as HighpassBiquad,
    LFilter as LFilter,
    LowpassBiquad as LowpassBiquad,
    TrebleBiquad as TrebleBiquad,
)
from msjax.dataset.audio._spectra import (
    LFCC as LFCC,
    MFCC as MFCC,
    AmplitudeToDB as AmplitudeToDB,
    InverseSpectrogram as InverseSpectrogram,
    MelScale as MelScale,
    MelSpectrogram as MelSpectrogram,
    SpectralCentroid as SpectralCentroid,
    Spectrogram as Spectrogram,
)
from msjax.dataset.audio._waveforms import (
    Contrast as Contrast,
    Fade as Fade,
    Gain as Gain,
    MuLawDecoding as MuLawDecoding,
    MuLawEncoding as MuLawEncoding,
    Resample as Resample,
    Vol as Vol,
)
