"""Runs the training and evaluation scripts of mindocr's repository."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

CHECKOUT = Path(os.environ["LIBRARY_CHECKOUT"])


def configuration(path: str, epochs: int, batch_size: int) -> dict[str, Any]:
    """One of the repository's configurations, for a short run in one process that evaluates at its end."""
    config: dict[str, Any] = yaml.safe_load((CHECKOUT / "configs" / path).read_text())
    config["system"].update(distribute=False, log_interval=1, val_start_epoch=epochs)
    config["model"]["backbone"]["pretrained"] = False
    config["scheduler"].update(num_epochs=epochs, warmup_epochs=1)
    config["train"]["ckpt_save_dir"], config["eval"]["ckpt_load_path"] = "trained", f"trained/e{epochs}.ckpt"
    config["system"].update(ckpt_save_policy="latest_k", ckpt_max_keep=1)
    config["train"]["loader"]["batch_size"] = batch_size
    for part in ("train", "eval"):
        config[part]["dataset"]["dataset_root"] = str(Path.cwd())
        config[part]["loader"]["num_workers"] = 2
    return config


def _run(script: str) -> str:
    command = [sys.executable, "-m", "msjax", "run", str(CHECKOUT / script), "--config", "config.yaml"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    Path(f"{Path(script).stem}.log").write_text(done.stdout)
    assert done.returncode == 0, f"{script} failed:\n{done.stdout[-3000:]}"
    return done.stdout


def _performance(log: str) -> dict[str, float]:
    (line,) = re.findall(r"Performance: (\{.*\})", log)
    return {name: float(value) for name, value in re.findall(r"'([\w-]+)': (?:np\.\w+\()?([\d.e-]+)", line)}


def train_and_evaluate(config: dict[str, Any]) -> tuple[list[float], dict[str, float], dict[str, float]]:
    """The loss of each epoch, the metrics at the end of training, and those of eval.py on the saved weights."""
    Path("config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    log = _run("tools/train.py")
    losses = [float(loss) for loss in re.findall(r"loss: (\S+), epoch time", log)]
    assert len(losses) == config["scheduler"]["num_epochs"], log[-3000:]
    during, after = _performance(log), _performance(_run("tools/eval.py"))
    print(f"Losses: {losses}\nAt the end of training: {during}\nFrom the checkpoint: {after}")
    return losses, during, after
