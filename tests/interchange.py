"""Have real MindSpore read every kind of file that msjax writes. pytest does not run this.

python tests/interchange.py PYTHON [--large]

PYTHON has MindSpore 2.10.0. `--large` adds checkpoints of 2.3 GB in both directions, which need 10 GB of memory.
"""

import argparse
import contextlib
import filecmp
import hashlib
import json
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from dataset_cases import files

DATA = Path(__file__).resolve().parent / "data"
KEY = b"0123456789abcdef"
CHECKPOINTS = {
    "plain.ckpt": {},
    "crc.ckpt": {"crc_check": True},
    "background.ckpt": {"async_save": True},
    "gcm.ckpt": {"enc_key": KEY},
    "gcm256_crc.ckpt": {"enc_key": KEY * 2, "crc_check": True},
    "cbc.ckpt": {"enc_key": KEY, "enc_mode": "AES-CBC"},
    "sm4.ckpt": {"enc_key": KEY, "enc_mode": "SM4-CBC"},
    "plain.safetensors": {"format": "safetensors"},
    "crc.safetensors": {"format": "safetensors", "crc_check": True},
}


def digests(entries):
    def digest(tensor):
        values = (tensor.float() if str(tensor.dtype) == "BFloat16" else tensor).asnumpy()
        return [str(tensor.dtype), list(tensor.shape), hashlib.sha1(np.ascontiguousarray(values)).hexdigest()]

    return {name: value if isinstance(value, str) else digest(value) for name, value in entries.items()}


def large_entries(ms):
    """One Tensor is cut into three slices, and the last lies beyond 2 GB."""
    sizes = {"sliced": 300_000_000, "second": 270_000_000, "last": 3}
    return {name: ms.Parameter(ms.Tensor(np.arange(size, dtype=np.int32)), name) for name, size in sizes.items()}


def write(large):
    """Write the files, and say what MindSpore should find in the checkpoints."""
    import msjax as ms
    from msjax._cli import main

    every_dtype = ms.load_checkpoint(DATA / "dtypes.ckpt")
    entries = every_dtype | ms.load_checkpoint(DATA / "train.ckpt")
    entries["blocks"] = ms.Tensor(np.arange(17 * 2**20, dtype=np.int32))  # more than one encrypted block
    expected = {}
    for name, options in CHECKPOINTS.items():
        kept = {key: value for key, value in entries.items() if "format" not in options or not isinstance(value, str)}
        if name == "crc.safetensors":  # MindSpore cannot compute this checksum of BFloat16 or a negative scalar
            kept = {key: value for key, value in kept.items() if key not in every_dtype}
        ms.save_checkpoint(kept, name, **options)
        expected[name] = digests(kept)
    ms.save_checkpoint(entries, "orbax", format="orbax")
    main(["convert", "orbax", "converted.ckpt"])
    expected["converted.ckpt"] = digests(entries)

    ms.set_context(mode=ms.GRAPH_MODE)
    net, rows = ms.nn.Dense(2, 1), ms.dataset.NumpySlicesDataset((np.ones((4, 2), "f"), np.ones((4, 1), "f")))
    model = ms.Model(net, ms.nn.MSELoss(), ms.nn.Adam(net.trainable_params()))
    model.train(1, rows.batch(2), [ms.ModelCheckpoint(), ms.SummaryCollector("summary", collect_freq=1)])
    expected["CKP-1_2.ckpt"] = digests(model.train_network.parameters_dict())

    files.write_mindrecord(ms.mindrecord.FileWriter("rows.mindrecord", 2), count=120)
    ms.dataset.NumpySlicesDataset(np.arange(6).reshape(3, 2), ["x"], shuffle=False).save("saved.mindrecord")
    if large:
        ms.save_checkpoint(entries := large_entries(ms), "large.ckpt")
        expected["large.ckpt"] = digests(entries)
    return expected


def events(pattern, kind):
    content = next(Path("summary").glob(pattern)).read_bytes()
    while content:
        (length,) = struct.unpack_from("<Q", content)
        yield kind.FromString(content[12 : 12 + length])
        content = content[16 + length :]


def read(expected):
    """MindSpore's part."""
    import mindspore as ms
    from mindspore.mindrecord import FileReader
    from mindspore.train import anf_ir_pb2, lineage_pb2, summary_pb2

    for name, wanted in expected.items():
        options = {key.replace("enc_", "dec_"): value for key, value in CHECKPOINTS.get(name, {}).items()}
        options.pop("async_save", None)
        assert digests(ms.load_checkpoint(name, **options)) == wanted, name
        print(f"MindSpore loads {name}")

    assert anf_ir_pb2.ModelProto.FromString(Path("CKP-graph.meta").read_bytes()).graph.node
    summaries = list(events("*_MS", summary_pb2.Event))
    assert any(event.graph_def.node for event in summaries)
    assert {"loss/auto", "weight/auto"} <= {value.tag for event in summaries for value in event.summary.value}
    lineage = events("*_lineage", lineage_pb2.LineageEvent)
    assert "Adam" in [event.train_lineage.hyper_parameters.optimizer for event in lineage]
    print("MindSpore's schemas parse the graph, the summary and the lineage")

    found = sorted(FileReader("rows.mindrecord0").get_next(), key=lambda record: record["label"])
    np.testing.assert_equal(found, sorted(map(files.record, range(120)), key=lambda record: record["label"]))
    assert sum(1 for _ in ms.dataset.MindDataset("rows.mindrecord0").create_dict_iterator(1, True)) == 120
    saved = ms.dataset.MindDataset("saved.mindrecord", shuffle=False)
    assert [x.tolist() for (x,) in saved] == [[0, 1], [2, 3], [4, 5]]
    print("MindSpore reads the MindRecord files")
    if "large.ckpt" in expected:
        ms.save_checkpoint(large_entries(ms), "theirs.ckpt")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--read", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        read(json.loads(Path(options.read).read_text()))
        return
    import msjax as ms

    command = [Path(options.python).absolute(), Path(__file__).resolve(), "-", "--read", "expected.json"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("expected.json").write_text(json.dumps(expected := write(options.large)))
        subprocess.run(command, check=True)
        if options.large:
            assert digests(ms.load_checkpoint("theirs.ckpt")) == expected["large.ckpt"]
            assert filecmp.cmp("theirs.ckpt", "large.ckpt", shallow=False)
            print("msjax loads MindSpore's large.ckpt, which has the same bytes as its own")


if __name__ == "__main__":
    main()
