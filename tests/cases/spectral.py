"""Fourier and cosine transforms, windows, convolution and polynomials."""

from harness import Case, floats, ints

X, Z = floats(2, 4), floats(2, 3, dtype="complex64")
SCIPY = "sp = __import__(ms.__name__ + '.scipy').scipy; "

CASES = [
    *(
        Case(f"ops.{name}(x), ops.{name}(x, 3, 0, 'ortho'), ops.{name}2(x, norm='forward'), ops.{name}n(x, (3,))", x=x)
        for name, x in [("fft", Z), ("ifft", Z), ("rfft", X), ("irfft", Z), ("hfft", Z), ("ihfft", X)]
    ),
    Case("ops.irfft(ops.rfft(x) ** 2), ops.real(ops.fft2(x))", x=X),
    Case("ops.fftn(x), mnp.fft.rfft2(x, (1, 2), (0, -1))", x=ints(2, 1, 2, 2)),
    Case("ops.fft(x, norm='unit')", x=X, raises=True),
    Case(
        "ops.fftshift(x), ops.ifftshift(x, 1), ops.fftfreq(5, 0.5), ops.rfftfreq(4, dtype=ms.float64)", x=floats(2, 3)
    ),
    Case("[ops.FFTWithSize(2, inverse, False, 'ortho')(z) for inverse in (False, True)]", z=Z),
    Case("[ops.FFTWithSize(1, True, True, signal_sizes=(5,))(ops.FFTWithSize(1, False, True)(x))]", x=floats(2, 5)),
    Case("ops.FFTWithSize(1, True, True, onesided=False)(ops.FFTWithSize(1, False, True, onesided=False)(x))", x=X),
    Case(
        SCIPY + "sp.fft.dct(x), sp.fft.idct(x, n=3, axis=0), sp.fft.dctn(x, s=(2, 3)), sp.fft.idctn(x)",
        numeric_grad="they do not fit its results",
        x=X,
    ),
    Case(
        "ops.stft(x, 4), ops.stft(x[0], 6, 3, 3, w, pad_mode='CONSTANT', normalized=True)",
        x=floats(1, 8),
        w=floats(3),
        numeric_grad="it has none",
    ),
    Case("ops.stft(x, 4, 2, center=False, onesided=False, return_complex=True), ops.stft(z, 2, 1)", x=floats(7), z=Z),
    Case("ops.stft(x, 16, center=False)", x=floats(7), raises=True),
    *(
        Case(f"[ops.{name}_window({length}, periodic) for n, periodic in {settings}]", eager="lengths are settings")
        for name, length, settings in [
            ("bartlett", "Tensor(n)", [(0, True), (1, True), (4, True), (5, False)]),
            ("blackman", "Tensor(n)", [(0, True), (1, True), (4, True), (5, False)]),
            ("hamming", "n", [(4, True), (5, False)]),
            ("hann", "n", [(0, True), (1, True), (4, True), (5, False)]),
            ("kaiser", "n", [(0, True), (1, True), (4, True), (5, False)]),
        ]
    ),
    Case("ops.kaiser_window(4, False, 2.0, dtype=ms.float32), ops.hamming_window(3, True, 0.6, 0.3, dtype=ms.float16)"),
    Case("ops.hann_window(-1)", raises=True),
    Case("ops.hann_window(3, dtype=ms.int32)", raises=True),
    Case("mnp.bartlett(4), mnp.blackman(4), mnp.hamming(1), mnp.hanning(4), mnp.hanning(-1)"),
    Case(
        "[(mnp.convolve(p, q, mode), mnp.correlate(p, q, mode)) for mode in ('full', 'same', 'valid')]",
        numeric_grad="they do not fit its results",
        p=floats(2),
        q=floats(4),
    ),
    Case(
        "mnp.polyadd(p, q), mnp.polysub(p, q), mnp.polyder(q, 2), mnp.polyint(p, 2, [1, 3]), mnp.polyval(q, p)",
        p=floats(2),
        q=floats(4),
    ),
    Case("mnp.polymul(p, p), mnp.polyder(p), mnp.correlate(p, p)", p=ints(3, dtype="int32")),
    Case("mnp.interp(x, [-1, 0, 1], y), mnp.interp(x, [-1, 0, 1], y, 5, 7)", x=floats(6), y=floats(3)),
]
