"""`released_files.py FOLDER` writes a small file of each format. `data/release-*.zip` hold what each release wrote."""

import contextlib
import sys
from pathlib import Path

import numpy as np

import msjax as ms
from msjax import nn
from msjax.mindrecord import FileWriter

KEY = b"0123456789abcdef"
X = np.arange(12, dtype=np.float32).reshape(4, 3) / 12
ARRAYS = {
    "block.weight": X,
    "double": np.array([0.1, -1e300]),
    "count": np.array(2**40),
    "flags": np.array([True, False]),
    "brain": np.array([1.5, -2], ms.dtype_to_nptype(ms.bfloat16)),
    "empty": np.zeros((0, 2), np.int8),
}
TEXT = {"note": "naïve 文"}
FIELDS = {
    "label": {"type": "int32"},
    "name": {"type": "string"},
    "data": {"type": "bytes"},
    "ids": {"type": "int64", "shape": [-1]},
}
RECORDS = [{"label": n, "name": "é" * n, "data": bytes([n]) * 9000, "ids": np.arange(n) << 4 * n} for n in range(9)]


def network():
    return nn.SequentialCell(nn.Dense(3, 2, ms.Tensor(X[:2]), "ones"), nn.ReLU())


def train(folder, *callbacks):
    net = network()
    model = ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.1))
    own = [ms.BackupAndRestore(folder), ms.EarlyStopping("loss", patience=9, restore_best_weights=True)]
    model.train(3, [(X, X[:, :2]), (X, X[:, 1:])], [*own, *callbacks])
    return {parameter.name: parameter.asnumpy() for parameter in model.train_network.get_parameters()}


def write(folder):
    tensors = {name: ms.Tensor(array) for name, array in ARRAYS.items()}
    ms.save_checkpoint(tensors, folder / "plain.ckpt", append_dict=TEXT, crc_check=True)
    ms.save_checkpoint(tensors, folder / "secret.ckpt", append_dict=TEXT, enc_key=KEY)
    ms.save_checkpoint(tensors, folder / "orbax", append_dict=TEXT, crc_check=True, format="orbax")
    ms.save_checkpoint(tensors, folder / "plain.safetensors", crc_check=True, format="safetensors")
    ms.export(network(), ms.Tensor(shape=[None, 3], dtype=ms.float32), file_name=folder / "net", file_format="MINDIR")
    writer = FileWriter(folder / "records", 2)
    writer.add_schema(FIELDS)
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.write_raw_data(RECORDS)
    writer.commit()
    failing = ms.LambdaCallback(on_train_epoch_begin=lambda run: 1 / (run.original_args().cur_epoch_num - 3))
    with contextlib.suppress(ZeroDivisionError):
        train(folder / "backup", failing)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
