"""Convolution, pooling and resizing without a CPU reference, against other spellings or their definitions."""

import jax
import numpy as np
import pytest

import msjax as ms
from msjax import Tensor, mint, nn, ops
from msjax.mint.nn import functional


def draw(*shape):
    return Tensor(np.random.default_rng(shape).standard_normal(shape, np.float32))


def assert_close(actual, expected):
    np.testing.assert_allclose(np.asarray(actual), np.asarray(expected), atol=1e-5, strict=True)


def last(x):
    return Tensor(np.moveaxis(x.asnumpy(), 1, -1))


X, W, B = draw(2, 2, 5, 4), draw(3, 2, 3, 2), draw(3)


def test_channels_last_agrees_with_channels_first():
    layer = nn.Conv2d(2, 3, (3, 2), 2, has_bias=True, weight_init=last(W), bias_init=B, data_format="NHWC")
    assert_close(layer(last(X)), last(ops.conv2d(X, W, B, 2, "same")))
    assert_close(ops.BiasAdd("NHWC")(last(X), B[:2]), last(ops.bias_add(X, B[:2])))
    for pool in (nn.MaxPool2d, nn.AvgPool2d, ops.MaxPool, ops.AvgPool):
        assert_close(pool(3, 2, "same", data_format="NHWC")(last(X)), last(pool(3, 2, "same")(X)))


def test_mint_convolutions_take_named_padding_and_single_examples():
    assert_close(functional.conv2d(X, W, B, 2, (1, 0)), ops.conv2d(X, W, B, 2, "pad", (1, 0)))
    assert_close(functional.conv2d(X[0], W, padding="same"), ops.conv2d(X, W, pad_mode="same")[0])
    with pytest.raises(ValueError, match="'stride' must be 1"):
        mint.nn.Conv3d(1, 1, 3, 2, "same")


@pytest.mark.parametrize(("padding", "sides"), [("same", ((1, 1), (0, 1))), ((2, 1), ((2, 2), (1, 1)))])
def test_mint_convolution_pads_in_its_padding_mode(padding, sides):
    layer = mint.nn.Conv2d(2, 3, (3, 2), padding=padding, padding_mode="circular")
    padded = Tensor(np.pad(X.asnumpy(), ((0, 0), (0, 0), *sides), "wrap"))
    assert_close(layer(X), ops.conv2d(padded, layer.weight, layer.bias))


def test_transposed_convolution_is_the_gradient_of_convolution():
    layer = mint.nn.ConvTranspose2d(4, 2, 3, 2, 1, (0, 1), groups=2, bias=False)
    y = draw(2, 4, 3, 2)
    expected = ms.grad(lambda x: (ops.conv2d(x, layer.weight, None, 2, "pad", 1, groups=2) * y).sum())(X)
    assert_close(layer(y), expected)
    assert_close(functional.conv_transpose2d(y, layer.weight, None, 2, 1, (0, 1), 2), expected)
    assert_close(layer(y, (5, 3)), expected[..., :3])
    with pytest.raises(ValueError, match=r"size \(7, 4\)"):
        layer(y, (7, 4))


def test_depthwise_convolution_is_a_grouped_one():
    expected = ops.conv2d(X, W[:1].swapaxes(0, 1), groups=2)
    assert_close(ops.DepthwiseConv2dNative(1, (3, 2))(X, W[:1]), expected)


def test_mint_pooling_strides_by_the_window():
    assert_close(mint.nn.AvgPool2d(2)(X), ops.avg_pool2d(X, 2, 2))
    assert_close(functional.avg_pool1d(X[0], 3, padding=1), ops.avg_pool1d(X[0], 3, 3, 1))
    assert_close(mint.nn.MaxPool2d(2, ceil_mode=True)(X), ops.max_pool2d(X, 2, ceil_mode=True))


@pytest.mark.parametrize("pseudo_random", [False, True])
def test_fractional_regions_tile_the_image(pseudo_random):
    x = draw(1, 7, 10, 1)
    y, rows, columns = (t.asnumpy() for t in ops.FractionalMaxPool([1, 1.4, 2.3, 1], pseudo_random)(x))
    assert (rows[0], rows[-1], columns[0], columns[-1]) == (0, 7, 0, 10)
    assert (set(np.diff(rows)), set(np.diff(columns))) == ({1, 2}, {2, 3})
    assert_close(y, np.maximum.reduceat(np.maximum.reduceat(x.asnumpy(), rows[:-1], 1), columns[:-1], 2))


