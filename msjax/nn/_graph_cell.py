"""`GraphCell`: a loaded model as a Cell."""

import abc
from collections.abc import Mapping, Sequence
from typing import Any, Self

from msjax._core.arguments import check_type, refuse_unless, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell


class FuncGraph(abc.ABC):
    """What `msjax.load` returns: a computation and its first weights, which never change."""

    @abc.abstractmethod
    def new_parameters(self) -> dict[str, Parameter]:
        """Parameters with the stored weights, by name."""

    @abc.abstractmethod
    def run(self, parameters: Mapping[str, Any], inputs: Sequence[Any]) -> Any:
        """The result for these Parameters and inputs."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class GraphCell(Cell):
    """Runs a graph from `msjax.load`. Like any Cell it can be compiled, differentiated, mapped and trained.

    The graph stays in the mode in which it was exported. Its Parameters have their old names, and all are trainable
    except BatchNorm's statistics and those that the graph assigns to.

    Args:
        graph: What `msjax.load` returned.
        params_init: Other values for Parameters, by name. Names that the graph lacks are ignored.
        obf_random_seed: Not supported, as in MindSpore.
    """

    def __init__(
        self, graph: FuncGraph, params_init: dict[str, Tensor] | None = None, obf_random_seed: int | None = None
    ) -> None:
        super().__init__()
        refuse_unless("GraphCell", "obf_random_seed", obf_random_seed, None)
        self.graph = check_type("GraphCell", "graph", graph, FuncGraph)
        parameters = graph.new_parameters()
        given = {} if params_init is None else check_type("GraphCell", "params_init", params_init, dict)
        for name, value in given.items():
            check_type("GraphCell", check_type("GraphCell", "params_init", name, str), value, Tensor)
            if (old := parameters.get(name)) is not None:
                if (value.shape, value.dtype) != (old.shape, old.dtype):
                    reject(ValueError, "GraphCell", name, f"of shape {old.shape} and dtype {old.dtype}", value)
                old.set_data(value)
        for name, parameter in parameters.items():
            self._params[name] = parameter

    def construct(self, *inputs: Any) -> Any:
        return self.graph.run(self._params, inputs)
