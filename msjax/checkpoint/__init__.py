"""Checkpoint files."""

from msjax.checkpoint._files import load_checkpoint as load_checkpoint, save_checkpoint as save_checkpoint
from msjax.checkpoint._matching import load_param_into_net as load_param_into_net
