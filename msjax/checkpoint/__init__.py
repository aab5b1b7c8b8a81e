"""Checkpoints: `.ckpt` files, safetensors and Orbax."""

from msjax.checkpoint._background import async_ckpt_thread_status as async_ckpt_thread_status
from msjax.checkpoint._conversion import (
    ckpt_to_safetensors as ckpt_to_safetensors,
    safetensors_to_ckpt as safetensors_to_ckpt,
)
from msjax.checkpoint._files import (
    load_checkpoint as load_checkpoint,
    load_checkpoint_async as load_checkpoint_async,
    save_checkpoint as save_checkpoint,
)
from msjax.checkpoint._matching import load_param_into_net as load_param_into_net
