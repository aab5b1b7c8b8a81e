"""`Model`, callbacks and metrics."""

import re
import time
from pathlib import Path
from typing import Any

from msjax import train
from msjax._compat.members import fixed, give_attributes, lent_to, second_name
from msjax._distributed.settings import get_auto_parallel_context
from msjax._support.replacing import remove


class CheckpointManager:
    """The checkpoints of one prefix in one folder, for callbacks that rotate them by themselves."""

    def __init__(self, format: str = "ckpt") -> None:
        self.ckpoint_filelist: list[str] = []
        self._format = format

    @property
    def ckpoint_num(self) -> int:
        """How many there are."""
        return len(self.ckpoint_filelist)

    def update_ckpoint_filelist(self, directory: str, prefix: str) -> None:
        """Look for those that are named as `ModelCheckpoint` names them."""
        pattern = re.compile(rf"{re.escape(prefix)}-[\W\d_]*\.{self._format}")
        self.ckpoint_filelist = [str(path) for path in Path(directory).iterdir() if pattern.fullmatch(path.name)]

    def remove_ckpoint_file(self, file_name: str) -> None:
        """Delete one."""
        remove(Path(file_name))
        self.ckpoint_filelist = [name for name in self.ckpoint_filelist if name != file_name]

    def remove_oldest_ckpoint_file(self) -> None:
        """Delete the one that was written first."""
        self.remove_ckpoint_file(min(self.ckpoint_filelist, key=_written_at))

    def keep_one_ckpoint_per_minutes(self, minutes: float, cur_time: float) -> None:
        """Of those from the last `minutes`, delete all but the oldest."""
        recent = [name for name in self.ckpoint_filelist if cur_time - _written_at(name) < 60 * minutes]
        for name in sorted(recent, key=_written_at)[1:]:
            self.remove_ckpoint_file(name)


def _written_at(name: str) -> float:
    return Path(name).stat().st_mtime


@lent_to(train.ModelCheckpoint)
class _ModelCheckpoint:
    _last_triggered_step, _latest_ckpt_file_name = second_name("_saved_step"), second_name("_latest")
    _graph_saved = _map_param_inc = _need_flush_from_cache = False


@lent_to(train.CheckpointConfig)
class _CheckpointConfig:
    enable_redundance = map_param_inc = remove_redundancy = False


for _name in ["append_dict", "async_save", "crc_check", "enc_key", "enc_mode", "format", "integrated_save"]:
    setattr(train.CheckpointConfig, f"_{_name}", second_name(_name))
for _name in train.CheckpointConfig().get_checkpoint_policy():
    setattr(train.CheckpointConfig, f"_{_name}", second_name(_name))


@lent_to(train.Model)
class _Model:
    _current_epoch_num = _current_step_num = epoch_iter = 0
    batch_num = -1
    _predict_network = second_name("_network")

    def _clear_metrics(self: train.Model) -> None:
        for metric in self._metric_fns.values():
            metric.clear()

    def _get_metrics(self: train.Model) -> dict[str, Any]:
        return {name: metric.eval() for name, metric in self._metric_fns.items()}

    def _check_kwargs(self: train.Model, kwargs: dict[str, Any]) -> None:
        if unknown := kwargs.keys() - {"loss_scale_manager", "keep_batchnorm_fp32", "boost_config_dict"}:
            raise ValueError(f"'Model' has no arguments {sorted(unknown)}.")


give_attributes(
    train.ModelCheckpoint,
    **dict.fromkeys(["_last_time", "_last_time_for_keep"], lambda _: time.time()),
    _append_dict=lambda callback: dict(callback._config.append_dict or {}),
    _append_epoch_num=lambda callback: callback._append_dict.get("epoch_num", 0),
    _append_step_num=lambda callback: callback._append_dict.get("step_num", 0),
    _manager=lambda callback: CheckpointManager(callback._config.format),
)
give_attributes(
    train.Model,
    _device_number=lambda _: get_auto_parallel_context("device_num"),
    _keep_bn_fp32=lambda model: model._amp_options_.get("keep_batchnorm_fp32"),
    _loss_scale_manager=lambda model: model._amp_options_.get("loss_scale_manager"),
    _loss_scale_manager_set=lambda model: "loss_scale_manager" in model._amp_options_,
    _parallel_mode=lambda _: get_auto_parallel_context("parallel_mode"),
    _parameter_broadcast=lambda _: get_auto_parallel_context("parameter_broadcast"),
)
give_attributes(train.LossMonitor, _last_print_time=fixed(0))
give_attributes(train.TimeMonitor, epoch_time=lambda _: time.time())
