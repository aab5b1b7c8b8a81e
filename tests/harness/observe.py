"""Running a case on either framework, and writing down what came of it as plain data."""

import ast
import importlib

import numpy as np

from harness.case import floats

DIGITS = {"Float64": 12, "Complex128": 12, "Float16": 4, "BFloat16": 4}


class Runner:
    """One case on one framework, with a new `net` if it has one."""

    def __init__(self, ms, case):
        self.ms, self.case = ms, case
        *statements, last = ast.parse(case.code).body
        self._statements = compile(ast.Module(statements, []), "<case>", "exec")
        self._result = compile(ast.Expression(last.value), "<case>", "eval")
        self._names = {"ms": ms, "nn": ms.nn, "ops": ms.ops, "np": np, "Tensor": ms.Tensor, "Parameter": ms.Parameter}
        for short, module in (("mint", "mint"), ("mnp", "numpy")):
            if f"{short}." in f"{case.code} {case.net}":
                self._names[short] = importlib.import_module(f"{ms.__name__}.{module}")
        self.parameters = []
        if case.net:
            net = self._names["net"] = eval(case.net, dict(self._names)).set_train(case.train)
            self.parameters = list(net.get_parameters())
            for parameter in filter(is_float, self.parameters):
                weights = floats(*parameter.shape, low=0.5 if "var" in parameter.name else -1, high=1)
                parameter.set_data(ms.Tensor(weights.draw(parameter.name)).astype(parameter.dtype))
        self.weights = [p for p in self.parameters if p.requires_grad and is_float(p)]
        self.positions = tuple(i for i, spec in enumerate(case.inputs.values()) if "float" in spec.dtype)

    def inputs(self, sample=0):
        tensors = []
        for name, spec in self.case.inputs.items():
            tensor = self.ms.Tensor(spec.draw(name, sample))
            tensors.append(tensor.astype(self.ms.bfloat16) if spec.dtype == "bfloat16" else tensor)
        return tensors

    def __call__(self, *inputs):
        names = {"__name__": __name__, **self._names, **dict(zip(self.case.inputs, inputs, strict=True))}
        exec(self._statements, names)
        return eval(self._result, names)

    def state(self):
        return [[p.name, p.requires_grad, describe(p)] for p in self.parameters]

    def has_gradients(self, result):
        return not self.case.no_grad and bool(self.positions or self.weights) and any(map(is_float, tensors_in(result)))

    def float_outputs(self, *inputs):
        return tuple(filter(is_float, tensors_in(self(*inputs))))


def output_weights(outputs):
    """Gradients are of the outputs weighted by these fixed numbers, so that no error in them can cancel."""
    return [floats(*output.shape, low=0.5, high=1.5).draw(f"output {index}") for index, output in enumerate(outputs)]


def is_tensor(value):
    return hasattr(value, "asnumpy")


def is_float(tensor):
    return "Float" in str(tensor.dtype)


def tensors_in(value):
    if isinstance(value, tuple | list | dict):
        return [t for item in (value.values() if isinstance(value, dict) else value) for t in tensors_in(item)]
    return [value] if is_tensor(value) else []


def describe(value):
    """`value` as JSON data. An array becomes {"dtype": [shape, elements]}."""
    if is_tensor(value):
        name = str(value.dtype)
        return _array(name, (value.astype("float32") if name == "BFloat16" else value).asnumpy())
    if isinstance(value, np.ndarray):
        return _array(f"numpy {value.dtype.name}", value)
    if isinstance(value, dict):
        return ["dict", *([str(key), describe(item)] for key, item in value.items())]
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return value if value is None or isinstance(value, bool | int | float | str) else str(value)


def _array(name, array):
    elements = np.asarray(array).ravel()
    if elements.dtype.kind == "c":
        elements = np.stack([elements.real, elements.imag], -1).ravel()
    if elements.dtype.kind == "f":
        listed = [float(f"{x:.{DIGITS.get(name, 6)}g}") for x in elements.tolist()]
    else:
        listed = (elements.astype(int) if elements.dtype.kind == "b" else elements).tolist()
    return {name: [list(np.shape(array)), listed]}
