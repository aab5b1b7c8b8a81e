"""What recorded cases cannot show: random transforms, retired modules, and where MindSpore departs from its docs."""

import numpy as np
import pytest
from dataset_cases import files
from PIL import Image

import msjax.dataset as ds
from msjax.dataset import transforms, vision
from msjax.dataset.transforms import py_transforms as py_common
from msjax.dataset.vision import _policies, c_transforms, py_transforms

IMAGE = files.picture(0, 24, 32)


@pytest.mark.parametrize(
    "transform",
    [
        vision.RandomCrop(26, 1, pad_if_needed=True),
        vision.RandomResizedCrop(8),
        vision.RandomResize((9, 9)),
        vision.RandomHorizontalFlip(),
        vision.RandomRotation(30),
        vision.RandomAffine(10, (-0.1, 0.1), (0.9, 1.1), 5),
        vision.RandomPerspective(),
        vision.RandomColorAdjust(0.4, 0.4, 0.4, 0.1),
        vision.RandomLighting(0.5),
        vision.RandomSolarize(),
        vision.RandomGrayscale(0.5),
        vision.CutOut(5),
        *(vision.AutoAugment(policy) for policy in vision.AutoAugmentPolicy),
        vision.RandAugment(),
        vision.TrivialAugmentWide(),
    ],
    ids=lambda transform: type(transform).__name__,
)
@pytest.mark.parametrize("convert", [np.copy, Image.fromarray])
def test_random_transforms_vary_by_call_and_agree_across_columns(transform, convert):
    image = convert(IMAGE)
    pairs = np.array([transform(image, image) for _ in range(30)])
    assert pairs.dtype == np.uint8
    assert (pairs[:, 0] == pairs[:, 1]).all()
    assert (pairs != pairs[0]).any()
    np.testing.assert_array_equal(image, IMAGE)


def test_the_policies_name_known_operations():
    for text in _policies._POLICIES.values():
        pairs = [pair.split() for pair in text.split(",")]
        assert [len(pair) for pair in pairs] == [6] * 25
        assert {name for pair in pairs for name in pair[::3]} <= {*_policies._OPERATIONS, "invert"}


def test_choices_have_their_probabilities():
    flip, pixel = vision.RandomHorizontalFlip(0.2), np.array([[0, 1]], np.uint8)
    for transform, share in [
        (flip, 0.2),
        (transforms.RandomApply([vision.HorizontalFlip()], 0.7), 0.7),
        (vision.UniformAugment([vision.HorizontalFlip()], 1), 0.5),
        (vision.RandomSelectSubpolicy([[(vision.HorizontalFlip(), 0.6)], [(flip, 0)]]), 0.3),
    ]:
        assert np.mean([transform(pixel)[0, 0] for _ in range(1000)]) == pytest.approx(share, abs=0.05)


def test_boxes_follow_a_crop():
    image = np.zeros((20, 20), np.uint8)
    image[5:15, 8:12] = 1
    for _ in range(20):
        cropped, boxes = vision.RandomCropWithBBox(9, 2)(image, [[8, 5, 4, 10]])
        drawn = np.zeros_like(cropped)
        for x, y, width, height in boxes.astype(int):
            drawn[y : y + height, x : x + width] = 1
        np.testing.assert_array_equal(drawn, cropped)


@pytest.mark.parametrize(
    "mixer", [vision.MixUpBatch(), vision.CutMixBatch(vision.ImageBatchFormat.NCHW), vision.MixUp(4, 1.0)]
)
def test_mixed_labels_match_mixed_images(mixer):
    levels = np.arange(4, dtype=np.float32)
    images, labels = mixer(np.ones((4, 3, 8, 8), np.float32) * levels[:, None, None, None], np.eye(4))
    assert not np.array_equal(labels, np.eye(4))
    np.testing.assert_allclose(images.mean((1, 2, 3)), labels @ levels, atol=1e-5)


def test_random_erasing_hides_a_share():
    erased = vision.RandomErasing(1.0, (0.25, 0.25), (1, 1), (1, 2, 3))(np.zeros((3, 8, 8)))
    assert erased.sum((1, 2)).tolist() == [16, 32, 48]


def test_channels_are_in_the_documented_order():
    padded = vision.NormalizePad([1, 2, 3], [1, 1, 2])(np.full((1, 2, 3), 5, np.uint8))
    assert padded.tolist() == [[[4, 3, 1, 0]] * 2]
    assert vision.Rotate(45, fill_value=(1, 2, 3))(IMAGE)[0, 0].tolist() == [1, 2, 3]


def test_masks_keep_their_dtype():
    for transform in (vision.Resize(4, vision.Inter.NEAREST), vision.RandomCrop(8, 1), vision.Rotate(30)):
        assert transform(IMAGE[..., 0].astype(np.int64)).dtype == np.int64


def test_image_files_round_trip(tmp_path):
    vision.write_png(tmp_path / "a.png", IMAGE)
    np.testing.assert_array_equal(vision.read_image(tmp_path / "a.png"), IMAGE)
    assert vision.read_image(tmp_path / "a.png", vision.ImageReadMode.GRAYSCALE).shape == (24, 32, 1)


def test_retired_modules_keep_their_conventions():
    old = [py_transforms.Decode(), lambda x: x, py_transforms.Resize(6), py_transforms.ToTensor()]
    old = py_common.Compose([*old, py_transforms.Normalize([0.5, 0.4, 0.3], [1, 2, 3])])
    pixels = np.asarray(Image.fromarray(IMAGE).resize((8, 6), Image.Resampling.BILINEAR)) / 255
    expected = ((pixels - [0.5, 0.4, 0.3]) / [1, 2, 3]).transpose(2, 0, 1)
    content = np.frombuffer(files.encoded(IMAGE), np.uint8)
    np.testing.assert_allclose(old(content)[0], expected, atol=1e-6)
    np.testing.assert_allclose(next(iter(ds.NumpySlicesDataset([content]).map(old)))[0], expected, atol=1e-6)
    assert c_transforms.Pad((1, 2))(c_transforms.Decode(True)(content)).shape == (27, 35, 3)
    assert c_transforms.RandomCrop((27, 35), (1, 2))(IMAGE)[1, 1].tolist() == IMAGE[0, 0].tolist()
    assert py_transforms.Pad((1, 2))(Image.fromarray(IMAGE)).size == (35, 27)
    assert c_transforms.RandomCropWithBBox((27, 35), (1, 2))(IMAGE, [[0, 0, 2, 2]])[1].tolist() == [[1, 1, 2, 2]]
    np.testing.assert_array_equal(c_transforms.RgbToBgr()(IMAGE), py_transforms.RgbToBgr()(IMAGE.T).T)
    assert not py_transforms.Cutout(2)(np.ones((3, 4, 4))).any(0).all()
    assert py_common.OneHotOp(2)(np.array([1])).tolist() == [[0, 1]]


def test_the_implementation_decides_what_a_transform_is_given():
    flip = vision.RandomVerticalFlip(1.0)
    assert (flip.implementation, vision.ToPIL().implementation) == (ds.Implementation.C, ds.Implementation.PY)
    images, seen = ds.NumpySlicesDataset(np.zeros((1, 2, 2, 3), np.uint8), ["image"]), []
    for flip.implementation in (ds.Implementation.C, ds.Implementation.PY):
        list(images.map([Image.fromarray, flip, lambda image: seen.append(type(image)) or np.zeros(1)]))
    assert seen == [np.ndarray, Image.Image]
