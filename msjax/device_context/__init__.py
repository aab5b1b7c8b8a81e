"""Questions and hints for each kind of device."""

from msjax.device_context import ascend as ascend, cpu as cpu, gpu as gpu
