"""Keywords that were only renamed: each function, with its former keywords and today's.

A function whose results changed along with its keywords, as `ops.max` and `ops.dropout` did, is left out. There the
error for an unknown keyword is what keeps an old program from going on with the wrong values.
"""

_ROWS: tuple[tuple[str, dict[str, str], str], ...] = (
    (
        "ops",
        {"x": "input"},
        """abs acos acosh adaptive_max_pool3d addmv all amax amin any asin asinh atan atanh baddbmm bernoulli
        broadcast_to ceil clip combinations cos cosh cummax cummin erf erfc exp exp2 expm1 floor gather_elements
        hardshrink hardswish heaviside isfinite isnan isreal log log10 log1p log2 logical_not logit logsumexp
        masked_select matrix_exp neg nonzero pdist pow prelu prod relu rot90 round silu sin sinc sinh soft_shrink
        softmax softshrink square tan unique unique_consecutive""",
    ),
    (
        "ops",
        {"input_x": "input"},
        """adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d diag
        flatten gelu grid_sample hardsigmoid ones_like renorm reshape sigmoid squeeze tanh tile transpose trunc""",
    ),
    (
        "ops",
        {"x": "input", "y": "other"},
        """add atan2 bitwise_and bitwise_or bitwise_xor div equal ge gt kron le less logical_and logical_or maximum
        minimum mul ne remainder select sub where xlogy""",
    ),
    ("ops", {"x1": "input", "x2": "other"}, "dot gcd hypot isclose lcm logaddexp logaddexp2 matmul"),
    ("ops", {"x1": "input", "x2": "vec2"}, "ger outer"),
    ("ops", {"x": "x1", "y": "x2"}, "cdist"),
    ("ops", {"input_data": "input", "x1": "tensor1", "x2": "tensor2"}, "addcdiv addcmul"),
    ("ops", {"inputs": "input"}, "cross_entropy multinomial narrow"),
    ("ops", {"input_x": "tensors"}, "concat stack"),
    ("ops", {"inputs": "tensors"}, "dstack"),
    ("ops", {"a": "input"}, "svd"),
    ("ops", {"start": "input"}, "lerp"),
    ("ops", {"y": "exponent"}, "pow"),
    ("ops", {"cond": "condition"}, "select"),
    ("ops", {"input_shape": "shape"}, "reshape"),
    ("ops", {"input_perm": "dims"}, "transpose"),
    ("ops", {"multiples": "dims"}, "tile"),
    ("ops", {"shift": "shifts", "axis": "dims"}, "Roll.__init__"),
    ("ops", {"return_idx": "return_inverse", "axis": "dim"}, "unique_consecutive UniqueConsecutive.__init__"),
    ("ops", {"axis": "dim", "keep_dims": "keepdim"}, "logsumexp"),
    ("ops", {"axis": "dim", "keepdims": "keepdim"}, "argmax"),
    ("ops", {"keep_dims": "keepdims"}, "amax amin"),
    ("ops", {"dim": "axis"}, "index_fill renorm"),
    ("ops", {"logits": "input", "label": "target"}, "binary_cross_entropy_with_logits"),
    ("ops", {"logits": "input", "labels": "target"}, "smooth_l1_loss"),
    ("ops", {"t": "dtype"}, "eye"),
    ("ops", {"type": "dtype"}, "ones"),
    ("ops", {"shape": "size"}, "zeros"),
    ("ops", {"stop": "end", "rtype": "dtype"}, "arange"),
    ("ops", {"limit": "end", "delta": "step"}, "range"),
    ("ops", {"stop": "end", "num": "steps"}, "linspace"),
    ("ops", {"num_sample": "num_samples"}, "multinomial"),
    ("ops", {"output_size": "size"}, "affine_grid"),
    ("ops", {"interpolation_mode": "mode"}, "grid_sample"),
    ("ops", {"inputs": "input", "group": "groups"}, "conv2d"),
    ("ops", {"dense_shape": "shape"}, "make_row_tensor make_sparse_tensor"),
    ("nn", {"logits": "input", "labels": "target"}, "BCEWithLogitsLoss.construct"),
    ("nn", {"input_x": "input"}, "HShrink.construct"),
    ("nn", {"x": "input"}, "AdaptiveMaxPool1d.construct"),
    ("nn", {"flag": "requires_grad"}, "CellList.set_grad SequentialCell.set_grad"),
    ("numpy", {"keep_dims": "keepdims"}, "norm"),
    ("Tensor", {"value": "other"}, "div divide mul true_divide"),
    ("Tensor", {"x": "other"}, "bitwise_and bitwise_or bitwise_xor ge gt"),
    ("Tensor", {"y": "other"}, "add atan2 xlogy"),
    ("Tensor", {"x1": "tensor1", "x2": "tensor2"}, "addcdiv addcmul"),
    ("Tensor", {"x": "vec2"}, "ger"),
    ("Tensor", {"power": "exponent"}, "pow"),
    ("Tensor", {"tensor": "source"}, "masked_scatter"),
    ("Tensor", {"multiples": "dims"}, "tile"),
    ("Tensor", {"xmin": "min", "xmax": "max"}, "clip"),
    ("Tensor", {"axis": "dim"}, "logsumexp narrow unique_consecutive"),
    ("Tensor", {"dim": "axis"}, "index_fill renorm"),
    ("Tensor", {"keepdims": "keepdim"}, "logsumexp"),
    ("Tensor", {"keep_dims": "keepdims"}, "amax amin"),
    ("Tensor", {"return_idx": "return_inverse"}, "unique_consecutive"),
    ("Tensor", {"hook_fn": "hook"}, "register_hook"),
    ("", {"fn": "function"}, "jit ms_function"),
)

RENAMED: dict[str, dict[str, str]] = {}
for _holder, _keywords, _names in _ROWS:
    for _name in _names.split():
        RENAMED.setdefault(f"{_holder}.{_name}".lstrip("."), {}).update(_keywords)
