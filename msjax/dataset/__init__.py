"""Input pipelines. They run on the host, on NumPy arrays."""

import msjax.dataset as ds  # noqa: F401  (scripts import this name, which MindSpore leaks)
from msjax.dataset import config as config, transforms as transforms
from msjax.dataset._batching import (
    BatchDataset as BatchDataset,
    BatchInfo as BatchInfo,
    BucketBatchByLengthDataset as BucketBatchByLengthDataset,
    PaddedBatchDataset as PaddedBatchDataset,
)
from msjax.dataset._dataset import Dataset as Dataset
from msjax.dataset._detection_sources import CocoDataset as CocoDataset, VOCDataset as VOCDataset
from msjax.dataset._image_sources import (
    CelebADataset as CelebADataset,
    Cifar10Dataset as Cifar10Dataset,
    Cifar100Dataset as Cifar100Dataset,
    FakeImageDataset as FakeImageDataset,
    FashionMnistDataset as FashionMnistDataset,
    ImageFolderDataset as ImageFolderDataset,
    KMnistDataset as KMnistDataset,
    MnistDataset as MnistDataset,
)
from msjax.dataset._map import DSCallback as DSCallback, MapDataset as MapDataset, SyncWaitDataset as SyncWaitDataset
from msjax.dataset._mappable import DatasetCache as DatasetCache, MappableDataset as MappableDataset
from msjax.dataset._mind_dataset import MindDataset as MindDataset
from msjax.dataset._operations import (
    ConcatDataset as ConcatDataset,
    FilterDataset as FilterDataset,
    ProjectDataset as ProjectDataset,
    RenameDataset as RenameDataset,
    RepeatDataset as RepeatDataset,
    ShuffleDataset as ShuffleDataset,
    SkipDataset as SkipDataset,
    SplitDataset as SplitDataset,
    TakeDataset as TakeDataset,
    ZipDataset as ZipDataset,
    zip_datasets,
)
from msjax.dataset._record_sources import (
    CSVDataset as CSVDataset,
    TextFileDataset as TextFileDataset,
    TFRecordDataset as TFRecordDataset,
)
from msjax.dataset._samplers import (
    DistributedSampler as DistributedSampler,
    IterSampler as IterSampler,
    PKSampler as PKSampler,
    RandomSampler as RandomSampler,
    Sampler as Sampler,
    SequentialSampler as SequentialSampler,
    Shuffle as Shuffle,
    SubsetRandomSampler as SubsetRandomSampler,
    SubsetSampler as SubsetSampler,
    WeightedRandomSampler as WeightedRandomSampler,
)
from msjax.dataset._schema import Schema as Schema
from msjax.dataset._serialization import deserialize as deserialize, serialize as serialize
from msjax.dataset._sources import (
    GeneratorDataset as GeneratorDataset,
    NumpySlicesDataset as NumpySlicesDataset,
    PaddedDataset as PaddedDataset,
)
from msjax.dataset.config import (
    ErrorSamplesMode as ErrorSamplesMode,
    get_auto_num_workers as get_auto_num_workers,
    get_auto_offload as get_auto_offload,
    get_autotune_interval as get_autotune_interval,
    get_callback_timeout as get_callback_timeout,
    get_debug_mode as get_debug_mode,
    get_enable_autotune as get_enable_autotune,
    get_enable_shared_mem as get_enable_shared_mem,
    get_enable_watchdog as get_enable_watchdog,
    get_error_samples_mode as get_error_samples_mode,
    get_fast_recovery as get_fast_recovery,
    get_monitor_sampling_interval as get_monitor_sampling_interval,
    get_multiprocessing_start_method as get_multiprocessing_start_method,
    get_multiprocessing_timeout_interval as get_multiprocessing_timeout_interval,
    get_num_parallel_workers as get_num_parallel_workers,
    get_numa_enable as get_numa_enable,
    get_prefetch_size as get_prefetch_size,
    get_seed as get_seed,
    set_auto_num_workers as set_auto_num_workers,
    set_auto_offload as set_auto_offload,
    set_autotune_interval as set_autotune_interval,
    set_callback_timeout as set_callback_timeout,
    set_debug_mode as set_debug_mode,
    set_enable_autotune as set_enable_autotune,
    set_enable_shared_mem as set_enable_shared_mem,
    set_enable_watchdog as set_enable_watchdog,
    set_error_samples_mode as set_error_samples_mode,
    set_fast_recovery as set_fast_recovery,
    set_monitor_sampling_interval as set_monitor_sampling_interval,
    set_multiprocessing_start_method as set_multiprocessing_start_method,
    set_multiprocessing_timeout_interval as set_multiprocessing_timeout_interval,
    set_num_parallel_workers as set_num_parallel_workers,
    set_numa_enable as set_numa_enable,
    set_prefetch_size as set_prefetch_size,
    set_seed as set_seed,
)

zip = zip_datasets
