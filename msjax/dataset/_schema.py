"""`Schema`: the columns of TFRecord files."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msjax._core.arguments import check_choice, check_ints, check_type, reject
from msjax._core.dtypes import Type
from msjax.dataset._files import existing_file, reading

_TYPES = ["bool", *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64))]
_TYPES += ["float16", "float32", "float64", "string"]


class Schema:
    """The name, type and shape of each column, given one by one or read from a JSON file."""

    def __init__(self, schema_file: str | os.PathLike[str] | None = None) -> None:
        self._columns: dict[str, dict[str, Any]] = {}
        self._settings: dict[str, Any] = {}
        if schema_file is not None:
            existing_file("Schema", "schema_file", schema_file)
            with reading(schema_file):
                self.from_json(json.loads(Path(schema_file).read_bytes()))

    def add_column(self, name: str, de_type: str | Type, shape: Sequence[int] | None = None) -> None:
        """Add a column. Without a `shape` it is a vector of any length."""
        if not check_type("add_column", "name", name, str) or name in self._columns:
            reject(ValueError, "add_column", "name", "a new name", name)
        column = {"name": name, "rank": 1, "type": check_choice("add_column", "de_type", str(de_type).lower(), _TYPES)}
        if shape is not None:
            column |= {"rank": len(shape), "shape": list(check_ints("add_column", "shape", shape, minimum=-1))}
        self._columns[name] = column

    def parse_columns(self, columns: list[dict[str, Any]] | dict[str, dict[str, Any]]) -> None:
        """Replace the columns by those of a list of descriptions, or of a dict of them by name."""
        self._columns = {}
        if isinstance(columns, dict):
            columns = [{**columns[name], "name": name} for name in sorted(columns)]
        for column in check_type("parse_columns", "columns", columns, list):
            if not {"name", "type"} <= column.keys():
                reject(RuntimeError, "parse_columns", "columns", "descriptions with a name and a type", column)
            self.add_column(
                column["name"], column["type"], column.get("shape", [] if column.get("rank") == 0 else None)
            )

    def from_json(self, json_obj: dict[str, Any]) -> None:
        """Take the columns and the number of rows from the content of a schema file."""
        if "columns" not in json_obj:
            reject(RuntimeError, "from_json", "json_obj", "a dict with 'columns'", json_obj)
        self.parse_columns(json_obj["columns"])
        self._settings = {key: json_obj[key] for key in ("datasetType", "numRows") if key in json_obj}

    def to_json(self) -> str:
        """The content of a schema file."""
        return json.dumps({"columns": list(self._columns.values()), **self._settings}, indent=2, sort_keys=True)

    __str__ = to_json


def as_schema(schema: Any) -> Schema:
    """A `Schema`, or the one in a file."""
    return schema if isinstance(schema, Schema) else Schema(schema)
