"""`msjax convert` for models, with the main flags of MindSpore Lite's `converter_lite`."""

import argparse
import configparser
import re
from pathlib import Path
from typing import Any

from msjax._core.encryption import Key, as_key

_SUFFIXES = {"ONNX": ".onnx", "STABLEHLO": ".stablehlo", "MINDIR": ".mindir"}
_FLAGS = (
    "weights",
    "samples",
    "fmk",
    "modelFile",
    "outputFile",
    "saveType",
    "inputShape",
    "inputDataFormat",
    "fp16",
    "configFile",
    "decryptKey",
    "optimize",
    "inputDataType",
    "outputDataType",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    add = parser.add_argument_group("for a .mindir model").add_argument
    add("--weights", choices=["float16", "int8"], help="make the weights smaller; int8 needs an ONNX target")
    add("--samples", type=Path, help="a .npz file with an array for each input, to compare on in place of random ones")
    add("--fmk", choices=["MINDIR"], help="the format of the source")
    add("--modelFile", type=Path, help="the source")
    add("--outputFile", type=Path, help="the target, to which the suffix of --saveType is added")
    add("--saveType", choices=_SUFFIXES, help="by default ONNX; MindSpore Lite's own .ms files cannot be written")
    add("--inputShape", type=_shapes, help="numbers for unknown sizes, as in 'image:1,3,64,64;scale:1'")
    add("--inputDataFormat", choices=["NCHW", "NHWC"], help="with NHWC, the target takes images with channels last")
    add("--fp16", choices=["on", "off"], help="as --weights float16")
    add("--configFile", type=Path, help="one that asks for WEIGHT_QUANT or DYNAMIC_QUANT is as --weights int8")
    add("--decryptKey", type=bytes.fromhex, help="the key of an encrypted source, in hexadecimal")
    add("--optimize", choices=["none", "general"], help="either leaves optimisation to the runtime")
    for name in ("--inputDataType", "--outputDataType"):
        add(name, choices=["DEFAULT", "FLOAT"], help="the dtypes stay those of the source")


def _shapes(text: str) -> dict[str, tuple[int, ...]]:
    entries = [
        re.fullmatch(r"(.+):\s*(-?\d{1,12}(?:\s*,\s*-?\d{1,12})*)", part.strip())
        for part in text.strip("; ").split(";")
    ]
    if not all(entries):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form 'image:1,3,64,64;scale:1'")
    return {entry[1]: tuple(map(int, entry[2].split(","))) for entry in entries if entry}


def is_asked_for(options: argparse.Namespace) -> bool:
    """Whether a model is to be converted, and not a checkpoint."""
    is_model = options.source is not None and options.source.suffix in (".mindir", ".ms")
    return is_model or any(getattr(options, flag) is not None for flag in _FLAGS)


def _asks_for_int8(path: Path) -> bool:
    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=["#"])
    try:
        config.read_string(path.read_text("utf-8-sig"), str(path))
    except (configparser.Error, UnicodeDecodeError) as error:
        raise ValueError(f"'{path}' is no file of [sections] and name=value lines in UTF-8: {error}") from None
    allowed = {"quant_type": ("WEIGHT_QUANT", "DYNAMIC_QUANT"), "bit_num": ("8",)}
    for section, name, value in ((s, *item) for s in config.sections() for item in config.items(s)):
        if section != "common_quant_param" or value not in allowed.get(name, ()):
            raise NotImplementedError(f"'{path}' has {name}={value} in [{section}], which msjax does not support.")
    return config.has_option("common_quant_param", "quant_type")


def _files(options: argparse.Namespace) -> tuple[Path, Path]:
    source, target = options.modelFile or options.source, options.outputFile or options.target
    if (
        source is None
        or target is None
        or (options.modelFile and options.source)
        or (options.outputFile and options.target)
    ):
        options.refuse("one source and one target are needed")
    if options.saveType or (options.outputFile and target.suffix not in _SUFFIXES.values()):
        suffix = _SUFFIXES[options.saveType or "ONNX"]
        target = Path(str(target).removesuffix(suffix) + suffix)
    if source.suffix != ".mindir" or target.suffix not in _SUFFIXES.values():
        options.refuse("a model is converted from .mindir to .onnx, .stablehlo or .mindir. Lite's .ms is not supported")
    if target.exists() and not options.force:
        raise FileExistsError(f"'{target}' exists. Pass --force to replace it.")
    return source, target


def run(key: Key | None, options: argparse.Namespace) -> None:
    """Convert, and say how far the results have moved."""
    from msjax._export._conversion import Conversion, Options

    source, target = _files(options)
    is_int8 = options.configFile is not None and _asks_for_int8(options.configFile)
    asked: set[Any] = {options.weights, options.fp16 == "on" and "float16", is_int8 and "int8"} - {None, False}
    if len(asked) > 1:
        options.refuse("the weights can be Float16 or Int8, but not both")
    chosen = Options(options.inputShape or {}, next(iter(asked), None), options.inputDataFormat == "NHWC")
    conversion = Conversion(source, key or as_key("--decryptKey", "dec", options.decryptKey, options.mode), chosen)
    samples = options.samples and conversion.inputs_in(options.samples)
    conversion.write(target)
    print(f"Wrote {target} ({target.stat().st_size:,} bytes).")
    try:
        largest, scale, shapes = conversion.difference(target, samples or conversion.random_inputs())
    except (IndexError, RuntimeError, ValueError) as error:
        raise RuntimeError(
            f"The two models could not be compared; --samples can give them other inputs. {error}"
        ) from None
    inputs = f"{'the given' if samples else 'random'} inputs of the shapes {', '.join(map(str, shapes))}"
    print(f"The largest difference from the source is {largest:.1e}, in results of up to {scale:.1e}, on {inputs}.")
