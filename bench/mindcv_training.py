"""Train with unmodified `mindcv` on a generated image folder, and fail unless the loss falls.

msjax run bench/mindcv_training.py [--model NAME] [--opt adamw] [--ema] [--clip-grad] [--mixup 0.2] [--amp-level O2] ...

It is plain MindSpore code, and needs `pip install --no-deps mindcv==0.3.0 tqdm pyyaml`.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import mindcv
import mindspore as ms
import numpy as np
from mindcv.utils import StateMonitor, create_trainer, get_metrics
from PIL import Image

COLOURS = [(200, 60, 60), (60, 200, 60), (60, 60, 200), (190, 190, 60)]
BATCH, SIZE = 16, 32


def write_images(root):
    """Noise around a colour for each class."""
    random = np.random.default_rng(0)
    for split, count in (("train", 32), ("val", 8)):
        for label, colour in enumerate(COLOURS):
            folder = root / split / f"class{label}"
            folder.mkdir(parents=True)
            for number, pixels in enumerate(random.normal(colour, 80, (count, 48, 48, 3))):
                Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.jpg")


def loader(root, split, options):
    training = split == "train"
    augment = {"auto_augment": options.auto_augment, "re_prob": 0.1} if training else {}
    return mindcv.create_loader(
        mindcv.create_dataset(root=str(root), split=split, shuffle=training),
        BATCH,
        drop_remainder=True,
        is_training=training,
        mixup=options.mixup,
        cutmix=options.mixup,
        cutmix_prob=1.0,
        num_classes=len(COLOURS),
        transform=mindcv.create_transforms("imagenet", SIZE, training, **augment),
    )


class Losses(ms.Callback):
    def __init__(self):
        self.by_epoch = []

    def on_train_epoch_begin(self, run_context):
        self.by_epoch.append([])

    def on_train_step_end(self, run_context):
        outputs = run_context.original_args().net_outputs
        self.by_epoch[-1].append(float(outputs[0] if isinstance(outputs, tuple) else outputs))


def train(root, options):
    """The mean loss of each epoch, and the final accuracy."""
    batches, held_out = loader(root, "train", options), loader(root, "val", options)
    net = mindcv.create_model(options.model, num_classes=len(COLOURS))
    schedule = {"warmup_epochs": 1, "decay_epochs": options.epochs - 1, "num_epochs": options.epochs}
    rates = mindcv.create_scheduler(batches.get_dataset_size(), "cosine_decay", options.lr, **schedule)
    metrics = get_metrics(len(COLOURS))
    model = create_trainer(
        net,
        mindcv.create_loss("CE", label_smoothing=0.1),
        mindcv.create_optimizer(net, options.opt, rates, 1e-4, weight_decay_filter="norm_and_bias"),
        metrics,
        options.amp_level,
        None,
        options.loss_scale_type,
        loss_scale=128.0 if options.loss_scale_type == "dynamic" else 1.0,
        drop_overflow_update=options.loss_scale_type == "dynamic",
        ema=options.ema,
        clip_grad=options.clip_grad,
        gradient_accumulation_steps=options.accumulate,
    )
    places = {"ckpt_save_dir": str(root / "ckpt"), "summary_dir": str(root / "summary"), "rank_id": 0}
    last = {"val_start_epoch": options.epochs, "ckpt_save_interval": options.epochs}
    monitor = StateMonitor(
        model, options.model, options.ema, 0, options.sink, held_out, list(metrics), device_num=1, **places, **last
    )
    losses = Losses()
    model.train(options.epochs, batches, [losses, monitor], dataset_sink_mode=options.sink)
    while ms.async_ckpt_thread_status():  # mindcv saves in the background, into a folder that is about to go
        time.sleep(0.1)
    return [np.mean(epoch) for epoch in losses.by_epoch], float(monitor.best_res)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="resnet18")
    parser.add_argument("--opt", default="momentum")
    parser.add_argument("--lr", type=float, default=0.003)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--mixup", type=float, default=0.0, help="the alpha of mixup and of cutmix")
    parser.add_argument("--auto-augment", help="such as randaug-m5, autoaug or trivialaugwide")
    parser.add_argument("--amp-level", default="O0")
    parser.add_argument("--loss-scale-type", default="fixed", choices=["fixed", "dynamic"])
    parser.add_argument("--accumulate", type=int, default=1, help="batches for each update")
    for flag in ("--ema", "--clip-grad", "--sink", "--pynative"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args(arguments)
    ms.set_context(mode=ms.PYNATIVE_MODE if options.pynative else ms.GRAPH_MODE)
    ms.set_seed(0)
    with tempfile.TemporaryDirectory() as root:
        write_images(Path(root))
        losses, accuracy = train(Path(root), options)
    print(f"loss by epoch: {', '.join(f'{loss:.3f}' for loss in losses)}; held-out accuracy {accuracy:.2f}")
    return 0 if losses[-1] < losses[0] else 1


if __name__ == "__main__":
    sys.exit(main())
