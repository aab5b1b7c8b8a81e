"""Buffers, and a Cell's state as a dict by attribute path."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from msjax._core.arguments import check_bool, check_type
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked
from msjax._core.writes import replace
from msjax._transforms.autodiff.custom import HookHandle
from msjax.ops._functions.state import fitted_to

_EXTRA = "_extra_state"


class StateDict(Tracked):
    """The part of `Cell` that PyTorch users know. A buffer is a Tensor attribute that `state_dict` lists."""

    _buffer_names_: tuple[tuple[str, bool], ...] = ()
    _state_dict_pre_hooks: tuple[Any, ...] = ()
    _state_dict_post_hooks_: tuple[Any, ...] = ()
    _load_pre_hooks_: tuple[Any, ...] = ()
    _load_post_hooks_: tuple[Any, ...] = ()
    _params: Any
    _cells: Any
    cells_and_names: Any
    get_sub_cell: Any

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        if name in dict(self._buffer_names_):
            self._buffer_names_ = tuple(entry for entry in self._buffer_names_ if entry[0] != name)

    @property
    def _buffers(self) -> dict[str, Tensor | None]:
        return {name: getattr(self, name) for name, _ in self._buffer_names_}

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Set a Tensor attribute that is state but not trained. Unless `persistent`, `state_dict` leaves it out."""
        if not check_type("register_buffer", "name", name, str) or "." in name:
            raise KeyError(f"A buffer needs a name without dots, but got {name!r}.")
        if hasattr(self, name) and name not in self._buffers:
            raise KeyError(f"{type(self).__name__} already has an attribute named {name!r}.")
        Tracked.__setattr__(self, name, check_type("register_buffer", "tensor", tensor, Tensor, type(None)))
        self._buffer_names_ = tuple({**dict(self._buffer_names_), name: persistent}.items())

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their attribute paths."""
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=prefix) if recurse else [(prefix, self)]:
            for name, buffer in cell._buffers.items():
                if buffer is not None and not (remove_duplicate and buffer in seen):
                    seen.add(buffer)
                    yield f"{path}.{name}" if path else name, buffer

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """The buffers."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def get_buffer(self, target: str) -> Tensor | None:
        """The buffer at an attribute path."""
        path, _, name = target.rpartition(".")
        buffers = self.get_sub_cell(path)._buffers
        if name not in buffers:
            raise AttributeError(f"'{target}' is not a buffer of {type(self).__name__}.")
        return buffers[name]

    def get_extra_state(self) -> Any:
        """Override this and `set_extra_state` to keep any other object in `state_dict`."""
        raise RuntimeError(f"{type(self).__name__} does not define get_extra_state().")

    def set_extra_state(self, state: Any) -> None:
        """Take back what `get_extra_state` gave."""
        raise RuntimeError(f"{type(self).__name__} does not define set_extra_state().")

    def register_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, prefix, keep_vars)` before `state_dict` lists this Cell."""
        return HookHandle(self, "_state_dict_pre_hooks", hook)

    def register_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, state_dict, prefix, metadata)` afterwards. It may change the dict in place."""
        return HookHandle(self, "_state_dict_post_hooks_", hook)

    def register_load_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, state_dict, prefix, metadata, strict, missing, unexpected, errors)` before loading."""
        return HookHandle(self, "_load_pre_hooks_", hook)

    def register_load_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, (missing, unexpected))` after loading. It may change both lists in place."""
        return HookHandle(self, "_load_post_hooks_", hook)

    def _own_state_(self) -> dict[str, Tensor]:
        persistent = dict(self._buffer_names_)
        entries = {**self._params, **{name: value for name, value in self._buffers.items() if persistent[name]}}
        return {name: value for name, value in entries.items() if value is not None}

    def _children_(self, prefix: str) -> list[tuple[str, "StateDict"]]:
        return [(f"{prefix}{name}.", cell) for name, cell in self._cells.items() if cell is not None]

    def state_dict(
        self, *args: Any, destination: dict[str, Any] | None = None, prefix: str = "", keep_vars: bool = False
    ) -> dict[str, Any]:
        """The Parameters and persistent buffers themselves, under every attribute path that leads to them."""
        given: list[Any] = [destination, prefix, keep_vars]
        destination, prefix, keep_vars = [*args, *given[len(args) :]]
        destination = (
            OrderedDict() if destination is None else check_type("state_dict", "destination", destination, dict)
        )
        for hook in self._state_dict_pre_hooks:
            hook(self, prefix, keep_vars)
        destination.update({prefix + name: value for name, value in self._own_state_().items()})
        if type(self).get_extra_state is not StateDict.get_extra_state:
            destination[prefix + _EXTRA] = self.get_extra_state()
        for path, cell in self._children_(prefix):
            cell.state_dict(destination=destination, prefix=path, keep_vars=keep_vars)
        for hook in self._state_dict_post_hooks_:
            hook(self, destination, prefix, {})
        return destination

    def _all_paths_(self, prefix: str = "") -> Iterator[tuple[str, "StateDict"]]:
        yield prefix, self
        for path, cell in self._children_(prefix):
            yield from cell._all_paths_(path)

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> tuple[list[str], list[str]]:
        """Copy values in, and return the missing and the unexpected keys. If `strict`, there may be none.

        If a shape does not fit, or `strict` is not met, nothing is copied.
        """
        values = dict(check_type("load_state_dict", "state_dict", state_dict, Mapping))
        keys, faults = _IncompatibleKeys([], []), []  # type: ignore[var-annotated]
        cells = list(self._all_paths_())
        for prefix, cell in cells:
            for hook in cell._load_pre_hooks_:
                hook(cell, values, prefix, {}, True, *keys, faults)
        targets: dict[str, Any] = {p + name: t for p, cell in cells for name, t in cell._own_state_().items()}
        extras = {p + _EXTRA: cell for p, cell in cells if type(cell).set_extra_state is not StateDict.set_extra_state}
        keys.missing_keys.extend(key for key in targets | extras if key not in values)
        keys.unexpected_keys.extend(key for key in values if key not in targets and key not in extras)
        for key, target in targets.items():
            if key in values and getattr(values[key], "shape", None) != target.shape:
                faults.append(
                    f"'{key}' needs shape {target.shape}, but got {getattr(values[key], 'shape', values[key])!r}"
                )
        forgiving = any(cell._load_post_hooks_ for _, cell in cells)  # such a hook may yet strike keys off
        self._raise_on_(faults, keys, check_bool("load_state_dict", "strict", strict) and not forgiving)
        for key in values.keys() & targets.keys():
            replace(targets[key], fitted_to(targets[key], values[key]))
        for key in values.keys() & extras.keys():
            extras[key].set_extra_state(values[key])
        for _, cell in reversed(cells):
            for hook in cell._load_post_hooks_:
                hook(cell, keys)
        self._raise_on_([], keys, strict)
        return keys

    def _raise_on_(self, faults: list[str], keys: "_IncompatibleKeys", strict: bool) -> None:
        faults = faults + [
            f"{name.replace('_', ' ')}: {found}" for name, found in keys._asdict().items() if found and strict
        ]
        if faults:
            raise RuntimeError(f"The state does not fit {type(self).__name__}:" + "".join(f"\n  {f}" for f in faults))


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]