def test_scale_factors_place_the_samples():
    line = Tensor(np.arange(5, dtype=np.float32).reshape(1, 1, 1, 5))
    assert_close(nn.Upsample(scale_factor=2)(X), X.asnumpy().repeat(2, 2).repeat(2, 3))
    expected = np.float32(np.maximum((np.arange(7) + 0.5) / 1.5 - 0.5, 0))
    assert_close(ops.interpolate(line, scale_factor=(1, 1.5), mode="bilinear")[0, 0, 0], expected)


def test_mint_bicubic_has_the_sharper_cubic():
    impulse = Tensor(np.float32([[[[0, 0, 1, 0, 0]]]]))
    weights = np.float32([0, -9, -27, 67, 225]) / 256  # Keys' kernel with a = -0.75, at 2¼, 1¾, 1¼, ¾ and ¼
    assert_close(mint.nn.Upsample((1, 10), mode="bicubic")(impulse)[0, 0, 0], np.r_[weights, weights[::-1]])


def test_retired_bilinear_resizing_agrees_with_its_successor():
    expected = ops.ResizeBilinearV2(True)(X, (10, 8))
    assert_close(ops.ResizeBilinear((10, 8), True)(X), expected)
    assert_close(nn.ResizeBilinear()(X, scale_factor=2, align_corners=True), expected)


def test_extracted_patches_vary_fastest_in_the_channel():
    windows = np.lib.stride_tricks.sliding_window_view(X.asnumpy(), (3, 2), (2, 3))[:, :, ::2, :, ::2]
    expected = windows.transpose(0, 4, 5, 1, 2, 3).reshape(2, 8, 2, 3)
    assert_close(nn.Unfold([1, 2, 2, 1], [1, 2, 1, 1], [1, 2, 1, 1])(X), expected)


def test_folding_undoes_unfolding_without_overlap():
    assert_close(mint.nn.Fold((5, 4), (1, 2), stride=(1, 2))(mint.nn.Unfold((1, 2), stride=(1, 2))(X[0])), X[0])


def test_suppression_takes_corners_in_any_order():
    boxes = Tensor(np.float32([[0, 0, 2, 2], [2, 2.1, 0, 0], [5, 5, 6, 6], [8, 8, 9, 9]]))
    scores = Tensor(np.float32([0.5, 0.9, 0.6, 0.1]))
    assert ops.NonMaxSuppressionV3()(boxes, scores, 4, 0.5, 0.2).tolist() == [1, 2]


def test_a_region_of_a_missing_image_raises_or_is_nan():
    align, rois = ops.ROIAlign(1, 1, 1.0), Tensor(np.float32([[-1, 0, 0, 2, 2], [2, 0, 0, 2, 2]]))
    with pytest.raises(RuntimeError, match=r"must be in \[0, 2\), but got -1"):
        align(X, rois)
    with pytest.raises(RuntimeError, match=r"must be in \[0, 2\), but got 2"):
        ms.jit(align)(X, rois).asnumpy()
    assert np.isnan(jax.jit(lambda x, rois: align(x, rois))(X, rois).asnumpy()).all()


def test_no_boxes_give_empty_results():
    none = ops.zeros((0, 5))
    assert [t.shape for t in ops.NMSWithMask()(none)] == [(0, 5), (0,), (0,)]
    assert ops.ROIAlign(2, 3, 1.0)(X, none).shape == (0, 2, 2, 3)


def test_bfloat16_is_kept():
    x, w = X.astype(ms.bfloat16), W.astype(ms.bfloat16)

    def everything(x, w):
        resized = [ops.interpolate(x, 3, mode=mode) for mode in ("bilinear", "bicubic", "area")]
        return (
            *resized,
            ops.conv2d(x, w),
            ops.adaptive_max_pool2d(x, 2),
            ops.grid_sample(x, w[:2] / 3),
            ops.pad(x, (1, 1)),
        )

    for half, single in zip(ms.jit(everything)(x, w), ms.jit(everything)(X, W), strict=True):
        assert half.dtype == ms.bfloat16
        np.testing.assert_allclose(half.astype(ms.float32).asnumpy(), single.asnumpy(), atol=0.1)


@pytest.mark.parametrize("name", ["area", "scale and translate"])
def test_resizing_in_float32_has_the_gradient_of_a_linear_map(name):
    def resize(x):
        size = Tensor([2, 4], ms.int32)
        if name == "area":
            return ops.ResizeArea()(x, size)
        return ops.ScaleAndTranslate("triangle")(x, size, Tensor([0.7, 1.3]), Tensor([0.2, -0.4]))

    weights, basis = draw(1, 2, 4, 1), Tensor(np.eye(9, dtype=np.float32).reshape(9, 3, 3, 1))
    gradient = ms.jit(ms.grad(lambda x: resize(x) * weights))(draw(1, 3, 3, 1))
    assert_close(gradient.reshape(9), (resize(basis) * weights).sum((1, 2, 3)))
