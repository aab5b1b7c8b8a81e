"""`Cell`, the base of layers, losses and optimizers."""

import itertools
import textwrap
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

from msjax._backend.eager import deferring, repeats
from msjax._core import context, dtypes
from msjax._core.arguments import check_bool, check_choice, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.scope import MISSING, ROOT, thread
from msjax._core.tensor import Tensor
from msjax._core.tracked import Members, fields_of
from msjax._support import display, errors
from msjax._transforms.autodiff.repeat import awaits_gradient, run_for_gradient
from msjax._transforms.compile.jit import call_compiled, compiles_calls
from msjax._transforms.compile.part_calls import call_part
from msjax.nn._compilation import Compilation
from msjax.nn._hooks import Hooks
from msjax.nn._state_dict import StateDict

_PRECISIONS = {"fp16": dtypes.float16, "fp32": dtypes.float32, "bf16": dtypes.bfloat16}


class Cell(Hooks, Compilation, StateDict):
    """A layer or a whole network. A subclass assigns its parts in `__init__` and computes in `construct`.

    Parameters and Cells that are assigned to attributes are registered, and Parameters take their attribute path as
    their name. A new Cell is in evaluation mode. `msjax.pure` turns any Cell into a pure function.

    msjax's own members are named like `_run_`, as `enum`'s are, so that any name is free for a subclass here that is
    free in MindSpore.

    Args:
        auto_prefix: Whether assigning a Cell to an attribute renames the Parameters in it.
        flags: Attributes to set, as by `add_flags`.

    Examples:
        >>> class Scale(nn.Cell):
        ...     def __init__(self):
        ...         super().__init__()
        ...         self.factor = ms.Parameter(Tensor(2.0))
        ...     def construct(self, x):
        ...         return x * self.factor
        >>> print(Scale()(ops.ones(2)))
        [2. 2.]
        >>> [p.name for p in Scale().get_parameters()]
        ['factor']
    """

    _params: Members[Parameter | None]
    _cells: Members[Any]
    _flags_: dict[str, Any]
    _defaults_: ClassVar[dict[str, Callable[[Any], Any]]] = {}
    """Makers of attributes that wait for their first use. Unlike properties, they leave the name free for a child."""
    param_prefix = ""

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None) -> None:
        vars(self).update(
            _params=Members(), _cells=Members(), _auto_prefix=auto_prefix, _names_checked_=False, _flags_={}
        )
        self.training = False
        self.requires_grad = False
        self.phase = "train"
        self.add_flags(**flags or {})

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """The computation, which a subclass defines. Call the Cell itself to run it."""
        raise AttributeError(f"{type(self).__name__} does not define 'construct'.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not fields_of(self).get("_names_checked_"):
            self.check_names_and_refresh_name()
        scope = thread.scope
        is_outermost, capture = not thread.in_cell, scope.capture is not None and scope.compiling and scope.capture
        if is_outermost and scope is ROOT and (self._cells or self._params):
            repeats.call_model(self)
        try:
            thread.in_cell = True
            if compiles_calls(self):
                if self._declared_inputs_ is not None:
                    self._check_inputs_(args)
                result = call_compiled(self._run_, args, kwargs, self, "call", self._strictness_)
            elif not kwargs and awaits_gradient(self):
                result = run_for_gradient(self, args)
            elif thread.broken is not None and self._cells:  # a single layer gains nothing from a program
                result = call_part(self._run_, args, kwargs, self)
            else:
                result = self._run_(*args, **kwargs)
            if capture and not capture.is_recording:
                capture.broken.add(type(self))
            if is_outermost:
                deferring.end_call()
            return result
        except Exception as error:
            errors.add_cell(error, self)
            errors.shorten(error)
            raise
        finally:
            thread.in_cell = not is_outermost

    def __getattr__(self, name: str) -> Any:
        fields = fields_of(self)
        if "_cells" not in fields:
            raise AttributeError(f"{type(self).__name__} has no '{name}' yet. Call super().__init__() first.")
        is_seen = thread.scope.sees_attributes
        for members in (self._cells, self._params) if is_seen else (fields["_cells"], fields["_params"]):
            if name in members:
                return members[name]
        for cls in type(self).__mro__:
            if make := vars(cls).get("_defaults_", {}).get(name):
                value = make(self)
                return value if isinstance(value, Tensor) else vars(self).setdefault(name, value)
        return object.__getattribute__(self, name)  # raises, with a property's own error if that is the cause

    def __setattr__(self, name: str, value: Any) -> None:
        fields = vars(self)
        if isinstance(value, Parameter | Cell):
            self._register_(name, value)
        elif name in fields.get("_params", ()) and not isinstance(value, ParameterTuple):
            self._replace_value_(name, value)
        elif name in fields.get("_cells", ()):
            self.insert_child_to_cell(name, value)
        else:
            if isinstance(value, ParameterTuple):
                self._register_tuple_(value)
            super().__setattr__(name, value)
            if isinstance(value, Tensor) and "_is_buffer" in vars(value) and name not in self._buffer_names_:
                self._note_buffer_(name, vars(value)["persistent"])

    def __delattr__(self, name: str) -> None:
        for members in (self._cells, self._params):
            if name in members:
                del members[name]
                return
        super().__delattr__(name)

    if not TYPE_CHECKING:

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *filter(str.isidentifier, (*self._params, *self._cells))]

    def _register_(self, name: str, value: "Parameter | Cell") -> None:
        other = self._cells if isinstance(value, Parameter) else self._params
        if name in other:
            del other[name]
        elif name in vars(self):
            super().__delattr__(name)
        if isinstance(value, Parameter):
            self.insert_param_to_cell(name, value)
            return
        if self._auto_prefix:
            value.update_parameters_name(f"{name}.")
        self.insert_child_to_cell(name, value)

    def _register_tuple_(self, members: ParameterTuple) -> None:
        free_names = (name for index in itertools.count(1) if (name := f"Parameter${index}") not in self._params)
        for member in members:
            if member._is_unnamed:
                member.name = next(free_names)
            # A weight named like another Parameter of this Cell, such as an optimizer's, must not displace it.
            taken = self._params.get(member.name, member) is not member
            self._params[next(free_names) if taken else member.name] = member

    def _replace_value_(self, name: str, value: Any) -> None:
        parameter = self._params[name]
        if value is None:
            self._params[name] = None
        elif parameter is not None and isinstance(value, (Tensor, int, float) if _in_graph_code() else Tensor):
            parameter.set_data(value)
        else:
            raise TypeError(f"'{name}' is a Parameter of {self.cls_name}, and cannot become a {type(value).__name__}.")

    def insert_param_to_cell(
        self, param_name: str, param: Parameter | None, check_name_contain_dot: bool = True
    ) -> None:
        """Register `param` under `param_name`, which also becomes its name if it has none."""
        self._check_member_name_(param_name, self._params, allow_dots=not check_name_contain_dot)
        if param is not None and check_type(self.cls_name, param_name, param, Parameter)._is_unnamed:
            param.name = param_name
        self._params[param_name] = param

    def insert_child_to_cell(self, child_name: str, child_cell: "Cell | None") -> None:
        """Register `child_cell` under `child_name`, leaving the names of its Parameters as they are."""
        self._check_member_name_(child_name, self._cells, allow_dots=False)
        self._cells[child_name] = (
            child_cell if child_cell is None else check_type(self.cls_name, child_name, child_cell, Cell)
        )

    def _check_member_name_(self, name: str, members: Members[Any], allow_dots: bool) -> None:
        if not check_type(self.cls_name, "name", name, str) or ("." in name and not allow_dots):
            raise KeyError(f"A member of {self.cls_name} needs a name without dots, but got {name!r}.")
        if name not in members and self._is_taken_(name):
            raise KeyError(f"{self.cls_name} already has an attribute named {name!r}.")

    @property
    def cls_name(self) -> str:
        """The name of the Cell's class."""
        return type(self).__name__

    def name_cells(self) -> OrderedDict[str, "Cell"]:
        """The direct children by attribute name, each listed once."""
        first: dict[int, tuple[str, Cell]] = {}
        for name, cell in self._cells.items():
            if cell is not None:
                first.setdefault(id(cell), (name, cell))
        return OrderedDict(first.values())

    def cells(self) -> Any:
        """The direct children, each listed once."""
        return self.name_cells().values()

    def cells_and_names(self, cells: set["Cell"] | None = None, name_prefix: str = "") -> Iterator[tuple[str, "Cell"]]:
        """This Cell and all below it that are not in `cells`, each once, with its attribute path."""
        seen = set() if cells is None else cells
        if self not in seen:
            seen.add(self)
            yield name_prefix, self
            for name, cell in list(self._cells.items()):
                if cell is not None:
                    yield from cell.cells_and_names(seen, join_path(name_prefix, name))

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Each Parameter once, with its attribute path. Without `expand`, only this Cell's own."""
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=name_prefix) if expand else [(name_prefix, self)]:
            for name, parameter in list(cell._params.items()):
                if parameter is not None and parameter not in seen:
                    seen.add(parameter)
                    yield join_path(path, name), parameter

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        """Each Parameter once. Without `expand`, only this Cell's own."""
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The Parameters that have `requires_grad`."""
        return [parameter for parameter in self.get_parameters(recurse) if parameter.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The Parameters that do not have `requires_grad`."""
        return [parameter for parameter in self.get_parameters(recurse) if not parameter.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> OrderedDict[str, Parameter]:
        """The Parameters by their names, which are the keys of checkpoints."""
        return OrderedDict((parameter.name, parameter) for parameter in self.get_parameters(recurse))

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Name each Parameter `prefix` followed by its attribute path."""
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path

    def check_names(self) -> None:
        """Raise if two Parameters share a name."""
        names = [parameter.name for _, parameter in self.parameters_and_names()]
        if len(set(names)) < len(names):
            raise ValueError(f"In {self.cls_name}, several Parameters are named '{max(names, key=names.count)}'.")

    def check_names_and_refresh_name(self) -> None:
        """If two Parameters share a name, rename all to their attribute paths. The first call does this."""
        names = [parameter.name for _, parameter in self.parameters_and_names()]
        if len(set(names)) < len(names):
            self.update_parameters_name()
        vars(self)["_names_checked_"] = True

    def init_parameters_data(self, auto_parallel_mode: bool = False) -> dict[Parameter, Parameter]:
        """Fill the Parameters that `no_init_parameters` has left unfilled, and map each Parameter to itself."""
        return {parameter: parameter.init_data() for parameter in self.get_parameters()}

    def add_flags(self, **flags: Any) -> Self:
        """Set attributes of this Cell."""
        for name, value in flags.items():
            setattr(self, name, value)
            self._flags_ = self._flags_ if self._flags_.get(name, MISSING) == value else {**self._flags_, name: value}
        if flags.keys() & _PRECISIONS:
            self._precision_ = next((dtype for name, dtype in _PRECISIONS.items() if self._flags_.get(name)), None)
        return self

    def add_flags_recursive(self, **flags: Any) -> Self:
        """Set attributes of this Cell and of all below it."""
        self.add_flags(**flags)
        for cell in self.cells():
            cell.add_flags_recursive(**flags)
        return self

    def get_flags(self) -> dict[str, Any]:
        """The flags that `add_flags` has set."""
        return dict(self._flags_)

    def to_float(self, dst_type: dtypes.Type) -> Self:
        """Compute in this dtype, here and below: inputs and Parameters are converted on use, and stay as they are."""
        check_choice("to_float", "dst_type", dst_type, _PRECISIONS.values())
        return self.add_flags_recursive(**{name: dtype is dst_type for name, dtype in _PRECISIONS.items()})

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Convert all floating-point Parameters and buffers in place. It takes the arguments of `Tensor.to`."""
        single, double = (Tensor(0, dtype).to(*args, **kwargs).dtype for dtype in (dtypes.float32, dtypes.float64))
        if not dtypes.is_inexact(single.dtype):
            reject(TypeError, "to", "dtype", "a floating-point or complex dtype", single)
        names_dtype = single is double
        for tensor in (*self.get_parameters(), *dict(self.named_buffers()).values()):
            if names_dtype and dtypes.is_inexact(tensor.dtype.dtype):
                tensor.set_dtype(single)
        return self

    def set_boost(self, boost_type: str) -> Self:
        """Set the flag "less_bn". In graph mode MindSpore then drops BatchNorm layers, which msjax warns of."""
        check_choice("set_boost", "boost_type", boost_type, ["less_bn"])
        if context.settings["mode"] == context.GRAPH_MODE:
            warnings.warn("'less_bn' keeps every BatchNorm layer in msjax, unlike in MindSpore.", RuntimeWarning, 2)
        return self.add_flags_recursive(less_bn=True)

    def apply(self, fn: Callable[["Cell"], Any]) -> Self:
        """Call `fn` on every Cell below this one, children before parents, and then on this one."""
        for cell in list(self.cells()):
            cell.apply(fn)
        fn(self)
        return self

    def get_sub_cell(self, target: str) -> "Cell":
        """The Cell at an attribute path such as "blocks.0.conv"."""
        cell = self
        for name in target.split(".") if target else ():
            if not isinstance(cell := getattr(cell, name), Cell):
                raise AttributeError(f"'{name}' in the path '{target}' is not a Cell.")
        return cell

    def update_cell_prefix(self) -> None:
        """Set `param_prefix` of each Cell below this one to its path."""
        for path, cell in self.cells_and_names():
            cell.param_prefix = path

    def set_train(self, mode: bool = True) -> Self:
        """Switch this Cell and all below it to training or to evaluation. Compiled code notices."""
        self.phase = "train" if mode else "predict"
        return self.add_flags_recursive(training=bool(mode))

    def set_grad(self, requires_grad: bool = True) -> Self:
        """Record this Cell's eager calls, so that `grad` of it on the same inputs runs no second pass."""
        self.requires_grad = check_bool("set_grad", "requires_grad", requires_grad)
        return self

    def extend_repr(self) -> str:
        """The settings to show in `repr`."""
        return ""

    def __repr__(self) -> str:
        settings = self.extend_repr()
        if not self._cells:
            return f"{self.cls_name}({settings})"
        lines = [settings] * bool(settings) + [f"({name}): {cell!r}" for name, cell in self._cells.items()]
        return f"{self.cls_name}(\n" + textwrap.indent("\n".join(lines), "  ") + "\n)"

    def __treescope_repr__(self, path: str | None, render: display.Renderer) -> Any:
        settings = self.extend_repr()
        for name, parameter in self._params.items():  # they are shown as members
            settings = settings.replace(f", {name}={parameter!r}", "")
        return display.node(self, {**self._params, **self._cells}, settings, path, render)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return display.bundle(self, draw_arrays=False)


def _in_graph_code() -> bool:
    return thread.in_graph or context.settings["mode"] == context.GRAPH_MODE


def join_path(prefix: str, name: str) -> str:
    """An attribute path with one more step."""
    return f"{prefix}.{name}" if prefix else name
