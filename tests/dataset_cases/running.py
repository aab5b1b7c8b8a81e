"""Running a case on either library, and describing its result as JSON."""

import base64
import importlib
from pathlib import Path

import numpy as np
from PIL import Image

from dataset_cases import files

RECORDING = Path(__file__).with_name("recording.jsonl")
MINDRECORD = Path(__file__).with_name("mindrecord.zip")


def _names(ms):
    ds, mindrecord, vision, transforms, text, audio = (
        importlib.import_module(f"{ms.__name__}.{name}")
        for name in ["dataset", "mindrecord", "dataset.vision", "dataset.transforms", "dataset.text", "dataset.audio"]
    )

    def sampled(dataset, sampler):
        dataset.use_sampler(sampler)
        return dataset

    def schema(**columns):
        result = ds.Schema()
        for name, column in columns.items():
            result.add_column(name, *column)
        return result

    image = files.picture(0, 8, 10)
    return {
        **vars(text),
        **vars(transforms),
        **vars(vision),
        "audio": audio,
        "util": importlib.import_module(f"{ms.__name__}.dataset.vision.py_transforms_util"),
        "checks": importlib.import_module(f"{ms.__name__}.dataset.core.validator_helpers"),
        "framing": {"n_fft": 16, "win_length": 12, "hop_length": 5, "pad": 0, "window": audio.WindowType.HANN}
        | {"power": 2.0, "normalized": False, "center": True, "pad_mode": audio.BorderType.REFLECT, "onesided": True},
        "bands": {
            "f_min": 0.0,
            "f_max": 400.0,
            "n_mels": 3,
            "norm": audio.NormType.NONE,
            "mel_scale": audio.MelType.HTK,
        },
        "wave": files.picture(1, 2, 8).reshape(2, 24).astype(np.float32) / 128 - 1,
        "spectrum": files.picture(2, 5, 4).reshape(1, 5, 6, 2).astype(np.float32) / 128 - 1,
        "ms": ms,
        "ds": ds,
        "np": np,
        "mindrecord": mindrecord,
        "files": files,
        "sampled": sampled,
        "schema": schema,
        "ordered": {"shuffle": False, "num_parallel_workers": 1},
        "numbers": lambda n=7, **k: ds.NumpySlicesDataset(np.arange(n), ["a"], **(k or {"shuffle": False})),
        "three": ds.NumpySlicesDataset(([1], [2], [3]), ["a", "b", "c"], shuffle=False),
        "ragged": ds.GeneratorDataset(lambda: ((np.arange(1, n),) for n in (2, 5, 3, 7, 4, 2)), ["a"]),
        "image": image,
        "grey": image[..., :1].copy(),
        "pil": Image.fromarray(image),
        "boxes": np.array([[1, 2, 4, 3, 9], [0, 0, 2, 2, 8]], np.float32),
        "corners": ([[0, 0], [9, 0], [9, 7], [0, 7]], [[1, 1], [8, 0], [9, 6], [0, 7]]),
        "vocab": text.Vocab.from_list(["un", "##aff", "##able", "cafe", ",", "中"], ["[UNK]", "[CLS]"]),
    }


def _described(value):
    if hasattr(value, "get_col_names"):
        rows = list(value.create_dict_iterator(num_epochs=1, output_numpy=True))
        return {"columns": value.get_col_names(), "size": value.get_dataset_size(), "rows": _described(rows)}
    if isinstance(value, Image.Image):
        return {"pillow": _described(np.asarray(value))}
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "U":
            return {"strings": value.tolist()}
        head = base64.b64encode(value.ravel()[:400].tobytes()).decode()
        return {"dtype": str(value.dtype), "shape": list(value.shape), "head": head}
    if isinstance(value, dict):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    return value if isinstance(value, int | float | str | None) else repr(value)


def outcome(ms, code):
    """The result of a line of code. One that starts with "raises" must raise, and gives the exception's type."""
    if not code.startswith("raises "):
        return _described(eval(code, _names(ms)))
    try:
        _described(eval(code.removeprefix("raises "), _names(ms)))
    except Exception as error:
        return {"raises": type(error).__name__}
    raise AssertionError(f"Nothing was raised: {code}")
