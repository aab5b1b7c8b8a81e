"""MindSpore Lite's Python API."""

import numpy as np
import pytest
from support import ROOT, ConvNet, assert_close, image_batch, random_tensor, run_python

import msjax as ms
from msjax import lite

KEY = b"0123456789abcdef"


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Images, and what the files "net.mindir" and "net.onnx" should make of them."""
    monkeypatch.chdir(tmp_path)
    net, x = ConvNet(), image_batch(3)[0]
    for file_format in ("MINDIR", "ONNX"):
        ms.export(net, ms.Tensor(shape=[None, *x.shape[1:]], dtype=x.dtype), file_name="net", file_format=file_format)
    return x.asnumpy(), net(x).asnumpy()


def built(path, **options):
    model = lite.Model()
    model.build_from_file(path, lite.ModelType.MINDIR, **options)
    return model


@pytest.mark.parametrize("path", ["net.mindir", "net.onnx"])
def test_a_model_is_resized_filled_and_run(path, case):
    (x, y), context = case, lite.Context()
    context.target, context.cpu.thread_num = ["Ascend"], 1
    model = built(path, context=context)
    (image,) = inputs = model.get_inputs()
    assert (image.name, image.shape, image.dtype) == ("x", [-1, *x.shape[1:]], lite.DataType.FLOAT32)
    assert [(each.name, each.shape) for each in model.get_outputs()] == [("output_0", [-1, y.shape[1]])]
    results = []
    for count in (3, 1):
        model.resize(inputs, [[count, *x.shape[1:]]])
        with pytest.raises(RuntimeError, match="no data"):
            model.predict(inputs)
        image.set_data_from_numpy(x[:count])
        assert image.data_size == x[:count].nbytes
        results += model.predict(model.get_inputs())
    results += model.predict([x[1:]], model.get_outputs())
    assert_close([each.get_data_to_numpy() for each in results], [y, y[:1], y[1:]])


@pytest.mark.parametrize("path", ["net.mindir", "net.onnx"])
def test_bad_input_is_named(path, case, tmp_path):
    x, model = case[0], built(path)
    (tmp_path / f"cut_{path}").write_bytes((tmp_path / path).read_bytes()[:100])
    (tmp_path / "plan.ini").write_bytes(
        b"\xef\xbb\xbf[ascend_context]\r\na=b\r\n[execution_plan]\r\nop=data_type:float16"
    )
    image = lite.Tensor(x)
    for kind, cause, call in [
        (RuntimeError, "does not exist", lambda: built("other.mindir")),
        (RuntimeError, "Cannot load", lambda: built(f"cut_{path}")),
        (NotImplementedError, r"\.ms files.*\.mindir or \.onnx", lambda: built("net.ms")),
        (NotImplementedError, "execution_plan", lambda: built(path, config_path="plan.ini")),
        (RuntimeError, "build_from_file", lambda: lite.Model().get_inputs()),
        (RuntimeError, "None for each size", lambda: model.resize(model.get_inputs(), [[1, 9, 9, 9]])),
        (RuntimeError, "float32", lambda: model.predict([x.astype(np.float64)])),
        (ValueError, "list of 1", lambda: model.predict([x, x])),
        (RuntimeError, "of shape", lambda: image.set_data_from_numpy(x.swapaxes(0, 2))),
        (ValueError, "target", lambda: setattr(lite.Context(), "target", ["npu"])),
        (AttributeError, "thread_num", lambda: setattr(lite.Context().cpu, "threads", 2)),
        (NotImplementedError, "fmk_type", lambda: lite.Converter().convert(lite.FmkType.TF, "a.pb", "b")),
    ]:
        with pytest.raises(kind, match=cause):
            call()


def test_the_converter_fixes_shapes_moves_channels_halves_weights_and_encrypts(case):
    (x, y), converter = case, lite.Converter()
    converter.input_shape, converter.input_format = {"x": list(x.shape)}, lite.Format.NHWC
    converter.weight_fp16 = converter.enable_encryption = converter.infer = True
    converter.encrypt_key = KEY.hex()
    converter.convert(lite.FmkType.MINDIR, "net.mindir", "small")
    assert KEY.hex() not in str(converter)
    model, moved = built("small.mindir", dec_key=KEY), x.transpose(0, 2, 3, 1)
    assert model.get_inputs()[0].shape == list(moved.shape)
    assert 0 < abs(model.predict([moved])[0].get_data_to_numpy() - y).max() < 2**-9 * abs(y).max()


SCRIPT = """
import multiprocessing
import mindspore_lite.model
if __name__ == "__main__":
    (child := multiprocessing.get_context("spawn").Process()).start()
    child.join()
    print(mindspore_lite.model.Model is mindspore_lite.Model, child.exitcode)
"""


def test_it_is_mindspore_lite_under_the_alias_and_in_children(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert run_python("-m", "msjax", "run", tmp_path / "script.py").stdout.split() == ["True", "0"]


def test_a_file_of_mindspores_takes_other_sizes_as_in_lite():
    path, x = ROOT / "tests" / "data" / "mindir" / "looping.mindir", random_tensor(5, 4)
    model = built(path)
    model.resize(model.get_inputs(), [list(x.shape)])
    assert_close([y.get_data_to_numpy() for y in model.predict([x.asnumpy()])], ms.nn.GraphCell(ms.load(path))(x))
