"""Datasets of images with a label each. The arguments that they share are those of `GeneratorDataset`."""

import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, check_type
from msjax.dataset._files import FilePath, existing_folder, file_bytes, reading, text_lines, visible_entries
from msjax.dataset._mappable import MappableDataset
from msjax.dataset._rows import Row

Decrypt = Callable[[str], bytes] | None
# The formats that `Decode` reads.
_IMAGE_NAME = re.compile(r"\.(jpe?g|jpe|jfif|png|bmp|gif|tiff?|webp|jp2|avif|p[bgpn]m)$", re.IGNORECASE)


class ImageFiles(MappableDataset):
    """The base of datasets that have a file for each image."""

    def _set_files(self, paths: list[str], decode: bool, decrypt: Decrypt, where: Any) -> None:
        if not paths:
            raise RuntimeError(f"{type(self).__name__} found no images in '{where}'.")
        self._paths, self.decode, self.decrypt = paths, check_bool(type(self).__name__, "decode", decode), decrypt

    def _length_(self) -> int:
        return len(self._paths)

    def _origin_(self, index: int) -> str:
        return f"'{self._paths[index]}'"

    def _image(self, path: str) -> np.ndarray:
        content = np.frombuffer(self.decrypt(path), np.uint8).copy() if self.decrypt else np.fromfile(path, np.uint8)
        if not self.decode:
            return content
        from msjax.dataset.vision._codecs import decode

        with reading(path):
            return decode(content)


