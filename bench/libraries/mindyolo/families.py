"""Runs mindyolo's train.py, test.py and demo/predict.py for each family, and compares the figures with MindSpore's.

    families.py [--record] [FAMILY ...]

An epoch is one batch. The first two have no augmentation, so the first loss checks the forward pass and the second the
gradients and the update. The third has the family's own augmentation.
"""

import argparse
import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
import yaml
from _shapes import IMAGES, SIZE, write_dataset
from mindyolo.models import create_model
from mindyolo.utils.config import Config, load_config

CHECKOUT = Path(os.environ["LIBRARY_CHECKOUT"])
RECORDED = Path(__file__).with_suffix(".json")

# The smallest configuration of each family, and the options that make it smaller still.
FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "yolov3": ("yolov3/yolov3.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1}),
    "yolov4": ("yolov4/yolov4.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1}),
    "yolov5": ("yolov5/yolov5n.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1}),
    "yolov7": ("yolov7/yolov7-tiny.yaml", {"width_multiple": 0.125}),
    "yolov8": ("yolov8/yolov8n.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1}),
    "yolov8-seg": ("yolov8/seg/yolov8x-seg.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1}),
    "yolov9": ("yolov9/yolov9-t.yaml", {}),
    "yolov10": ("yolov10/yolov10n.yaml", {"width_multiple": 0.125, "depth_multiple": 0.1}),
    "yolov11": ("yolov11/yolov11-n.yaml", {"width_multiple": 0.125, "depth_multiple": 0.1}),
    "yolox": ("yolox/yolox-nano.yaml", {"width_multiple": 0.0625, "depth_multiple": 0.1, "input_size": [SIZE, SIZE]}),
}
IN_FLOAT16 = {"yolov4", "yolov5"}  # by their own `ms_amp_level`
UNAUGMENTED = {"resample_segments", "segment_poly2mask", "label_norm", "label_pad", "image_norm", "image_transpose"}


def configure(family: str, folder: Path) -> dict[str, Any]:
    """The family's own configuration, for a small network and three steps on the generated images."""
    path, network = FAMILIES[family]
    config: dict[str, Any] = load_config(str(CHECKOUT / "configs" / path))[0]
    config.update(img_size=SIZE, epochs=3, per_batch_size=IMAGES, log_interval=1)
    config["network"].update(network)
    config["data"].update(write_dataset(folder / "data", config.get("task") == "segment"), num_parallel_workers=2)
    own = config["data"]["train_transforms"]
    augmented = own["trans_list"][0] if isinstance(own, dict) else own
    plain = [{"func_name": "letterbox"}, *(step for step in augmented if step["func_name"] in UNAUGMENTED)]
    config["data"]["train_transforms"] = {"stage_epochs": [2, 1], "trans_list": [plain, augmented]}
    # Warming up would start at a rate of zero. MindSpore's Momentum ignores `nesterov` on CPU.
    config["optimizer"].update(lr_init=1e-3, warmup_epochs=0, min_warmup_step=0, nesterov=False)
    if config.get("ms_loss_scaler") == "dynamic":  # from its own start, the first steps overflow and are dropped
        config["ms_loss_scaler_value"] = 16.0
    config["ema"] = family == "yolov8"  # the moving average is the same code for all, and is slow to compile
    if family == "yolov11":  # in Float16, MindSpore's own two modes give second losses that are 3% apart
        config["ms_amp_level"] = "O0"
    if family == "yolov9":
        for _, _, module, arguments in config["network"]["backbone"] + config["network"]["head"]:
            if module == "RepNCSPELAN4":
                arguments[-1] = 1  # the depth
    if family == "yolov10":
        config["img_size"] = 128  # it keeps the best 300 places
    if family == "yolox":
        config["optimizer"]["cooldown_epochs"] = 1
        config["loss"]["input_size"] = [SIZE, SIZE]
    if family == "yolov8-seg":
        config["loss"]["max_object_num"] = 40
        # On any engine, mindyolo's `copy_paste` raises when it pastes an outline. `mixup` calls it too.
        augmented[:] = [step for step in augmented if step["func_name"] not in ("copy_paste", "mixup")]
    return config


def write_weights(config: dict[str, Any], path: Path) -> None:
    """Save weights that NumPy draws, since the two engines draw differently."""
    settings = Config(config)
    network = create_model(settings.network.model_name, settings.network, num_classes=settings.data.nc)
    random = np.random.RandomState(0)
    for weight in network.trainable_params():
        if not weight.name.endswith(("gamma", "beta")):
            bound = np.sqrt(6 / np.prod(weight.shape[1:])) if weight.ndim > 1 else 1
            weight.set_data(ms.Tensor(random.uniform(-bound, bound, weight.shape), weight.dtype))
    ms.save_checkpoint(network, str(path))


def run(script: str, folder: Path, recording: bool, *arguments: object) -> str:
    """Run one of the repository's scripts, and return what it printed."""
    command = [str(CHECKOUT / script), "--config", "config.yaml", *map(str, arguments)]
    command = [*command, "--device_target", "CPU"] if recording else ["-m", "msjax", "run", *command]
    environment = {**os.environ, "NO_ALBUMENTATIONS_UPDATE": "1"}
    done = subprocess.run(
        [sys.executable, *command], cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = done.stdout.decode()
    (folder / f"{Path(script).stem}.log").write_text(output)
    # After its last step train.py logs the next rate, which its list lacks. On CPU, MindSpore stops there.
    stops_at_the_end = recording and "Epoch 2/3, epoch time" in output and "For 'Gather'" in output
    assert done.returncode == 0 or stops_at_the_end, f"{script} failed:\n{output[-3000:]}"
    return output


def distance(start: Path, end: Path) -> list[float]:
    """How far the weights of the convolutions have moved."""
    before, after = ms.load_checkpoint(str(start)), ms.load_checkpoint(str(end))
    moves = [(after[name].asnumpy() - old.asnumpy()).ravel() for name, old in before.items() if old.ndim == 4]
    return [float(f"{np.linalg.norm(np.concatenate(moves).astype(np.float64)):.6g}")]


def measure(family: str, recording: bool) -> dict[str, list[float]]:
    """The parts of the first two losses, the size of the first update, and the best scores of a prediction."""
    folder = Path(family).resolve()
    config = configure(family, folder)
    if recording:  # MindSpore's idle workers keep a core busy
        config["data"]["num_parallel_workers"] = 1
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    write_weights(config, folder / "start.ckpt")

    log = run("train.py", folder, recording, "--weight", "start.ckpt")
    steps = re.findall(r"imgsize \(.*?\), (.*), cur_lr", log)
    losses = [[float(part.split(": ")[1]) for part in step.split(", ")] for step in steps]
    assert recording or (len(losses) == 3 and np.isfinite(losses).all()), losses
    (trained,) = folder.glob("runs/*/weights/config-1_1.ckpt")

    if not recording:
        log = run("test.py", folder, recording, "--weight", trained)
        assert "Average Precision" in log, log[-3000:]

    picture = ("--image_path", "data/images/0.png", *(("--ms_mode", 1) if recording else ()))
    log = run("demo/predict.py", folder, recording, "--weight", trained, "--conf_thres", 0.001, *picture)
    assert list(folder.glob("runs_infer/*/*_results/0.png")), log[-3000:]
    scores = ast.literal_eval(re.findall(r"score'?: (\[.*?\])", log)[0])
    return {
        "first loss": losses[0],
        "second loss": losses[1],
        "first update": distance(folder / "start.ckpt", trained),
        "scores": sorted(scores, reverse=True)[:3],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--record", action="store_true", help="write the figures of real MindSpore")
    options = parser.parse_args()
    recorded = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
    wrong = []
    for family in options.families:
        figures = measure(family, options.record)
        if options.record:
            recorded[family] = figures
            RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")
        for name, values in figures.items():
            print(f"{family}, {name}: {values}; MindSpore: {recorded[family][name]}", flush=True)
            if family in IN_FLOAT16 and name == "first update":
                continue  # shown only: in Float16, rounding alone changes these gradients by tens of percent
            tolerance = 3e-2 if family in IN_FLOAT16 else 2e-3
            rounding = 1e-4 if name.endswith("loss") else 0  # the log shows four decimals
            if not np.allclose(values, recorded[family][name], rtol=tolerance, atol=rounding):
                wrong.append(f"{family}, {name}")
    assert not wrong, f"These differ from MindSpore's: {wrong}"


if __name__ == "__main__":
    main()
