"""Process-wide settings."""

from msjax._core.context import (
    COMPATIBLE as COMPATIBLE,
    GRAPH_MODE as GRAPH_MODE,
    LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE,
    STRICT as STRICT,
    get_context as get_context,
    get_jit_config as get_jit_config,
    set_context as set_context,
)
from msjax._distributed.servers import (
    get_ps_context as get_ps_context,
    reset_ps_context as reset_ps_context,
    set_ps_context as set_ps_context,
)
from msjax._distributed.settings import (
    ParallelMode as ParallelMode,
    get_auto_parallel_context as get_auto_parallel_context,
    reset_auto_parallel_context as reset_auto_parallel_context,
    set_auto_parallel_context as set_auto_parallel_context,
)
