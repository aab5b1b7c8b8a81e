"""What a run was trained with, as the messages of a lineage file."""

from collections.abc import Mapping
from typing import Any

from msjax._core.arguments import check_type
from msjax._proto.lineage_pb2 import DatasetGraph, UserDefinedInfo
from msjax.dataset import Dataset

_INT32 = range(-(2**31), 2**31)


def custom_info(data: Mapping[str, Any]) -> UserDefinedInfo:
    """The user's own numbers and strings."""
    info = UserDefinedInfo()
    for name, value in check_type("SummaryCollector", "custom_lineage_data", data, Mapping).items():
        check_type("SummaryCollector", f"custom_lineage_data[{name!r}]", value, int, float, str)
        kind = "str" if isinstance(value, str) else "int32" if isinstance(value, int) and value in _INT32 else "double"
        getattr(info.user_info.add(), f"map_{kind}")[name] = int(value) if kind == "int32" else value
    return info


def dataset_graph(dataset: Dataset) -> DatasetGraph:
    """The steps of a pipeline, last first, each with its public settings that are numbers or strings."""
    graph = DatasetGraph()
    graph.parameter.mapStr["op_type"] = type(dataset).__name__
    fields = {bool: graph.parameter.mapBool, float: graph.parameter.mapDouble, str: graph.parameter.mapStr}
    for name, value in vars(dataset).items():
        field: Any = graph.parameter.mapInt if type(value) is int and value in _INT32 else fields.get(type(value))
        if field is not None and not name.startswith("_"):
            field[name] = value
    graph.children.extend(map(dataset_graph, dataset.children))
    return graph
