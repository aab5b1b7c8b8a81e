"""Buffers, and a Cell's state as a dict by attribute path."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, MutableMapping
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

    _buffer_names_: tuple[str, ...] = ()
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
        if name in self._buffer_names_:
            self._buffer_names_ = tuple(other for other in self._buffer_names_ if other != name)

    @property
    def _buffers(self) -> "_Buffers":
        return _Buffers(self)

    @functools.cached_property
    def _non_persistent_buffers_set(self) -> set[str]:
        return set()

    def _is_taken_(self, name: str) -> bool:
        """Whether it is an attribute already. An empty slot is not, nor is a method that gives way."""
        is_member = name in vars(self) or name in self._params or name in self._cells
        in_class = getattr(type(self), name, None)
        return is_member or (hasattr(type(self), name) and not hasattr(in_class, "_gives_way_") and hasattr(self, name))

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Set a Tensor attribute that is state but not trained. Unless `persistent`, `state_dict` leaves it out."""
        if not check_type("register_buffer", "name", name, str) or "." in name:
            raise KeyError(f"A buffer needs a name without dots, but got {name!r}.")
        if name not in self._buffers and self._is_taken_(name):
            raise KeyError(f"{type(self).__name__} already has an attribute named {name!r}.")
        self._buffers[name] = check_type("register_buffer", "tensor", tensor, Tensor, type(None))
        self._note_buffer_(name, persistent)

    def _note_buffer_(self, name: str, persistent: bool) -> None:
        self._buffer_names_ = tuple(dict.fromkeys([*self._buffer_names_, name]))
        self._non_persistent_buffers_set = self._non_persistent_buffers_set - {name} | (set() if persistent else {name})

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
        persistent = {
            name: value for name, value in self._buffers.items() if name not in self._non_persistent_buffers_set
        }
        entries = {**self._params, **persistent}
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
        self._save_to_state_dict(destination, prefix, keep_vars)
        for path, cell in self._children_(prefix):
            cell.state_dict(destination=destination, prefix=path, keep_vars=keep_vars)
        for hook in self._state_dict_post_hooks_:
            hook(self, destination, prefix, {})
        return destination

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        """Add this Cell's own entries. Subclasses may override it."""
        destination.update({prefix + name: value for name, value in self._own_state_().items()})
        if type(self).get_extra_state is not StateDict.get_extra_state:
            destination[prefix + _EXTRA] = self.get_extra_state()

    def _all_paths_(self, prefix: str = "") -> Iterator[tuple[str, "StateDict"]]:
        yield prefix, self
        for path, cell in self._children_(prefix):
            yield from cell._all_paths_(path)

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> tuple[list[str], list[str]]:
        """Copy values in, and return the missing and the unexpected keys. If `strict`, there may be none.

        If a shape does not fit, or `strict` is not met, all values stay as they were.
        """
        values = dict(check_type("load_state_dict", "state_dict", state_dict, Mapping))
        check_bool("load_state_dict", "strict", strict)
        keys, faults = _IncompatibleKeys([], []), []  # type: ignore[var-annotated]
        cells = list(self._all_paths_())
        before = {tensor: Tensor.copy(tensor) for _, cell in cells for tensor in cell._own_state_().values()}
        later: list[Callable[[], None]] = []  # what could not be undone
        try:
            for prefix, cell in cells:
                cell._load_from_state_dict(values, prefix, {"later": later}, True, *keys, faults)
            forgiving = any(cell._load_post_hooks_ for _, cell in cells)  # such a hook may yet strike keys off
            self._raise_on_(faults, keys, strict and not forgiving)
            for step in later:
                step()
            for _, cell in reversed(cells):
                for hook in cell._load_post_hooks_:
                    hook(cell, keys)
            self._raise_on_([], keys, strict)
        except BaseException:
            for tensor, value in before.items():
                replace(tensor, value)
            raise
        return keys

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        """Load this Cell's own entries. Subclasses may override it, as to read the keys of an older layout."""
        for hook in self._load_pre_hooks_:
            hook(self, state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs)
        own: dict[str, Any] = dict(self._own_state_())
        if type(self).set_extra_state is not StateDict.set_extra_state:
            own[_EXTRA] = None
        for name, target in own.items():
            if (key := prefix + name) not in state_dict:
                missing_keys += [key] * strict
            elif name == _EXTRA and "later" in local_metadata:
                local_metadata["later"].append(functools.partial(self.set_extra_state, state_dict[key]))
            elif name == _EXTRA:
                self.set_extra_state(state_dict[key])
            elif (shape := getattr(state_dict[key], "shape", state_dict[key])) != target.shape:
                error_msgs.append(f"'{key}' needs shape {target.shape}, but got {shape!r}")
            else:
                replace(target, fitted_to(target, state_dict[key]))
        for name in [key.removeprefix(prefix) for key in state_dict if strict and key.startswith(prefix)]:
            child, dot, _ = name.partition(".")
            if name not in own and not (dot and self._cells.get(child) is not None):
                unexpected_keys.append(prefix + name)

    def _raise_on_(self, faults: list[str], keys: "_IncompatibleKeys", strict: bool) -> None:
        faults = faults + [
            f"{name.replace('_', ' ')}: {found}" for name, found in keys._asdict().items() if found and strict
        ]
        if faults:
            raise RuntimeError(f"The state does not fit {type(self).__name__}:" + "".join(f"\n  {f}" for f in faults))


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class _Buffers(MutableMapping[str, Tensor | None]):
    """A Cell's buffers by name. They are its attributes, so a change here is a change there."""

    def __init__(self, cell: StateDict) -> None:
        self._cell = cell

    def __getitem__(self, name: str) -> Tensor | None:
        if name not in self._cell._buffer_names_:
            raise KeyError(name)
        return getattr(self._cell, name)

    def __setitem__(self, name: str, tensor: Tensor | None) -> None:
        Tracked.__setattr__(self._cell, name, tensor)
        self._cell._buffer_names_ = tuple(dict.fromkeys((*self._cell._buffer_names_, name)))

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        delattr(self._cell, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._cell._buffer_names_)

    def __len__(self) -> int:
        return len(self._cell._buffer_names_)