class ImageFolderDataset(ImageFiles):
    """The files in a folder for each class, as the columns `image` and `label`.

    Args:
        dataset_dir: The folder that holds the classes' folders.
        num_samples: At most this many rows.
        num_parallel_workers: How many rows are read at once.
        shuffle: Whether each epoch has a new random order, which is the default.
        sampler: Chooses the rows and their order, in place of `shuffle`, `num_samples` and the shards.
        extensions: The endings to take, in any case, such as `[".jpg"]`. By default they are those of image formats, or
            any if no file has such an ending.
        class_indexing: The label of each folder to take. By default the folders are numbered by name.
        decode: Whether `image` is an RGB array rather than the file's bytes.
        num_shards: Into how many parts the rows are divided among ranks. This rank reads the part `shard_id`.
        decrypt: Gives the content for a file's path.

    Examples:
        >>> import pathlib, PIL.Image
        >>> pathlib.Path("photos/cat").mkdir(parents=True)
        >>> PIL.Image.new("RGB", (6, 4)).save("photos/cat/1.png")
        >>> image, label = next(iter(ms.dataset.ImageFolderDataset("photos", decode=True)))
        >>> image.shape, label.item()
        ((4, 6, 3), 0)
    """

    def __init__(
        self,
        dataset_dir: FilePath,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        extensions: Sequence[str] | None = None,
        class_indexing: dict[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(["image", "label"], num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        root = self.dataset_dir = existing_folder("ImageFolderDataset", dataset_dir)
        folders = [entry.name for entry in visible_entries(root) if entry.is_dir()]
        self.class_indexing = dict(class_indexing or {name: label for label, name in enumerate(folders)})
        endings = self.extensions = tuple(
            map(str.lower, check_type("ImageFolderDataset", "extensions", extensions or (), list, tuple))
        )
        files = [
            (entry.path, self.class_indexing[name])
            for name in folders
            if name in self.class_indexing
            for entry in visible_entries(root / name)
            if entry.is_file() and entry.name.lower().endswith(endings or "")
        ]
        if not endings:  # leave out the likes of Thumbs.db, unless the files are not named as images at all
            files = [file for file in files if _IMAGE_NAME.search(file[0])] or files
        self._set_files([path for path, _ in files], decode, decrypt, f"the folders within {root}")
        self._labels = np.array([label for _, label in files], np.int32)

    def _load_(self, index: int) -> Row:
        return self._image(self._paths[index]), np.array(self._labels[index])

    def _classes_(self, column: str) -> np.ndarray:
        return self._labels

    def num_classes(self) -> int:
        return len(self.class_indexing)

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self.class_indexing)


class CelebADataset(ImageFiles):
    """The faces that `list_attr_celeba.txt` lists, as the columns `image` and `attr`."""

    def __init__(
        self,
        dataset_dir: FilePath,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        usage: str = "all",
        sampler: Any = None,
        decode: bool = False,
        extensions: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(["image", "attr"], num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        root, usages = existing_folder("CelebADataset", dataset_dir), ["train", "valid", "test", "all"]
        rows = [line.split() for line in text_lines(root / "list_attr_celeba.txt")][2:]
        if check_choice("CelebADataset", "usage", usage, usages) != "all":
            parts = {tuple(line.split()) for line in text_lines(root / "list_eval_partition.txt")}
            rows = [row for row in rows if (row[0], str(usages.index(usage))) in parts]
        rows = [row for row in rows if row[0].lower().endswith(tuple(map(str.lower, extensions or [""])))]
        self._set_files([str(root / row[0]) for row in rows], decode, decrypt, root)
        with reading(root / "list_attr_celeba.txt"):
            self._attributes = np.array([row[1:] for row in rows]) == "1"

    def _load_(self, index: int) -> Row:
        return self._image(self._paths[index]), self._attributes[index].astype(np.uint32)


class _InMemory(MappableDataset):
    """The base of datasets whose files hold many images, and are read on first use."""

    _names: tuple[str, ...] = ("image", "label")
    _patterns: tuple[str, str]  # of the names of the training files and of the test files

    def __init__(
        self,
        dataset_dir: FilePath,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(self._names, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.dataset_dir = existing_folder(type(self).__name__, dataset_dir)
        self.usage = check_choice(type(self).__name__, "usage", usage or "all", ["train", "test", "all"])

    def _read(self, path: Path) -> list[np.ndarray]:
        raise NotImplementedError

    @functools.cached_property
    def _columns(self) -> list[np.ndarray]:
        train, test = self._patterns
        pattern = {"train": train, "test": test, "all": f"{train}|{test}"}[self.usage]
        names = [entry.name for entry in visible_entries(self.dataset_dir) if entry.is_file()]
        found = [
            n for n in names if re.fullmatch(rf"({pattern})(\.gz)?", n) and not (n[:-3] in names and n[-3:] == ".gz")
        ]
        if not found:
            raise RuntimeError(f"{type(self).__name__} found no file named like '{pattern}' in '{self.dataset_dir}'.")
        return [np.concatenate(parts) for parts in zip(*[self._read(self.dataset_dir / n) for n in found], strict=True)]

    def _length_(self) -> int:
        return len(self._columns[0])

    def _load_(self, index: int) -> Row:
        return tuple([np.array(column[index]) for column in self._columns])

    def _classes_(self, column: str) -> np.ndarray:
        return self._columns[self.column_names.index(column) if column in self.column_names else 1]


def _read_idx(path: Path, rank: int) -> np.ndarray:
    with reading(path):
        content = file_bytes(path)
        magic, *shape = content[: 4 + 4 * rank].view(">i4").tolist()
        if magic != 0x800 + rank:
            raise ValueError(f"It is not an IDX file of bytes with {rank} axes.")
        return content[4 + 4 * rank :].reshape(shape)


class MnistDataset(_InMemory):
    """MNIST's IDX files, gzipped or not, as the columns `image` (28, 28, 1) and `label`.

    Args:
        dataset_dir: The folder with the files.
        usage: "train", "test" or "all", which is the default.
        num_samples: At most this many rows.
        num_parallel_workers: How many rows are read at once.
        shuffle: Whether each epoch has a new random order, which is the default.
        sampler: Chooses the rows and their order, in place of `shuffle`, `num_samples` and the shards.
        num_shards: Into how many parts the rows are divided among ranks. This rank reads the part `shard_id`.

    Examples:
        >>> rows = ms.dataset.MnistDataset("MNIST", usage="train").batch(32)
        >>> rows.output_shapes()
        [[32, 28, 28, 1], [32]]
    """

    _patterns = (r"train-images.idx3-ubyte", r"t10k-images.idx3-ubyte")

    def _read(self, path: Path) -> list[np.ndarray]:
        stem = path.name.removesuffix(".gz").replace("images", "labels").replace("idx3", "idx1")
        labels_path = path.with_name(stem if not path.with_name(f"{stem}.gz").is_file() else f"{stem}.gz")
        images, labels = _read_idx(path, 3), _read_idx(labels_path, 1)
        if len(images) != len(labels):
            raise RuntimeError(f"'{path}' has {len(images)} images, but '{labels_path}' has {len(labels)} labels.")
        return [images[..., None], labels.astype(np.uint32)]


class FashionMnistDataset(MnistDataset):
    """Fashion-MNIST, whose files are like MNIST's."""


class KMnistDataset(MnistDataset):
    """Kuzushiji-MNIST, whose files are like MNIST's."""


class Cifar10Dataset(_InMemory):
    """The binary version of CIFAR-10, as the columns `image` (32, 32, 3) and `label`.

    Args:
        dataset_dir: The folder with the `.bin` files.
        usage: "train", "test" or "all", which is the default.
        num_samples: At most this many rows.
        num_parallel_workers: How many rows are read at once.
        shuffle: Whether each epoch has a new random order, which is the default.
        sampler: Chooses the rows and their order, in place of `shuffle`, `num_samples` and the shards.
        num_shards: Into how many parts the rows are divided among ranks. This rank reads the part `shard_id`.

    Examples:
        >>> rows = ms.dataset.Cifar10Dataset("cifar-10-batches-bin", usage="test")
        >>> rows.get_col_names(), rows.output_shapes()
        (['image', 'label'], [[32, 32, 3], []])
    """

    _patterns = (r"data_batch.*\.bin", r"test_batch.*\.bin")

    def _read(self, path: Path) -> list[np.ndarray]:
        with reading(path):
            records = file_bytes(path).reshape(-1, len(self._names) - 1 + 3072)
        images = records[:, -3072:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return [np.ascontiguousarray(images), *records[:, :-3072].T.astype(np.uint32)]


class Cifar100Dataset(Cifar10Dataset):
    """The binary version of CIFAR-100, as the columns `image`, `coarse_label` and `fine_label`."""

    _names = ("image", "coarse_label", "fine_label")
    _patterns = (r"train.*\.bin", r"test.*\.bin")


class FakeImageDataset(MappableDataset):
    """Images of noise with random labels, which `base_seed` fixes."""

    def __init__(
        self,
        num_images: int = 1000,
        image_size: Sequence[int] = (224, 224, 3),
        num_classes: int = 10,
        base_seed: int = 0,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(["image", "label"], num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.num_images = check_int("FakeImageDataset", "num_images", num_images, 1)
        self.image_size = check_ints("FakeImageDataset", "image_size", image_size, 3, 1)
        self._class_count = check_int("FakeImageDataset", "num_classes", num_classes, 1)
        self.base_seed = check_int("FakeImageDataset", "base_seed", base_seed, 0)

    def _length_(self) -> int:
        return self.num_images

    def _load_(self, index: int) -> Row:
        draw = np.random.default_rng([self.base_seed, index]).integers
        return draw(256, size=self.image_size, dtype=np.uint8), draw(self._class_count, size=(), dtype=np.uint32)
