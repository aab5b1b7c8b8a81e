"""The layer `FlashAttention` of MindSpore 2.1 and 2.2, which libraries import and use only when it is switched on."""

from msjax._compat.absent import refused

FlashAttention = refused("nn.layer.flash_attention.FlashAttention", "Use `ops.flash_attention_score`.")
